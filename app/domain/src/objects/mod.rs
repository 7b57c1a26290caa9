//! Which of the objects in a photo its captions name and count, and which they leave out.

mod annotated;
mod names;
mod numbers;
mod omissions;
mod seen;
mod tables;
mod tally;

pub use annotated::{Annotated, AnnotatedPhoto, Outline, Present, Size};
pub use names::Names;
pub use omissions::{Counting, Naming, Omissions, Unnamed};
pub use seen::{Object, OutlinedCaption, OutlinedPhoto, Seen, SetObjects};
pub(crate) use tables::{COUNTING_RULE, PRESENCE_RULE, chart};
pub use tally::{ReadCaption, Tallier, Tally};

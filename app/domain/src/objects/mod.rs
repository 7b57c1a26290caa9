//! Which of the objects in a photo its captions name and count, and which they leave out.

mod annotated;
mod names;
mod numbers;
mod omissions;
mod tables;
mod tally;

pub use annotated::{Annotated, Present, Size};
pub use names::Names;
pub use omissions::{Counting, Naming, Omissions};
pub use tally::{Tallier, Tally};

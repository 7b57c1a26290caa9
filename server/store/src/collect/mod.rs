//! Authors, batches, submissions and captions.

pub mod authors;
pub mod batches;
pub mod captions;
pub mod earlier_texts;
pub mod erasure;
pub mod imported;
pub mod invitations;
pub mod items;
pub mod loaded;
pub mod participants;
pub mod progress;
pub mod questions;
pub mod recollections;
pub mod recount;
pub mod shared_text;
pub mod submissions;
pub mod task;

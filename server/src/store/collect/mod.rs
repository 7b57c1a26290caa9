//! Batches, submissions and captions.

pub mod batches;
pub mod captions;
pub mod erasure;
pub mod imported;
pub mod submissions;
pub mod task;

//! An audit: the keyword count of an outside corpus, with its sample of hits.

pub mod comparison;
mod count;
pub(crate) mod estimate;
pub mod mix;
mod reservoir;
mod saved;
pub mod subject;
pub mod words;

pub use count::{Audit, Example, MAX_SAMPLED_HITS, SAMPLE_SIZE, TypeCount};
pub use reservoir::Reservoir;
pub use saved::SavedAudit;

//! The log of who changed what, and what a report may say of it.

pub mod amendment;
pub mod earlier_log;
pub mod edit;

use crate::Timestamp;
use crate::parse::Slug;

/// The sentence of every study's first entry.
pub const STUDY_CREATED: &str = "Created the study";

/// An entry in the log.
#[derive(Clone, Debug)]
pub struct Change {
    pub made_at: Timestamp,
    pub actor: String,
    pub study: Option<Slug>,
    /// A sentence. It never holds a Prolific id or a caption, since those can be erased.
    pub action: String,
}

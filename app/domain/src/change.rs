//! An entry in the log of who changed what.

use crate::Timestamp;
use crate::parse::Slug;

#[derive(Clone, Debug)]
pub struct Change {
    pub made_at: Timestamp,
    pub actor: String,
    pub study: Option<Slug>,
    /// A sentence. It never holds a Prolific id or a caption, since those can be erased.
    pub action: String,
}

//! Finished captions, as researchers search and read them.

use crate::Timestamp;
use crate::id::{CaptionId, HitId, ImageId, ImportedWorkerId, SubmissionId};
use crate::images::Image;
use crate::review::label::{Label, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Author {
    Worker(SubmissionId),
    Imported(ImportedWorkerId),
    /// Imported with no worker named.
    Unnamed,
}

impl Author {
    pub fn pseudonym(self) -> Option<String> {
        match self {
            Self::Worker(id) => Some(id.pseudonym()),
            Self::Imported(id) => Some(format!("i{:04}", id.0)),
            Self::Unnamed => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Caption {
    pub id: CaptionId,
    pub text: String,
    pub condition: String,
    pub author: Author,
    pub image_id: ImageId,
    pub image: Image,
    pub hits: Vec<Hit>,
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub id: HitId,
    pub type_name: String,
    pub verdict: Option<Verdict>,
    /// Every label it has had, oldest first.
    pub history: Vec<PastLabel>,
}

#[derive(Clone, Debug)]
pub struct PastLabel {
    pub label: Label,
    pub made_at: Timestamp,
    /// Not replaced or withdrawn, nor overtaken by a change of keywords.
    pub holds: bool,
}

/// What the caption browser shows. An empty value is no filter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Search {
    pub text: String,
    pub condition: String,

    pub type_name: String,
    pub keyword: String,
    /// A verdict, or [`Self::UNLABELLED`].
    pub label: String,
}

impl Search {
    pub const UNLABELLED: &str = "unlabelled";
}

/// A search stops after so many captions.
pub const MAX_FOUND: usize = 10_000;

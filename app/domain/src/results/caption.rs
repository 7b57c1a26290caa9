//! Finished captions, as researchers search and read them.

use crate::Timestamp;
use crate::author::Author;
use crate::id::{CaptionId, HitId, ImageId, SubmissionId};
use crate::images::Image;
use crate::review::history::{History, StoredLabel};
use crate::review::label::{Label, Verdict};
use crate::type_name::TypeName;

#[derive(Clone, Debug)]
pub struct Caption {
    pub id: CaptionId,
    pub text: String,
    pub condition: String,
    pub author: Author,
    /// This is absent if the caption was imported.
    pub submission: Option<SubmissionId>,
    /// This model wrote it.
    pub model: Option<String>,
    pub breaks_length_rule: bool,
    pub image_id: ImageId,
    pub image: Image,
    pub hits: Vec<Hit>,
}

#[derive(Clone, Debug)]
pub struct Hit {
    pub id: HitId,
    pub type_name: TypeName,
    pub verdict: Option<Verdict>,
    /// These are all the labels that it has had, oldest first.
    pub history: Vec<PastLabel>,
}

#[derive(Clone, Debug)]
pub struct PastLabel {
    pub label: Label,
    pub made_at: Timestamp,
    /// It has not been replaced or withdrawn, nor overtaken by a change of keywords.
    pub holds: bool,
}

impl PastLabel {
    /// Describes one of a hit's labels. A hit that the lexicon no longer finds has no `keywords`.
    pub fn new(stored: &StoredLabel, history: &History<'_>, keywords: Option<&[String]>) -> Self {
        Self {
            label: stored.label.clone(),
            made_at: stored.made_at,
            holds: history.holds(stored.id, keywords),
        }
    }
}

/// What the caption browser shows. An empty value is no filter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Search {
    pub text: String,
    pub condition: String,

    pub type_name: TypeName,
    pub keyword: String,
    /// A verdict, or [`Self::UNLABELLED`].
    pub label: String,
}

impl Search {
    pub const UNLABELLED: &str = "unlabelled";
}

/// A search stops after so many captions.
pub const MAX_FOUND: usize = 10_000;

//! Finished captions, as researchers search and read them.

use crate::Timestamp;
use crate::author::Author;
use crate::checks::check::{Check, CheckVerdict};
use crate::id::{CaptionId, HitId, ImageId, LabelId, SubmissionId};
use crate::images::Image;
use crate::review::console::HitVersion;
use crate::review::history::{History, StoredLabel};
use crate::review::label::{Label, Verdict};
use crate::speech::recording::Spoken;
use crate::type_name::TypeName;

#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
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
    pub words: usize,
    pub is_set_aside: bool,
    pub image_id: ImageId,
    pub image: Image,
    pub hits: Vec<Hit>,
    /// Oldest first.
    pub checks: Vec<Check>,
    /// The name of the model that checked it last, and its verdict.
    pub model_check: Option<(String, CheckVerdict)>,
    /// Its photo has been offered to workers again.
    pub is_collected_again: bool,
    /// Present if it was spoken.
    pub spoken: Option<Spoken>,
    /// Its recording has not been purged.
    pub has_recording: bool,
}

/// Stands in place of a verdict.
pub const UNLABELLED: &str = "unlabelled";

#[derive(Clone, Debug)]
pub struct Hit {
    pub id: HitId,
    pub type_name: TypeName,
    pub verdict: Option<Verdict>,
    /// What a verdict that is given now is about.
    pub version: HitVersion,
    /// These are all the labels that it has had, oldest first.
    pub history: Vec<PastLabel>,
}

#[derive(Clone, Debug)]
pub struct PastLabel {
    pub id: LabelId,
    pub label: Label,
    pub made_at: Timestamp,
    /// It has not been replaced or withdrawn, nor overtaken by a change of keywords.
    pub holds: bool,
}

impl PastLabel {
    /// Describes one of a hit's labels. A hit that the lexicon no longer finds has no `keywords`.
    pub fn new(stored: &StoredLabel, history: &History<'_>, keywords: Option<&[String]>) -> Self {
        Self {
            id: stored.id,
            label: stored.label.clone(),
            made_at: stored.made_at,
            holds: history.holds(stored.id, keywords),
        }
    }
}

//! What a request to a model was about. Each kind has a table of its own.

use sha2::{Digest, Sha256};
use tacit_domain::benchmarks::Options;
use tacit_domain::checks::check::CheckVerdict;
use tacit_domain::id::{AnswerSetId, CaptionId, ConditionId, HitId, ImageId, StudyId};
use tacit_domain::review::label::Verdict;

use crate::Result;
use crate::db::{Column, FromRow, Row, from_row};

/// What a request was about, and what was made of its reply.
pub enum Topic {
    Photo(AskedPhoto),
    Hit(AskedHit),
    Item(AskedItem),
    Caption(AskedCaption),
    /// The objects in this image.
    Objects(ImageId),
    /// What this caption leaves out.
    Suggestion(CaptionId),
    Guess(AskedGuess),
}

pub struct AskedGuess {
    pub study: StudyId,
    pub caption: CaptionId,
    pub among: usize,
    pub right_place: usize,
    pub chosen_place: Option<usize>,
}
from_row!(AskedGuess { study = "guess_study", caption = "guessed_caption", among, right_place, chosen_place });

pub struct AskedCaption {
    pub id: CaptionId,
    pub verdict: Option<CheckVerdict>,
}

from_row!(AskedCaption { id = "checked_caption", verdict = "check_verdict" });

pub struct AskedPhoto {
    pub condition: ConditionId,
    pub image: ImageId,
    pub caption: Option<CaptionId>,
}
from_row!(AskedPhoto { condition = "condition_id", image = "image_id", caption = "caption_id" });

pub struct AskedHit {
    pub id: HitId,
    pub keywords: Vec<String>,
    pub prediction: Option<Verdict>,
}
from_row!(AskedHit { id = "hit_id", keywords, prediction });

pub struct AskedItem {
    pub set: AnswerSetId,
    pub position: usize,
    pub options: Options,
    /// The options' places in the file, in the order in which the model gets them.
    pub shown: Vec<usize>,
}
from_row!(AskedItem { set = "answer_set_id", position = "item", options, shown });

/// The columns from which a [`Topic`] is read.
pub(super) const COLUMNS: &str =
    "p.condition_id, p.image_id, p.caption_id, j.hit_id, j.keywords, j.prediction,
    t.answer_set_id, t.item, i.options, COALESCE(a.shown, '') AS shown,
    q.caption_id AS checked_caption, q.verdict AS check_verdict,
    x.image_id AS listed_image, x.caption_id AS listed_caption,
    g.study_id AS guess_study, g.caption_id AS guessed_caption, g.among, g.right_place, g.chosen_place";

/// Joins the tables of those columns to the requests `r`.
pub(super) const JOINS: &str = "LEFT JOIN photo_requests p ON p.request_id = r.id
    LEFT JOIN hit_requests j ON j.request_id = r.id
    LEFT JOIN check_requests q ON q.request_id = r.id LEFT JOIN list_requests x ON x.request_id = r.id
    LEFT JOIN guess_requests g ON g.request_id = r.id
    LEFT JOIN item_requests t ON t.request_id = r.id
    LEFT JOIN answer_sets s ON s.id = t.answer_set_id
    LEFT JOIN benchmark_items i ON i.benchmark_id = s.benchmark_id AND i.position = t.item
    LEFT JOIN answers a ON a.answer_set_id = t.answer_set_id AND a.item = t.item";

impl FromRow for Topic {
    fn from_row(row: &Row, column: Column<'_>) -> Result<Self> {
        if !row.is_null("image_id")? {
            AskedPhoto::from_row(row, column).map(Self::Photo)
        } else if !row.is_null("hit_id")? {
            AskedHit::from_row(row, column).map(Self::Hit)
        } else if !row.is_null("checked_caption")? {
            AskedCaption::from_row(row, column).map(Self::Caption)
        } else if !row.is_null("guessed_caption")? {
            AskedGuess::from_row(row, column).map(Self::Guess)
        } else if !row.is_null("listed_image")? {
            ImageId::from_row(row, Column::Named("listed_image")).map(Self::Objects)
        } else if !row.is_null("listed_caption")? {
            CaptionId::from_row(row, Column::Named("listed_caption")).map(Self::Suggestion)
        } else {
            AskedItem::from_row(row, column).map(Self::Item)
        }
    }
}

impl Topic {
    /// Returns the digest by which a request is known. The topic stands for its photo. The limits on
    /// tokens and the form of the reply are left out, since a retry may change them.
    ///
    /// Digests are stored, so a change to this needs a migration that clears them.
    pub fn digest_with(&self, model_id: &str, prompt: &str) -> i64 {
        let topic = match self {
            Self::Photo(photo) => format!("photo {} {}", photo.condition.0, photo.image.0),
            Self::Caption(caption) => format!("caption {}", caption.id.0),
            Self::Objects(image) => format!("objects {}", image.0),
            Self::Suggestion(caption) => format!("suggestion {}", caption.0),
            Self::Guess(guess) => format!("guess {} {}", guess.study.0, guess.caption.0),
            Self::Hit(hit) => format!("hit {}", hit.id.0),
            Self::Item(item) => format!("item {} {}", item.set.0, item.position),
        };
        digest(&format!("{topic}\n{model_id}\n{prompt}"))
    }
}

pub(super) fn digest(text: &str) -> i64 {
    let hash = Sha256::digest(text);
    i64::from_be_bytes(std::array::from_fn(|place| hash[place]))
}

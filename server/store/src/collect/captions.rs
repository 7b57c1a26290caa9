//! Finished captions. [`insert`] is their one writer, whoever wrote the text.

use std::time::Duration;

use tacit_domain::Timestamp;
use tacit_domain::collect::activity::{Inserted, percent_of};
use tacit_domain::collect::submission::WorkersCaption;
use tacit_domain::id::{AuthorId, CaptionId, ConditionId, ImageId, ItemId, SubmissionId};
use tacit_domain::words::count_words;

use super::items;
use crate::db::{from_row, insert_rows, params, sql};
use crate::{Conn, Result, Tx};

from_row!(WorkersCaption {
    id,
    position,
    set_aside_reason
});

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Caption {
    pub condition: ConditionId,
    pub author: AuthorId,
    pub image: ImageId,
    pub text: String,
}
from_row!(Caption { condition = "condition_id", author = "author_id", image = "image_id", text });

/// How a caption came into its study.
#[derive(Clone, Copy, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Origin {
    Worker(FinishedItem),
    Import,
    Model {
        breaks_length_rule: bool,
    },
    /// It keeps what it had in the original study, and what its text does not tell.
    Report {
        sample_seed: CaptionId,
        /// As counted before any id was taken out of the text.
        words: usize,
        breaks_length_rule: bool,
    },
}

/// The item in which a worker wrote a caption.
#[derive(Clone, Copy, Debug)]
pub struct FinishedItem {
    /// The caption gets this id too, under which its draft may already have been exported.
    pub id: ItemId,
    pub submission: SubmissionId,
    pub position: usize,
    pub active: Option<Duration>,
    pub inserted: Inserted,
    /// See [`super::shared_text::fingerprint`].
    pub fingerprint: i64,
}

pub struct NewCaption {
    pub caption: Caption,
    pub origin: Origin,
}

impl Origin {
    fn item(self) -> Option<FinishedItem> {
        match self {
            Self::Worker(item) => Some(item),
            Self::Import | Self::Model { .. } | Self::Report { .. } => None,
        }
    }
}

/// Adds captions that readers see from the study's version `since` on, and returns their ids in their order.
pub async fn insert(
    tx: &mut Tx,
    captions: &[NewCaption],
    since: i64,
    now: Timestamp,
) -> Result<Vec<CaptionId>> {
    let without_item = captions.iter().filter(|new| new.origin.item().is_none());
    let mut next_id = match without_item.count() {
        0 => 0,
        count => items::take_ids(tx, count).await?,
    };
    let mut ids = Vec::with_capacity(captions.len());
    let mut rows = Vec::with_capacity(captions.len());
    for NewCaption { caption, origin } in captions {
        let item = origin.item();
        let id = CaptionId(item.map_or(next_id, |item| item.id.0));
        next_id += i64::from(item.is_none());
        let (words, breaks_length_rule, sample_seed) = match *origin {
            Origin::Worker(_) | Origin::Import => (count_words(&caption.text), false, None),
            Origin::Model { breaks_length_rule } => {
                (count_words(&caption.text), breaks_length_rule, None)
            }
            Origin::Report {
                sample_seed,
                words,
                breaks_length_rule,
            } => (words, breaks_length_rule, Some(sample_seed)),
        };
        ids.push(id);
        rows.push(params![
            id,
            <&str>::from(origin),
            caption.condition,
            caption.author,
            caption.image,
            caption.text,
            words,
            since,
            item.is_none().then_some(now),
            item.map(|item| item.submission),
            item.map(|item| item.position),
            item.and_then(|item| item.active),
            item.map(|item| item.fingerprint),
            breaks_length_rule,
            sample_seed,
            item.map_or(0, |item| percent_of(&caption.text, item.inserted.pasted)),
            item.map_or(0, |item| percent_of(&caption.text, item.inserted.untyped)),
        ]);
    }
    let into =
        "captions (id, origin, condition_id, author_id, image_id, text, words, since, imported_at,
        submission_id, position, active_seconds, fingerprint, breaks_length_rule, sample_seed, pasted_percent, untyped_percent)";
    insert_rows(tx, into, "", rows).await?;
    Ok(ids)
}

/// Lists the captions of a submission. It has none until it is finished.
pub async fn of_submission(
    conn: &mut Conn,
    submission: SubmissionId,
) -> Result<Vec<WorkersCaption>> {
    sql!(
        "SELECT id, position, set_aside_reason FROM captions WHERE submission_id = $1",
        submission
    )
    .all(conn)
    .await
}

/// Sets a finished caption aside for this reason, or with none takes it back. Its submission's
/// number of captions follows, so it must not be in that state already.
pub async fn set_aside(tx: &mut Tx, id: CaptionId, reason: Option<String>) -> Result<()> {
    let more: i64 = if reason.is_some() { -1 } else { 1 };
    sql!(
        "UPDATE captions SET set_aside_reason = $2 WHERE id = $1",
        id,
        reason
    )
    .change_one(tx)
    .await?;
    sql!(
        "UPDATE submissions SET captions = captions + $2 WHERE id = (SELECT submission_id FROM captions WHERE id = $1)",
        id,
        more
    )
    .change_one(tx)
    .await
}

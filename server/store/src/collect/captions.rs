//! A submission's captions, as drafts and once finished, and the text that they replaced.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;
use std::time::Duration;

use itertools::Itertools;
use tacit_domain::collect::draft::{Draft, Edit, Stamp, Stored};
use tacit_domain::collect::submission::{CaptionEntry, EarlierText};
use tacit_domain::id::{AuthorId, CaptionId, ConditionId, ImageId, SubmissionId};
use tacit_domain::words::count_words;

use crate::db::{IdList, from_row, insert_rows, params, sql, with_rows};
use crate::{Conn, Result, Tx};

from_row!(CaptionEntry { id, image_name = "name", photo, stored, pasted, was_begun_after_leaving, set_aside_reason });
from_row!(Stored {
    position,
    draft,
    revision,
    stamp
});
from_row!(Draft { text, problem });
from_row!(Stamp { tab = "stamp_tab", typed_at = "stamp_typed_at" });
from_row!(Option<Stamp> if "stamp_tab");
from_row!(EarlierText { position, text });

/// The most earlier texts that are kept for one caption.
const MAX_EARLIER_TEXTS: usize = 20;

/// Makes an empty draft for each of a submission's images, in the order given.
pub async fn insert(
    tx: &mut Tx,
    submission: SubmissionId,
    author: Option<AuthorId>,
    condition: ConditionId,
    images: &[ImageId],
) -> Result<()> {
    let rows = images
        .iter()
        .enumerate()
        .map(|(position, image)| params![submission, author, condition, position, image]);
    let into = "captions (submission_id, author_id, condition_id, position, image_id)";
    insert_rows(tx, into, "", rows.collect()).await
}

/// Returns a submission's photos and drafts, in the order of the worker's page.
pub async fn entries(conn: &mut Conn, submission: SubmissionId) -> Result<Vec<CaptionEntry>> {
    Ok(entries_of(conn, &[submission])
        .await?
        .remove(&submission)
        .unwrap_or_default())
}

pub async fn entries_of(
    conn: &mut Conn,
    submissions: &[SubmissionId],
) -> Result<HashMap<SubmissionId, Vec<CaptionEntry>>> {
    struct EntryRow {
        submission_id: SubmissionId,
        entry: CaptionEntry,
    }
    from_row!(EntryRow {
        submission_id,
        entry
    });

    let listed = conn.ids_in("$1");
    let query = sql!(
        "SELECT c.submission_id, c.id, c.position, c.text, c.problem, c.revision, c.stamp_tab,
             c.stamp_typed_at, c.pasted,
            c.was_begun_after_leaving, c.set_aside_reason, i.name, i.digest, i.width, i.height
         FROM captions c JOIN images i ON i.id = c.image_id WHERE c.submission_id IN {listed}
         ORDER BY c.submission_id, c.position",
        IdList(submissions),
    );
    let rows: Vec<EntryRow> = query.all(conn).await?;
    Ok(rows
        .into_iter()
        .map(|row| (row.submission_id, row.entry))
        .into_group_map())
}

pub async fn save(tx: &mut Tx, entries: Vec<&CaptionEntry>) -> Result<()> {
    let row = |entry: &&CaptionEntry| {
        let Stored {
            draft,
            revision,
            stamp,
            ..
        } = &entry.stored;
        let (tab, typed_at) = stamp.map(|stamp| (stamp.tab, stamp.typed_at)).unzip();
        params![
            entry.id,
            draft.text,
            count_words(&draft.text),
            draft.problem,
            revision,
            tab,
            typed_at,
            entry.pasted,
            entry.was_begun_after_leaving
        ]
    };
    let update =
        "UPDATE captions SET (text, words, problem, revision, stamp_tab, stamp_typed_at, pasted,
            was_begun_after_leaving)
        = (column2, column3, column4, column5, column6, column7, column8, column9) FROM (";
    with_rows(
        tx,
        update,
        ") AS v WHERE id = column1",
        entries.iter().map(row).collect(),
    )
    .await
}

/// Records what the finish found of one caption. A gap has no `fingerprint`, and nor has a preview.
pub async fn finish(
    tx: &mut Tx,
    id: CaptionId,
    is_gap: bool,
    active: Option<Duration>,
    fingerprint: Option<i64>,
) -> Result<()> {
    sql!(
        "UPDATE captions SET is_gap = $2, active_seconds = $3, fingerprint = $4 WHERE id = $1",
        id,
        is_gap,
        active,
        fingerprint
    )
    .change_one(tx)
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

/// Text that is not the caption. If it is from an `edit`, it replaces what the same tab typed earlier
/// on the same revision.
pub struct Earlier {
    pub caption: CaptionId,
    pub text: String,
    pub edit: Option<Edit>,
}

impl Earlier {
    fn typed_at(&self) -> Option<i64> {
        self.edit.as_ref().map(|edit| edit.stamp.typed_at)
    }

    /// Returns what the texts that replace each other have in common: the caption, tab and revision.
    fn row_key(&self) -> Option<impl Clone + Eq + Hash> {
        self.edit
            .as_ref()
            .map(|edit| (self.caption, edit.stamp.tab, edit.base))
    }
}

/// Stores the texts, and drops the oldest ones of a caption that then has too many.
pub async fn keep_earlier(tx: &mut Tx, texts: Vec<&Earlier>) -> Result<()> {
    // PostgreSQL lets one statement replace a row only once, so a tab's newest text stands for all.
    let newest_first = texts
        .iter()
        .enumerate()
        .sorted_by_key(|(_, text)| Reverse(text.typed_at()));
    let distinct: Vec<_> = newest_first
        .unique_by(|&(position, text)| text.row_key().ok_or(position))
        .sorted_by_key(|&(position, _)| position)
        .map(|(_, text)| text)
        .collect();
    let rows = distinct.iter().map(|earlier| {
        let tab = earlier.edit.as_ref().map(|edit| edit.stamp.tab);
        let base = earlier.edit.as_ref().map(|edit| edit.base);
        params![earlier.caption, earlier.text, tab, base, earlier.typed_at()]
    });
    let into = "earlier_texts (caption_id, text, tab, base, typed_at)";
    let replacing = "ON CONFLICT (caption_id, tab, base)
        DO UPDATE SET text = excluded.text, typed_at = excluded.typed_at
        WHERE earlier_texts.typed_at < excluded.typed_at";
    insert_rows(tx, into, replacing, rows.collect()).await?;

    let captions = distinct.iter().map(|earlier| earlier.caption).unique();
    let oldest = format!(
        ") AS v JOIN earlier_texts e ON e.caption_id = column1 AND e.id <= (SELECT id FROM earlier_texts
             WHERE caption_id = column1 ORDER BY id DESC LIMIT 1 OFFSET {MAX_EARLIER_TEXTS}))"
    );
    let delete = "DELETE FROM earlier_texts WHERE id IN (SELECT e.id FROM (";
    with_rows(
        tx,
        delete,
        &oldest,
        captions.map(|id| params![id]).collect(),
    )
    .await
}

/// Lists a submission's earlier texts, newest first, but for those that have since become the caption.
pub async fn earlier(conn: &mut Conn, submission: SubmissionId) -> Result<Vec<EarlierText>> {
    sql!(
        "SELECT c.position, e.text FROM captions c JOIN earlier_texts e ON e.caption_id = c.id
         WHERE c.submission_id = $1 AND e.text <> c.text ORDER BY e.id DESC",
        submission,
    )
    .all(conn)
    .await
}

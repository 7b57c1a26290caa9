//! Running counts of each author's captions and hits, so that results need not read every caption.
//!
//! Whatever adds a finished caption or changes a hit tells this module, under the study's lock.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::id::{CaptionId, ConditionId, ImageId, ImportedWorkerId, StudyId, SubmissionId};
use tacit_domain::results::caption::Author;
use tacit_domain::review::label::Verdict;
use xxhash_rust::xxh3::xxh3_64;

use crate::store::db::{Query, ROWS_AT_ONCE, Row, insert_rows, params, sql};
use crate::store::{Conn, Result, Tx};

/// As in the table: a condition, and an author's number.
type Key = (ConditionId, i64);
const AUTHOR: &str = "COALESCE(c.submission_id, -c.imported_by, 0) AS author";

fn key(row: &Row) -> Result<Key> {
    Ok((row.get("condition_id")?, row.get("author")?))
}

/// A hit's type, its keywords with commas between them, and what its labels come to.
pub type Kind = (String, String, Option<Verdict>);

/// The image group of a worker's batch, and their seconds.
type Work = (i64, usize);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    /// Absent if the captions were imported.
    pub work: Option<Work>,
    /// The sum of the hashes of the images' ids, which tells one set of images from another.
    pub images: u64,
    /// Each length in words, with its number of captions.
    pub words: Vec<(usize, i64)>,
    pub hits: Vec<(Kind, i64)>,
}

impl Summary {
    fn merge(&mut self, other: Self) {
        self.work = self.work.or(other.work);
        self.images = self.images.wrapping_add(other.images);
        other
            .words
            .into_iter()
            .for_each(|(words, by)| add(&mut self.words, words, by));
        other
            .hits
            .into_iter()
            .for_each(|(kind, by)| add(&mut self.hits, kind, by));
    }
}

fn add<T: PartialEq>(counts: &mut Vec<(T, i64)>, of: T, by: i64) {
    match counts.iter().position(|(own, _)| *own == of) {
        Some(at) if counts[at].1 + by == 0 => drop(counts.swap_remove(at)),
        Some(at) => counts[at].1 += by,
        None => counts.push((of, by)),
    }
}

/// For a submission that has just been finished.
pub async fn add_submission(tx: &mut Tx, id: SubmissionId) -> Result<()> {
    let captions = sql!(
        "SELECT c.condition_id, {AUTHOR}, c.image_id, c.words, b.image_group, s.seconds
         FROM captions c JOIN submissions s ON s.id = c.submission_id JOIN batches b ON b.id = s.batch_id
         WHERE s.id = $1 AND NOT c.is_gap",
        id,
    );
    add_captions(tx, captions, |row| {
        Ok(Some((row.get("image_group")?, row.get("seconds")?)))
    })
    .await
}

/// For the study's imported captions whose ids are above `after`.
pub(crate) async fn add_imported(tx: &mut Tx, study: StudyId, after: CaptionId) -> Result<()> {
    let captions = sql!(
        "SELECT c.condition_id, {AUTHOR}, c.image_id, c.words FROM captions c CROSS JOIN conditions k
         WHERE k.id = c.condition_id AND k.study_id = $1 AND c.id > $2 AND c.imported_at IS NOT NULL",
        study,
        after,
    );
    add_captions(tx, captions, |_| Ok(None)).await
}

/// Takes an imported caption and its hits out of its author's counts, before it is deleted.
pub(crate) async fn subtract_imported(tx: &mut Tx, caption: CaptionId) -> Result<()> {
    let hits = sql!(
        "SELECT type, keywords, verdict FROM hits WHERE caption_id = $1 AND NOT is_retired",
        caption
    )
    .all(tx, |row| {
        Ok((
            (row.get("type")?, row.get("keywords")?, row.get("verdict")?),
            -1,
        ))
    })
    .await?;
    let (key, image, words) = sql!(
        "SELECT c.condition_id, {AUTHOR}, c.image_id, c.words FROM captions c WHERE c.id = $1",
        caption
    )
    .one(tx, |row| {
        Ok((key(row)?, row.get("image_id")?, row.get("words")?))
    })
    .await?;
    let change = Summary {
        work: None,
        images: image_hash(image).wrapping_neg(),
        words: vec![(words, -1)],
        hits,
    };
    apply(tx, BTreeMap::from([(key, change)])).await
}

fn image_hash(image: ImageId) -> u64 {
    xxh3_64(&image.0.to_le_bytes())
}

async fn add_captions(
    tx: &mut Tx,
    captions: Query,
    work: fn(&Row) -> Result<Option<Work>>,
) -> Result<()> {
    let mut changes = BTreeMap::<_, Summary>::new();
    let add = |row: &Row| {
        changes.entry(key(row)?).or_default().merge(Summary {
            work: work(row)?,
            images: image_hash(row.get("image_id")?),
            words: vec![(row.get("words")?, 1)],
            hits: Vec::new(),
        });
        Ok(())
    };
    captions.each(tx, add).await?;
    apply(tx, changes).await
}

/// Each change is a caption, a kind of hit, and one more or one fewer of that kind.
pub(crate) async fn count_hits(tx: &mut Tx, hits: Vec<(CaptionId, Kind, i64)>) -> Result<()> {
    let ids = hits
        .iter()
        .map(|(caption, ..)| caption)
        .dedup()
        .map(|id| params![id])
        .collect_vec();
    let mut keys = HashMap::<CaptionId, _>::new();
    for ids in ids.chunks(ROWS_AT_ONCE) {
        let select =
            format!("SELECT c.id, c.condition_id, {AUTHOR} FROM captions c WHERE c.id IN (");
        keys.extend(
            Query::around(&select, ids, ")")
                .all(tx, |row| Ok((row.get("id")?, key(row)?)))
                .await?,
        );
    }
    let mut changes = BTreeMap::<_, Summary>::new();
    for (caption, kind, by) in hits {
        let key = keys.get(&caption).ok_or(sqlx::Error::RowNotFound)?;
        add(&mut changes.entry(*key).or_default().hits, kind, by);
    }
    changes.retain(|_, change| !change.hits.is_empty());
    apply(tx, changes).await
}

async fn apply(tx: &mut Tx, mut changes: BTreeMap<Key, Summary>) -> Result<()> {
    for keys in changes.keys().copied().collect_vec().chunks(ROWS_AT_ONCE) {
        let stored = Query::around(
            "SELECT condition_id, author, summary FROM (",
            &keys
                .iter()
                .map(|(condition, author)| params![condition, author])
                .collect_vec(),
            ") AS v CROSS JOIN summaries WHERE condition_id = column1 AND author = column2",
        );
        for (key, stored) in stored
            .all(tx, |row| Ok((key(row)?, row.get("summary")?)))
            .await?
        {
            // Into the stored one, which may be long, so that it is searched once for each change.
            let summary = changes.entry(key).or_default();
            let change = std::mem::replace(summary, stored);
            summary.merge(change);
        }
        // A new submission starts as not counted, until its batch is recounted.
        let row = |key @ (condition, author): &Key| {
            params![condition, author, *author <= 0, changes[key]]
        };
        insert_rows(
            tx,
            "summaries (condition_id, author, is_counted, summary)",
            "ON CONFLICT (condition_id, author) DO UPDATE SET summary = excluded.summary",
            keys.iter().map(row).collect(),
        )
        .await?;
    }
    Ok(())
}

const OF_SUBMISSION: &str =
    "condition_id = (SELECT condition_id FROM submissions WHERE id = $1) AND author = $1";

pub(crate) async fn set_counted(
    tx: &mut Tx,
    id: SubmissionId,
    is_counted: Option<bool>,
) -> Result<()> {
    sql!(
        "UPDATE summaries SET is_counted = $2 WHERE {OF_SUBMISSION}",
        id,
        is_counted
    )
    .run(tx)
    .await
    .map(drop)
}

pub(crate) async fn delete_submission(tx: &mut Tx, id: SubmissionId) -> Result<()> {
    sql!("DELETE FROM summaries WHERE {OF_SUBMISSION}", id)
        .run(tx)
        .await
        .map(drop)
}

pub(crate) async fn delete_imported(tx: &mut Tx, condition: ConditionId) -> Result<()> {
    sql!(
        "DELETE FROM summaries WHERE condition_id = $1 AND author <= 0",
        condition
    )
    .run(tx)
    .await
    .map(drop)
}

/// Gives those that count, or with `everyone` also the other finishers'.
pub(crate) async fn each(
    conn: &mut Conn,
    condition: ConditionId,
    everyone: bool,
    mut give: impl FnMut(Author, Summary),
) -> Result<()> {
    let give = |row: &Row| {
        let author = match row.get("author")? {
            0 => Author::Unnamed,
            id @ 1.. => Author::Worker(SubmissionId(id)),
            id => Author::Imported(ImportedWorkerId(-id)),
        };
        row.get("summary").map(|summary| give(author, summary))
    };
    sql!("SELECT author, summary FROM summaries WHERE condition_id = $1 AND is_counted IN (TRUE, NOT $2)", condition, everyone)
        .each(conn, give)
        .await
}

//! Running counts of captions and their hits, so that results need not read every caption.
//!
//! Whatever adds a finished caption or changes a hit changes these too, under the study's lock.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::author::Author;
use tacit_domain::id::{AuthorId, ConditionId, ImageId, StudyId, SubmissionId};
use tacit_domain::review::history::HitState;
use tacit_domain::review::label::{Inclusion, Verdict};
use tacit_domain::type_name::TypeName;
use tacit_domain::versions::{Lifetime, Versioned, Versions};
use xxhash_rust::xxh3::xxh3_64;

use crate::db::{IdList, from_row, insert_rows, params, sql, stored_as_json};
use crate::pages::Paged;
use crate::versions::is_current;
use crate::{Conn, Result, Tx};

from_row!(Author { id = "author_id", kind = "author_kind", number = "author_number" });

/// The captions that are counted together: those of one submission, or those that were imported for
/// one author under one condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CountsKey {
    condition: ConditionId,
    author: AuthorId,
    submission: Option<SubmissionId>,
}
from_row!(CountsKey { condition = "condition_id", author = "author_id", submission = "submission_id" });

/// The batch that a submission did, and how long it took.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BatchWork {
    pub image_group: i64,
    pub seconds: usize,
}
from_row!(BatchWork {
    image_group,
    seconds
});
from_row!(Option<BatchWork> if "image_group");

/// The hits that are counted together. It is stored as a list, since results read very many.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "(TypeName, String, Option<Verdict>, usize)")]
pub struct HitKind {
    pub type_name: TypeName,
    /// The keywords, with commas between them.
    pub keywords: String,
    pub verdict: Option<Verdict>,
    /// How many occurrences follow the first. It is absent until a migrated caption has been counted again.
    #[serde(default)]
    pub repeats: usize,
}

impl From<HitKind> for (TypeName, String, Option<Verdict>, usize) {
    fn from(kind: HitKind) -> Self {
        (kind.type_name, kind.keywords, kind.verdict, kind.repeats)
    }
}

/// How many there are of each thing. In a change, a number may be negative.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Multiset<T>(Vec<(T, i64)>);

impl<T> Default for Multiset<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: PartialEq> Multiset<T> {
    fn add(&mut self, thing: T, more: i64) {
        match self.0.iter().position(|(known, _)| *known == thing) {
            Some(position) if self.0[position].1 + more == 0 => drop(self.0.swap_remove(position)),
            Some(position) => self.0[position].1 += more,
            None => self.0.push((thing, more)),
        }
    }

    fn add_all(&mut self, other: Self) {
        for (thing, more) in other.0 {
            self.add(thing, more);
        }
    }

    /// Gives each thing with its number.
    pub fn into_counts(self) -> impl Iterator<Item = (T, usize)> {
        self.0
            .into_iter()
            .map(|(thing, count)| (thing, usize::try_from(count).unwrap_or(0)))
    }
}

/// The counts of some captions, or a change to them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// This is absent if the captions were imported.
    pub work: Option<BatchWork>,
    /// The sum of the hashes of the images' ids, which tells one set of images from another.
    pub images: u64,
    /// The captions' lengths in words.
    pub words: Multiset<usize>,
    pub hits: Multiset<HitKind>,
}
stored_as_json!(Counts);

impl Counts {
    /// Counts a caption `more` times, which is 1 or -1.
    pub fn add_caption(&mut self, image: ImageId, words: usize, more: i64) {
        let hash = xxh3_64(&image.0.to_le_bytes());
        self.images = self
            .images
            .wrapping_add(hash.wrapping_mul(more.cast_unsigned()));
        self.words.add(words, more);
    }

    /// Counts a hit in this state `more` times, which is 1 or -1.
    pub fn add_hit(&mut self, type_name: &TypeName, state: &HitState, more: i64) {
        let kind = HitKind {
            type_name: type_name.clone(),
            keywords: state.matches.keywords.join(","),
            repeats: state.matches.repeats,
            verdict: state.verdict,
        };
        self.hits.add(kind, more);
    }

    fn add_all(&mut self, other: Self) {
        self.work = self.work.or(other.work);
        self.images = self.images.wrapping_add(other.images);
        self.words.add_all(other.words);
        self.hits.add_all(other.hits);
    }
}

struct Change {
    inclusion: Inclusion,
    counts: Versioned<Counts>,
}

/// Changes to the counts, gathered so that each row is written once.
#[derive(Default)]
pub struct Changes(BTreeMap<CountsKey, Change>);

impl Changes {
    /// Returns what is to be added to these captions' counts in each version.
    pub fn of(&mut self, key: CountsKey, inclusion: Inclusion) -> &mut Versioned<Counts> {
        let change = self.0.entry(key).or_insert_with(|| Change {
            inclusion,
            counts: Versioned::default(),
        });
        &mut change.counts
    }

    pub async fn store(mut self, tx: &mut Tx, study: StudyId, versions: Versions) -> Result<()> {
        self.0
            .retain(|_, change| change.counts != Versioned::default());
        if self.0.is_empty() {
            return Ok(());
        }
        let mut stored = self.stored_rows(tx).await?;
        let mut ending = Vec::new();
        let mut replaced = Vec::new();
        let mut rows = Vec::new();
        for (key, change) in self.0 {
            let (ids, stored): (Vec<_>, Vec<_>) = stored.remove(&key).into_iter().flatten().unzip();
            let before = versions.pick(&stored);
            let after = before.clone().zip(change.counts).map(|(counts, change)| {
                let mut counts = counts.unwrap_or_default();
                counts.add_all(change);
                Some(counts).filter(|counts| counts.words != Multiset::default())
            });
            let keeps_current = before.changes_only_next(&after);
            if keeps_current {
                ending.extend(ids);
            } else {
                replaced.extend(ids);
            }
            for (lifetime, counts) in versions.rows(&after) {
                if keeps_current && lifetime.includes(versions.current) {
                    continue;
                }
                rows.push(params![
                    study,
                    key.condition,
                    key.author,
                    key.submission,
                    change.inclusion,
                    lifetime.since,
                    lifetime.until,
                    counts
                ]);
            }
        }
        let listed = tx.ids_in("$1");
        if !ending.is_empty() {
            sql!(
                "UPDATE caption_counts SET until = $2 WHERE id IN {listed}",
                IdList(&ending),
                versions.next
            )
            .change_any(tx)
            .await?;
        }
        if !replaced.is_empty() {
            sql!(
                "DELETE FROM caption_counts WHERE id IN {listed}",
                IdList(&replaced)
            )
            .change_any(tx)
            .await?;
        }
        let into = "caption_counts
            (study_id, condition_id, author_id, submission_id, inclusion, since, until, counts)";
        insert_rows(tx, into, "", rows).await
    }

    /// Returns the rows of the authors that the changes are to, each with its id.
    async fn stored_rows(
        &self,
        conn: &mut Conn,
    ) -> Result<HashMap<CountsKey, Vec<(i64, (Lifetime, Counts))>>> {
        struct CountsRow {
            id: i64,
            key: CountsKey,
            lifetime: Lifetime,
            counts: Counts,
        }
        from_row!(CountsRow {
            id,
            key,
            lifetime,
            counts
        });

        let authors: Vec<_> = self.0.keys().map(|key| key.author).collect();
        let listed = conn.ids_in("$1");
        let rows: Vec<CountsRow> = sql!(
            "SELECT id, condition_id, author_id, submission_id, since, until, counts
             FROM caption_counts WHERE author_id IN {listed}",
            IdList(&authors)
        )
        .all_in_bulk(conn)
        .await?;
        Ok(rows
            .into_iter()
            .map(|row| (row.key, (row.id, (row.lifetime, row.counts))))
            .into_group_map())
    }
}

pub async fn set_inclusion(
    tx: &mut Tx,
    submission: SubmissionId,
    inclusion: Inclusion,
) -> Result<()> {
    sql!(
        "UPDATE caption_counts SET inclusion = $2 WHERE submission_id = $1",
        submission,
        inclusion
    )
    .change_any(tx)
    .await
}

pub async fn delete_of_submission(tx: &mut Tx, submission: SubmissionId) -> Result<()> {
    sql!(
        "DELETE FROM caption_counts WHERE submission_id = $1",
        submission
    )
    .change_any(tx)
    .await
}

/// Returns the least inclusion that results take: with `everyone`, also the finishers who do not count.
pub(crate) fn least_included(everyone: bool) -> Inclusion {
    if everyone {
        Inclusion::Uncounted
    } else {
        Inclusion::Counted
    }
}

/// Whose captions enter the results.
#[derive(Clone, Copy, Debug, Default)]
pub struct Included {
    /// Also the finishers who do not count.
    pub everyone: bool,
    /// Not the workers who have a quality signal.
    pub without_flagged: bool,
}

/// Returns the filter that leaves out the flagged workers of the study in `$1`, if the parameter `wanted` says so.
pub(crate) fn is_unflagged(author: &str, wanted: &str) -> String {
    format!(
        "(NOT {wanted} OR {author} NOT IN
            (SELECT author_id FROM submissions WHERE study_id = $1 AND signals <> '' AND author_id IS NOT NULL))"
    )
}

/// Selects the counts of a condition that enter its results.
#[derive(Clone, Copy)]
pub struct InResults {
    pub study: StudyId,
    pub condition: ConditionId,
    pub included: Included,
}

pub struct AuthorCounts {
    id: i64,
    pub author: Author,
    pub counts: Counts,
}
from_row!(AuthorCounts { id, author, counts });

impl Paged for AuthorCounts {
    type Filter = InResults;
    type Key = i64;

    const BEFORE_FIRST: i64 = 0;
    const ROWS_PER_PAGE: usize = 10_000;

    fn key(&self) -> i64 {
        self.id
    }

    async fn read(
        conn: &mut Conn,
        filter: InResults,
        after: i64,
        limit: usize,
    ) -> Result<Vec<Self>> {
        let is_current = is_current("m");
        let is_unflagged = is_unflagged("m.author_id", "$6");
        sql!(
            "SELECT m.id, m.author_id, a.kind AS author_kind, a.number AS author_number, m.counts
         FROM caption_counts m CROSS JOIN authors a
         WHERE a.id = m.author_id AND m.condition_id = $2 AND m.inclusion IN ('counted', $3)
           AND {is_current} AND {is_unflagged} AND m.id > $4 ORDER BY m.id LIMIT $5",
            filter.study,
            filter.condition,
            least_included(filter.included.everyone),
            after,
            limit,
            filter.included.without_flagged,
        )
        .all_in_bulk(conn)
        .await
    }
}

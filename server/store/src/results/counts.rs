//! The counts that results are computed from.

use std::collections::{BTreeMap, HashMap};

use tacit_domain::author::{Author, AuthorKind};
use tacit_domain::collect::progress::SubmissionCounts;
use tacit_domain::id::{ConditionId, StudyId};
use tacit_domain::results::{ConditionCounts, HitCounts, Images, TypeKeyword, WorkerCounts};
use tacit_domain::stats::Histogram;
use tacit_domain::study::Condition;
use tacit_domain::study::lexicon::Lexicon;

use super::false_hits::false_reasons;
use crate::collect::loaded::{self, LoadedBatch};
use crate::db::sql;
use crate::models::summaries;
use crate::review::caption_counts::{AuthorCounts, Counts, InResults, Included};
use crate::{Conn, Pages, Result};

/// Adds up a condition's counts by author.
pub async fn of_condition(
    conn: &mut Conn,
    study: StudyId,
    condition: Condition,
    submission_counts: SubmissionCounts,
    included: Included,
    lexicon: &Lexicon,
) -> Result<ConditionCounts> {
    let mut sums = Sums::default();
    let mut pages = Pages::<AuthorCounts>::new(InResults {
        study,
        condition: condition.id,
        included,
    });
    while let Some(page) = pages.next(conn).await? {
        for row in page {
            sums.add(row.author, row.counts, lexicon);
        }
    }
    let mut keywords = BTreeMap::new();
    for ((position, found), hits) in sums.hits_by_keywords {
        let type_name = &lexicon.types[position].name;
        for keyword in found.split_terminator(',') {
            *keywords
                .entry(TypeKeyword {
                    type_name: type_name.clone(),
                    keyword: keyword.into(),
                })
                .or_default() += hits;
        }
    }
    for LoadedBatch { author, batch } in loaded::batches(conn, condition.id).await? {
        if let Some(sum) = sums.authors.get_mut(&author) {
            sum.counts.images = Images::Group(batch);
        }
    }
    let has_model = sums
        .authors
        .keys()
        .any(|author| author.kind == AuthorKind::Model);
    Ok(ConditionCounts {
        id: condition.id,
        models: if has_model {
            summaries::captions_by_model(conn, study, condition.id).await?
        } else {
            Vec::new()
        },
        set_aside: count_set_aside(conn, condition.id, included.everyone).await?,
        false_reasons: false_reasons(conn, study, condition.id, included, lexicon).await?,
        spec: condition.spec,
        other_study: None,
        has_participants: sums
            .authors
            .keys()
            .any(|author| author.kind == AuthorKind::Participant),
        submission_counts,
        has_unnamed: sums
            .authors
            .keys()
            .any(|author| author.kind == AuthorKind::Unnamed),
        workers: sums.authors.into_values().map(|sum| sum.counts).collect(),
        words: sums.words,
        seconds: sums.seconds,
        keywords,
    })
}

/// Counts the captions that would be in the condition's results, had they not been set aside.
async fn count_set_aside(conn: &mut Conn, condition: ConditionId, everyone: bool) -> Result<usize> {
    sql!(
        "SELECT COUNT(*) FROM captions c CROSS JOIN submissions s
         WHERE c.condition_id = $1 AND c.set_aside_reason IS NOT NULL AND s.id = c.submission_id
            AND (s.status = 'counted' OR $2 AND s.status IN ('surplus', 'pending', 'excluded'))",
        condition,
        everyone,
    )
    .one(conn)
    .await
}

#[derive(Default)]
struct Sums {
    authors: BTreeMap<Author, AuthorSum>,
    words: Histogram,
    seconds: Histogram,
    /// The hits by their type's place in the lexicon and their list of keywords.
    hits_by_keywords: HashMap<(usize, String), usize>,
}

struct AuthorSum {
    counts: WorkerCounts,
    /// The sum of the hashes of all the author's images.
    images: u64,
}

impl Sums {
    fn add(&mut self, author: Author, counts: Counts, lexicon: &Lexicon) {
        let sum = self.authors.entry(author).or_insert_with(|| {
            let none = vec![HitCounts::default(); lexicon.types.len()];
            AuthorSum {
                counts: WorkerCounts {
                    author,
                    images: Images::Imported(0),
                    captions: 0,
                    types: none.clone(),
                    occurrences: none.clone(),
                    sampled: none,
                    words: 0,
                    seconds: Vec::new(),
                },
                images: 0,
            }
        });
        sum.images = sum.images.wrapping_add(counts.images);
        // Only an author with a single batch is known by its group of images.
        sum.counts.images = match counts.work {
            Some(work) if sum.counts.captions == 0 => Images::Group(work.image_group),
            _ => Images::Imported(sum.images),
        };
        if let Some(work) = counts.work {
            self.seconds.add(work.seconds, 1);
            sum.counts.seconds.push(work.seconds);
        }
        for (length, captions) in counts.words.into_counts() {
            sum.counts.captions += captions;
            sum.counts.words += length * captions;
            self.words.add(length, captions);
        }
        for (kind, hits) in counts.hits.into_counts() {
            let Some(position) = lexicon
                .types
                .iter()
                .position(|known| known.name == kind.type_name)
            else {
                continue;
            };
            let by_type = if kind.keywords.is_empty() {
                &mut sum.counts.sampled
            } else {
                sum.counts.occurrences[position].add(kind.verdict, hits * (1 + kind.repeats));
                &mut sum.counts.types
            };
            by_type[position].add(kind.verdict, hits);
            *self
                .hits_by_keywords
                .entry((position, kind.keywords))
                .or_default() += hits;
        }
    }
}

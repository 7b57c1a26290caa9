//! The counts that results are computed from.

pub mod finished;

use std::collections::{BTreeMap, HashMap};

use tacit_domain::collect::progress::Tally;
use tacit_domain::results::caption::Author;
use tacit_domain::results::{ConditionCounts, HitCounts, Images, WorkerCounts};
use tacit_domain::stats::Histogram;
use tacit_domain::study::Condition;
use tacit_domain::study::lexicon::Lexicon;

use super::review::summaries::{self, Summary};
use super::{Conn, Result};

/// With `everyone`, also from the finishers who do not count.
pub async fn of_condition(
    conn: &mut Conn,
    Condition { id, spec }: Condition,
    tally: Tally,
    everyone: bool,
    lexicon: &Lexicon,
) -> Result<ConditionCounts> {
    let (mut words, mut seconds) = (Histogram::default(), Histogram::default());
    let (mut workers, mut by_keywords) = (BTreeMap::new(), HashMap::new());
    let size = |count: i64| usize::try_from(count).unwrap_or(0);
    let add = |author, summary: Summary| {
        let none = vec![HitCounts::default(); lexicon.types.len()];
        let imported = Images::Imported(summary.images);
        let images = summary
            .work
            .map_or(imported, |(group, _)| Images::Group(group));
        let mut worker = WorkerCounts {
            images,
            captions: 0,
            types: none.clone(),
            sampled: none,
        };
        if let Some((_, time)) = summary.work {
            seconds.add(time, 1);
        }
        for (length, captions) in summary.words {
            worker.captions += size(captions);
            words.add(length, size(captions));
        }
        for ((type_name, keywords, verdict), hits) in summary.hits {
            if let Some(at) = lexicon
                .types
                .iter()
                .position(|known| known.name == type_name)
            {
                let counts = if keywords.is_empty() {
                    &mut worker.sampled
                } else {
                    &mut worker.types
                };
                counts[at].add(verdict, size(hits));
                *by_keywords.entry((at, keywords)).or_insert(0) += size(hits);
            }
        }
        workers.insert(author, worker);
    };
    summaries::each(conn, id, everyone, add).await?;

    let mut keywords = BTreeMap::new();
    for ((at, found), hits) in by_keywords {
        for keyword in found.split_terminator(',') {
            *keywords
                .entry((lexicon.types[at].name.clone(), keyword.into()))
                .or_default() += hits;
        }
    }
    Ok(ConditionCounts {
        spec,
        tally,
        has_unnamed: workers.contains_key(&Author::Unnamed),
        workers: workers.into_values().collect(),
        words,
        seconds,
        keywords,
    })
}

//! The counts that results are computed from.

use std::collections::BTreeMap;

use tacit_app::domain::caption::Author;
use tacit_app::domain::lexicon::Lexicon;
use tacit_app::domain::progress::Tally;
use tacit_app::domain::results::{ConditionCounts, HitCounts, Images, WorkerCounts};
use tacit_app::domain::study::Condition;

use super::db::{Row, sql};
use super::finished::{Whose, author};
use super::{Conn, Result};

pub async fn of_condition(
    conn: &mut Conn,
    Condition { id, spec }: Condition,
    tally: Tally,
    whose: Whose,
    lexicon: &Lexicon,
) -> Result<ConditionCounts> {
    const CAPTIONS: &str = "captions c LEFT JOIN submissions s ON s.id = c.submission_id";
    let wanted = format!("c.condition_id = $1 AND {}", whose.sql());

    let workers = sql!(
        "SELECT c.submission_id, c.imported_by, COUNT(*) AS captions, MAX(s.seconds) AS seconds,
           (SELECT image_group FROM batches WHERE id = s.batch_id) AS image_group,
           CAST(SUM(c.image_id) AS BIGINT) AS ids,
           CAST(SUM(c.image_id * c.image_id % 1000003) AS BIGINT) AS squares
         FROM {CAPTIONS} WHERE {wanted} GROUP BY c.submission_id, c.imported_by, s.batch_id",
        id,
    );
    let workers = workers
        .all(conn, |row| {
            Ok((author(row)?, worker(row, lexicon)?, row.get::<Option<usize>>("seconds")?))
        })
        .await?;
    let seconds = workers.iter().filter_map(|(_, _, seconds)| Some(((*seconds)?, 1))).collect();
    let mut workers: BTreeMap<_, _> =
        workers.into_iter().map(|(author, counts, _)| (author, counts)).collect();

    let hits = sql!(
        "SELECT c.submission_id, c.imported_by, h.type, h.keywords, h.verdict, COUNT(*) AS hits
         FROM {CAPTIONS} CROSS JOIN hits h WHERE h.caption_id = c.id AND NOT h.is_retired AND {wanted}
         GROUP BY c.submission_id, c.imported_by, h.type, h.keywords, h.verdict",
        id,
    );
    let read = |row: &Row| {
        Ok((
            author(row)?,
            row.get::<String>("type")?,
            row.get::<Vec<String>>("keywords")?,
            row.get("verdict")?,
            row.get("hits")?,
        ))
    };
    let mut keywords = BTreeMap::new();
    for (author, type_name, found, verdict, hits) in hits.all(conn, read).await? {
        let at = lexicon.types.iter().position(|known| known.name == type_name);
        if let (Some(worker), Some(at)) = (workers.get_mut(&author), at) {
            (if found.is_empty() { &mut worker.sampled } else { &mut worker.types })[at]
                .add(verdict, hits);
        }
        for keyword in found {
            *keywords.entry((type_name.clone(), keyword)).or_default() += hits;
        }
    }

    let words = sql!(
        "SELECT c.words, COUNT(*) AS captions FROM {CAPTIONS} WHERE {wanted} GROUP BY c.words",
        id
    );
    let words = words.all(conn, |row| Ok((row.get("words")?, row.get("captions")?))).await?;
    Ok(ConditionCounts {
        spec,
        tally,
        has_unnamed: workers.contains_key(&Author::Unnamed),
        workers: workers.into_values().collect(),
        words: words.into_iter().collect(),
        seconds,
        keywords,
    })
}

fn worker(row: &Row, lexicon: &Lexicon) -> Result<WorkerCounts> {
    let imported = Images::Imported(row.get("ids")?, row.get("squares")?);
    let none = vec![HitCounts::default(); lexicon.types.len()];
    Ok(WorkerCounts {
        images: row.get::<Option<i64>>("image_group")?.map_or(imported, Images::Group),
        captions: row.get("captions")?,
        types: none.clone(),
        sampled: none,
    })
}

//! The results of a study whose workers answer a benchmark.

use std::collections::BTreeMap;

use tacit_domain::benchmarks::{Person, PersonAnswer, human_estimate};
use tacit_domain::results::methods::questions::{self, Respondent, Respondents};
use tacit_domain::study::Study;
use tacit_domain::tasks::benchmark::results::{AnswerResults, WorkerScore};
use tacit_store::benchmarks::items;
use tacit_store::results::answers::AnswerRow;
use tacit_store::results::finished::Whose;
use tacit_store::results::workers::WorkerRow;

use super::outgoing::Reader;
use crate::{Core, Result, study};

pub async fn of(core: &Core, study: &Study) -> Result<AnswerResults> {
    let mut conn = core.db.snapshot().await?;
    let name = &study.settings.source;
    // A draft may name a benchmark that has yet to be imported.
    let items = match items::benchmark_named(&mut conn, name).await? {
        Some(benchmark) => items::all(&mut conn, benchmark.id).await?,
        None => Vec::new(),
    };
    let spec = study::stored_spec(&mut conn, study).await?;
    let counted = study::selection(&mut conn, study, Whose::Counted, "").await?;
    let reader = Reader::new(conn, study.id).await?;

    let mut answers = Vec::new();
    let mut workers: BTreeMap<_, WorkerScore> = BTreeMap::new();
    let mut take_answer = |row: AnswerRow| {
        let score = workers.entry(row.worker).or_default();
        score.condition = row.condition;
        score.answers += 1;
        score.right += usize::from(row.choice == row.item.gold);
        answers.push(PersonAnswer {
            person: Person::Worker(row.author),
            item: row.item.position,
            choice: row.choice,
        });
        Ok(())
    };
    reader.each(counted, &mut take_answer).await?;

    let mut respondents = Respondents::new();
    let mut take_worker = |row: WorkerRow| {
        Respondent::note(&mut respondents, &row.submission, &row.answers);
        Ok(())
    };
    reader.each(study.id, &mut take_worker).await?;

    Ok(AnswerResults {
        benchmark: name.clone(),
        items: items.len(),
        accuracy: human_estimate(&items, &answers),
        workers,
        questions: questions::summed_up(&spec, &respondents),
    })
}

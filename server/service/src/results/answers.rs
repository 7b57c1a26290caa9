//! The results of a study whose workers answer a benchmark.

use std::collections::BTreeMap;

use tacit_domain::benchmarks::{BenchmarkResults, Person, PersonAnswer};
use tacit_domain::results::methods::questions::{self, Respondent, Respondents};
use tacit_domain::study::Study;
use tacit_domain::tasks::benchmark::results::{AnswerResults, WorkerScore};
use tacit_store::Pages;
use tacit_store::benchmarks::items;
use tacit_store::results::answers::AnswerRow;
use tacit_store::results::finished::Whose;
use tacit_store::results::workers::WorkerRow;

use crate::{Core, Error, Result, study};

pub async fn of(core: &Core, study: &Study) -> Result<AnswerResults> {
    let conn = &mut core.db.snapshot().await?;
    let name = &study.settings.source;
    let found = items::benchmark_named(conn, name).await?;
    let benchmark = found.ok_or_else(|| Error::not_found("benchmark"))?;

    let mut people = Vec::new();
    let mut workers: BTreeMap<_, WorkerScore> = BTreeMap::new();
    let counted = study::selection(conn, study, Whose::Counted, "").await?;
    let mut pages = Pages::<AnswerRow>::new(counted);
    while let Some(page) = pages.next(conn).await? {
        for row in page {
            let score = workers.entry(row.worker).or_default();
            score.condition = row.condition;
            score.answers += 1;
            score.right += usize::from(row.choice == row.item.gold);
            people.push(PersonAnswer {
                person: Person::Worker(row.author),
                item: row.item.position,
                choice: row.choice,
            });
        }
    }

    let mut respondents = Respondents::new();
    let mut pages = Pages::<WorkerRow>::new(study.id);
    while let Some(page) = pages.next(conn).await? {
        for row in page {
            Respondent::note(&mut respondents, &row.submission, &row.answers);
        }
    }

    let of_study = BenchmarkResults {
        items: items::all(conn, benchmark.id).await?,
        benchmark,
        models: Vec::new(),
        people,
    };
    Ok(AnswerResults {
        benchmark: name.clone(),
        items: of_study.items.len(),
        accuracy: of_study.human_estimate(),
        workers,
        questions: questions::summed_up(&study::stored_spec(conn, study).await?, &respondents),
    })
}

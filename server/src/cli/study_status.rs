//! Prints how studies stand: their size and cost, their list, and one study's progress.

use anyhow::Result;
use tacit_domain::collect::progress::Progress;
use tacit_domain::study::checklist::Checklist;
use tacit_domain::study::{Settings, Study};
use tacit_domain::tasks::Task;
use tacit_domain::words::{grouped, plural};
use tacit_formats::results::report::terminal_table;
use tacit_formats::study::study_file;
use tacit_service::Core;
use tacit_service::study::{self, budget};

use super::console::print;

pub(super) fn size_and_cost(settings: &Settings, list: &Checklist) -> String {
    let mut workers = plural(list.workers, "worker");
    if settings.lets_workers_return() {
        workers = format!("at least {workers} to do {} batches", grouped(list.batches));
    }
    let cost = settings.terms.currency.format(list.base_pay + list.fee);
    let [likely, highest] =
        [list.likely_total, list.highest_total].map(|total| settings.terms.currency.format(total));
    let totals = format!("With bonuses the likely total is {likely}, and the highest {highest}.");
    if settings.uses_prolific() {
        format!("It needs {workers}, who cost {cost} with the fee and before bonuses. {totals}")
    } else if settings.terms.is_unpaid() {
        format!("It needs {workers}, who are not paid.")
    } else {
        format!("It needs {workers}, who cost {cost} before bonuses. {totals}")
    }
}

pub(super) async fn list(core: &Core) -> Result<()> {
    let rows = study::list(core).await?.into_iter().map(|listed| {
        vec![
            listed.study.settings.slug.to_string(),
            listed.study.state.to_string(),
            format!("{} of {}", listed.done, listed.batches),
            listed.study.settings.title,
        ]
    });
    print(terminal_table(
        ["study", "state", "batches done", "title"]
            .map(String::from)
            .into(),
        rows,
    ))
}

pub(super) async fn show(core: &Core, study: &Study) -> Result<()> {
    let progress = study::progress(core, study).await?;
    let spending = budget::finances(core, study).await?.spending;
    let lack_of_room = spending
        .lack_of_room(&study.settings)
        .filter(|_| !progress.total().is_full());
    let status = format!(
        "“{}” is {}.{}\n\n{}",
        study.settings.slug,
        study.state,
        lack_of_room
            .map(|text| format!(" {text}"))
            .unwrap_or_default(),
        progress_table(&progress, study.settings.task)
    );
    for line in status.lines() {
        print(format!("# {line}").trim_end())?;
    }
    print(format_args!(
        "\n{}",
        study_file::write(&study::spec(core, study).await?).trim_end()
    ))
}

fn progress_table(progress: &Progress, task: Task) -> String {
    let responses = format!("{}s", task.description().response);
    let header = [
        "condition",
        "batches",
        "done",
        &responses,
        "working",
        "abandoned",
        "surplus",
        "excluded",
    ];
    let rows = progress.conditions.iter().map(|row| {
        let submission_counts = row.submission_counts;
        let counts = [
            submission_counts.batches,
            submission_counts.counted,
            submission_counts.captions,
            submission_counts.working,
            submission_counts.abandoned,
            submission_counts.surplus,
            submission_counts.excluded,
        ];
        [row.condition.spec.name.clone()]
            .into_iter()
            .chain(counts.map(|count| count.to_string()))
            .collect()
    });
    terminal_table(header.map(String::from).into(), rows)
}

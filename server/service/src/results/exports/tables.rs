//! A study's tables as CSV or JSON Lines.

use std::io::Write;

use tacit_domain::results::export::{Exported, Options, Table};
use tacit_domain::study::Study;
use tacit_domain::tasks::Task;
use tacit_formats::table_writer::Cell;
use tacit_store::checks::results::{CheckAnswerRow, CheckRow};
use tacit_store::guesses::GuessRow;
use tacit_store::results::answers::AnswerRow;
use tacit_store::results::finished::{HitRow, Selection};
use tacit_store::results::given_labels::LabelRow;
use tacit_store::results::workers::WorkerRow;
use tacit_store::review::hit_states;

use super::captions::ExportedCaptions;
use super::options::{dialect, open};
use crate::results::outgoing::Destination::Export;
use crate::results::outgoing::{check_columns, columns, guess_columns};
use crate::{Core, Result, study};

type Out<'a> = &'a mut (dyn Write + Send);

pub(super) async fn write(
    core: &Core,
    study: &Study,
    table: Table,
    options: &Options,
    out: Out<'_>,
) -> Result<Exported> {
    let rows = match table {
        Table::Captions => return captions(core, study, options, out).await,
        Table::Answers if study.settings.task == Task::Check => {
            check_answers(core, study, options, out).await?
        }
        Table::Answers if study.settings.task == Task::Guess => {
            guesses(core, study, options, out).await?
        }
        Table::Checks => checks(core, study, options, out).await?,
        Table::Answers => answers(core, study, options, out).await?,
        Table::Workers => workers(core, study, options, out).await?,
        Table::Hits => hits(core, study, options, out).await?,
        Table::Labels => labels(core, study, options, out).await?,
    };
    Ok(Exported::of_rows(rows))
}

async fn captions(core: &Core, study: &Study, options: &Options, out: Out<'_>) -> Result<Exported> {
    let captions = ExportedCaptions::open(core, study, options).await?;
    let mut columns = columns::captions(Export, study);
    for column in &captions.label_columns {
        columns = columns.exported(&column.name, |row| {
            Cell::optional(column.verdict(row), Cell::text)
        });
    }
    let columns = captions.tags.add_to(columns, |row| row.caption.image_id);
    let mut table = columns.begin(dialect(options), out)?;
    let exported = captions.each(&mut |row| table.add(&row)).await?;
    table.finish()?;
    Ok(exported)
}

async fn answers(core: &Core, study: &Study, options: &Options, out: Out<'_>) -> Result<usize> {
    let (reader, selection) = open(core, study, options).await?;
    let mut table = columns::answers(Export).begin(dialect(options), out)?;
    let mut add = |row: AnswerRow| table.add(&row);
    reader.each(selection, &mut add).await?;
    table.finish()
}

async fn check_answers(
    core: &Core,
    study: &Study,
    options: &Options,
    out: Out<'_>,
) -> Result<usize> {
    let (reader, selection) = open(core, study, options).await?;
    let mut table = check_columns::answers().begin(dialect(options), out)?;
    reader
        .each(selection, &mut |row: CheckAnswerRow| table.add(&row))
        .await?;
    table.finish()
}

async fn guesses(core: &Core, study: &Study, options: &Options, out: Out<'_>) -> Result<usize> {
    let (reader, selection) = open(core, study, options).await?;
    let mut table = guess_columns::answers().begin(dialect(options), out)?;
    reader
        .each(selection, &mut |row: GuessRow| table.add(&row))
        .await?;
    table.finish()
}

async fn checks(core: &Core, study: &Study, options: &Options, out: Out<'_>) -> Result<usize> {
    let (reader, selection) = open(core, study, options).await?;
    let mut table = check_columns::checks().begin(dialect(options), out)?;
    reader
        .each(selection, &mut |row: CheckRow| table.add(&row))
        .await?;
    table.finish()
}

async fn workers(core: &Core, study: &Study, options: &Options, out: Out<'_>) -> Result<usize> {
    let (reader, Selection { condition, .. }) = open(core, study, options).await?;
    let answer_keys = study::stored_spec(&mut *reader.conn().await, study)
        .await?
        .answer_keys();
    let mut table = columns::workers(Export, &answer_keys).begin(dialect(options), out)?;
    let mut add = |row: WorkerRow| {
        let submission = &row.submission;
        if (options.all || submission.times.finished_at.is_some())
            && condition.is_none_or(|id| id == submission.condition_id)
        {
            table.add(&row)?;
        }
        Ok(())
    };
    reader.each(study.id, &mut add).await?;
    table.finish()
}

async fn hits(core: &Core, study: &Study, options: &Options, out: Out<'_>) -> Result<usize> {
    let (reader, selection) = open(core, study, options).await?;
    let shows_verdicts = !options.blind
        && hit_states::any_verdict(&mut *reader.conn().await, study.id.into()).await?;
    let mut table = columns::hits(Export, shows_verdicts).begin(dialect(options), out)?;
    let mut add = |row: HitRow| table.add(&row.into());
    reader.each(selection, &mut add).await?;
    table.finish()
}

async fn labels(core: &Core, study: &Study, options: &Options, out: Out<'_>) -> Result<usize> {
    let (reader, selection) = open(core, study, options).await?;
    let mut table = columns::labels(Export).begin(dialect(options), out)?;
    let mut add = |row: LabelRow| {
        if options.all || row.past.holds {
            table.add(&row.into())?;
        }
        Ok(())
    };
    reader.each(selection, &mut add).await?;
    table.finish()
}

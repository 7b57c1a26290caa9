//! Captions, workers, hits and labels as CSV or JSON Lines.

use std::io::Write;

use tacit_domain::results::export::{Exported, Options, Table};
use tacit_domain::study::Study;
use tacit_formats::table_writer::{Cell, TableWriter};
use tacit_store::Pages;
use tacit_store::results::answers::AnswerRow;
use tacit_store::results::finished::HitRow;
use tacit_store::results::given_labels::LabelRow;
use tacit_store::results::workers::WorkerRow;
use tacit_store::review::hit_states;

use super::columns::{self, Column};
use super::options::dialect;
use super::snapshot::Snapshot;
use crate::{Result, study};

pub(super) async fn write(
    mut snapshot: Snapshot<'_>,
    table: Table,
    options: &Options,
    out: impl Write,
) -> Result<Exported> {
    let study = snapshot.study;
    let selection = snapshot.selection;
    let rows = match table {
        Table::Captions => {
            let label_columns = snapshot.label_columns();
            let mut export = TableExport::with_more_columns(
                study,
                columns::CAPTIONS,
                &label_columns,
                options,
                out,
            )?;
            while let Some(page) = snapshot.next_captions().await? {
                for caption in page {
                    let label = |column: &String| {
                        Cell::optional(
                            Some(caption.labels[column]).filter(|label| !label.is_empty()),
                            Cell::text,
                        )
                    };
                    export.add_row(&caption.row, label_columns.iter().map(label).collect())?;
                }
            }
            export.finish()
        }
        Table::Answers => {
            let mut export = TableExport::new(study, columns::ANSWERS, options, out)?;
            let mut pages = Pages::<AnswerRow>::new(selection);
            while let Some(page) = pages.next(&mut snapshot.conn).await? {
                export.add(&page)?;
            }
            export.finish()
        }
        Table::Workers => {
            let keys = study::stored_spec(&mut snapshot.conn, study)
                .await?
                .answer_keys();
            let mut export =
                TableExport::with_more_columns(study, columns::WORKERS, &keys, options, out)?;
            let mut pages = Pages::<WorkerRow>::new(study.id);
            while let Some(page) = snapshot.next_page(&mut pages).await? {
                for WorkerRow {
                    submission,
                    answers,
                } in page
                {
                    if (options.all || submission.finished_at.is_some())
                        && selection
                            .condition
                            .is_none_or(|id| id == submission.condition_id)
                    {
                        let answer = |key: &String| Cell::optional(answers.text(key), Cell::text);
                        export.add_row(&submission, keys.iter().map(answer).collect())?;
                    }
                }
            }
            export.finish()
        }
        Table::Hits => {
            let shows_verdicts = !options.blind
                && hit_states::any_verdict(&mut snapshot.conn, study.id.into()).await?;
            let mut export = TableExport::new(study, columns::hits(shows_verdicts), options, out)?;
            let mut pages = Pages::<HitRow>::new(selection);
            while let Some(mut page) = snapshot.next_page(&mut pages).await? {
                for row in &mut page {
                    row.hit.verdict = row.hit.verdict.filter(|_| !options.blind);
                }
                export.add(&page)?;
            }
            export.finish()
        }
        Table::Labels => {
            let mut export = TableExport::new(study, columns::LABELS, options, out)?;
            let mut pages = Pages::<LabelRow>::new(selection);
            while let Some(mut page) = snapshot.next_page(&mut pages).await? {
                page.retain(|row| options.all || row.past.holds);
                export.add(&page)?;
            }
            export.finish()
        }
    }?;
    Ok(snapshot.finish(rows))
}

/// A table that is being written, a page of rows at a time.
struct TableExport<'a, Row: 'static, W: Write> {
    study: &'a Study,
    columns: &'static [Column<Row>],
    writer: TableWriter<W>,
    rows: usize,
}

impl<'a, Row, W: Write> TableExport<'a, Row, W> {
    fn new(
        study: &'a Study,
        columns: &'static [Column<Row>],
        options: &Options,
        out: W,
    ) -> Result<Self> {
        Self::with_more_columns(study, columns, &[], options, out)
    }

    /// Begins a table in which further columns follow the usual ones.
    fn with_more_columns(
        study: &'a Study,
        columns: &'static [Column<Row>],
        more: &[String],
        options: &Options,
        out: W,
    ) -> Result<Self> {
        let names: Vec<_> = columns
            .iter()
            .map(|(name, _)| *name)
            .chain(more.iter().map(String::as_str))
            .collect();
        let writer = TableWriter::new(out, &names, dialect(options))?;
        Ok(Self {
            study,
            columns,
            writer,
            rows: 0,
        })
    }

    fn add(&mut self, rows: &[Row]) -> Result<()> {
        rows.iter()
            .try_for_each(|row| self.add_row(row, Vec::new()))
    }

    fn add_row(&mut self, row: &Row, more: Vec<Cell>) -> Result<()> {
        let cells: Vec<_> = self
            .columns
            .iter()
            .map(|(_, cell)| cell(self.study, row))
            .chain(more)
            .collect();
        self.rows += 1;
        Ok(self.writer.row(&cells)?)
    }

    /// Flushes the table, and returns the number of its rows.
    fn finish(self) -> Result<usize> {
        self.writer.finish()?;
        Ok(self.rows)
    }
}

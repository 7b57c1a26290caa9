//! Captions, workers, hits and labels as CSV or JSON Lines.

use std::io::Write;

use tacit_domain::collect::submission::Submission;
use tacit_domain::results::export::{Format, Options, Table};
use tacit_domain::study::Study;

use super::columns::{self, Column};
use super::snapshot::Snapshot;
use crate::formats::table_writer::{Dialect, TableWriter};
use crate::service::Result;
use crate::store::Pages;
use crate::store::results::finished::HitRow;
use crate::store::results::given_labels::LabelRow;

/// Writes one table, and returns the number of its rows.
pub(super) async fn write(
    mut snapshot: Snapshot<'_>,
    table: Table,
    options: &Options,
    out: impl Write,
) -> Result<usize> {
    let study = snapshot.study;
    let selection = snapshot.selection;
    match table {
        Table::Captions => {
            let mut export = TableExport::new(study, columns::CAPTIONS, options, out)?;
            while let Some(page) = snapshot.next_captions().await? {
                export.add(&page)?;
            }
            export.finish()
        }
        Table::Workers => {
            let mut export = TableExport::new(study, columns::WORKERS, options, out)?;
            let mut pages = Pages::<Submission>::new(study.id);
            while let Some(mut page) = pages.next(&mut snapshot.conn).await? {
                page.retain(|row| {
                    (options.all || row.finished_at.is_some())
                        && selection.condition.is_none_or(|id| id == row.condition_id)
                });
                export.add(&page)?;
            }
            export.finish()
        }
        Table::Hits => {
            let mut export = TableExport::new(study, columns::HITS, options, out)?;
            let mut pages = Pages::<HitRow>::new(selection);
            while let Some(mut page) = pages.next(&mut snapshot.conn).await? {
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
            while let Some(mut page) = pages.next(&mut snapshot.conn).await? {
                page.retain(|row| options.all || row.past.holds);
                export.add(&page)?;
            }
            export.finish()
        }
    }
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
        let dialect = match options.format {
            Format::Jsonl => Dialect::JsonLines,
            _ if options.raw => Dialect::RawCsv,
            _ => Dialect::Csv,
        };
        let names: Vec<_> = columns.iter().map(|(name, _)| *name).collect();
        let writer = TableWriter::new(out, &names, dialect)?;
        Ok(Self {
            study,
            columns,
            writer,
            rows: 0,
        })
    }

    fn add(&mut self, rows: &[Row]) -> Result<()> {
        for row in rows {
            let cells: Vec<_> = self
                .columns
                .iter()
                .map(|(_, cell)| cell(self.study, row))
                .collect();
            self.writer.row(&cells)?;
        }
        self.rows += rows.len();
        Ok(())
    }

    /// Flushes the table, and returns the number of its rows.
    fn finish(self) -> Result<usize> {
        self.writer.finish()?;
        Ok(self.rows)
    }
}

//! A study's data. Each export is read from one snapshot, a page at a time, so that it is consistent
//! while workers write and never has to fit in memory.

mod columns;
mod datasets;

use std::io::{BufWriter, Write};

use tacit_domain::id::{CaptionId, HitId, LabelId, SubmissionId};
use tacit_domain::results::export::{Format, Options, Table};
use tacit_domain::study::Study;

use self::columns::Column;
use crate::formats::bundle::Bundle;
use crate::formats::table_writer::{Dialect, TableWriter};
use crate::service::{Core, Error, Result, study};
use crate::store::Conn;
use crate::store::collect::submissions;
use crate::store::results::finished::{self, CaptionRow, Selection, Whose};

pub use datasets::imagefolder;

const PAGE: usize = 1_000;

/// Returns the number of rows written. An image folder comes as a zip.
pub async fn write(
    core: &Core,
    study: &Study,
    table: Table,
    options: &Options,
    out: impl Write,
) -> Result<usize> {
    if !options.format.suits(table) {
        return Err(Error::invalid(format!(
            "only captions can be exported as {}",
            options.format
        )));
    }
    let mut out = BufWriter::new(out);
    let rows = match options.format {
        Format::Imagefolder => imagefolder(core, study, options, Bundle::zip(&mut out)).await?,
        Format::Coco => {
            datasets::coco(&mut Source::open(core, study, options).await?, &mut out).await?
        }
        Format::Llava => {
            datasets::llava(&mut Source::open(core, study, options).await?, &mut out).await?
        }
        Format::Csv | Format::Jsonl => {
            let dialect = match options.format {
                Format::Jsonl => Dialect::JsonLines,
                _ if options.raw => Dialect::RawCsv,
                _ => Dialect::Csv,
            };
            Source::open(core, study, options)
                .await?
                .table(table, dialect, options.blind, &mut out)
                .await?
        }
    };
    out.flush()?;
    Ok(rows)
}

struct Source<'a> {
    conn: Conn,
    study: &'a Study,
    of: Selection,
    /// The last caption that was read.
    after: CaptionId,
}

impl<'a> Source<'a> {
    async fn open(core: &Core, study: &'a Study, options: &Options) -> Result<Self> {
        let mut conn = core.db.snapshot().await?;
        let whose = if options.all {
            Whose::All
        } else {
            Whose::Counted
        };
        let of = study::selection(&mut conn, study, whose, &options.condition).await?;
        Ok(Self {
            conn,
            study,
            of,
            after: CaptionId(0),
        })
    }

    async fn next_captions(&mut self) -> Result<Option<Vec<CaptionRow>>> {
        let page = finished::captions(&mut self.conn, self.of, self.after, PAGE).await?;
        let Some(last) = page.last() else {
            return Ok(None);
        };
        self.after = last.id;
        Ok(Some(page))
    }

    async fn table(
        &mut self,
        table: Table,
        dialect: Dialect,
        is_blind: bool,
        out: impl Write,
    ) -> Result<usize> {
        let (study, of, all) = (self.study, self.of, self.of.whose == Whose::All);
        match table {
            Table::Captions => {
                let mut sheet = Sheet::new(study, columns::CAPTIONS, dialect, out)?;
                while let Some(page) = self.next_captions().await? {
                    sheet.add(&page)?;
                }
                sheet.finish()
            }
            Table::Workers => {
                let (mut sheet, mut after) = (
                    Sheet::new(study, columns::WORKERS, dialect, out)?,
                    SubmissionId(0),
                );
                loop {
                    let mut page =
                        submissions::after(&mut self.conn, study.id, after, PAGE).await?;
                    let Some(last) = page.last() else {
                        return sheet.finish();
                    };
                    after = last.id;
                    page.retain(|row| {
                        (all || row.finished_at.is_some())
                            && of.condition.is_none_or(|id| id == row.condition_id)
                    });
                    sheet.add(&page)?;
                }
            }
            Table::Hits => {
                let (mut sheet, mut after) = (
                    Sheet::new(study, columns::HITS, dialect, out)?,
                    (0, HitId(0)),
                );
                loop {
                    let mut page = finished::hits(&mut self.conn, of, after, PAGE).await?;
                    let Some(last) = page.last() else {
                        return sheet.finish();
                    };
                    after = (last.place, last.hit.id);
                    for row in &mut page {
                        row.hit.verdict = row.hit.verdict.filter(|_| !is_blind);
                    }
                    sheet.add(&page)?;
                }
            }
            Table::Labels => {
                let (mut sheet, mut after) = (
                    Sheet::new(study, columns::LABELS, dialect, out)?,
                    LabelId(0),
                );
                loop {
                    let page = finished::labels(&mut self.conn, of, all, after, PAGE).await?;
                    let Some(last) = page.last() else {
                        return sheet.finish();
                    };
                    after = last.stored.id;
                    sheet.add(&page)?;
                }
            }
        }
    }
}

struct Sheet<'a, Row: 'static, W: Write> {
    study: &'a Study,
    columns: &'static [Column<Row>],
    writer: TableWriter<W>,
    rows: usize,
}

impl<'a, Row, W: Write> Sheet<'a, Row, W> {
    fn new(
        study: &'a Study,
        columns: &'static [Column<Row>],
        dialect: Dialect,
        out: W,
    ) -> Result<Self> {
        let names: Vec<_> = columns.iter().map(|(name, _)| *name).collect();
        Ok(Self {
            study,
            columns,
            writer: TableWriter::new(out, &names, dialect)?,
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

    fn finish(self) -> Result<usize> {
        self.writer.finish()?;
        Ok(self.rows)
    }
}

//! A study's tables. Each is read from one snapshot, a page at a time, so that it is consistent
//! while workers write and never has to fit in memory.

use std::io::Write;

use tacit_app::domain::duration::whole_seconds;
use tacit_app::domain::id::{CaptionId, SubmissionId};
use tacit_app::domain::money::Money;
use tacit_app::domain::study::{InstructionPreset, Study};
use tacit_app::domain::submission::Submission;

use super::{Core, Result};
use crate::formats::table_writer::{Cell, CsvWriter};
use crate::store::exports::CaptionRow;
use crate::store::{Conn, exports, submissions};

const PAGE: usize = 1_000;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    serde::Deserialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Table {
    Captions,
    Workers,
}

#[derive(Clone, Copy, Debug, Default, serde::Deserialize)]
#[serde(default)]
pub struct Options {
    /// Also what does not count.
    pub all: bool,
    /// Without the guards for spreadsheets.
    pub raw: bool,
}

/// A column's name, and how to fill it from a row.
type Column<Row> = (&'static str, fn(&Study, &Row) -> Cell);

const CAPTIONS: &[Column<CaptionRow>] = &[
    ("caption_id", |_, row| Cell::Integer(row.id.0)),
    ("study", |study, _| Cell::text(&study.settings.slug)),
    ("condition", |_, row| Cell::text(&row.condition)),
    ("image", |_, row| Cell::text(&row.image)),
    ("caption", |_, row| Cell::text(&row.text)),
    ("words", |_, row| Cell::count(row.words)),
    ("worker", |_, row| Cell::text(row.submission.pseudonym())),
    ("status", |_, row| Cell::text(row.status)),
    ("active_seconds", |_, row| Cell::optional(row.active, |time| Cell::count(time.as_secs()))),
    ("submitted_at", |_, row| Cell::optional(row.submitted_at, Cell::Time)),
    ("position", |_, row| Cell::count(row.position + 1)),
    ("instructions", |_, row| Cell::text(InstructionPreset::origin(row.preset))),
];

const WORKERS: &[Column<Submission>] = &[
    ("participant_id", |_, row| Cell::optional(row.participant_id.as_ref(), Cell::text)),
    ("submission_id", |_, row| Cell::optional(row.prolific_submission_id.as_ref(), Cell::text)),
    ("worker", |_, row| Cell::text(row.id.pseudonym())),
    ("condition", |_, row| Cell::text(&row.condition)),
    ("status", |_, row| Cell::text(row.status)),
    ("started_at", |_, row| Cell::Time(row.consented_at)),
    ("finished_at", |_, row| Cell::optional(row.finished_at, Cell::Time)),
    ("seconds", |_, row| Cell::optional(row.credit, |credit| Cell::count(credit.time.as_secs()))),
    ("time_source", |_, row| Cell::optional(row.credit, |credit| Cell::text(credit.source))),
    ("base", |_, row| Cell::Money(row.credit.map_or(Money::ZERO, |_| row.terms.base()))),
    ("bonus", |_, row| Cell::Money(row.bonus())),
    // Tacit has no record of payments, so it claims neither that one was made nor that none was.
    ("bonus_paid", |_, _| Cell::Empty),
    ("currency", |_, row| Cell::text(row.terms.currency)),
    ("elapsed_seconds", |_, row| {
        Cell::optional(row.elapsed(), |time| Cell::count(whole_seconds(time).as_secs()))
    }),
    ("placement", |_, row| Cell::text(row.placement)),
    ("device", |_, row| Cell::optional(row.device, Cell::text)),
    ("pasted_percent", |_, row| Cell::optional(row.pasted_percent, Cell::count)),
    ("signals", |_, row| {
        Cell::Text(row.signals.iter().map(<&str>::from).collect::<Vec<_>>().join(" "))
    }),
    ("reported_photos", |_, row| Cell::count(row.reported_photos)),
    ("exclusion_reason", |_, row| Cell::optional(row.exclusion_reason.as_ref(), Cell::text)),
    ("comment", |_, row| Cell::optional(row.comment.as_ref(), Cell::text)),
];

/// Returns the number of rows written.
pub async fn write(
    core: &Core,
    study: &Study,
    table: Table,
    options: Options,
    out: impl Write,
) -> Result<usize> {
    let conn = &mut core.db.snapshot().await?;
    match table {
        Table::Captions => {
            captions(conn, Sheet::new(study, CAPTIONS, options, out)?, options.all).await
        }
        Table::Workers => {
            workers(conn, Sheet::new(study, WORKERS, options, out)?, options.all).await
        }
    }
}

async fn captions(
    conn: &mut Conn,
    mut sheet: Sheet<'_, CaptionRow, impl Write>,
    all: bool,
) -> Result<usize> {
    let mut after = CaptionId(0);
    loop {
        let page = exports::captions(conn, sheet.study.id, all, after, PAGE).await?;
        let Some(last) = page.last() else { return sheet.finish() };
        after = last.id;
        sheet.add(&page)?;
    }
}

async fn workers(
    conn: &mut Conn,
    mut sheet: Sheet<'_, Submission, impl Write>,
    all: bool,
) -> Result<usize> {
    let mut after = SubmissionId(0);
    loop {
        let mut page = submissions::after(conn, sheet.study.id, after, PAGE).await?;
        let Some(last) = page.last() else { return sheet.finish() };
        after = last.id;
        page.retain(|submission| all || submission.finished_at.is_some());
        sheet.add(&page)?;
    }
}

struct Sheet<'a, Row: 'static, W: Write> {
    study: &'a Study,
    columns: &'static [Column<Row>],
    writer: CsvWriter<W>,
    rows: usize,
}

impl<'a, Row, W: Write> Sheet<'a, Row, W> {
    fn new(
        study: &'a Study,
        columns: &'static [Column<Row>],
        options: Options,
        out: W,
    ) -> Result<Self> {
        let names: Vec<_> = columns.iter().map(|(name, _)| *name).collect();
        Ok(Self { study, columns, writer: CsvWriter::new(out, &names, options.raw)?, rows: 0 })
    }

    fn add(&mut self, rows: &[Row]) -> Result<()> {
        for row in rows {
            let cells: Vec<_> =
                self.columns.iter().map(|(_, cell)| cell(self.study, row)).collect();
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

//! A table of labels that were given in a spreadsheet.

use itertools::Itertools;
use tacit_domain::parse::Invalid;

use crate::records::{self, Column, Record, Rows, list};
use crate::text::Decoding;

/// An export of hits repeats its verdicts in this column, so that none comes back as a new opinion.
pub const EXPORTED_LABEL: &str = "exported_label";

const CAPTION_ID: Column = Column::required(&["caption_id"]);
const TYPE: Column = Column::required(&["type"]);
const LABEL: Column = Column::required(&["label", "verdict"]);
const REVIEWER: Column = Column::optional(&["reviewer"]);
const REASON: Column = Column::optional(&["reason"]);
const NOTE: Column = Column::optional(&["note"]);
const RULING: Column = Column::optional(&["ruling"]);
const HOLDS: Column = Column::optional(&["holds"]);
const KEYWORDS: Column = Column::optional(&["keywords"]);
const IMAGE: Column = Column::optional(&["image"]);
const EXPORTED: Column = Column::optional(&[EXPORTED_LABEL]);
const COLUMNS: &[Column] = &[
    CAPTION_ID, TYPE, LABEL, REVIEWER, REASON, NOTE, RULING, HOLDS, KEYWORDS, IMAGE, EXPORTED,
];

/// A row as it is written. A cell that the file lacks is empty.
#[derive(Clone, Debug, Default)]
pub struct LabelCells {
    pub line: usize,
    pub caption_id: String,
    pub type_name: String,
    pub label: String,
    pub reviewer: String,
    pub reason: String,
    pub note: String,
    pub ruling: String,
    pub holds: String,
    /// Separated by semicolons.
    pub keywords: String,
    pub image: String,
    pub exported_label: String,
}

pub fn read_labels(file: &[u8], decoding: &Decoding) -> Result<Rows<LabelCells>, Invalid> {
    let records = records::open(file, COLUMNS, decoding)?;
    Ok(Rows::new(records.map_ok(|record| label_cells(&record))))
}

fn label_cells(record: &Record) -> LabelCells {
    let cell = |column| record.text(column).to_owned();
    let listed = list::texts(record.text(KEYWORDS));
    LabelCells {
        line: record.line,
        caption_id: cell(CAPTION_ID),
        type_name: cell(TYPE),
        label: cell(LABEL),
        reviewer: cell(REVIEWER),
        reason: cell(REASON),
        note: cell(NOTE),
        ruling: cell(RULING),
        holds: cell(HOLDS),
        keywords: listed.map_or_else(|| cell(KEYWORDS), |keywords| keywords.join(";")),
        image: cell(IMAGE),
        exported_label: cell(EXPORTED),
    }
}

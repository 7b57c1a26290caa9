//! A table of labels that were given in a spreadsheet.

use tacit_domain::parse::Invalid;

use super::table_reader::{self, Column, Rows};
use super::text::Decoding;

/// An export of hits repeats its verdicts in this column, so that none comes back as a new opinion.
pub const EXPORTED_LABEL: &str = "exported_label";

const COLUMNS: [Column; 11] = [
    Column::required(&["caption_id"]),
    Column::required(&["type"]),
    Column::required(&["label", "verdict"]),
    Column::optional(&["reviewer"]),
    Column::optional(&["reason"]),
    Column::optional(&["note"]),
    Column::optional(&["ruling"]),
    Column::optional(&["holds"]),
    Column::optional(&["keywords"]),
    Column::optional(&["image"]),
    Column::optional(&[EXPORTED_LABEL]),
];

/// Returns each row's cells in the order of [`COLUMNS`].
pub fn read_labels(file: &[u8], decoding: &Decoding) -> Result<Rows<11>, Invalid> {
    table_reader::open(file, &COLUMNS, decoding)
}

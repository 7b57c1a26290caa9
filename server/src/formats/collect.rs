//! A table of captions that were collected elsewhere.

use tacit_domain::parse::Invalid;

use super::table_reader::{self, Column, Row};

const COLUMNS: [Column; 5] = [
    Column::required(&["condition"]),
    Column::required(&["image", "image_name", "file_name", "image_id"]),
    Column::required(&["caption", "text"]),
    Column::optional(&["worker", "worker_id"]),
    Column::optional(&["caption_id"]),
];

/// Returns each row's cells in the order of [`COLUMNS`].
pub fn read_captions(file: &[u8]) -> Result<Vec<Row<5>>, Invalid> {
    table_reader::read(file, &COLUMNS)
}

//! What the readers of text and of workbooks both give.

use tacit_domain::limit::Megabytes;
use tacit_domain::parse::Invalid;

/// It also bounds a row whose quoted cells span several lines.
pub const LONGEST_LINE: Megabytes = Megabytes(16);

/// How many rows may stand above the header.
pub const MAX_TITLE_ROWS: usize = 30;

/// A row as the file has it.
pub struct Record {
    pub line: usize,
    pub fields: Result<Vec<String>, Invalid>,
}

/// All of a table's rows.
pub struct Records {
    pub rows: Box<dyn Iterator<Item = Record> + Send>,
    /// The number of rows that stand above the header.
    pub titles: usize,
}

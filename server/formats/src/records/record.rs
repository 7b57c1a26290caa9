//! A record, whose cells are asked for by their columns.

use std::sync::Arc;

use tacit_domain::words;

use super::Column;

#[derive(Clone, Debug)]
pub struct Record {
    /// The line on which it begins, or its number if the file has no lines.
    pub line: usize,
    columns: Arc<[Column]>,
    cells: Vec<Option<String>>,
}

impl Record {
    pub(super) fn new(line: usize, columns: &Arc<[Column]>, cells: Vec<Option<String>>) -> Self {
        Self {
            line,
            columns: Arc::clone(columns),
            cells,
        }
    }

    /// Returns a cell, unless the file lacks the column or has null there. A list is given as it is
    /// written. The column must be one of those with which the file was opened.
    pub fn get(&self, column: Column) -> Option<&str> {
        let place = self
            .columns
            .iter()
            .position(|own| own.name() == column.name());
        self.cells[place.expect("the file was opened with this column")].as_deref()
    }

    /// Returns a cell, unless it is missing or empty.
    pub fn filled(&self, column: Column) -> Option<&str> {
        self.get(column).filter(|cell| !cell.is_empty())
    }

    /// Returns a cell, which is empty if it is missing.
    pub fn text(&self, column: Column) -> &str {
        self.get(column).unwrap_or_default()
    }

    pub(crate) fn text_bytes(&self) -> usize {
        self.cells.iter().flatten().map(String::len).sum()
    }
}

/// Does as [`words::clean`], with one copy for the usual cell.
pub(crate) fn cleaned(cell: &str) -> String {
    match memchr::memchr2(b'\0', b'\r', cell.as_bytes()) {
        Some(_) => words::clean(cell),
        None => cell.trim().into(),
    }
}

//! The rules by which a row's text becomes cells, and by which those fit the header.

use std::borrow::Cow;

use tacit_domain::limit::at_most;

use super::splitter::{MAX_CELLS_IN_ROW, Quotes, Splitter};
use crate::records::fault::Fault;

#[derive(Clone, Copy)]
pub struct Shape {
    pub separator: u8,
    pub width: usize,
}

impl Shape {
    /// A TSV often has quotes as part of its text, and hardly ever a tab. So a line that has all its
    /// tabs is a whole row, whatever its quotes.
    pub(super) fn is_whole_row(self, line: &str) -> bool {
        self.separator == b'\t' && line.matches('\t').count() + 1 == self.width
    }

    /// Says whether the quotes in this line are text, if they make no sense as quoting.
    pub(super) fn allows_bare_quotes(self, line: &str) -> bool {
        self.width == 1 || self.is_whole_row(line)
    }

    pub fn cells<'a>(
        self,
        row: &'a str,
        splitter: &mut Splitter,
    ) -> Result<Vec<Cow<'a, str>>, Fault> {
        const UNCLOSED: &str =
            "a quote is not closed at the end of its cell; a quote in the text needs doubling";
        let row = row.trim_matches(['\r', '\n']);
        let separator = char::from(self.separator);
        let cells: Vec<_> = match row.contains('"').then(|| splitter.first_row(row)) {
            Some(split) if split.quotes == Quotes::Sound && split.length == row.len() => {
                split.cells.into_iter().map(Cow::Owned).collect()
            }
            Some(split) if !self.has_quotes_as_text(row, split.quotes) => {
                return Err(Fault::Other(UNCLOSED.into()));
            }
            _ => {
                let cells = row.split(separator).take(MAX_CELLS_IN_ROW + 1);
                cells.map(Cow::Borrowed).collect()
            }
        };
        at_most(cells.len(), MAX_CELLS_IN_ROW, "cells")
            .map_err(|problem| Fault::Other(problem.0))?;
        Ok(cells)
    }

    /// The library would drop the quotes around a first word, or all that follows a carriage return.
    fn has_quotes_as_text(self, row: &str, quotes: Quotes) -> bool {
        self.allows_bare_quotes(row)
            || quotes != Quotes::Open && row.split(char::from(self.separator)).count() == self.width
    }
}

pub struct Layout {
    pub shape: Shape,
    /// Empty if there is none.
    pub header: Vec<String>,
}

impl Layout {
    /// Tells a record from a row that is blank, or that repeats the header as joined files do. A record
    /// may lack its last cells, but must have none beyond the header's.
    pub fn is_record(&self, cells: &[Cow<'_, str>]) -> Result<bool, Fault> {
        let width = self.shape.width;
        let is_blank = |cell: &Cow<'_, str>| cell.trim().is_empty();
        if !cells.iter().skip(width).all(is_blank) {
            return Err(Fault::Other(format!(
                "it has {} cells, and not {width}; text with a separator in it needs quotes",
                cells.len()
            )));
        }
        let is_name = |(cell, name): (&Cow<'_, str>, &String)| {
            let cell = cell.trim_start_matches('\u{feff}');
            cell.trim() == name.trim()
        };
        let is_header =
            cells.len() == self.header.len() && cells.iter().zip(&self.header).all(is_name);
        Ok(!is_header && (width == 1 || !cells.iter().all(is_blank)))
    }
}

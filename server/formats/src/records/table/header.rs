//! Finds a table's header, and with it the separator.

use std::cmp::Reverse;

use super::layout::Shape;
use super::splitter::Splitter;

pub const SEPARATORS: [u8; 4] = *b",;\t|";
/// No text holds this byte, so a table with it as its separator has one column.
pub const NO_SEPARATOR: u8 = 0x1F;
/// How many rows may stand above the header.
pub const MAX_TITLE_ROWS: usize = 30;

#[derive(Clone, Debug)]
pub struct Header {
    separator: u8,
    /// The number of rows above it, empty lines aside.
    pub row: usize,
    pub names: Vec<String>,
    pub score: usize,
}

impl Header {
    /// Finds the first row, under any separator, that has the highest `score`. Lines end in `\n`.
    pub fn find(text: &str, score: &dyn Fn(&[String]) -> usize) -> Option<Self> {
        let rank = |header: &Self| {
            (
                Reverse(header.score),
                header.row,
                Reverse(header.names.len()),
            )
        };
        let mut best: Option<Self> = None;
        for separator in SEPARATORS {
            let mut splitter = Splitter::new(separator);
            let mut rest = text.trim_start_matches('\n');
            for row in 0..=MAX_TITLE_ROWS {
                if rest.is_empty() {
                    break;
                }
                let split = splitter.first_row(rest);
                rest = rest[split.length..].trim_start_matches('\n');
                let header = Self {
                    separator,
                    row,
                    score: score(&split.cells),
                    names: split.cells,
                };
                best = best.into_iter().chain([header]).min_by_key(rank);
            }
        }
        best
    }

    pub fn shape(&self) -> Shape {
        let is_one_column = self.score > 0 && self.names.len() == 1;
        Shape {
            separator: if is_one_column {
                NO_SEPARATOR
            } else {
                self.separator
            },
            width: self.names.len(),
        }
    }
}

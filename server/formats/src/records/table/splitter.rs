//! Splits a row into cells. `csv_core` reads the quotes.

use csv_core::ReadFieldResult;

use crate::records::lines::RECORD_LIMIT;

/// A spreadsheet has at most 16,384 columns.
pub const MAX_CELLS_IN_ROW: usize = 20_000;

/// The state of a row's quotes, from best to worst. The library accepts all three in silence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quotes {
    Sound,
    /// Text follows the quote that closes a cell.
    Stray,
    /// The text ends within a quoted cell.
    Open,
}

impl Quotes {
    /// Judges a cell by whether it would be written again as it was `written`.
    fn of_cell(written: &str, cell: &str, separator: char) -> Self {
        let Some(inner) = written.strip_prefix('"') else {
            return Self::Sound;
        };
        let doubled = cell.replace('"', "\"\"");
        if inner == doubled {
            return Self::Open;
        }
        let closed = inner.trim_end_matches([separator, '\r', '\n', ' ']);
        match closed.strip_suffix('"') {
            Some(quoted) if quoted.trim_end() == doubled.trim_end() => Self::Sound,
            _ => Self::Stray,
        }
    }
}

pub struct SplitRow {
    /// The cells, up to the first that is past the limit for a row.
    pub cells: Vec<String>,
    /// The number of bytes that the row takes up, with its line end.
    pub length: usize,
    pub quotes: Quotes,
}

/// Splits rows into cells. It is costly to make, so keep it for the next row.
pub struct Splitter {
    separator: u8,
    csv: csv_core::Reader,
}

impl Splitter {
    pub fn new(separator: u8) -> Self {
        Self {
            separator,
            csv: csv_core::ReaderBuilder::new().delimiter(separator).build(),
        }
    }

    pub fn first_row(&mut self, text: &str) -> SplitRow {
        self.csv.reset();
        let mut row = SplitRow {
            cells: Vec::new(),
            length: 0,
            quotes: Quotes::Sound,
        };
        let mut has_ended = false;
        while !has_ended {
            // People type a space after a separator, and the library would then take a quote for text.
            let unpadded = text[row.length..].trim_start_matches(' ');
            if unpadded.starts_with('"') {
                row.length = text.len() - unpadded.len();
            }
            let start = row.length;
            let mut cell = Vec::new();
            let mut piece = [0; 256];
            has_ended = loop {
                let rest = &text.as_bytes()[row.length..];
                let (result, read, written) = self.csv.read_field(rest, &mut piece);
                row.length += read;
                cell.extend_from_slice(&piece[..written]);
                match result {
                    ReadFieldResult::Field { record_end } => break record_end,
                    ReadFieldResult::End => break true,
                    // The end of such a row is not looked for, so it takes up the rest of the text.
                    ReadFieldResult::OutputFull if row.length as u64 > RECORD_LIMIT.bytes() => {
                        row.length = text.len();
                        row.quotes = Quotes::Open;
                        return row;
                    }
                    ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
                }
            };
            let cell = String::from_utf8(cell).expect("only ASCII has been taken out of the text");
            let quotes = Quotes::of_cell(&text[start..row.length], &cell, self.separator.into());
            row.quotes = row.quotes.max(quotes);
            row.cells.push(cell);
            if !has_ended && row.cells.len() > MAX_CELLS_IN_ROW {
                let rest = &text[row.length..];
                row.length += rest.find('\n').map_or(rest.len(), |end| end + 1);
                has_ended = true;
            }
        }
        row
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_that_the_library_forgives_are_noticed() {
        let mut splitter = Splitter::new(b',');
        for (row, quotes) in [
            ("a, \"b,\"\"c\"\"\" ,\"\",12\" nail\n\"next", Quotes::Sound),
            ("\"b\" c,d\n", Quotes::Stray),
            ("a,\"b\" c\"", Quotes::Stray),
            ("a,\"b\"\"\nc,d\n", Quotes::Open),
            ("a,\"", Quotes::Open),
        ] {
            assert_eq!(splitter.first_row(row).quotes, quotes, "{row:?}");
        }
    }
}

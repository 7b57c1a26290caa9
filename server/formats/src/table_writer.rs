//! Tables as CSV, by RFC 4180 and in UTF-8, or as JSON Lines.

use std::io::{self, Write};

use itertools::Itertools;
use serde::ser::{Error as _, Serialize, Serializer};
use serde_json::value::RawValue;
use tacit_domain::Timestamp;

#[derive(Clone, Debug)]
pub enum Cell {
    Empty,
    Text(String),
    Integer(i64),
    /// A number that is already written out.
    Decimal(String),
    Flag(bool),
    Time(Timestamp),
}

impl Cell {
    pub fn text(text: impl std::fmt::Display) -> Self {
        Self::Text(text.to_string())
    }

    pub fn count(count: impl TryInto<i64>) -> Self {
        Self::Integer(count.try_into().unwrap_or(i64::MAX))
    }

    /// Makes a cell from the value, or an empty cell if there is none.
    pub fn optional<T>(value: Option<T>, cell: impl FnOnce(T) -> Self) -> Self {
        value.map_or(Self::Empty, cell)
    }

    /// Returns the cell as it stands in a CSV file.
    fn written(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(text) | Self::Decimal(text) => text.clone(),
            Self::Integer(number) => number.to_string(),
            Self::Flag(flag) => flag.to_string(),

            Self::Time(time) => time.format("%FT%TZ").to_string(),
        }
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Empty => serializer.serialize_none(),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Time(_) => serializer.serialize_str(&self.written()),
            Self::Integer(number) => serializer.serialize_i64(*number),
            Self::Flag(flag) => serializer.serialize_bool(*flag),
            // A float would lose the last zero of 2.50.
            Self::Decimal(_) => RawValue::from_string(self.written())
                .map_err(S::Error::custom)?
                .serialize(serializer),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// This is safe in a spreadsheet: it has a byte-order mark, and a `'` before what looks like a formula.
    Csv,
    RawCsv,
    JsonLines,
}

pub enum TableWriter<W: Write> {
    Csv {
        csv: Box<csv::Writer<W>>,
        /// Text that looks like a formula gets a `'` before it.
        is_guarded: bool,
    },
    JsonLines {
        out: W,
        columns: Vec<String>,
    },
}

impl<W: Write> TableWriter<W> {
    pub fn new(mut out: W, columns: &[&str], dialect: Dialect) -> io::Result<Self> {
        match dialect {
            Dialect::JsonLines => {
                let columns = columns.iter().map(ToString::to_string).collect();
                return Ok(Self::JsonLines { out, columns });
            }
            Dialect::Csv => out.write_all("\u{feff}".as_bytes())?,
            Dialect::RawCsv => {}
        }
        let csv = csv::WriterBuilder::new()
            .terminator(csv::Terminator::CRLF)
            .from_writer(out);
        let mut writer = Self::Csv {
            csv: csv.into(),
            is_guarded: dialect == Dialect::Csv,
        };
        writer.row(&columns.iter().map(Cell::text).collect_vec())?;
        Ok(writer)
    }

    pub fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        match self {
            Self::Csv { csv, is_guarded } => {
                let fields = cells.iter().map(|cell| match cell {
                    Cell::Text(text) if *is_guarded => guarded(text),
                    cell => cell.written(),
                });
                csv.write_record(fields).map_err(io_error)
            }
            Self::JsonLines { out, columns } => {
                serde_json::Serializer::new(&mut *out).collect_map(columns.iter().zip(cells))?;
                out.write_all(b"\n")
            }
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Csv { mut csv, .. } => csv.flush(),
            Self::JsonLines { mut out, .. } => out.flush(),
        }
    }
}

/// Returns text as a CSV file for spreadsheets has it.
pub fn guarded(text: &str) -> String {
    if needs_guard(text) {
        format!("'{text}")
    } else {
        text.into()
    }
}

/// Returns a cell's text without the `'` that an export put before it.
pub fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'')
        .filter(|rest| needs_guard(rest))
        .unwrap_or(text)
}

/// Whether a spreadsheet would take the text for a formula. Text that only looks guarded is guarded
/// too, so that removing one `'` always gives it back.
fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'')
        .starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// Converts an error and keeps the kind of a failed write, by which a closed pipe is known.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(dialect: Dialect) -> String {
        let mut out = Vec::new();
        let mut writer = TableWriter::new(&mut out, &["caption"], dialect).unwrap();
        for text in ["=1+1", "- a list", "'=1", "'tis", "a \"b\",\nc"] {
            writer.row(&[Cell::text(text)]).unwrap();
        }
        writer.finish().unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn formulas_stay_text_unless_the_file_is_raw() {
        let last = "'tis\r\n\"a \"\"b\"\",\nc\"\r\n";
        assert_eq!(
            written(Dialect::Csv),
            format!("\u{feff}caption\r\n'=1+1\r\n'- a list\r\n''=1\r\n{last}")
        );
        assert_eq!(
            written(Dialect::RawCsv),
            format!("caption\r\n=1+1\r\n- a list\r\n'=1\r\n{last}")
        );
    }
}

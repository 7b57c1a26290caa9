//! Tables as CSV, by RFC 4180 and in UTF-8, or as JSON Lines.

use std::io::{self, Write};

use chrono::SecondsFormat;
use csv::{ByteRecord, Terminator};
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

    /// Adds the cell to a row of a CSV file.
    fn add_to(&self, record: &mut ByteRecord, is_guarded: bool) {
        match self {
            Self::Empty => record.push_field(b""),
            Self::Text(text) if is_guarded && needs_guard(text) => {
                record.push_field(guarded(text).as_bytes());
            }
            Self::Text(text) | Self::Decimal(text) => record.push_field(text.as_bytes()),
            Self::Integer(number) => record.push_field(number.to_string().as_bytes()),
            Self::Flag(flag) => record.push_field(flag.to_string().as_bytes()),
            Self::Time(time) => record.push_field(written_time(*time).as_bytes()),
        }
    }
}

fn written_time(time: Timestamp) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Empty => serializer.serialize_none(),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Time(time) => serializer.serialize_str(&written_time(*time)),
            Self::Integer(number) => serializer.serialize_i64(*number),
            Self::Flag(flag) => serializer.serialize_bool(*flag),
            // A float would lose the last zero of 2.50.
            Self::Decimal(number) => RawValue::from_string(number.clone())
                .map_err(S::Error::custom)?
                .serialize(serializer),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Safe in a spreadsheet: it has a byte-order mark, and a `'` before what looks like a formula.
    Csv,
    RawCsv,
    /// The CSV of a report's data and of a command's short lists, which has the `'` but no mark, and Unix line ends.
    Report,
    JsonLines,
}

pub enum TableWriter<W: Write> {
    Csv {
        csv: Box<csv::Writer<W>>,
        /// The last row, whose room the next one uses.
        record: ByteRecord,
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
            Dialect::RawCsv | Dialect::Report => {}
        }
        let terminator = match dialect {
            Dialect::Report => Terminator::Any(b'\n'),
            _ => Terminator::CRLF,
        };
        let csv = csv::WriterBuilder::new()
            .terminator(terminator)
            .from_writer(out);
        let mut writer = Self::Csv {
            csv: csv.into(),
            record: ByteRecord::new(),
            is_guarded: dialect != Dialect::RawCsv,
        };
        writer.row(&columns.iter().map(Cell::text).collect_vec())?;
        Ok(writer)
    }

    pub fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        match self {
            Self::Csv {
                csv,
                record,
                is_guarded,
            } => {
                record.clear();
                for cell in cells {
                    cell.add_to(record, *is_guarded);
                }
                csv.write_byte_record(record).map_err(io_error)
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

//! Tables as CSV, by RFC 4180 and in UTF-8, or as JSON Lines.

use std::io::{self, Write};

use itertools::Itertools;
use serde_json::json;
use tacit_domain::Timestamp;
use tacit_domain::money::Money;

#[derive(Clone, Debug)]
pub enum Cell {
    Empty,
    Text(String),
    Integer(i64),
    /// A number that is already written out.
    Decimal(String),
    Flag(bool),
    Money(Money),
    Time(Timestamp),
}

impl Cell {
    pub fn text(text: impl std::fmt::Display) -> Self {
        Self::Text(text.to_string())
    }

    pub fn count(count: impl TryInto<i64>) -> Self {
        Self::Integer(count.try_into().unwrap_or(i64::MAX))
    }

    pub fn optional<T>(value: Option<T>, cell: impl FnOnce(T) -> Self) -> Self {
        value.map_or(Self::Empty, cell)
    }

    fn written(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(text) | Self::Decimal(text) => text.clone(),
            Self::Integer(number) => number.to_string(),
            Self::Flag(flag) => flag.to_string(),
            Self::Money(amount) => amount.to_string(),
            Self::Time(time) => time.format("%FT%TZ").to_string(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Safe in a spreadsheet: with a byte-order mark, and a `'` before what looks like a formula.
    Csv,
    RawCsv,
    JsonLines,
}

pub enum TableWriter<W: Write> {
    Csv {
        csv: Box<csv::Writer<W>>,
        is_guarded: bool,
    },
    /// With each column's name as JSON.
    JsonLines(W, Vec<String>),
}

impl<W: Write> TableWriter<W> {
    pub fn new(mut out: W, columns: &[&str], dialect: Dialect) -> io::Result<Self> {
        match dialect {
            Dialect::JsonLines => {
                return Ok(Self::JsonLines(
                    out,
                    columns.iter().map(|name| json!(name).to_string()).collect(),
                ));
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
                    Cell::Text(text) if *is_guarded && needs_guard(text) => format!("'{text}"),
                    cell => cell.written(),
                });
                csv.write_record(fields).map_err(io_error)
            }
            Self::JsonLines(out, names) => {
                let value = |cell: &Cell| match cell {
                    Cell::Empty => "null".into(),
                    Cell::Text(_) | Cell::Time(_) => json!(cell.written()).to_string(),
                    number => number.written(),
                };
                let mut members = names
                    .iter()
                    .zip(cells)
                    .map(|(name, cell)| format!("{name}:{}", value(cell)));
                writeln!(out, "{{{}}}", members.join(","))
            }
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Csv { mut csv, .. } => csv.flush(),
            Self::JsonLines(mut out, _) => out.flush(),
        }
    }
}

/// A cell's text without the guard that an export gave it.
pub fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'')
        .filter(|rest| needs_guard(rest))
        .unwrap_or(text)
}

/// Text that only looks guarded is guarded too, so that removing one `'` always gives it back.
fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'')
        .starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// Keeps the kind of a failed write, by which a closed pipe is known.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(raw: bool) -> String {
        let mut out = Vec::new();
        let mut writer = TableWriter::new(
            &mut out,
            &["caption"],
            if raw { Dialect::RawCsv } else { Dialect::Csv },
        )
        .unwrap();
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
            written(false),
            format!("\u{feff}caption\r\n'=1+1\r\n'- a list\r\n''=1\r\n{last}")
        );
        assert_eq!(
            written(true),
            format!("caption\r\n=1+1\r\n- a list\r\n'=1\r\n{last}")
        );
    }
}

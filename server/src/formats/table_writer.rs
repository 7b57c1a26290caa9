//! Tables as CSV: RFC 4180, in UTF-8.

use std::borrow::Cow;
use std::io::{self, Write};

use tacit_app::domain::Timestamp;
use tacit_app::domain::money::Money;

#[derive(Clone, Debug)]
pub enum Cell {
    Empty,
    Text(String),
    Integer(i64),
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
}

pub struct CsvWriter<W: Write> {
    csv: csv::Writer<W>,
    raw: bool,
}

impl<W: Write> CsvWriter<W> {
    /// Unless `raw`, the file is safe in a spreadsheet: it has a byte-order mark, and a `'` before
    /// text that would be read as a formula.
    pub fn new(mut out: W, columns: &[&str], raw: bool) -> io::Result<Self> {
        if !raw {
            out.write_all("\u{feff}".as_bytes())?;
        }
        let mut csv = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out);
        csv.write_record(columns).map_err(io_error)?;
        Ok(Self { csv, raw })
    }

    pub fn row(&mut self, cells: &[Cell]) -> io::Result<()> {
        let raw = self.raw;
        let fields = cells.iter().map(|cell| match cell {
            Cell::Empty => Cow::Borrowed(&b""[..]),
            Cell::Text(text) if !raw && needs_guard(text) => format!("'{text}").into_bytes().into(),
            Cell::Text(text) => text.as_bytes().into(),
            Cell::Integer(number) => number.to_string().into_bytes().into(),
            Cell::Money(amount) => amount.to_string().into_bytes().into(),
            Cell::Time(time) => time.format("%FT%TZ").to_string().into_bytes().into(),
        });
        self.csv.write_record(fields).map_err(io_error)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.csv.flush()
    }
}

/// Text that only looks guarded is guarded too, so that removing one `'` always gives it back.
fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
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
        let mut writer = CsvWriter::new(&mut out, &["caption"], raw).unwrap();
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
        assert_eq!(written(true), format!("caption\r\n=1+1\r\n- a list\r\n'=1\r\n{last}"));
    }
}

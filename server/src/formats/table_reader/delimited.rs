//! Text with a separator between its cells.

use std::cmp::Reverse;
use std::io::{Cursor, Read};

use csv::{Reader, ReaderBuilder, StringRecord};
use tacit_domain::parse::Invalid;

use super::{MAX_TITLE_ROWS, Record};

pub const SEPARATORS: [u8; 4] = *b",;\t|";

/// Where a table's header is, and what separates its cells.
#[derive(Clone, Debug)]
pub struct Header {
    pub separator: u8,
    /// The number of rows above it, blank lines aside.
    pub row: usize,
    pub names: Vec<String>,
    pub score: usize,
}

/// The first row, under any separator, that has the highest `score`.
pub fn find_header(text: &str, score: impl Fn(&[String]) -> usize) -> Option<Header> {
    let candidates = SEPARATORS.into_iter().flat_map(|separator| {
        let rows = reader(text.as_bytes(), separator)
            .into_records()
            .take(MAX_TITLE_ROWS + 1)
            .flatten();
        rows.enumerate()
            .map(move |(row, names)| (separator, row, names))
    });
    let scored = candidates.map(|(separator, row, names)| {
        let names: Vec<_> = names.iter().map(str::to_owned).collect();
        Header {
            separator,
            row,
            score: score(&names),
            names,
        }
    });
    scored.min_by_key(|header| {
        (
            Reverse(header.score),
            header.row,
            Reverse(header.names.len()),
        )
    })
}

fn reader<R: Read>(text: R, separator: u8) -> Reader<R> {
    ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

/// Lines end in `\n`.
pub(super) fn records(text: &str, separator: u8) -> impl Iterator<Item = Record> + use<> {
    let text = without_padding(text, separator.into());
    let mut reader = reader(Cursor::new(text), separator);
    let (mut record, mut start, mut next_line) = (StringRecord::new(), 0, 1);
    let next = move || {
        reader
            .read_record(&mut record)
            .ok()
            .filter(|&has_read| has_read)?;
        let end = usize::try_from(reader.position().byte()).ok()?;
        let raw = &reader.get_ref().get_ref()[std::mem::replace(&mut start, end)..end];
        let line = next_line + raw.len() - raw.trim_start_matches('\n').len();
        next_line += raw.matches('\n').count();
        let fields = check_quotes(raw.trim_matches('\n'), separator.into());
        Some(Record {
            line,
            fields: fields.map(|()| record.iter().map(str::to_owned).collect()),
        })
    };
    std::iter::from_fn(next)
}

/// Where a character stands in a row.
#[derive(Clone, Copy, PartialEq)]
pub enum Within {
    Start,
    Bare,
    Quoted,
    /// A quote has ended the cell, unless another follows.
    Closed,
    /// Text has followed the closing quote.
    Broken,
}

impl Within {
    pub fn after(self, c: char, separator: char) -> Self {
        match (self, c) {
            (Self::Quoted, '"') => Self::Closed,
            (Self::Quoted, _) | (Self::Start | Self::Closed, '"') => Self::Quoted,
            _ if c == separator || c == '\n' => Self::Start,
            (Self::Start | Self::Closed, ' ') => self,
            (Self::Closed, _) => Self::Broken,
            _ => Self::Bare,
        }
    }
}

/// People type a space after a separator, and then a quote would be taken for text.
pub fn without_padding(text: &str, separator: char) -> String {
    let mut within = Within::Start;
    let is_kept = |&c: &char| {
        within = within.after(c, separator);
        !(c == ' ' && within == Within::Start)
    };
    text.chars().filter(is_kept).collect()
}

/// The CSV reader forgives a quote that is left open, and joins the rows after it into one cell.
pub fn check_quotes(row: &str, separator: char) -> Result<(), Invalid> {
    let step =
        |within: Within, c| Some(within.after(c, separator)).filter(|&next| next != Within::Broken);
    match row.chars().try_fold(Within::Start, step) {
        None | Some(Within::Quoted) => Err(Invalid("a quote is not closed at the end of its cell; the file may be cut off, or a quote in the text may need doubling".into())),
        Some(_) => Ok(()),
    }
}

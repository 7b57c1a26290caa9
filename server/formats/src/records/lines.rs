//! Takes a text by lines, none of which may be endless.

use std::io::{BufRead, Cursor, Read};

use anyhow::{Result, ensure};
use tacit_domain::limit::{Megabytes, TABLE_ROWS, at_most};
use tacit_domain::parse::Invalid;

/// Reading copies a record several times, so one that is enormous would fill the memory.
pub const RECORD_LIMIT: Megabytes = Megabytes(16);

pub struct Lines {
    reader: Box<dyn BufRead + Send>,
    newline: u8,
    next_number: u64,
}

pub struct Line {
    pub number: u64,
    /// The line with its line end, if it has one.
    pub text: String,
}

impl Lines {
    pub fn new(reader: Box<dyn BufRead + Send>, newline: u8) -> Self {
        Self {
            reader,
            newline,
            next_number: 1,
        }
    }

    /// Takes a text whose lines end in `\n`.
    pub fn of_text(text: impl Into<Vec<u8>>) -> Self {
        Self::new(Box::new(Cursor::new(text.into())), b'\n')
    }

    pub fn newline(&self) -> u8 {
        self.newline
    }

    /// Fills `bytes` with the whole lines that the reader has at hand, or else with one line. Returns the
    /// number of the first.
    pub fn fill(&mut self, bytes: &mut Vec<u8>) -> Result<u64> {
        let first = self.next_number;
        let block = self.reader.fill_buf()?;
        let length = memchr::memrchr(self.newline, block).unwrap_or(0);
        bytes.extend_from_slice(&block[..length]);
        self.reader.consume(length);
        self.next_number += memchr::memchr_iter(self.newline, bytes).count() as u64;
        self.append_line(bytes)?;
        Ok(first)
    }

    pub fn next_line(&mut self) -> Result<Option<Line>> {
        let number = self.next_number;
        let mut bytes = Vec::new();
        self.append_line(&mut bytes)?;
        let text = String::from_utf8(bytes)?;
        Ok((!text.is_empty()).then_some(Line { number, text }))
    }

    fn append_line(&mut self, bytes: &mut Vec<u8>) -> Result<()> {
        let mut limited = self.reader.by_ref().take(RECORD_LIMIT.bytes() + 1);
        let length = limited.read_until(self.newline, bytes)?;
        ensure!(
            length as u64 <= RECORD_LIMIT.bytes(),
            too_long(self.next_number)
        );
        self.next_number += 1;
        Ok(())
    }
}

pub fn too_long(line: u64) -> String {
    format!("line {line} starts a record that is longer than the limit of {RECORD_LIMIT}")
}

/// Refuses a text with more lines than an import could keep as rows. Empty ones cost nothing.
pub fn check_count(text: &str) -> Result<(), Invalid> {
    let lines = text.lines().filter(|line| !line.is_empty());
    at_most(lines.take(TABLE_ROWS + 1).count(), TABLE_ROWS, "lines")
}

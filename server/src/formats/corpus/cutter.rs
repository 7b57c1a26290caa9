//! Cuts a stream into chunks of whole records, without reading what is in them.

use std::io::{BufRead, Read};
use std::ops::Range;

use anyhow::{Result, bail, ensure};
use tacit_domain::limit::Megabytes;

use super::input::{Text, cut_off};
use super::json::{self, Document};
use super::records::Layout;
use super::table::Shape;
use crate::formats::table_reader::delimited::Within;

pub(super) const CHUNK_BYTES: usize = 1 << 18;
pub(super) const RECORD_LIMIT: Megabytes = Megabytes(16);

#[derive(Default)]
pub struct Chunk {
    pub bytes: Vec<u8>,
    /// Each record's number and place. If there are none, each line is a record.
    pub records: Vec<(u64, Range<usize>)>,
    first_line: u64,
    newline: u8,
    /// The file ends here, with no line end.
    pub ends_abruptly: bool,
    /// Its records are numbered by their lines.
    pub has_lines: bool,
}

impl Chunk {
    /// Each record's number and place, without its line end.
    pub fn each(&self, mut read: impl FnMut(u64, Range<usize>) -> Result<()>) -> Result<()> {
        if !self.records.is_empty() {
            return self
                .records
                .iter()
                .try_for_each(|(number, place)| read(*number, place.clone()));
        }
        let ends = memchr::memchr_iter(self.newline, &self.bytes)
            .chain(self.ends_abruptly.then_some(self.bytes.len()));
        let mut start = 0;
        (self.first_line..)
            .zip(ends)
            .try_for_each(|(number, end)| read(number, std::mem::replace(&mut start, end + 1)..end))
    }
}

pub enum Cut {
    Lines,
    /// Rows whose quoted cells may hold line ends.
    Quoted(Shape),
    Document(Document),
}

pub struct Cutter {
    reader: Text,
    newline: u8,
    cut: Cut,
    layout: Layout,
    description: String,
    next_line: u64,
}

impl Cutter {
    /// It passes over `skipped` rows that are not blank lines.
    pub fn new(
        reader: Text,
        newline: u8,
        cut: Cut,
        layout: Layout,
        skipped: usize,
        description: String,
    ) -> Result<Self> {
        let mut cutter = Self {
            reader,
            newline,
            cut,
            layout,
            description,
            next_line: 1,
        };
        for _ in 0..skipped {
            let mut row = Vec::new();
            while row.iter().all(|byte| b"\r\n".contains(byte)) && cutter.read_row(&mut row)? {}
        }
        Ok(cutter)
    }

    pub fn document(reader: Text, asked: Option<&str>) -> Self {
        Self {
            reader,
            newline: b'\n',
            cut: Cut::Document(Document::new(asked)),
            layout: Layout::Plain,
            description: String::new(),
            next_line: 1,
        }
    }

    pub fn description(&self) -> String {
        if let Cut::Document(document) = &self.cut {
            document.description()
        } else {
            self.description.clone()
        }
    }

    /// Returns how to read the chunk, or `None` at the end of the file.
    pub fn fill(&mut self, chunk: &mut Chunk) -> Result<Option<Layout>> {
        chunk.bytes.clear();
        chunk.records.clear();
        (chunk.first_line, chunk.newline, chunk.has_lines) = (self.next_line, self.newline, true);
        match &mut self.cut {
            Cut::Document(document) => {
                return Ok(document
                    .captions(&mut self.reader, chunk)?
                    .map(Layout::Json));
            }
            Cut::Lines => {
                chunk.bytes.reserve(2 * CHUNK_BYTES);
                self.reader
                    .by_ref()
                    .take(CHUNK_BYTES as u64)
                    .read_to_end(&mut chunk.bytes)
                    .map_err(cut_off)?;
                self.next_line += memchr::memchr_iter(self.newline, &chunk.bytes).count() as u64;
                self.read_row(&mut chunk.bytes)?;
            }
            Cut::Quoted(_) => {
                while chunk.bytes.len() < CHUNK_BYTES {
                    let (line, start) = (self.next_line, chunk.bytes.len());
                    if !self.read_row(&mut chunk.bytes)? {
                        break;
                    }
                    let has_end = chunk.bytes.last() == Some(&self.newline);
                    chunk
                        .records
                        .push((line, start..chunk.bytes.len() - usize::from(has_end)));
                }
            }
        }
        chunk.ends_abruptly = chunk.bytes.last() != Some(&self.newline);
        Ok((!chunk.bytes.is_empty()).then(|| self.layout.clone()))
    }

    /// The next records of a document's lists, with the list's key.
    pub fn next_section(&mut self, chunk: &mut Chunk) -> Result<Option<json::Section>> {
        let Cut::Document(document) = &mut self.cut else {
            return Ok(None);
        };
        document.records(&mut self.reader, chunk)
    }

    /// Appends a row with its line end. False at the end of the file.
    fn read_row(&mut self, bytes: &mut Vec<u8>) -> Result<bool> {
        let (first_line, start, mut within) = (self.next_line, bytes.len(), Within::Start);
        loop {
            let from = bytes.len();
            let read = self
                .reader
                .by_ref()
                .take(RECORD_LIMIT.bytes() + 1)
                .read_until(self.newline, bytes)
                .map_err(cut_off)?;
            ensure!(
                (bytes.len() - start) as u64 <= RECORD_LIMIT.bytes(),
                "line {first_line} starts a record of more than {RECORD_LIMIT}; is a quote left open?"
            );
            self.next_line += 1;
            if let Cut::Quoted(shape) = self.cut {
                let line = &bytes[from..];
                if memchr::memchr(b'"', line).is_some() {
                    let step = |within: Within, &byte: &u8| {
                        within.after(byte.into(), shape.separator.into())
                    };
                    within = line.iter().fold(within, step);
                }
                // A bare quote in a TSV, and not a cell of several lines.
                if within == Within::Quoted
                    && from > start
                    && (read == 0 || shape.is_whole_row(line))
                    && shape.is_whole_row(&bytes[start..from])
                {
                    return Ok(true);
                }
            }
            match (within, read) {
                (Within::Quoted, 0) => {
                    bail!("it is cut off: the quote on line {first_line} is never closed")
                }
                (Within::Quoted, _) => {}
                _ => return Ok(bytes.len() > start),
            }
        }
    }
}

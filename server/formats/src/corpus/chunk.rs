//! Chunks of whole records, which are what the threads share out among them.

use std::io::{BufRead, Read};
use std::ops::Range;
use std::sync::mpsc::sync_channel;

use anyhow::{Context, Result, bail, ensure};

use super::caption::{Fault, Output, Sink};
use super::input::{RECORD_LIMIT, Text};

const CHUNK_BYTES: usize = 1 << 18;

/// One record of a chunk.
pub struct Record<'a> {
    pub number: u64,
    /// The record without its line end.
    pub text: &'a str,
    /// The key under which the record stands in a JSON document, if that key is a name or a number.
    pub key: &'a str,
    /// The file ends here, with no line end.
    pub ends_abruptly: bool,
}

struct Span {
    number: u64,
    key: Range<usize>,
    text: Range<usize>,
}

#[derive(Default)]
pub struct Chunk {
    bytes: Vec<u8>,
    /// If there are none, each line is a record.
    spans: Vec<Span>,
    first_line: u64,
    newline: u8,
    pub ends_abruptly: bool,
}

impl Chunk {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.spans.clear();
        self.ends_abruptly = false;
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty() && self.spans.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.bytes.len() >= CHUNK_BYTES
    }

    pub fn push(&mut self, number: u64, key: &str, text: &str) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(key.as_bytes());
        self.bytes.extend_from_slice(text.as_bytes());
        self.spans.push(Span {
            number,
            key: start..start + key.len(),
            text: start + key.len()..self.bytes.len(),
        });
    }

    pub fn each(&self, mut read: impl FnMut(&Record<'_>) -> Result<()>) -> Result<()> {
        let text = simdutf8::basic::from_utf8(&self.bytes)?;
        let mut read_span = |span: &Span| {
            read(&Record {
                number: span.number,
                text: &text[span.text.clone()],
                key: &text[span.key.clone()],
                ends_abruptly: self.ends_abruptly && span.text.end == text.len(),
            })
        };
        if !self.spans.is_empty() {
            return self.spans.iter().try_for_each(read_span);
        }
        let last_end = self.ends_abruptly.then_some(text.len());
        let ends = memchr::memchr_iter(self.newline, &self.bytes).chain(last_end);
        let mut start = 0;
        for (number, end) in (self.first_line..).zip(ends) {
            read_span(&Span {
                number,
                key: 0..0,
                text: start..end,
            })?;
            start = end + 1;
        }
        Ok(())
    }

    /// Reads each record that is not blank, and counts the bad ones. `unit` says what their numbers count.
    pub fn read<S: Sink>(
        &self,
        unit: &str,
        output: &mut Output<'_, S>,
        mut read: impl FnMut(&Record<'_>, &mut Output<'_, S>) -> Result<(), Fault>,
    ) -> Result<()> {
        self.each(|record| {
            if record.text.trim_ascii().is_empty() {
                return Ok(());
            }
            match read(record, output) {
                Err(Fault::Short(fault)) if record.ends_abruptly => {
                    bail!("it is cut off on line {}: {fault}", record.number)
                }
                Err(fault) => output.skip(unit, record.number, &fault),
                Ok(()) => {}
            }
            Ok(())
        })
    }
}

/// A text that is taken by lines.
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
    pub fn new(text: Text) -> Self {
        Self {
            newline: text.newline(),
            reader: text.reader,
            next_number: 1,
        }
    }

    /// Fills the chunk with whole lines. It stays empty at the end of the file.
    pub fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        chunk.first_line = self.next_number;
        chunk.newline = self.newline;
        // A chunk is the whole lines of what has been decoded, or else one line.
        let block = self.reader.fill_buf()?;
        let length = memchr::memrchr(self.newline, block).unwrap_or(0);
        chunk.bytes.extend_from_slice(&block[..length]);
        self.reader.consume(length);
        self.next_number += memchr::memchr_iter(self.newline, &chunk.bytes).count() as u64;
        self.append_line(&mut chunk.bytes)?;
        chunk.ends_abruptly = chunk.bytes.last() != Some(&self.newline);
        Ok(())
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
            "line {} starts a record of more than {RECORD_LIMIT}",
            self.next_number
        );
        self.next_number += 1;
        Ok(())
    }
}

pub type Items<T> = Box<dyn Iterator<Item = Result<T>> + Send>;

/// Turns a reader that pushes its items, as the JSON and tar libraries do, into an iterator. It runs in
/// a thread, at most two items ahead, and ends when the iterator is dropped.
pub fn in_background<T: Send + 'static>(
    read: impl FnOnce(&mut dyn FnMut(T) -> Result<()>) -> Result<()> + Send + 'static,
) -> Items<T> {
    let (sender, receiver) = sync_channel(2);
    let thread = std::thread::spawn(move || {
        read(&mut |item| sender.send(item).ok().context("reading has stopped"))
    });
    let failure = std::iter::once_with(|| match thread.join() {
        Ok(outcome) => outcome.err(),
        Err(panic) => std::panic::resume_unwind(panic),
    });
    Box::new(
        receiver
            .into_iter()
            .map(Ok)
            .chain(failure.flatten().map(Err)),
    )
}

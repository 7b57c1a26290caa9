//! Chunks of whole records, which are what the threads share out among them.

use std::ops::Range;
use std::sync::mpsc::sync_channel;

use anyhow::{Context, Result, bail};

use super::caption::{Output, Sink};
use crate::records::fault::Fault;
use crate::records::json::Objects;
use crate::records::lines::Lines;
use crate::records::table::rows::RowReader;

const CHUNK_BYTES: usize = 1 << 18;

/// One record of a chunk.
pub struct RawRecord<'a> {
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
    ends_abruptly: bool,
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

    /// Takes whole lines. The chunk stays empty at the end of the file.
    pub fn fill_with_lines(&mut self, lines: &mut Lines) -> Result<()> {
        self.first_line = lines.fill(&mut self.bytes)?;
        self.newline = lines.newline();
        self.ends_abruptly = self.bytes.last() != Some(&self.newline);
        Ok(())
    }

    pub fn fill_with_rows(&mut self, rows: &mut RowReader) -> Result<()> {
        while !self.is_full()
            && let Some(row) = rows.next_row()?
        {
            self.push(row.number, "", &row.text);
            self.ends_abruptly = !row.text.ends_with(['\n', '\r']);
        }
        Ok(())
    }

    pub fn each(&self, mut read: impl FnMut(&RawRecord<'_>) -> Result<()>) -> Result<()> {
        let text = simdutf8::basic::from_utf8(&self.bytes)?;
        let mut read_span = |span: &Span| {
            read(&RawRecord {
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
        mut read: impl FnMut(&RawRecord<'_>, &mut Output<'_, S>) -> Result<(), Fault>,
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

pub type Items<T> = Box<dyn Iterator<Item = Result<T>> + Send>;

/// Gathers records into chunks.
pub fn of_objects(mut objects: Objects) -> Items<Chunk> {
    let mut next_chunk = move || {
        let mut chunk = Chunk::default();
        while !chunk.is_full()
            && let Some(object) = objects.next().transpose()?
        {
            chunk.push(object.line as u64, "", &object.json);
        }
        Ok((!chunk.is_empty()).then_some(chunk))
    };
    Box::new(std::iter::from_fn(move || next_chunk().transpose()))
}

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

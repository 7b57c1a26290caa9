//! Arrow streams, as Hugging Face's `save_to_disk` writes them. Each row becomes a JSON record.
//!
//! A library reads the messages that describe the columns. Their values are read here, because the
//! `arrow` crates bring code for computing with every type, which the build's budget cannot afford. A test
//! holds the result to what those crates write.

mod batch;
mod schema;

use std::io::{BufReader, Read};

use anyhow::{Context, Result, bail, ensure};
use polars_arrow_format::ipc::planus::ReadAsRoot;
use polars_arrow_format::ipc::{MessageHeaderRef, MessageRef};

use self::batch::{ArrowBatch, Dictionaries};
use self::schema::Schema;
use super::container::Stream;
use super::json::{Object, Objects};

const DAMAGED: &str = "it is cut off or damaged";

pub fn rows(stream: Stream<'static>) -> Result<Objects> {
    let mut stream = BufReader::new(stream);
    let first = next_description(&mut stream)?.context(DAMAGED)?;
    let Some(MessageHeaderRef::Schema(schema)) = message(&first)?.header().context(DAMAGED)? else {
        bail!(DAMAGED);
    };
    let mut reader = BatchReader {
        stream,
        schema: Schema::new(schema)?,
        dictionaries: Dictionaries::new(),
        batch: ArrowBatch::default(),
        next_row: 0,
    };
    let rows = std::iter::from_fn(move || reader.next_record().transpose()).fuse();
    Ok(Box::new(
        rows.zip(1..)
            .map(|(json, line)| Ok(Object { line, json: json? })),
    ))
}

struct BatchReader {
    stream: BufReader<Stream<'static>>,
    schema: Schema,
    dictionaries: Dictionaries,
    batch: ArrowBatch,
    next_row: usize,
}

impl BatchReader {
    fn next_record(&mut self) -> Result<Option<String>> {
        while self.next_row == self.batch.rows() {
            let Some(description) = next_description(&mut self.stream)? else {
                return Ok(None);
            };
            self.take_message(message(&description)?)?;
        }
        self.next_row += 1;
        self.batch
            .record(self.next_row - 1, &self.dictionaries)
            .map(Some)
    }

    fn take_message(&mut self, message: MessageRef<'_>) -> Result<()> {
        let length = message.body_length().context(DAMAGED)?;
        let body = take(&mut self.stream, length.unsigned_abs())?;
        match message.header().context(DAMAGED)? {
            Some(MessageHeaderRef::RecordBatch(layout)) => {
                self.batch = ArrowBatch::new(&self.schema.fields, layout, body)?;
                self.next_row = 0;
            }
            Some(MessageHeaderRef::DictionaryBatch(dictionary)) => {
                let id = dictionary.id()?;
                let field = self.schema.dictionaries.get(&id).context(DAMAGED)?;
                let layout = dictionary.data()?.context(DAMAGED)?;
                let parts = self.dictionaries.entry(id).or_default();
                if !dictionary.is_delta()? {
                    parts.clear();
                }
                parts.push(ArrowBatch::new(std::slice::from_ref(field), layout, body)?);
            }
            _ => bail!(DAMAGED),
        }
        Ok(())
    }
}

/// Returns the part of the next message that describes its body, or `None` at the end of the stream.
fn next_description(stream: &mut impl Read) -> Result<Option<Vec<u8>>> {
    let mut start = Vec::new();
    stream.by_ref().take(8).read_to_end(&mut start)?;
    match start[..] {
        [] | [0xFF, 0xFF, 0xFF, 0xFF, 0, 0, 0, 0] => Ok(None),
        [0xFF, 0xFF, 0xFF, 0xFF, ref length @ ..] => {
            let length = u32::from_le_bytes(length.try_into().ok().context(DAMAGED)?);
            take(stream, length.into()).map(Some)
        }
        _ => bail!(DAMAGED),
    }
}

fn message(description: &[u8]) -> Result<MessageRef<'_>> {
    MessageRef::read_as_root(description).context(DAMAGED)
}

/// A damaged file may state any length, so no room is made for it ahead.
fn take(stream: &mut impl Read, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(length).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 == length, DAMAGED);
    Ok(bytes)
}

//! Lets an import read the same containers as an audit does.

use std::io::{Read, Write};
use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::{Map, Value};
use tacit_domain::audit::Example;
use tacit_domain::limit::{TABLE_FILE, TABLE_ROWS, at_most, check_text_size};
use tacit_domain::parse::Invalid;

use super::caption::{Caption, Sink};
use super::container::starts_like_json;
use super::input::{decompressed, is_parquet, is_tar};
use super::path::Wanted;
use super::scan::Corpus;
use crate::formats::table_reader::same_name;
use crate::formats::text::Decoding;

const HEAD_BYTES: usize = 1 << 16;

pub enum Contents {
    /// The file is JSON, Parquet or a shard, and these are its texts.
    Entries(Vec<Entry>),
    /// The file is a table, a workbook or lines, and this is the file without its compression.
    Other(Vec<u8>),
}

/// A text from a record, with the rest of that record.
pub struct Entry {
    /// The record's line or number, from 1.
    pub record: usize,
    pub text: String,
    /// The image that an audit would show, or nothing.
    pub image: String,
    fields: Map<String, Value>,
}

impl Entry {
    /// Returns the text or number under the first of these names that the record has.
    pub fn field(&self, names: &[&str]) -> Option<String> {
        let find = |name: &&str| self.fields.iter().find(|(key, _)| same_name(key, name));
        names
            .iter()
            .filter_map(find)
            .find_map(|(_, value)| match value {
                Value::String(text) => Some(text.clone()),
                Value::Number(number) => Some(number.to_string()),
                _ => None,
            })
    }
}

/// Opens a whole file. Entries from Parquet have only these `columns`. Unlike in an audit, a bad record
/// is an error.
pub fn contents(
    file: &[u8],
    wanted: Wanted,
    columns: &[&str],
    decoding: &Decoding,
) -> Result<Contents, Invalid> {
    let open = || {
        let mut bytes = Vec::new();
        decompressed(file, file)?
            .take(TABLE_FILE.bytes() + 1)
            .read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() as u64 <= TABLE_FILE.bytes(),
            TABLE_FILE.exceeded()
        );
        let head = Decoding::new(decoding.asked()).decode(&bytes[..bytes.len().min(HEAD_BYTES)]);
        if is_parquet(&bytes) || is_tar(&bytes) || starts_like_json(&head) {
            entries(&bytes, wanted, columns, decoding).map(Contents::Entries)
        } else {
            Ok(Contents::Other(bytes))
        }
    };
    open().map_err(|error| Invalid(error.root_cause().to_string()))
}

#[derive(Default)]
struct Examples {
    all: Vec<Example>,
    text_bytes: usize,
}

impl Examples {
    fn check_size(&self) -> Result<(), Invalid> {
        at_most(self.all.len(), TABLE_ROWS, "records")?;
        check_text_size(self.text_bytes)
    }
}

impl Sink for Examples {
    fn take(&mut self, caption: &Caption<'_>) {
        // A scan cannot be stopped, so the rest of a file that will be refused is passed over.
        if self.all.len() > TABLE_ROWS || self.text_bytes as u64 > TABLE_FILE.bytes() {
            return;
        }
        // A record with many captions is not copied for each of them.
        let json = if caption.part == 0 { caption.json } else { "" };
        let example = Example {
            json: json.into(),
            ..caption.example()
        };
        self.text_bytes += example.text.len() + example.image.len();
        self.all.push(example);
    }
}

fn entries(
    bytes: &[u8],
    wanted: Wanted,
    columns: &[&str],
    decoding: &Decoding,
) -> Result<Vec<Entry>> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(bytes)?;
    let corpus = Corpus {
        files: vec![file.path().into()],
        wanted,
        encoding: decoding.asked(),
        threads: 1,
    };
    let (sinks, findings) = corpus.scan(Examples::default, Arc::new(drop))?;
    decoding.take_notice_from(&findings.files[0].decoding);
    ensure!(
        findings.problems.is_empty(),
        "nothing was imported:\n{}",
        findings
            .problems
            .iter()
            .map(|problem| &problem.message)
            .join("\n")
    );
    sinks.iter().try_for_each(Examples::check_size)?;
    let mut examples = sinks.into_iter().flat_map(|sink| sink.all).collect_vec();
    corpus.find_records(&mut examples.iter_mut().collect_vec(), columns)?;
    corpus.find_images(examples.iter_mut().collect())?;

    let mut entries = Vec::new();
    let mut copied_bytes = 0;
    for of_record in examples.chunk_by(|a, b| a.record == b.record) {
        let mut fields: Map<_, _> = serde_json::from_str(&of_record[0].json).unwrap_or_default();
        fields.retain(|key, _| columns.iter().any(|column| same_name(key, column)));
        // Only texts and numbers are ever asked for.
        fields.retain(|_, value| value.is_string() || value.is_number());
        let texts = fields.values().filter_map(Value::as_str);
        copied_bytes += of_record.len() * texts.map(str::len).sum::<usize>();
        check_text_size(copied_bytes)?;
        for example in of_record {
            entries.push(Entry {
                record: example.record.try_into()?,
                text: example.text.clone(),
                image: example.image.clone(),
                fields: fields.clone(),
            });
        }
    }
    Ok(entries)
}

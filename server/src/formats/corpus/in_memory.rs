//! Lets an import read the same containers as an audit does.

use std::io::{Read, Write};
use std::sync::Arc;

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::{Map, Value};
use tacit_domain::audit::Example;
use tacit_domain::limit::{TABLE_FILE, TABLE_ROWS, at_most, check_text_size};
use tacit_domain::parse::Invalid;

use super::caption::{Caption, LOOK_UP, Sink};
use super::container::starts_like_json;
use super::copies::Copies;
use super::input::{decompressed, is_parquet, is_tar};
use super::path::Wanted;
use super::scan::Corpus;
use crate::formats::table_reader::same_name;
use crate::formats::text::Decoding;

const HEAD_BYTES: usize = 1 << 16;

pub enum Contents {
    /// The file is JSON, Parquet or a shard, and these are its texts.
    Entries(Entries),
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
            entries(bytes, wanted, columns, decoding).map(Contents::Entries)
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
        let mut example = Example {
            json: json.into(),
            ..caption.example()
        };
        // Only a look-up opens the file again.
        if !example.image.starts_with(LOOK_UP) {
            example.file = String::new();
        }
        self.text_bytes += example.text.len() + example.image.len();
        self.all.push(example);
    }
}

fn entries(
    bytes: Vec<u8>,
    wanted: Wanted,
    columns: &[&str],
    decoding: &Decoding,
) -> Result<Entries> {
    let mut file = tempfile::NamedTempFile::new()?;
    file.write_all(&bytes)?;
    drop(bytes);
    let corpus = Corpus {
        files: vec![file.path().into()],
        wanted,
        encoding: decoding.asked(),
        threads: 1,
    };
    let (mut sinks, findings) = corpus.scan(Examples::default, Arc::new(drop))?;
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
    let mut examples = sinks.pop().unwrap_or_default();
    examples.check_size()?;
    let copies = &mut Copies::Limited {
        columns,
        text_bytes: examples.text_bytes,
    };
    corpus.find_records(&mut examples.all.iter_mut().collect_vec(), columns, copies)?;
    corpus.find_images(examples.all.iter_mut().collect(), copies)?;
    Ok(Entries {
        examples: examples.all.into_iter(),
        columns: columns.iter().map(|&name| name.into()).collect(),
        record: None,
        fields: Map::new(),
        copied_bytes: 0,
    })
}

/// A file's texts. Each record is parsed only when its turn comes, so that a bad file is refused early.
pub struct Entries {
    examples: std::vec::IntoIter<Example>,
    columns: Vec<String>,
    /// The record that `fields` are from.
    record: Option<u64>,
    fields: Map<String, Value>,
    copied_bytes: usize,
}

impl Entries {
    fn read_record(&mut self, first: &Example) -> Result<(), Invalid> {
        self.record = Some(first.record);
        self.fields = serde_json::from_str(&first.json).unwrap_or_default();
        // Only texts and numbers are ever asked for.
        self.fields.retain(|key, value| {
            (value.is_string() || value.is_number())
                && self.columns.iter().any(|column| same_name(key, column))
        });
        let following = self.examples.as_slice().iter();
        let count = 1 + following
            .take_while(|next| next.record == first.record)
            .count();
        let texts = self.fields.values().filter_map(Value::as_str);
        self.copied_bytes += count * texts.map(str::len).sum::<usize>();
        check_text_size(self.copied_bytes)
    }
}

impl Iterator for Entries {
    type Item = Result<Entry, Invalid>;

    fn next(&mut self) -> Option<Self::Item> {
        let example = self.examples.next()?;
        if self.record != Some(example.record)
            && let Err(refusal) = self.read_record(&example)
        {
            return Some(Err(refusal));
        }
        Some(Ok(Entry {
            record: example.record.try_into().unwrap_or(usize::MAX),
            text: example.text,
            image: example.image,
            fields: self.fields.clone(),
        }))
    }
}

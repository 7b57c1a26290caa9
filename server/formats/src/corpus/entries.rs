//! Gives an import the texts that an audit would count, one at a time. Unlike in an audit, a bad record
//! is an error.

use std::collections::{BTreeMap, VecDeque};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use itertools::Itertools;
use serde_json::{Map, Value};
use tacit_domain::audit::Example;
use tacit_domain::limit::{TABLE_ROWS, at_most, check_text_size};
use tacit_domain::parse::Invalid;
use tempfile::NamedTempFile;

use super::caption::{Caption, Findings, LOOK_UP, Output, Sink};
use super::chunk::Chunk;
use super::copies::Copies;
use super::files::files;
use super::input::Progress;
use super::path::Wanted;
use super::scan::Corpus;
use super::source::Source;
use crate::table_reader::{Complaints, same_name};
use crate::text::Decoding;

/// A text from a record, with the rest of that record.
pub struct Entry {
    /// The record's line or number, from 1.
    pub record: usize,
    pub text: String,
    /// The image that an audit would show, or nothing.
    pub image: String,
    fields: Arc<Fields>,
}

/// A record's texts and numbers, under the names by which they were asked for.
type Fields = BTreeMap<&'static str, String>;

impl Entry {
    /// Returns what stands under the first of these names that the record has.
    pub fn field(&self, names: &[&str]) -> Option<&str> {
        let found = names.iter().find_map(|name| self.fields.get(*name));
        found.map(String::as_str)
    }
}

/// The texts of a file or a folder. They are read as they are asked for, so a bad file is refused early.
pub struct Entries {
    corpus: Corpus,
    field_names: Vec<&'static str>,
    decoding: Decoding,
    /// The copy that is read, if the file came as bytes.
    stored: Option<NamedTempFile>,
    file_index: usize,
    source: Option<Source>,
    findings: Findings,
    examples: Examples,
    /// The fields of the last record that was given.
    fields: Arc<Fields>,
    copied_bytes: usize,
}

impl Entries {
    pub fn of_folder(
        folder: &Path,
        wanted: Wanted,
        fields: &[&'static str],
        decoding: &Decoding,
    ) -> Result<Self, Invalid> {
        let corpus = Corpus {
            files: files(&[folder.into()]).map_err(|error| refusal(&error))?,
            wanted,
            encoding: decoding.asked(),
            threads: 1,
        };
        Ok(Self::of(corpus, fields, decoding))
    }

    /// Reads the bytes as a file whose name has this `ending`.
    pub fn of_bytes(
        bytes: &[u8],
        ending: &str,
        wanted: Wanted,
        fields: &[&'static str],
        decoding: &Decoding,
    ) -> Result<Self, Invalid> {
        let store = || {
            let mut file = NamedTempFile::with_suffix(ending)?;
            file.write_all(bytes).map(|()| file)
        };
        let file = store().map_err(|error| refusal(&error.into()))?;
        let corpus = Corpus {
            files: vec![file.path().into()],
            wanted,
            encoding: decoding.asked(),
            threads: 1,
        };
        Ok(Self {
            stored: Some(file),
            ..Self::of(corpus, fields, decoding)
        })
    }

    fn of(corpus: Corpus, fields: &[&'static str], decoding: &Decoding) -> Self {
        Self {
            corpus,
            field_names: fields.to_vec(),
            decoding: decoding.clone(),
            stored: None,
            file_index: 0,
            source: None,
            findings: Findings::default(),
            examples: Examples::default(),
            fields: Arc::default(),
            copied_bytes: 0,
        }
    }

    fn next_entry(&mut self) -> Result<Option<Entry>> {
        while self.examples.waiting.is_empty() && self.file_index < self.corpus.files.len() {
            let file = self.corpus.files[self.file_index].clone();
            self.read_more(&file).map_err(|error| match self.stored {
                Some(_) => error,
                None => anyhow!("{}: {}", file.display(), refusal(&error)),
            })?;
        }
        let Some((part, example)) = self.examples.waiting.pop_front() else {
            return Ok(None);
        };
        if part == 0 {
            self.fields = self.fields_of(&example.json).into();
            let further = self
                .examples
                .waiting
                .iter()
                .take_while(|(part, _)| *part > 0);
            let bytes: usize = self.fields.values().map(String::len).sum();
            self.copied_bytes += (1 + further.count()) * bytes;
            check_text_size(self.copied_bytes)?;
        }
        Ok(Some(Entry {
            record: example.record.try_into()?,
            text: example.text,
            image: example.image,
            fields: Arc::clone(&self.fields),
        }))
    }

    /// Reads a chunk. If its records need a second look at the file, or one is bad, it reads on to the end.
    fn read_more(&mut self, file: &Path) -> Result<()> {
        let progress: Progress = Arc::new(drop);
        let mut source = match self.source.take() {
            Some(source) => source,
            None => Source::open(
                file,
                &self.corpus.wanted,
                &self.field_names,
                &self.decoding,
                &progress,
            )?,
        };
        let mut chunk = Chunk::default();
        while self.findings.bad_records < Complaints::MAX_COUNTED
            && let Some(task) = source.next_task(&mut chunk)?
        {
            let mut output = Output {
                sink: &mut self.examples,
                findings: &mut self.findings,
                file,
                file_index: self.file_index,
            };
            task.run(&chunk, &mut output)?;
            self.examples.check_size()?;
            if self.findings.bad_records > 0 {
                self.examples.waiting.clear();
            } else if !self.examples.needs_look_up {
                self.source = Some(source);
                return Ok(());
            }
        }
        self.file_index += 1;
        let problems = self.findings.problems.iter();
        let named = problems.map(|problem| problem.message.clone()).collect();
        let mut complaints = Complaints::of(named, self.findings.bad_records);
        complaints.stop_if_many()?;
        complaints.finish()?;
        self.look_up()
    }

    fn look_up(&mut self) -> Result<()> {
        self.examples.needs_look_up = false;
        let columns = &self.field_names;
        let copies = &mut Copies::Limited {
            columns,
            text_bytes: self.examples.text_bytes,
        };
        let waiting = self.examples.waiting.iter_mut();
        let mut examples = waiting.map(|(_, example)| example).collect_vec();
        self.corpus.find_records(&mut examples, columns, copies)?;
        self.corpus.find_images(examples, copies)
    }

    fn fields_of(&self, json: &str) -> Fields {
        let record: Map<String, Value> = serde_json::from_str(json).unwrap_or_default();
        let field = |(key, value): (String, Value)| {
            let name = self.field_names.iter().find(|name| same_name(&key, name))?;
            match value {
                Value::String(text) => Some((*name, text)),
                Value::Number(number) => Some((*name, number.to_string())),
                _ => None,
            }
        };
        record.into_iter().filter_map(field).collect()
    }
}

impl Iterator for Entries {
    type Item = Result<Entry, Invalid>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_entry()
            .map_err(|error| refusal(&error))
            .transpose()
    }
}

/// Leaves out the name of the file, which may be that of a temporary copy.
pub(super) fn refusal(error: &anyhow::Error) -> Invalid {
    Invalid(error.root_cause().to_string())
}

#[derive(Default)]
struct Examples {
    /// Each comes with its place among the captions of its record.
    waiting: VecDeque<(u64, Example)>,
    needs_look_up: bool,
    count: usize,
    text_bytes: usize,
}

impl Examples {
    fn check_size(&self) -> Result<(), Invalid> {
        at_most(self.count, TABLE_ROWS, "records")?;
        check_text_size(self.text_bytes)
    }
}

impl Sink for Examples {
    fn take(&mut self, caption: &Caption<'_>) {
        // A task cannot be stopped, so the rest of one that will be refused is passed over.
        if self.check_size().is_err() {
            return;
        }
        // A record with many captions is not copied for each of them.
        let json = if caption.part == 0 { caption.json } else { "" };
        let mut example = Example {
            json: json.into(),
            ..caption.example()
        };
        // Only a look-up opens the file again.
        if example.image.starts_with(LOOK_UP) {
            self.needs_look_up = true;
        } else {
            example.file = String::new();
        }
        self.count += 1;
        self.text_bytes += example.text.len() + example.image.len();
        self.waiting.push_back((caption.part, example));
    }
}

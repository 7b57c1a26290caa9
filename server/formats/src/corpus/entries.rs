//! Gives an import the records that an audit would count, one at a time. Unlike in an audit, a bad record
//! is an error.

use std::collections::VecDeque;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use tacit_domain::limit::{TABLE_ROWS, at_most, check_text_size};
use tacit_domain::parse::Invalid;
use tempfile::NamedTempFile;

use super::caption::{Caption, Findings, LOOK_UP, Output, Sink};
use super::chunk::Chunk;
use super::files::files;
use super::json::look_up::FieldsById;
use super::path::Wanted;
use super::source::{Request, Source};
use crate::records::fault::refusal;
use crate::records::json::Picker;
use crate::records::json::members::members;
use crate::records::{Column, Complaints, Record};
use crate::text::Decoding;

pub struct Entry {
    /// The captions, or whatever else was wanted.
    pub texts: Vec<String>,
    /// The image that an audit would show, or nothing.
    pub image: String,
    /// The further columns that were asked for.
    pub record: Record,
}

/// The records of a file or a folder. They are read as they are asked for, so a bad file is refused early.
pub struct Entries {
    request: Request,
    unopened: std::vec::IntoIter<PathBuf>,
    /// The copy that is read, if the file came as bytes.
    copy: Option<NamedTempFile>,
    open: Option<OpenFile>,
    waiting: Waiting,
    picker: Picker,
    texts: usize,
    text_bytes: usize,
}

struct OpenFile {
    path: PathBuf,
    source: Source,
    /// Read only if a record needs them.
    fields_by_id: Option<FieldsById>,
}

impl Entries {
    pub fn of_folder(
        folder: &Path,
        wanted: Wanted,
        columns: &'static [Column],
        decoding: &Decoding,
    ) -> Result<Self, Invalid> {
        let files = files(&[folder.into()]).map_err(refusal)?;
        Ok(Self::of(files, wanted, columns, decoding))
    }

    /// Text that is not JSON is taken for a table.
    pub fn of_bytes(
        bytes: &[u8],
        wanted: Wanted,
        columns: &'static [Column],
        decoding: &Decoding,
    ) -> Result<Self, Invalid> {
        let mut copy = NamedTempFile::with_suffix(".csv").map_err(refusal)?;
        copy.write_all(bytes).map_err(refusal)?;
        let entries = Self::of(vec![copy.path().into()], wanted, columns, decoding);
        Ok(Self {
            copy: Some(copy),
            ..entries
        })
    }

    fn of(
        files: Vec<PathBuf>,
        wanted: Wanted,
        columns: &'static [Column],
        decoding: &Decoding,
    ) -> Self {
        Self {
            request: Request {
                wanted,
                columns: Some(columns),
                decoding: decoding.clone(),
                progress: Arc::new(drop),
            },
            unopened: files.into_iter(),
            copy: None,
            open: None,
            waiting: Waiting::default(),
            picker: Picker::new(columns),
            texts: 0,
            text_bytes: 0,
        }
    }

    fn next_entry(&mut self) -> Result<Option<Entry>> {
        loop {
            let path = self.open.as_ref().map(|file| file.path.clone());
            let Some(path) = path.or_else(|| self.unopened.next()) else {
                return Ok(None);
            };
            let mut entry = self.next_in_file(&path);
            if self.copy.is_none() {
                entry = entry.with_context(|| path.display().to_string());
            }
            if let Some(entry) = entry? {
                return Ok(Some(entry));
            }
        }
    }

    /// Closes the file after its last record.
    fn next_in_file(&mut self, path: &Path) -> Result<Option<Entry>> {
        let file = match &mut self.open {
            Some(file) => file,
            unopened => unopened.insert(OpenFile {
                path: path.into(),
                source: Source::open(path, &self.request)?,
                fields_by_id: None,
            }),
        };
        if self.waiting.0.is_empty() {
            file.read_more(&mut self.waiting)?;
        }
        let Some(found) = self.waiting.0.pop_front() else {
            self.open = None;
            return Ok(None);
        };
        let entry = file.entry(found, &self.request, &mut self.picker)?;
        // Each of a record's texts will be stored with a copy of its other cells.
        let shared_bytes = entry.record.text_bytes().max(entry.image.len());
        self.texts += entry.texts.len();
        self.text_bytes += entry
            .texts
            .iter()
            .map(|text| text.len() + shared_bytes)
            .sum::<usize>();
        at_most(self.texts, TABLE_ROWS, "records")?;
        check_text_size(self.text_bytes)?;
        Ok(Some(entry))
    }
}

impl Iterator for Entries {
    type Item = Result<Entry, Invalid>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_entry().map_err(refusal).transpose()
    }
}

impl OpenFile {
    /// Reads the next chunk that has records. After a bad one it reads on, to name the others too.
    fn read_more(&mut self, waiting: &mut Waiting) -> Result<()> {
        let mut chunk = Chunk::default();
        let mut findings = Findings::default();
        while waiting.0.is_empty()
            && findings.bad_records < Complaints::MAX_COUNTED
            && let Some(task) = self.source.next_task(&mut chunk)?
        {
            let mut output = Output {
                sink: &mut *waiting,
                findings: &mut findings,
                file: &self.path,
                file_index: 0,
            };
            task.run(&chunk, &mut output)?;
            if findings.bad_records > 0 {
                waiting.0.clear();
            }
        }
        let named = findings.problems.into_iter().map(|problem| problem.message);
        let mut complaints = Complaints::of(named.collect(), findings.bad_records);
        complaints.stop_if_many()?;
        Ok(complaints.finish()?)
    }

    fn entry(&mut self, found: Found, request: &Request, picker: &mut Picker) -> Result<Entry> {
        let Found {
            line,
            texts,
            mut image,
            json,
        } = found;
        let mut named = Vec::new();
        if image.starts_with(LOOK_UP) {
            let fields_by_id = match &mut self.fields_by_id {
                Some(fields_by_id) => fields_by_id,
                unread => unread.insert(FieldsById::of_all(&self.path, request)?),
            };
            let fields = fields_by_id.fields(&image).iter();
            named.extend(fields.map(|(key, value)| (key.clone(), value.as_str())));
            image = fields_by_id.image(&image);
        }
        let at_line = |fault| Invalid(format!("line {line}: {fault}"));
        if json.starts_with('{') {
            // An object or a list is no cell, and must not hide the image that an audit would show.
            members(&json, &mut |key, value| {
                named.extend((!value.starts_with(['{', '['])).then(|| (key.into(), value)));
            })
            .map_err(at_line)?;
        }
        let record = picker.pick(line.try_into()?, named).map_err(at_line)?;
        Ok(Entry {
            texts,
            image,
            record,
        })
    }
}

/// A record as a chunk gives it.
struct Found {
    line: u64,
    texts: Vec<String>,
    image: String,
    json: String,
}

#[derive(Default)]
struct Waiting(VecDeque<Found>);

impl Sink for Waiting {
    fn take(&mut self, caption: &Caption<'_>) {
        match self.0.back_mut() {
            Some(found) if caption.part > 0 => found.texts.push(caption.text.into()),
            _ => self.0.push_back(Found {
                line: caption.record,
                texts: vec![caption.text.into()],
                image: caption.image.into(),
                json: caption.json.trim_ascii().into(),
            }),
        }
    }
}

//! One JSON document of any size: a list of records, or an object that holds such lists.
//!
//! Only its brackets and strings are followed here, to find where each record starts and ends. The
//! records are parsed later, on any thread, so that one bad record costs only itself.

use std::io::BufRead;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};

use super::{Keys, candidates};
use crate::formats::corpus::cutter::{CHUNK_BYTES, Chunk, RECORD_LIMIT};
use crate::formats::corpus::detect::{self, Candidate};
use crate::formats::corpus::input::{Text, cut_off};

/// COCO's lists beside its annotations.
const METADATA: [&str; 3] = ["images", "licenses", "categories"];
const MAX_NAMED_LISTS: usize = 5;

/// A list of records.
pub struct Section {
    /// Its key. It is empty if the list is the whole document.
    pub name: String,
    /// The chunk holds its first records.
    is_new: bool,
}

#[derive(Default)]
pub struct Document {
    asked: Option<String>,
    /// The brackets that are open.
    open: Vec<u8>,
    in_string: bool,
    after_backslash: bool,
    /// The last string directly within the outer object.
    key: Vec<u8>,
    /// Where in the chunk the unfinished record starts.
    start: Option<usize>,
    /// So many of this list's records have been cut.
    records: u64,
    /// Those of this list, if it has captions.
    keys: Option<Arc<Keys>>,
    has_list: bool,
    chosen: Vec<String>,
    /// The other lists that may have had captions.
    passed_over: Vec<String>,
    /// Why the last list that was passed over had no captions.
    refusal: Option<anyhow::Error>,
}

impl Document {
    pub fn new(asked: Option<&str>) -> Self {
        Self {
            asked: asked.map(Into::into),
            ..Self::default()
        }
    }

    pub fn description(&self) -> String {
        let chosen = if self.chosen.is_empty() {
            "an empty list".into()
        } else {
            self.chosen.join(" and ")
        };
        match &self.passed_over[..] {
            [] => format!("JSON, {chosen}"),
            lists => format!(
                "JSON, {chosen}; found no such key in “{}”",
                lists.join("”, “")
            ),
        }
    }

    /// Fills the chunk with the next records that hold captions.
    pub fn captions(&mut self, reader: &mut Text, chunk: &mut Chunk) -> Result<Option<Arc<Keys>>> {
        while let Some(section) = self.records(reader, chunk)? {
            if section.is_new {
                self.keys = match self.choose(&section.name, chunk) {
                    Ok((keys, chosen)) => {
                        note(&mut self.chosen, chosen);
                        Some(keys.into())
                    }
                    Err(refusal) => {
                        if !METADATA.contains(&section.name.as_str()) {
                            note(&mut self.passed_over, section.name);
                        }
                        self.refusal = Some(refusal);
                        None
                    }
                };
            }
            if self.keys.is_some() {
                return Ok(self.keys.clone());
            }
        }
        match self.refusal.take() {
            Some(refusal) if self.chosen.is_empty() => Err(refusal),
            _ if !self.has_list => bail!(
                "it holds no list of records; save it as one, as pandas does with orient=\"records\""
            ),
            _ => Ok(None),
        }
    }

    /// With the choice in words.
    fn choose(&mut self, section: &str, chunk: &Chunk) -> Result<(Keys, String)> {
        let first = chunk
            .records
            .iter()
            .take(200)
            .map(|(_, place)| &chunk.bytes[place.clone()]);
        let asked = self.asked.as_deref();
        if chunk.bytes.starts_with(b"\"") {
            let own = [Candidate {
                name: section.into(),
                values: Vec::new(),
            }];
            if detect::is_image(section) {
                let keys = Keys {
                    image: Some(section.into()),
                    ..Keys::default()
                };
                return Ok((keys, "a list of captions for each image".into()));
            } else if section.is_empty() || detect::named_caption(&own, asked).is_some() {
                return Ok((Keys::default(), "a list of captions".into()));
            }
        }
        let mut candidates = candidates(first);
        if asked.is_none() && METADATA.contains(&section) {
            candidates.retain(|own| own.name != "description");
        }
        // Among several lists, prose proves nothing: licences have names.
        let at = match detect::named_caption(&candidates, asked) {
            Some(at) => at,
            None if ["", "annotations", "data"].contains(&section) => {
                detect::caption(&candidates, asked)?
            }
            None => {
                return Err(self.refusal.take().unwrap_or_else(|| {
                    anyhow!("none of its lists has captions; name their key with --column")
                }));
            }
        };
        let keys = Keys::at(&candidates, at);
        let within = if section.is_empty() {
            String::new()
        } else {
            format!(" in “{section}”")
        };
        let chosen = format!("key “{}”{within}", keys.caption);
        Ok((keys, chosen))
    }

    /// Fills the chunk with the next records of one list.
    pub fn records(&mut self, reader: &mut Text, chunk: &mut Chunk) -> Result<Option<Section>> {
        chunk.bytes.clear();
        chunk.records.clear();
        (chunk.has_lines, chunk.ends_abruptly) = (false, false);
        loop {
            let buffer = reader.fill_buf().map_err(cut_off)?;
            if buffer.is_empty() {
                ensure!(
                    self.open.is_empty() && !self.in_string,
                    "it is cut off, after record {}",
                    self.records
                );
                return Ok(None);
            }
            let (mut used, mut is_full) = (0, false);
            while used < buffer.len() && !is_full {
                let plain = self.plain_run(&buffer[used..]);
                self.keep(&buffer[used..used + plain], chunk);
                used += plain;
                if let Some(&byte) = buffer.get(used) {
                    is_full = self.step(byte, chunk)?;
                    used += 1;
                }
            }
            reader.consume(used);
            let length = self.start.map_or(0, |start| chunk.bytes.len() - start);
            ensure!(
                length as u64 <= RECORD_LIMIT.bytes(),
                "record {} is larger than {RECORD_LIMIT}",
                self.records + 1
            );
            if is_full {
                let name = if self.open.first() == Some(&b'{') {
                    String::from_utf8_lossy(&self.key).into()
                } else {
                    String::new()
                };
                return Ok(Some(Section {
                    name,
                    is_new: chunk.records[0].0 == 1,
                }));
            }
        }
    }

    /// How many of these bytes cannot change anything.
    fn plain_run(&self, bytes: &[u8]) -> usize {
        if self.in_string && !self.after_backslash {
            memchr::memchr2(b'"', b'\\', bytes).unwrap_or(bytes.len())
        } else {
            0
        }
    }

    fn keep(&mut self, bytes: &[u8], chunk: &mut Chunk) {
        if self.start.is_some() {
            chunk.bytes.extend_from_slice(bytes);
        } else if self.open == b"{" && self.key.len() < 200 {
            self.key.extend_from_slice(bytes);
        }
    }

    /// Whether the chunk is now to be handed on.
    fn step(&mut self, byte: u8, chunk: &mut Chunk) -> Result<bool> {
        if self.in_string {
            self.in_string = self.after_backslash || byte != b'"';
            self.after_backslash = !self.after_backslash && byte == b'\\';
            if self.start.is_some() {
                chunk.bytes.push(byte);
            }
            return Ok(false);
        }

        let is_in_list = matches!(&self.open[..], b"[" | b"{[");
        let mut is_full = false;
        match byte {
            b',' | b']' if is_in_list => {
                if let Some(start) = self.start.take() {
                    self.records += 1;
                    chunk.records.push((
                        self.records,
                        start..start + chunk.bytes[start..].trim_ascii_end().len(),
                    ));
                }
                is_full =
                    !chunk.records.is_empty() && (byte == b']' || chunk.bytes.len() >= CHUNK_BYTES);
            }
            _ if byte.is_ascii_whitespace() => {}
            b'{' | b'[' if self.open.is_empty() => {}
            _ if self.open.is_empty() => {
                bail!(
                    "it is not one JSON document: “{}” stands outside it",
                    byte.escape_ascii()
                )
            }
            _ if is_in_list => drop(self.start.get_or_insert(chunk.bytes.len())),
            b'"' if self.open == b"{" => self.key.clear(),
            _ => {}
        }
        if self.start.is_some() {
            chunk.bytes.push(byte);
        }
        match byte {
            b'"' => self.in_string = true,
            b'{' | b'[' => {
                ensure!(
                    self.open.len() < 1_000,
                    "its brackets are nested too deeply"
                );
                self.open.push(byte);
                if matches!(&self.open[..], b"[" | b"{[") {
                    (self.records, self.has_list) = (0, true);
                }
            }
            b'}' | b']' => {
                let opening = if byte == b'}' { b'{' } else { b'[' };
                ensure!(
                    self.open.pop() == Some(opening),
                    "its brackets do not match, after record {}",
                    self.records
                );
            }
            _ => {}
        }
        Ok(is_full)
    }
}

fn note(notes: &mut Vec<String>, note: String) {
    if notes.len() < MAX_NAMED_LISTS && !notes.contains(&note) {
        notes.push(note);
    }
}

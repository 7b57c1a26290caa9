//! WebDataset shards, as a tar file or unpacked in a folder, as img2dataset writes them.
//!
//! The files that share a name up to its first dot are one sample. Each sample becomes a JSON record,
//! such as `{"image": "1.jpg", "txt": "a dog", "json": {…}}`, and is read like any other.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde_json::{Map, Value};

use super::chunk::{Chunk, Items, in_background};
use super::input::{Input, RECORD_LIMIT, Stream, has_extension};
use super::json::python::with_nulls;
use super::path::{SAMPLED_RECORDS, is_image};
use crate::formats::text::Decoding;

const TEXT_EXTENSIONS: [&str; 4] = ["txt", "json", "text", "caption"];

/// A file's name, split at the first dot after its folders.
struct Name<'a> {
    sample: &'a str,
    extension: &'a str,
}

impl<'a> Name<'a> {
    /// Returns `None` for a hidden file, or one with no extension.
    fn of(path: &'a str) -> Option<Self> {
        let start = path.rfind('/').map_or(0, |slash| slash + 1);
        let dot = start + path[start..].find('.').filter(|&dot| dot > 0)?;
        Some(Self {
            sample: &path[..dot],
            extension: &path[dot + 1..],
        })
    }

    fn is_text(&self) -> bool {
        let last = self.extension.rsplit('.').next().unwrap_or_default();
        TEXT_EXTENSIONS
            .iter()
            .any(|text| last.eq_ignore_ascii_case(text))
    }
}

/// Lists the files in a folder that belong to samples, in order of name. A sample there has both an
/// image and a text.
pub fn sample_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut samples: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for entry in folder.read_dir()? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        if let Some(name) = Name::of(&file).filter(|name| name.is_text() || is_image(&file)) {
            samples
                .entry(name.sample.into())
                .or_default()
                .push(file.clone());
        }
    }
    let has_both = |files: &Vec<String>| !files.iter().map(|file| is_image(file)).all_equal();
    let files = samples.into_values().filter(has_both).flatten().sorted();
    Ok(files.map(|file| folder.join(file)).collect())
}

/// Says whether a file is a tar file whose first entries make no sample, such as an archive of photos.
/// A damaged file is not, so that its fault is reported when it is read.
pub fn is_other_archive(file: &Path) -> bool {
    let has_samples = || {
        let Input::Tar(stream) = Input::open(file, &Decoding::default(), Arc::new(drop))? else {
            return Ok(true);
        };
        let mut previous = String::new();
        for entry in tar::Archive::new(stream).entries()?.take(SAMPLED_RECORDS) {
            let path = String::from_utf8_lossy(&entry?.path_bytes()).into_owned();
            let Some(name) = Name::of(&path) else {
                continue;
            };
            if Name::of(&previous).is_some_and(|before| {
                before.sample == name.sample && (before.is_text() || name.is_text())
            }) {
                return Ok(true);
            }
            previous = path;
        }
        anyhow::Ok(false)
    };
    has_extension(file, "tar") && matches!(has_samples(), Ok(false))
}

pub fn of_folder(folder: &Path, decoding: &Decoding) -> Result<Items<Chunk>> {
    let files = sample_files(folder)?;
    // Images are looked for beside the corpus, which here is the folder itself.
    let prefix = folder
        .file_name()
        .map_or(String::new(), |name| format!("{}/", name.display()));
    let decoding = decoding.clone();
    Ok(in_background(move |send| {
        let mut samples = Samples::new(&decoding, send);
        for file in files {
            let name = format!("{prefix}{}", file.file_name().unwrap_or_default().display());
            let mut content = File::open(&file).with_context(|| name.clone())?;
            samples.add(&name, &mut content)?;
        }
        samples.finish()
    }))
}

pub fn of_tar(stream: Stream, decoding: &Decoding) -> Items<Chunk> {
    const DAMAGED: &str = "it is cut off or damaged";
    let decoding = decoding.clone();
    in_background(move |send| {
        let mut samples = Samples::new(&decoding, send);
        let mut archive = tar::Archive::new(stream);
        for entry in archive.entries()? {
            let mut entry = entry.context(DAMAGED)?;
            if entry.header().entry_type().is_file() {
                let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                samples.add(&name, &mut entry)?;
            }
        }
        samples.finish()
    })
}

/// Gathers files that follow one another into samples, and those into chunks.
struct Samples<'a> {
    decoding: &'a Decoding,
    send: &'a mut dyn FnMut(Chunk) -> Result<()>,
    chunk: Chunk,
    number: u64,
    name: String,
    files: usize,
    fields: Map<String, Value>,
}

impl<'a> Samples<'a> {
    fn new(decoding: &'a Decoding, send: &'a mut dyn FnMut(Chunk) -> Result<()>) -> Self {
        Self {
            decoding,
            send,
            chunk: Chunk::default(),
            number: 0,
            name: String::new(),
            files: 0,
            fields: Map::new(),
        }
    }

    fn add(&mut self, path: &str, content: &mut dyn Read) -> Result<()> {
        let Some(name) = Name::of(path) else {
            return Ok(());
        };
        if name.sample != self.name {
            self.end_sample()?;
            self.name = name.sample.into();
        }
        self.files += 1;
        if is_image(path) {
            self.fields.insert("image".into(), path.into());
        } else if name.is_text() {
            let mut bytes = Vec::new();
            content
                .take(RECORD_LIMIT.bytes() + 1)
                .read_to_end(&mut bytes)?;
            ensure!(
                bytes.len() as u64 <= RECORD_LIMIT.bytes(),
                "{path} is larger than {RECORD_LIMIT}"
            );
            let text = self.decoding.decode(&bytes);
            let key = name.extension.to_lowercase();
            if !key.ends_with("json") {
                self.fields.insert(key, text.trim().into());
            } else if let Ok(value) = serde_json::from_str(&with_nulls(&text)) {
                self.fields.insert(key, value);
            }
        }
        Ok(())
    }

    fn end_sample(&mut self) -> Result<()> {
        let mut fields = std::mem::take(&mut self.fields);
        match std::mem::take(&mut self.files) {
            0 => return Ok(()),
            // A text with nothing beside it may be a whole corpus, and must not pass for one caption.
            1 => fields.clear(),
            _ => {}
        }
        self.number += 1;
        self.chunk
            .push(self.number, "", &Value::from(fields).to_string());
        if self.chunk.is_full() {
            (self.send)(std::mem::take(&mut self.chunk))?;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        self.end_sample()?;
        (self.send)(self.chunk)
    }
}

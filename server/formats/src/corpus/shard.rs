//! WebDataset shards, as a tar file or unpacked in a folder, as img2dataset writes them.
//!
//! An image and the texts that are named after it are one sample. Each sample becomes a JSON record,
//! such as `{"image": "1.jpg", "txt": "a dog", "json": {…}}`, and is read like any other.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use itertools::Itertools;
use serde_json::{Map, Value};

use super::chunk::{Chunk, Items, in_background};
use super::input::{Input, Stream, has_extension};
use super::path::{SAMPLED_RECORDS, is_image};
use crate::records::json::python::with_nulls;
use crate::records::lines::RECORD_LIMIT;
use crate::text::Decoding;

const TEXT_EXTENSIONS: [&str; 4] = ["txt", "json", "text", "caption"];
/// Files such as `cat.1.jpg` and `cat.2.jpg` are sorted into samples once this many are waiting.
const MAX_WAITING_FILES: usize = 100;

/// Returns a path up to the first dot after its folders, or `None` for a hidden file or one with no
/// extension. All the files of a sample share it.
fn base(path: &str) -> Option<&str> {
    let start = path.rfind('/').map_or(0, |slash| slash + 1);
    let dot = path[start..].find('.').filter(|&dot| dot > 0)?;
    Some(&path[..start + dot])
}

fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(stem, _)| stem)
}

/// Gives `a.b.txt` as itself, as `a.b` and as `a`.
fn stems(path: &str) -> impl Iterator<Item = &str> {
    let shortest = base(path).map_or(path.len(), str::len);
    std::iter::successors(Some(path), move |stem| {
        (stem.len() > shortest).then(|| without_extension(stem))
    })
}

fn is_text(path: &str) -> bool {
    let extension = path.rsplit('.').next().unwrap_or_default();
    TEXT_EXTENSIONS
        .iter()
        .any(|text| extension.eq_ignore_ascii_case(text))
}

/// A file of a sample.
struct Member<'a> {
    /// Its place among the paths that were sorted.
    place: usize,
    /// What follows the image's name, such as `txt`. An image has none.
    key: Option<&'a str>,
}

/// Sorts files into samples. A text belongs to the image with the longest name that it starts with, so
/// `b.flip.txt` is not `b.jpg`'s if there is a `b.flip.jpg`. Any other file goes by its [`base`].
fn into_samples(paths: &[String]) -> BTreeMap<&str, Vec<Member<'_>>> {
    let (texts, others): (Vec<_>, Vec<_>) = paths
        .iter()
        .map(String::as_str)
        .enumerate()
        .partition(|(_, path)| is_text(path));
    let mut sample_by_name = HashMap::new();
    for &(_, path) in others.iter().filter(|(_, path)| is_image(path)) {
        let stem = without_extension(path);
        sample_by_name.extend([(stem, stem), (path, stem)]);
    }
    let mut samples: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (place, path) in texts {
        let name = stems(path).find_or_last(|stem| sample_by_name.contains_key(stem));
        let name = name.unwrap_or(path);
        let sample = sample_by_name.get(name).copied().unwrap_or(name);
        let key = path.get(name.len() + 1..);
        samples
            .entry(sample)
            .or_default()
            .push(Member { place, key });
    }
    for (place, path) in others {
        let own = Some(without_extension(path)).filter(|stem| samples.contains_key(stem));
        let sample = own.or_else(|| base(path)).unwrap_or(path);
        samples
            .entry(sample)
            .or_default()
            .push(Member { place, key: None });
    }
    samples
}

/// Lists the files in a folder that belong to samples, in order of name. A sample there has both an
/// image and a text.
pub fn sample_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = folder.read_dir()?;
    let mut names: Vec<String> = entries
        .map_ok(|entry| entry.file_name().to_string_lossy().into_owned())
        .try_collect()?;
    names.retain(|name| base(name).is_some() && (is_text(name) || is_image(name)));
    let has_both =
        |members: &Vec<Member<'_>>| !members.iter().map(|file| file.key.is_some()).all_equal();
    let members = into_samples(&names)
        .into_values()
        .filter(has_both)
        .flatten();
    let files = members.map(|member| &names[member.place]).sorted();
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
            if base(&path).is_none() {
                continue;
            }
            if base(&previous) == base(&path) && (is_text(&previous) || is_text(&path)) {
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
    /// The [`base`] of the files that are not yet in a sample.
    base: String,
    waiting: Vec<String>,
    /// What each of them holds, if it is a text.
    texts: Vec<Option<String>>,
}

impl<'a> Samples<'a> {
    fn new(decoding: &'a Decoding, send: &'a mut dyn FnMut(Chunk) -> Result<()>) -> Self {
        Self {
            decoding,
            send,
            chunk: Chunk::default(),
            number: 0,
            base: String::new(),
            waiting: Vec::new(),
            texts: Vec::new(),
        }
    }

    fn add(&mut self, path: &str, content: &mut dyn Read) -> Result<()> {
        let Some(base) = base(path) else {
            return Ok(());
        };
        if base != self.base || self.waiting.len() >= MAX_WAITING_FILES && !self.may_join(path) {
            self.end_samples()?;
            base.clone_into(&mut self.base);
        }
        let mut text = None;
        if is_text(path) {
            let mut bytes = Vec::new();
            content
                .take(RECORD_LIMIT.bytes() + 1)
                .read_to_end(&mut bytes)?;
            ensure!(
                bytes.len() as u64 <= RECORD_LIMIT.bytes(),
                "{path} is larger than {RECORD_LIMIT}"
            );
            let decoded = self.decoding.decode(&bytes);
            text = Some(decoded.map_err(|problem| anyhow!("{path}: {problem}"))?);
        }
        self.waiting.push(path.into());
        self.texts.push(text);
        Ok(())
    }

    /// Tells whether a file may be of the same sample as one of the last few.
    fn may_join(&self, path: &str) -> bool {
        let is_named_after =
            |one: &str, other: &str| stems(one).contains(&without_extension(other));
        let mut last = self.waiting.iter().rev().take(TEXT_EXTENSIONS.len());
        last.any(|other| is_named_after(path, other) || is_named_after(other, path))
    }

    /// Does as [`into_samples`], with a short cut for the usual names, which have one dot.
    fn waiting_samples(&self) -> Vec<Vec<Member<'_>>> {
        let mut members = Vec::new();
        for (place, path) in self.waiting.iter().enumerate() {
            let ending = &path[self.base.len() + 1..];
            if ending.as_bytes().contains(&b'.') {
                return into_samples(&self.waiting).into_values().collect();
            }
            let key = self.texts[place].is_some().then_some(ending);
            members.push(Member { place, key });
        }
        if members.is_empty() {
            Vec::new()
        } else {
            vec![members]
        }
    }

    fn end_samples(&mut self) -> Result<()> {
        let record = |members: Vec<Member<'_>>| {
            let mut fields = Map::new();
            // A text with nothing beside it may be a whole corpus, and must not pass for one caption.
            if members.len() > 1 {
                fields.extend(members.iter().filter_map(|member| self.field(member)));
            }
            Value::from(fields).to_string()
        };
        for json in self.waiting_samples().into_iter().map(record).collect_vec() {
            self.number += 1;
            self.chunk.push(self.number, "", &json);
        }
        self.waiting.clear();
        self.texts.clear();
        if self.chunk.is_full() {
            (self.send)(std::mem::take(&mut self.chunk))?;
        }
        Ok(())
    }

    fn field(&self, member: &Member<'_>) -> Option<(String, Value)> {
        let path = self.waiting[member.place].as_str();
        let Some(key) = member.key.map(str::to_lowercase) else {
            return is_image(path).then(|| ("image".into(), path.into()));
        };
        let text = self.texts[member.place].as_ref()?;
        let value = if key.ends_with("json") {
            serde_json::from_str(&with_nulls(text)).ok()?
        } else {
            text.trim().into()
        };
        Some((key, value))
    }

    fn finish(mut self) -> Result<()> {
        self.end_samples()?;
        (self.send)(self.chunk)
    }
}

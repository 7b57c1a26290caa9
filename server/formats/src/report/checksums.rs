//! The checksums of a report or a release, in the layout that `sha256sum --check` reads.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use itertools::Itertools;
use sha2::{Digest as _, Sha256};
use tacit_domain::images::Digest;
use tacit_domain::limit::{Megabytes, REPORT_FILE, REPORT_SUMMARY, STUDY_FILE};
use tacit_domain::parse::Invalid;

use crate::bundle::Bundle;

const CHECKSUMS: &str = "SHA256SUMS";

/// Writes files into a bundle, and their checksums after them.
pub struct CheckedWriter<W: Write> {
    bundle: Bundle<W>,
    /// What goes before each name. It is empty or ends in a slash.
    folder: String,
    files: Vec<(String, Sha256)>,
}

impl<W: Write> CheckedWriter<W> {
    pub fn new(bundle: Bundle<W>, folder: Option<&str>) -> Self {
        Self {
            bundle,
            folder: folder.map(|name| format!("{name}/")).unwrap_or_default(),
            files: Vec::new(),
        }
    }

    /// Begins the file, or adds to it if it was the last one.
    pub fn append(&mut self, path: &str, content: impl AsRef<[u8]>) -> io::Result<()> {
        match self.files.last_mut() {
            Some((last, hasher)) if last == path => hasher.update(&content),
            _ => self
                .files
                .push((path.into(), Sha256::new_with_prefix(&content))),
        }
        self.bundle
            .file(&format!("{}{path}", self.folder))?
            .write_all(content.as_ref())
    }

    /// Begins a file that is written a part at a time.
    pub fn file<'a>(&'a mut self, path: &'a str) -> io::Result<CheckedFile<'a, W>> {
        self.append(path, "")?;
        Ok(CheckedFile { writer: self, path })
    }

    /// Returns the checksum of the file that was added to last.
    pub fn last_checksum(&self) -> Digest {
        let hasher = self.files.last().map(|(_, hasher)| hasher.clone());
        <[u8; 32]>::from(hasher.unwrap_or_default().finalize()).into()
    }

    pub fn finish(mut self) -> io::Result<()> {
        let out = self.bundle.file(&format!("{}{CHECKSUMS}", self.folder))?;
        for (path, hasher) in self.files {
            writeln!(out, "{}", line(&path, hasher))?;
        }
        self.bundle.finish()
    }
}

pub struct CheckedFile<'a, W: Write> {
    writer: &'a mut CheckedWriter<W>,
    path: &'a str,
}

impl<W: Write> Write for CheckedFile<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.append(self.path, bytes).map(|()| bytes.len())
    }

    /// The bundle flushes a file when the next begins.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Reads a report's files, and refuses any that has changed.
#[derive(Clone)]
pub struct CheckedReader {
    folder: PathBuf,
    pub checksums: String,
    lines: HashSet<String>,
}

impl CheckedReader {
    pub fn open(folder: &Path) -> Result<Self, Invalid> {
        if folder.is_file() {
            return Err(Invalid(
                "this is a file; give the report’s folder, and unpack a zip first".into(),
            ));
        }
        let checksums = String::from_utf8_lossy(&read(folder, CHECKSUMS, STUDY_FILE)?).into_owned();
        Ok(Self {
            folder: folder.into(),
            lines: checksums.lines().map(String::from).collect(),
            checksums,
        })
    }

    /// Tells whether the report was made with this file.
    pub fn lists(&self, path: &str) -> bool {
        self.lines.iter().any(|line| {
            line.split_once("  ")
                .is_some_and(|(_, listed)| listed == path)
        })
    }

    /// Names the listed files that are missing, or no longer match their checksums.
    pub fn changed_files(&self) -> Vec<String> {
        let paths = self
            .checksums
            .lines()
            .filter_map(|line| Some(line.split_once("  ")?.1));
        let is_inside = |path: &&str| {
            Path::new(path)
                .components()
                .all(|part| matches!(part, Component::Normal(_)))
        };
        paths
            .unique()
            .filter(|path| !is_inside(path) || self.read(path, REPORT_FILE).is_err())
            .map(String::from)
            .collect()
    }

    /// Reads a file that is to be compared with what the data gives, whatever its checksum.
    pub fn read_unchecked(&self, path: &str) -> Option<Vec<u8>> {
        read(&self.folder, path, REPORT_SUMMARY).ok()
    }

    /// Lists the paths of what is in one of the report's folders, if it has that folder.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.folder.join(folder)).into_iter().flatten();
        let path = |entry: fs::DirEntry| format!("{folder}/{}", entry.file_name().display());
        entries.flatten().map(path).sorted().collect()
    }

    pub fn read(&self, path: &str, limit: Megabytes) -> Result<Vec<u8>, Invalid> {
        let content = read(&self.folder, path, limit)?;
        let expected = line(path, Sha256::new_with_prefix(&content));
        if self.lines.contains(&expected) {
            Ok(content)
        } else {
            Err(Invalid(format!(
                "{path} does not match its checksum. It has been edited, saved by a spreadsheet, or given other line endings, as Git may do; get the original"
            )))
        }
    }
}

fn line(path: &str, hasher: Sha256) -> String {
    format!(
        "{}  {path}",
        Digest::from(<[u8; 32]>::from(hasher.finalize()))
    )
}

fn read(folder: &Path, path: &str, limit: Megabytes) -> Result<Vec<u8>, Invalid> {
    let unreadable = |error| {
        Invalid(format!(
            "{path}, which every report has, cannot be read: {error}"
        ))
    };
    let path_in_folder = folder.join(path);
    let metadata = path_in_folder.metadata().map_err(unreadable)?;
    // A link may lead to a device or a pipe, which has no end.
    if !metadata.is_file() {
        return Err(Invalid(format!("{path} is not a file")));
    }
    if metadata.len() > limit.bytes() {
        return Err(Invalid(format!("{path}: {}", limit.exceeded())));
    }
    fs::read(path_in_folder).map_err(unreadable)
}

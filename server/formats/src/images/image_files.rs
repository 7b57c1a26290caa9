//! The files in a folder, a zip or an upload. A zip's entries are read into memory one by one and never
//! written out, so their names cannot lead anywhere.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use tacit_domain::images::comparable_name;
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::slice::Slice;
use crate::text::Decoding;

pub const MAX_FILE_BYTES: u64 = 100_000_000;
/// Enough room for all of COCO train2017.
pub const MAX_UNPACKED_BYTES: u64 = 50_000_000_000;

type Zip = Arc<Mutex<ZipArchive<BufReader<Slice>>>>;

#[derive(Clone)]
pub struct Found {
    /// The path starts at the top of the folder or zip, has `/` between its parts, and is in NFC.
    pub path: String,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Disk(PathBuf),
    Open(Slice),
    Zip(Zip, usize),
    Memory(Arc<[u8]>),
}

impl Found {
    /// Stands for a file that Tacit has made itself.
    pub fn in_memory(path: String, content: Vec<u8>) -> Self {
        Self {
            path,
            place: Place::Memory(content.into()),
        }
    }

    pub fn file_name(&self) -> &str {
        file_name(&self.path)
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        match &self.place {
            Place::Disk(path) => {
                let file = File::open(path)?;
                read_limited(file.metadata()?.len(), file)
            }
            Place::Memory(content) => Ok(content.to_vec()),
            Place::Open(file) => read_limited(file.size(), file.clone()),
            Place::Zip(zip, index) => {
                let mut zip = zip.lock().unwrap_or_else(PoisonError::into_inner);
                let entry = zip.by_index(*index)?;
                read_limited(entry.size(), entry)
            }
        }
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Lists everything in a folder or zip, by path, but for what operating systems leave lying about. Any
/// other file stands for itself.
pub fn list(path: &Path) -> io::Result<Vec<Found>> {
    list_with(path, &Decoding::default())
}

/// Does as [`list`], with a decoding for the names in a zip that the caller can ask afterwards.
pub fn list_with(path: &Path, decoding: &Decoding) -> io::Result<Vec<Found>> {
    let mut found = if path.metadata()?.is_dir() {
        in_folder(path)?
    } else {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        unpacked(&name, Slice::whole(File::open(path)?)?, decoding)?
    };
    found.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

/// A file from a form.
#[derive(Clone)]
pub struct UploadedFile {
    pub path: String,
    pub content: Slice,
}

/// Does as [`list_with`], for an upload. Zips are opened only among the `chosen` files, and not within
/// a `folder`.
pub fn uploaded(
    chosen: Vec<UploadedFile>,
    folder: Vec<UploadedFile>,
    decoding: &Decoding,
) -> io::Result<Vec<Found>> {
    let is_alone = chosen.len() + folder.len() == 1;
    let chosen_count = chosen.len();
    let mut found = Vec::new();
    for (index, UploadedFile { path, content }) in chosen.into_iter().chain(folder).enumerate() {
        let Some(path) = tidy(&path) else { continue };
        let is_zip = Path::new(&path)
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("zip"));
        if index >= chosen_count || !is_zip {
            let place = Place::Open(content);
            found.push(Found { path, place });
            continue;
        }
        let entries = in_zip(content, decoding)
            .map_err(|error| io::Error::other(format!("cannot read {path}: {error}")))?;
        for mut entry in entries {
            // Two cameras number their photos alike, so each zip's name stays in the path.
            if !is_alone {
                entry.path = format!("{path}/{}", entry.path);
            }
            found.push(entry);
        }
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || ["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&name)
}

fn in_folder(folder: &Path) -> io::Result<Vec<Found>> {
    let wanted = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !is_clutter(&entry.file_name().to_string_lossy())
    };
    let mut found = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .into_iter()
        .filter_entry(wanted)
    {
        let path = match entry {
            Ok(entry) if entry.file_type().is_file() => entry.into_path(),
            Ok(_) => continue,
            Err(error) if error.loop_ancestor().is_some() => continue,
            // This may be a dead link. It is listed, so that it is named when it cannot be read.
            Err(error) => match error.path().filter(|_| error.depth() > 0) {
                Some(path) => path.to_owned(),
                None => return Err(error.into()),
            },
        };
        let parts = path.strip_prefix(folder).unwrap_or(&path).iter();
        let parts: Vec<_> = parts.map(|part| part.to_string_lossy()).collect();
        found.push(Found {
            path: comparable_name(&parts.join("/")),
            place: Place::Disk(path),
        });
    }
    Ok(found)
}

/// Returns the path in NFC, with `/` between its parts and no way upwards, or `None` for clutter.
pub fn tidy(path: &str) -> Option<String> {
    let parts: Vec<_> = path
        .split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "." | ".."))
        .collect();
    (!parts.iter().any(|part| is_clutter(part))).then(|| comparable_name(&parts.join("/")))
}

/// Lists the entries of a zip, or else the file itself.
fn unpacked(path: &str, file: Slice, decoding: &Decoding) -> io::Result<Vec<Found>> {
    let mut start = Vec::new();
    file.clone().take(2).read_to_end(&mut start)?;
    if start == b"PK" {
        in_zip(file, decoding)
    } else {
        Ok(vec![Found {
            path: comparable_name(path),
            place: Place::Open(file),
        }])
    }
}

fn in_zip(file: Slice, decoding: &Decoding) -> io::Result<Vec<Found>> {
    let mut zip = ZipArchive::new(BufReader::new(file))?;
    let mut unpacked = 0u64;
    let mut entries = Vec::new();
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index)?;
        unpacked = unpacked.saturating_add(entry.size());
        let path = tidy(&decoding.zip_name(entry.name_raw(), &entry.name()?));
        entries.extend(path.filter(|_| entry.is_file()).map(|path| (path, index)));
    }
    if unpacked > MAX_UNPACKED_BYTES {
        let limit = MAX_UNPACKED_BYTES / 1_000_000_000;
        return Err(io::Error::other(format!(
            "it unpacks to more than the limit of {limit} GB"
        )));
    }
    let zip = Arc::new(Mutex::new(zip));
    let found = |(path, index)| Found {
        path,
        place: Place::Zip(Arc::clone(&zip), index),
    };
    Ok(entries.into_iter().map(found).collect())
}

pub fn too_large() -> io::Error {
    io::Error::other(format!(
        "it is larger than the limit of {} MB",
        MAX_FILE_BYTES / 1_000_000
    ))
}

/// A zip may lie about a size, so no more than the stated size is read.
fn read_limited(stated_size: u64, file: impl Read) -> io::Result<Vec<u8>> {
    if stated_size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    file.take(stated_size + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > stated_size {
        return Err(io::Error::other("it is longer than its stated size"));
    }
    Ok(bytes)
}

//! Lists the files of a corpus.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use super::shard;

const EXTENSIONS: [&str; 10] = [
    "json", "jsonl", "ndjson", "csv", "tsv", "txt", "token", "parquet", "arrow", "tar",
];

/// Returns the files among `paths`, and the corpus files within the folders, in order of name. A folder
/// that is an unpacked shard counts as one file.
pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            files.extend(in_folder(path)?);
        } else {
            files.push(path.clone());
        }
    }
    let real_path = |file: &&PathBuf| file.canonicalize().unwrap_or_else(|_| (*file).clone());
    if let Some(twice) = files.iter().duplicates_by(real_path).next() {
        bail!(
            "{} is named twice, and would be counted twice",
            twice.display()
        );
    }
    Ok(files)
}

fn in_folder(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with(['.', '_'])
    };
    let mut files = Vec::new();
    let mut in_samples = HashSet::new();
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    for entry in entries.into_iter().filter_entry(is_visible) {
        let entry = entry?;
        if entry.file_type().is_dir() {
            let sample_files = shard::sample_files(entry.path())?;
            if !sample_files.is_empty() {
                in_samples.extend(sample_files);
                files.push(entry.into_path());
            }
        } else if entry.file_type().is_file()
            && !in_samples.remove(entry.path())
            && is_corpus(entry.path())
        {
            files.push(entry.into_path());
        }
    }
    // With nothing else to read, the user should hear why an archive cannot be read.
    let (archives, others): (Vec<_>, Vec<_>) = files
        .into_iter()
        .partition(|file| shard::is_other_archive(file));
    let mut files = if others.is_empty() { archives } else { others };
    let all: HashSet<_> = files.iter().cloned().collect();
    files.retain(|file| !describes_a_shard(file, &all) && !describes_a_saved_data_set(file));
    ensure!(
        !files.is_empty(),
        "{} holds no file that ends in .{}",
        folder.display(),
        EXTENSIONS.join(", .")
    );
    Ok(files)
}

fn is_corpus(file: &Path) -> bool {
    let name = file
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let extension = name
        .rsplit('.')
        .find(|part| !["gz", "zst", "zstd"].contains(part));
    extension.is_some_and(|extension| EXTENSIONS.contains(&extension))
}

/// Hugging Face's `save_to_disk` writes files of its own beside the data, and `map` leaves copies there.
fn describes_a_saved_data_set(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_own = name == "state.json" || name.starts_with("cache-");
    ["dataset_dict.json", "dataset_info.json"].contains(&&*name)
        || is_own && file.with_file_name("dataset_info.json").exists()
}

/// Beside the shard `00000`, img2dataset writes its captions again to `00000.parquet`, and its figures
/// to `00000_stats.json`.
fn describes_a_shard(file: &Path, all: &HashSet<PathBuf>) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let has =
        |shard: &str, ending: &&str| all.contains(&file.with_file_name(format!("{shard}{ending}")));
    match (
        name.strip_suffix(".parquet"),
        name.strip_suffix("_stats.json"),
    ) {
        (Some(shard), _) => ["", ".tar"].iter().any(|ending| has(shard, ending)),
        (_, Some(shard)) => ["", ".tar", ".parquet"]
            .iter()
            .any(|ending| has(shard, ending)),
        _ => false,
    }
}

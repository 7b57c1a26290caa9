//! Caption corpora, read as streams on all cores.
//!
//! A file is cut into chunks of whole records, by one thread at a time. Each thread then reads the
//! captions out of its own chunk, into buffers that it keeps.

mod cutter;
mod detect;
mod input;
mod json;
mod parquet;
mod records;
mod table;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use tacit_domain::audit::Example;
use walkdir::WalkDir;

use self::cutter::{Chunk, Cutter};
use self::input::Input;
use self::records::{Layout, Scratch};

pub use input::{Progress, STDIN};

const EXTENSIONS: [&str; 8] = [
    "json", "jsonl", "ndjson", "csv", "tsv", "txt", "token", "parquet",
];
pub const MAX_NAMED_PROBLEMS: usize = 20;
/// The keys or columns that hold the question to which a caption is the answer.
pub const QUESTION_KEYS: [&str; 3] = ["instruction", "question", "prompt"];

/// One caption. It may be empty.
pub struct Caption<'a> {
    pub text: &'a str,
    pub file: &'a Path,
    /// As in [`Example`].
    pub record: u64,
    /// Its place among the captions of its record.
    pub part: u64,
    pub image: &'a str,
    /// The whole record, if it is JSON. A table's row gives its question here, if it has one.
    pub json: &'a str,
}

impl Caption<'_> {
    /// Whether the rest of its record, the image included, has yet to be read.
    pub fn is_text_alone(&self) -> bool {
        self.image == records::APART && self.json.is_empty()
    }

    pub fn example(&self) -> Example {
        let file = self.file.to_string_lossy().into_owned();
        Example {
            text: self.text.into(),
            image: self.image.into(),
            file,
            record: self.record,
            json: String::new(),
        }
    }
}

/// What one thread does with its captions.
pub trait Sink: Send {
    fn take(&mut self, caption: &Caption<'_>);
}

pub struct Corpus {
    pub files: Vec<PathBuf>,
    /// The caption's column or key, by name or by number from 1.
    pub column: Option<String>,
    pub threads: usize,
}

/// What reading came upon, besides captions.
#[derive(Debug, Default)]
pub struct Findings {
    /// How each file was read, in their order.
    pub layouts: Vec<String>,
    pub bad_records: usize,
    /// The first of those: each one's file, its record, and its place and fault in words.
    pub problems: BTreeSet<(usize, u64, String)>,
}

impl Findings {
    fn add(&mut self, problem: (usize, u64, String)) {
        self.problems.insert(problem);
        if self.problems.len() > MAX_NAMED_PROBLEMS {
            self.problems.pop_last();
        }
    }
}

/// The files among `paths`, and the corpus files within the folders, in order of name.
pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let is_corpus = |name: &str| {
        let name = name.to_lowercase();
        let mut parts = name
            .rsplit('.')
            .skip_while(|part| ["gz", "zst", "zstd"].contains(part));
        parts
            .next()
            .is_some_and(|extension| EXTENSIONS.contains(&extension))
    };
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with(['.', '_'])
        };
        let before = files.len();
        for entry in WalkDir::new(path)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_wanted)
        {
            let entry = entry?;
            files.extend(
                (entry.file_type().is_file() && is_corpus(&entry.file_name().to_string_lossy()))
                    .then(|| entry.into_path()),
            );
        }
        ensure!(
            files.len() > before,
            "{} holds no file that ends in .{}",
            path.display(),
            EXTENSIONS.join(", .")
        );
    }
    if let Some(twice) = files
        .iter()
        .duplicates_by(|file| file.canonicalize().unwrap_or_else(|_| (*file).clone()))
        .next()
    {
        bail!(
            "{} is named twice, and would be counted twice",
            twice.display()
        );
    }
    Ok(files)
}

enum Source {
    Unopened,
    Text(Box<Cutter>),
    Parquet(parquet::Groups),
    /// With how it was read.
    Done(String),
}

enum Job {
    Chunk(Layout),
    RowGroup(parquet::Group),
}

struct Scan<'a> {
    corpus: &'a Corpus,
    sources: Vec<Mutex<Source>>,
    next: AtomicUsize,
    has_failed: AtomicBool,
    progress: Progress,
}

impl Corpus {
    /// Gives each thread a sink, and returns them. `progress` hears of the bytes as they are read.
    pub fn scan<S: Sink>(
        &self,
        sink: impl Fn() -> S + Sync,
        progress: Progress,
    ) -> Result<(Vec<S>, Findings)> {
        let sources = self
            .files
            .iter()
            .map(|_| Mutex::new(Source::Unopened))
            .collect();
        let scan = Scan {
            corpus: self,
            sources,
            next: AtomicUsize::new(0),
            has_failed: AtomicBool::new(false),
            progress,
        };
        let outcomes = std::thread::scope(|scope| {
            let threads = (0..self.threads)
                .map(|_| scope.spawn(|| scan.work(sink())))
                .collect_vec();
            threads
                .into_iter()
                .map(|thread| {
                    thread
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect_vec()
        });

        let (mut sinks, mut findings) = (Vec::new(), Findings::default());
        for outcome in outcomes {
            let (sink, own) = outcome?;
            sinks.push(sink);
            findings.bad_records += own.bad_records;
            own.problems
                .into_iter()
                .for_each(|problem| findings.add(problem));
        }
        for source in scan.sources {
            if let Ok(Source::Done(layout)) = source.into_inner() {
                findings.layouts.push(layout);
            }
        }
        Ok((sinks, findings))
    }

    /// Fills in the records of examples from Parquet, of which a scan reads only the captions. It must
    /// come before [`Self::find_images`].
    pub fn find_records(examples: &mut [&mut Example]) -> Result<()> {
        let bare = examples
            .iter_mut()
            .filter(|example| example.image == records::APART && example.json.is_empty());
        for (file, examples) in bare
            .map(|example| &mut **example)
            .into_group_map_by(|example| PathBuf::from(&example.file))
        {
            if file.is_file()
                && let Input::Parquet(opened) = Input::open(&file, std::sync::Arc::new(drop))?
            {
                parquet::find_records(opened, examples)
                    .with_context(|| format!("cannot read {}", file.display()))?;
            }
        }
        Ok(())
    }

    /// Fills in the images that lie apart from their captions, by a second look at the files.
    pub fn find_images(examples: Vec<&mut Example>) -> Result<()> {
        let apart = examples
            .into_iter()
            .filter(|example| example.image.starts_with(records::APART));
        for (file, mut examples) in apart.into_group_map_by(|example| PathBuf::from(&example.file))
        {
            if file.is_file() {
                let found = match Input::open(&file, std::sync::Arc::new(drop))? {
                    Input::Parquet(file) => parquet::find_images(&file, &mut examples),
                    Input::Text { reader, .. } => {
                        json::find_images(Cutter::document(reader, None), &mut examples)
                    }
                };
                found.with_context(|| format!("cannot read {}", file.display()))?;
            }
            for example in examples {
                if let Some(id) = example.image.strip_prefix(records::APART) {
                    // As COCO names its files.
                    example.image = id
                        .parse::<u64>()
                        .map_or_else(|_| id.to_owned(), |id| format!("{id:012}.jpg"));
                }
            }
        }
        Ok(())
    }
}

impl Scan<'_> {
    /// Takes files that nobody has begun, and then helps with the rest.
    fn work<S: Sink>(&self, mut sink: S) -> Result<(S, Findings)> {
        let (mut chunk, mut scratch, mut findings) =
            (Chunk::default(), Scratch::default(), Findings::default());
        let count = self.sources.len();
        let unopened = std::iter::repeat_with(|| self.next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&at| at < count);
        for at in unopened.chain(0..count) {
            let file = self.corpus.files[at].as_path();
            let mut out = records::Out {
                sink: &mut sink,
                findings: &mut findings,
                file,
                file_index: at,
            };
            let mut read = || {
                while let Some(job) = self.next_job(at, &mut chunk)? {
                    match job {
                        Job::Chunk(layout) => layout.read(&chunk, &mut scratch, &mut out)?,
                        Job::RowGroup(group) => (self.progress)(group.read(&mut out)?),
                    }
                }
                anyhow::Ok(())
            };
            let done = read().inspect_err(|_| self.has_failed.store(true, Ordering::Relaxed));
            done.with_context(|| format!("cannot read {}", file.display()))?;
        }
        Ok((sink, findings))
    }

    fn next_job(&self, at: usize, chunk: &mut Chunk) -> Result<Option<Job>> {
        let mut source = self.sources[at]
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if self.has_failed.load(Ordering::Relaxed) {
            return Ok(None);
        }
        // Left as done if it fails, so that no other thread reads on past the fault.
        let mut open = std::mem::replace(&mut *source, Source::Done(String::new()));
        if let Source::Unopened = open {
            let (file, column) = (&self.corpus.files[at], self.corpus.column.as_deref());
            open = match Input::open(file, self.progress.clone())? {
                Input::Parquet(file) => Source::Parquet(parquet::Groups::open(file, column)?),
                Input::Text { head, reader } => {
                    Source::Text(detect::cutter(&head, reader, file, column)?.into())
                }
            };
        }
        let job = match &mut open {
            Source::Text(cutter) => cutter
                .fill(chunk)?
                .map(Job::Chunk)
                .ok_or_else(|| cutter.description()),
            Source::Parquet(groups) => groups
                .next()
                .map(Job::RowGroup)
                .ok_or_else(|| groups.description()),
            Source::Done(layout) => Err(std::mem::take(layout)),
            Source::Unopened => unreachable!("it has just been opened"),
        };
        Ok(match job {
            Ok(job) => {
                *source = open;
                Some(job)
            }
            Err(layout) => {
                *source = Source::Done(layout);
                None
            }
        })
    }
}

//! Shares a corpus's files out among threads.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use itertools::Itertools;
use tacit_domain::audit::Example;

use super::caption::{FileReport, Findings, LOOK_UP, Output, Sink};
use super::chunk::Chunk;
use super::container::Container;
use super::input::{Input, Progress};
use super::json::look_up::FieldsById;
use super::parquet::groups;
use super::path::Wanted;
use super::source::{Request, Source, Task};
use crate::records::Column;
use crate::text::{Decoding, Encoding};

pub struct Corpus {
    pub files: Vec<PathBuf>,
    pub wanted: Wanted,
    pub encoding: Option<&'static Encoding>,
    pub threads: usize,
}

impl Corpus {
    /// Gives each thread a sink, and returns the sinks. `progress` hears of the bytes as they are read.
    pub fn scan<S: Sink>(
        &self,
        new_sink: impl Fn() -> S + Sync,
        progress: Progress,
    ) -> Result<(Vec<S>, Findings)> {
        let unopened = || OpenFile {
            stage: Stage::Unopened,
            report: FileReport {
                layout: String::new(),
                decoding: Decoding::new(self.encoding),
            },
        };
        let scan = Scan {
            corpus: self,
            columns: S::COLUMNS,
            files: self.files.iter().map(|_| unopened().into()).collect(),
            next_file: AtomicUsize::new(0),
            has_failed: AtomicBool::new(false),
            progress,
        };
        let outcomes = std::thread::scope(|scope| {
            let threads = (0..self.threads)
                .map(|_| scope.spawn(|| scan.work(new_sink())))
                .collect_vec();
            threads
                .into_iter()
                .map(std::thread::ScopedJoinHandle::join)
                .collect_vec()
        });

        let mut sinks = Vec::new();
        let mut findings = Findings::default();
        for outcome in outcomes {
            let (sink, found) = outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            sinks.push(sink);
            findings.merge(found);
        }
        for file in scan.files {
            findings.files.push(
                file.into_inner()
                    .unwrap_or_else(PoisonError::into_inner)
                    .report,
            );
        }
        Ok((sinks, findings))
    }

    /// Fills in the images that stand apart from their captions, by a second look at the files.
    pub fn find_images(&self, mut examples: Vec<&mut Example>) -> Result<()> {
        examples.retain(|example| example.image.starts_with(LOOK_UP));
        let by_file = examples
            .into_iter()
            .into_group_map_by(|example| PathBuf::from(&example.file));
        for (file, examples) in by_file {
            self.find_images_in(&file, examples)
                .with_context(|| format!("cannot read {}", file.display()))?;
        }
        Ok(())
    }

    fn find_images_in(
        &self,
        file: &std::path::Path,
        mut examples: Vec<&mut Example>,
    ) -> Result<()> {
        let open = || Input::open(file, &Decoding::new(self.encoding), Arc::new(drop));
        let mut fields = FieldsById::default();
        // A stream cannot be read a second time.
        match file.is_file().then(open).transpose()? {
            Some(Input::Parquet(slice)) => groups::find_images(slice, &mut examples)?,
            Some(Input::Text(mut text))
                if Container::of(&text, file, &self.wanted) == Container::JsonDocument =>
            {
                fields = FieldsById::of_examples(&mut text.reader, &examples)?;
            }
            _ => {}
        }
        for example in examples {
            if example.image.starts_with(LOOK_UP) {
                fields.complete(example);
            }
        }
        Ok(())
    }
}

enum Stage {
    Unopened,
    Reading(Box<Source>),
    Done,
}

struct OpenFile {
    stage: Stage,
    report: FileReport,
}

struct Scan<'a> {
    corpus: &'a Corpus,
    columns: Option<&'static [Column]>,
    files: Vec<Mutex<OpenFile>>,
    next_file: AtomicUsize,
    has_failed: AtomicBool,
    progress: Progress,
}

impl Scan<'_> {
    /// Reads the files that no thread has begun, and then helps with the rest.
    fn work<S: Sink>(&self, mut sink: S) -> Result<(S, Findings)> {
        let mut chunk = Chunk::default();
        let mut findings = Findings::default();
        let count = self.files.len();
        let unopened = std::iter::repeat_with(|| self.next_file.fetch_add(1, Ordering::Relaxed));
        for file_index in unopened.take_while(|&index| index < count).chain(0..count) {
            let file = self.corpus.files[file_index].as_path();
            let mut output = Output {
                sink: &mut sink,
                findings: &mut findings,
                file,
                file_index,
            };
            let mut read = || {
                while let Some(task) = self.next_task(file_index, &mut chunk)? {
                    anyhow::ensure!(output.sink.is_wanted(), "it is no longer wanted");
                    task.run(&chunk, &mut output)?;
                }
                anyhow::Ok(())
            };
            read()
                .inspect_err(|_| self.has_failed.store(true, Ordering::Relaxed))
                .with_context(|| format!("cannot read {}", file.display()))?;
        }
        Ok((sink, findings))
    }

    fn next_task(&self, file_index: usize, chunk: &mut Chunk) -> Result<Option<Task>> {
        let mut file = self.files[file_index]
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        // A failure leaves the file as done, so that no other thread reads on past the fault.
        let mut source = match std::mem::replace(&mut file.stage, Stage::Done) {
            _ if self.has_failed.load(Ordering::Relaxed) => return Ok(None),
            Stage::Done => return Ok(None),
            Stage::Reading(source) => source,
            Stage::Unopened => {
                let request = Request {
                    wanted: self.corpus.wanted.clone(),
                    columns: self.columns,
                    decoding: file.report.decoding.clone(),
                    progress: Arc::clone(&self.progress),
                };
                let source = Source::open(&self.corpus.files[file_index], &request)?;
                file.report.layout.clone_from(&source.description);
                source.into()
            }
        };
        let task = source.next_task(chunk)?;
        if task.is_some() {
            file.stage = Stage::Reading(source);
        }
        Ok(task)
    }
}

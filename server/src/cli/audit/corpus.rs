//! What `tacit audit` and `tacit mix` share: their sources, and what they say of them.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use itertools::Itertools;
use tacit_domain::limit::STUDY_FILE;
use tacit_domain::objects::{Names, Tallier};
use tacit_domain::study::lexicon::Lexicon;
use tacit_domain::words::{grouped, plural};
use tacit_formats::audit::lexicon_file;
use tacit_formats::corpus::{self, Corpus, Findings, Progress, Wanted};

use crate::cli::console::warn;
use crate::cli::input::{EncodingOption, cannot_read, read_file, tell_encoding};

#[derive(clap::Args)]
pub(crate) struct Reading {
    /// Other keywords: lines of "type: word, word", one word on each line, or a study file
    #[arg(long, value_name = "FILE")]
    lexicon: Option<PathBuf>,

    /// The same seed draws the same sample
    #[arg(long, default_value = "0")]
    pub seed: u64,

    /// [default: all cores]
    #[arg(long, short = 'j', value_name = "N")]
    threads: Option<NonZero<u8>>,

    #[command(flatten)]
    text: EncodingOption,
}

impl Reading {
    pub fn lexicon(&self) -> Result<Lexicon> {
        let read = |path: &Path| {
            let bytes = read_file(path, STUDY_FILE)?;
            self.text
                .decode(path, |decoding| lexicon_file::read(&bytes, decoding))
                .with_context(|| cannot_read(path))
        };
        self.lexicon
            .as_deref()
            .map_or_else(|| Ok(Lexicon::paper()), read)
    }

    /// Reads an instances file, and the names by which its objects are looked for.
    pub fn objects(&self, instances: &Path, names: Option<&Path>) -> Result<Tallier> {
        let names = names.map_or_else(|| Ok(Names::coco()), |path| self.text.object_names(path))?;
        let tallier = Tallier::new(self.text.instances(instances)?, names);
        warn(tallier.warning());
        Ok(tallier)
    }

    pub fn corpus(&self, paths: &[PathBuf], column: Option<String>) -> Result<Corpus> {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Ok(Corpus {
            files: corpus::files(paths)?,
            wanted: column.map_or(Wanted::Captions, Wanted::Column),
            encoding: self.text.encoding,
            threads: self.threads.map_or(cores, |threads| threads.get().into()),
        })
    }
}

/// Makes a progress bar that shows only on a terminal, and goes when it is dropped.
pub(crate) fn progress<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Result<Progress> {
    let size = |file: &PathBuf| {
        file.metadata()
            .ok()
            .filter(std::fs::Metadata::is_file)
            .map(|known| known.len())
    };
    let (bar, template) = match files.into_iter().map(size).sum() {
        Some(total) => (
            ProgressBar::new(total),
            "{wide_bar} {bytes}/{total_bytes}, {eta} left",
        ),
        None => (ProgressBar::no_length(), "{spinner} {bytes}"),
    };
    let bar = bar
        .with_style(ProgressStyle::with_template(template)?)
        .with_finish(ProgressFinish::AndClear);
    Ok(Arc::new(move |bytes| bar.inc(bytes)))
}

/// Says how the files were read, and which records were skipped.
pub(crate) fn report(corpus: &Corpus, findings: &Findings) {
    for (layout, files) in &corpus
        .files
        .iter()
        .zip(&findings.files)
        .chunk_by(|(_, report)| &report.layout)
    {
        match &files.collect_vec()[..] {
            [(file, _)] => tell!("{}: {layout}", file.display()),
            files => {
                tell!(
                    "{} from {} on: {layout}",
                    plural(files.len(), "file"),
                    files[0].0.display()
                );
            }
        }
    }
    for (file, report) in corpus.files.iter().zip(&findings.files) {
        tell_encoding(file, &report.decoding);
    }
    for problem in &findings.problems {
        let place = format!(
            "{}, {}",
            corpus.files[problem.file].display(),
            problem.message
        );
        tell!("Skipped {}", place.replace(char::is_control, "?"));
    }
    if findings.bad_records > findings.problems.len() {
        tell!(
            "Skipped {} more.",
            grouped(findings.bad_records - findings.problems.len())
        );
    }
}

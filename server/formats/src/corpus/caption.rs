//! What comes out of a corpus: its captions, and its bad records.

use std::collections::BTreeSet;
use std::path::Path;

use tacit_domain::audit::Example;

use crate::records::Column;
use crate::records::fault::Fault;
use crate::text::Decoding;

const MAX_NAMED_PROBLEMS: usize = 20;

/// An image that starts with this has yet to be looked up elsewhere in its file. Its id may follow.
pub const LOOK_UP: &str = "\0";
/// The mark between [`LOOK_UP`] and an id that is a row's number, which says nothing about the image.
pub const ROW: char = '#';

/// One caption, which may be empty.
#[derive(Clone, Copy)]
pub struct Caption<'a> {
    pub text: &'a str,
    pub file: &'a Path,
    /// The record's line or number, as in [`Example`].
    pub record: u64,
    /// The caption's place among those of its record.
    pub part: u64,
    pub image: &'a str,
    /// The whole record, if it is JSON. A table's row or a Parquet file's gives the [`Sink::COLUMNS`].
    pub json: &'a str,
}

impl Caption<'_> {
    pub fn example(&self) -> Example {
        Example {
            text: self.text.into(),
            image: self.image.into(),
            file: self.file.to_string_lossy().into_owned(),
            record: self.record,
            json: String::new(),
        }
    }
}

/// What one thread does with its captions.
pub trait Sink: Send {
    /// The columns that it needs beside a caption and its image. If it needs only the text, a Parquet file
    /// is read far quicker.
    const COLUMNS: Option<&'static [Column]> = None;

    fn take(&mut self, caption: &Caption<'_>);

    /// A scan asks before each chunk, and fails if nobody waits for its result any more.
    fn is_wanted(&self) -> bool {
        true
    }
}

/// A bad record. Problems sort by their place in the corpus.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// The file's place among the corpus's files.
    pub file: usize,
    pub record: u64,
    /// Says where the record is and what is wrong with it, such as "line 3: it has no “caption”".
    pub message: String,
}

/// How one file was read.
#[derive(Debug)]
pub struct FileReport {
    /// The container and the captions' path, in words.
    pub layout: String,
    pub decoding: Decoding,
}

/// What reading came upon, besides captions.
#[derive(Debug, Default)]
pub struct Findings {
    /// There is a report for each of the corpus's files, in their order.
    pub files: Vec<FileReport>,
    pub bad_records: usize,
    /// The first of the bad records.
    pub problems: BTreeSet<Problem>,
}

impl Findings {
    pub(super) fn merge(&mut self, other: Self) {
        self.bad_records += other.bad_records;
        for problem in other.problems {
            self.keep_if_early(problem);
        }
    }

    fn keep_if_early(&mut self, problem: Problem) {
        self.problems.insert(problem);
        if self.problems.len() > MAX_NAMED_PROBLEMS {
            self.problems.pop_last();
        }
    }
}

/// Where one thread puts a file's captions and bad records.
pub struct Output<'a, S> {
    pub sink: &'a mut S,
    pub findings: &'a mut Findings,
    pub file: &'a Path,
    pub file_index: usize,
}

impl<'a, S: Sink> Output<'a, S> {
    /// Returns this text as a record's first caption, with no image.
    #[inline]
    pub fn caption<'t>(&self, record: u64, text: &'t str) -> Caption<'t>
    where
        'a: 't,
    {
        Caption {
            text,
            file: self.file,
            record,
            part: 0,
            image: "",
            json: "",
        }
    }

    #[inline]
    pub fn give(&mut self, caption: &Caption<'_>) {
        self.sink.take(caption);
    }

    /// Counts a bad record. `unit` says what its number counts, such as lines.
    pub fn skip(&mut self, unit: &str, record: u64, fault: &Fault) {
        self.findings.bad_records += 1;
        self.findings.keep_if_early(Problem {
            file: self.file_index,
            record,
            message: format!("{unit} {record}: {fault}"),
        });
    }
}

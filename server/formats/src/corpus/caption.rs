//! What comes out of a corpus: its captions, and its bad records.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::path::Path;

use tacit_domain::audit::Example;

use crate::text::Decoding;

const MAX_NAMED_PROBLEMS: usize = 20;

/// An image that starts with this has yet to be looked up elsewhere in its file. Its id may follow.
pub const LOOK_UP: &str = "\0";
/// This stands between [`LOOK_UP`] and an id that is a row's number, and says nothing about the image.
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
    /// The whole record, if it is JSON. A table's row gives the columns that were asked for.
    pub json: &'a str,
}

impl Caption<'_> {
    /// Says whether the rest of the record, the image included, has yet to be read.
    pub fn is_text_alone(&self) -> bool {
        self.image == LOOK_UP && self.json.is_empty()
    }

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
    fn take(&mut self, caption: &Caption<'_>);
}

/// Why a record is bad.
#[derive(Debug)]
pub enum Fault {
    /// The record ends too soon. At the end of a file, that means that the file is cut off.
    Short(String),
    Other(String),
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Short(fault) | Self::Other(fault)) = self;
        f.write_str(fault)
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

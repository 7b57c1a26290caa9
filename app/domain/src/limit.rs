//! Limits on uploads, which both the forms and the server state.

use std::fmt;

use crate::parse::Invalid;
use crate::words::grouped;

/// A size in whole megabytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Megabytes(pub u32);

pub const IMAGE_UPLOAD: Megabytes = Megabytes(5_000);
pub const CORPUS_UPLOAD: Megabytes = Megabytes(2_000);
pub const REPORT_FILE: Megabytes = Megabytes(2_000);
pub const REPORT_SUMMARY: Megabytes = Megabytes(20);
pub const STUDY_FILE: Megabytes = Megabytes(4);
pub const NAME_LIST: Megabytes = Megabytes(50);
pub const TABLE_FILE: Megabytes = Megabytes(200);

/// The most lines or records in a table, which is twice the captions of the largest study.
pub const TABLE_ROWS: usize = 2_000_000;

/// Refuses more than `limit` things, whose `name` is a plural.
pub fn at_most(count: usize, limit: usize, name: &str) -> Result<(), Invalid> {
    if count > limit {
        return Err(Invalid(format!(
            "it has more than {} {name}",
            grouped(limit)
        )));
    }
    Ok(())
}

/// Refuses a table whose cells hold this many bytes. A small file may use one long text many times.
pub fn check_text_size(bytes: usize) -> Result<(), Invalid> {
    if bytes as u64 > TABLE_FILE.bytes() {
        return Err(Invalid(format!(
            "it holds more text than the limit of {TABLE_FILE}"
        )));
    }
    Ok(())
}

impl Megabytes {
    pub const fn bytes(self) -> u64 {
        self.0 as u64 * 1_000_000
    }

    /// Returns the error message for an upload that is larger than this.
    pub fn exceeded(self) -> String {
        format!("this is larger than the limit of {self}")
    }
}

impl fmt::Display for Megabytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            size if size.is_multiple_of(1_000) => write!(f, "{} GB", size / 1_000),
            size => write!(f, "{size} MB"),
        }
    }
}

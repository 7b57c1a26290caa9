//! Limits on uploads, which both the forms and the server state.

use std::fmt;

/// A size in whole megabytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Megabytes(pub u32);

pub const IMAGE_UPLOAD: Megabytes = Megabytes(5_000);
pub const CORPUS_UPLOAD: Megabytes = Megabytes(2_000);
pub const REPORT_FILE: Megabytes = Megabytes(2_000);
pub const STUDY_FILE: Megabytes = Megabytes(4);
pub const NAME_LIST: Megabytes = Megabytes(50);
pub const TABLE_FILE: Megabytes = Megabytes(200);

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

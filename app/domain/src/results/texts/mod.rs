//! The results that take reading the captions themselves: the words that differ, and the objects that are left out.

mod object_tables;
mod objects;
mod units;
mod words;

pub use objects::{Compared, ObjectResults, PhotoOmission};
pub use words::WordResults;

use crate::author::Author;
use crate::objects::SetObjects;

/// What is wanted beyond the running counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    pub words: bool,
    pub objects: bool,
}

impl Reading {
    pub const COUNTS: Self = Self {
        words: false,
        objects: false,
    };
    pub const WORDS: Self = Self {
        words: true,
        ..Self::COUNTS
    };
    pub const OBJECTS: Self = Self {
        objects: true,
        ..Self::COUNTS
    };
    pub const ALL: Self = Self {
        words: true,
        objects: true,
    };
}

#[derive(Clone, Debug)]
pub struct TextCaption {
    /// Its name.
    pub photo: String,
    pub author: Author,
    /// As a report publishes it.
    pub text: String,
}

#[derive(Default)]
pub struct TextEvidence {
    /// The captions of each of the study's own conditions, oldest first.
    pub conditions: Vec<Vec<TextCaption>>,
    pub wants_words: bool,
    /// Those of the captions' photos.
    pub objects: Option<SetObjects>,
}

//! Images and the sets that hold them.

use std::fmt;
use std::str::FromStr;

use unicode_normalization::UnicodeNormalization;

use crate::id::ImageId;
use crate::id::ImageSetId;
use crate::parse::{Invalid, Slug};
use crate::tags::Tag;
use crate::words::{grouped, plural};

/// The SHA-256 of some content, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Digest(String);

impl FromStr for Digest {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if text.len() == 64
            && text
                .bytes()
                .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
        {
            Ok(Self(text.to_owned()))
        } else {
            Err(Invalid::value(text, "is not a SHA-256 digest"))
        }
    }
}

impl From<[u8; 32]> for Digest {
    fn from(bytes: [u8; 32]) -> Self {
        Self(hex::encode(bytes))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// An image as workers and reviewers see it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Photo {
    pub digest: Digest,
    pub width: u32,
    pub height: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImageSet {
    pub id: ImageSetId,
    pub name: Slug,
    pub images: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimensions {
    pub width: u32,
    pub height: u32,
}

/// An image of a set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub name: String,
    pub photo: Photo,
    /// The width and height of the file that has this name. The photo may be a smaller copy. It is
    /// absent if an earlier release imported the file, and may have scaled it.
    pub original_size: Option<Dimensions>,
    pub licence: Option<String>,
    pub source: Option<String>,
}

/// An image as staff browse it.
#[derive(Clone, Debug)]
pub struct TaggedImage {
    pub id: ImageId,
    pub image: Image,
    pub tags: Vec<Tag>,
}

/// Returns an image's name in the form in which names are compared. macOS stores an accent as a
/// character of its own, and people type it as part of its letter.
pub fn comparable_name(name: &str) -> String {
    tacit_matcher::composed(name).into_owned()
}

/// Returns a name with its accents apart from their letters, as an earlier release may have stored it.
pub fn decomposed_name(name: &str) -> String {
    name.nfd().collect()
}

/// Reads the id from a name such as `000000000042.jpg` or `COCO_val2014_000000000042.jpg`.
pub fn coco_id(name: &str) -> Option<u32> {
    name.rsplit_once('.')?.0.rsplit('_').next()?.parse().ok()
}

/// How far an import has come.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ImportProgress {
    pub total: usize,
    pub added: usize,
    /// Images that the set had, and whose lost photos are stored again.
    #[serde(default)]
    pub restored: usize,
    pub already_there: usize,
    pub skipped: usize,
    /// The first of the skipped files, with reasons, one on each line.
    pub skipped_files: String,
    pub has_ended: bool,
    /// Why it ended before its last file.
    pub failure: Option<String>,
}

impl ImportProgress {
    const MAX_NAMED: usize = 200;

    /// Counts the files that have been dealt with.
    pub fn done(&self) -> usize {
        self.added + self.restored + self.already_there + self.skipped
    }

    /// Counts a file as skipped, and returns a line that names the file and the reason.
    pub fn skip(&mut self, name: &str, reason: &str) -> String {
        let line = format!("{name}: {reason}").replace(char::is_control, "?");
        self.skipped += 1;
        if self.skipped <= Self::MAX_NAMED {
            self.skipped_files.extend([&line, "\n"]);
        }
        line
    }
}

impl fmt::Display for ImportProgress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let there = grouped(self.already_there);
        let skipped = grouped(self.skipped);
        let restored = match self.restored {
            0 => String::new(),
            photos => format!("{} restored, ", plural(photos, "lost photo")),
        };
        write!(
            f,
            "{} added, {restored}{there} already there, {skipped} skipped",
            plural(self.added, "image")
        )
    }
}

//! Images and the sets that hold them.

use std::fmt;
use std::str::FromStr;

use super::id::ImageSetId;
use super::parse::{Invalid, Slug};

/// The SHA-256 of some content, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Digest(String);

impl FromStr for Digest {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')) {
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

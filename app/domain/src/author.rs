//! Authors: whoever wrote a caption. Every statistic goes by them.

use crate::id::AuthorId;
use crate::parse::Invalid;
use crate::participant::Pseudonym;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::EnumString,
)]
#[strum(serialize_all = "snake_case")]
pub enum AuthorKind {
    Participant,
    /// A worker that an imported file names.
    Imported,
    /// Stands for whoever wrote a study's imported captions that name no worker.
    Unnamed,
    Model,
}

/// Authors sort by their pseudonyms, so that a seeded permutation does not depend on row ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Author {
    pub kind: AuthorKind,
    /// The number in the pseudonym. A participant has that of their first submission.
    pub number: i64,
    pub id: AuthorId,
}

impl Author {
    /// Returns the name that stands for the author wherever their id must not appear.
    pub fn pseudonym(self) -> Option<String> {
        match self.kind {
            AuthorKind::Participant => Some(Pseudonym(self.number).to_string()),
            AuthorKind::Imported => Some(format!("i{:04}", self.number)),
            AuthorKind::Model => Some(format!("m{:04}", self.number)),
            AuthorKind::Unnamed => None,
        }
    }
}

/// An author as a report names them. The unnamed author's pseudonym is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AuthorName {
    pub kind: AuthorKind,
    pub number: i64,
}

impl std::str::FromStr for AuthorName {
    type Err = Invalid;

    fn from_str(pseudonym: &str) -> Result<Self, Invalid> {
        let invalid = || Invalid::value(pseudonym, "is not a pseudonym, such as w0012");
        let (kind, digits) = match pseudonym.split_at_checked(1) {
            Some(("w", digits)) => (AuthorKind::Participant, digits),
            Some(("i", digits)) => (AuthorKind::Imported, digits),
            Some(("m", digits)) => (AuthorKind::Model, digits),
            _ if pseudonym.is_empty() => (AuthorKind::Unnamed, "0"),
            _ => return Err(invalid()),
        };
        Ok(Self {
            kind,
            number: digits.parse().map_err(|_| invalid())?,
        })
    }
}

//! The names of a participant: the id that they came with, and the pseudonym that stands for it.

use std::fmt;
use std::str::FromStr;

use tacit_matcher::composed;

use crate::parse::Invalid;
use crate::prolific::ProlificId;

/// The id by which Prolific or a panel knows a person. A panel's ids may differ in letter case alone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ParticipantId(String);

impl ParticipantId {
    const MAX_CHARS: usize = 200;

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Tells whether it can stand in a line of `id,amount`, and in a spreadsheet, as it is.
    pub fn is_plain(&self) -> bool {
        self.0.starts_with(char::is_alphanumeric)
            && self
                .0
                .chars()
                .all(|c| c.is_alphanumeric() || "-_.@+ ".contains(c))
    }
}

impl From<&ProlificId> for ParticipantId {
    fn from(id: &ProlificId) -> Self {
        Self(id.to_string())
    }
}

impl FromStr for ParticipantId {
    type Err = Invalid;

    /// Refuses what a panel sends when it has not filled in the link. Everyone would then pass for
    /// one person, and see each other's work.
    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let id = composed(typed.trim()).into_owned();
        let is_placeholder = id.contains(['{', '}'])
            || [('%', '%'), ('[', ']'), ('<', '>')]
                .iter()
                .any(|&(open, close)| id.starts_with(open) && id.ends_with(close))
            || [SAMPLE_ID, "undefined", "null"]
                .iter()
                .any(|word| id.eq_ignore_ascii_case(word));
        let is_text = id.contains(char::is_alphanumeric)
            && !id.contains(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER);
        if is_placeholder || !is_text || id.chars().count() > Self::MAX_CHARS {
            return Err(Invalid::value(typed, "is not a participant’s id"));
        }
        Ok(Self(id))
    }
}

impl fmt::Display for ParticipantId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// This stands for the id in the link that a researcher is shown.
pub const SAMPLE_ID: &str = "THEIR_ID";

/// The name that stands for a participant wherever their id must not appear, such as `w0012`. Its
/// number is the id of their first submission.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pseudonym(pub i64);

impl FromStr for Pseudonym {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let number = typed
            .trim()
            .strip_prefix(['w', 'W'])
            .and_then(|digits| digits.parse().ok());
        number
            .map(Self)
            .ok_or_else(|| Invalid::value(typed, "is not a pseudonym, such as w0012"))
    }
}

impl fmt::Display for Pseudonym {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "w{:04}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_that_was_not_filled_in_names_nobody() {
        for typed in [
            "",
            " ",
            "%SURVEY_CODE%",
            "{{id}}",
            "${e://Field/id}",
            "[%pid%]",
            "null",
            "THEIR_ID",
            "a\0",
            "..",
        ] {
            assert!(typed.parse::<ParticipantId>().is_err(), "{typed}");
        }
        assert_eq!(" Zoe\u{308} ".parse::<ParticipantId>(), "Zoë".parse());
    }
}

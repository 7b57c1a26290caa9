//! The names of a participant: the id that they came with, and the pseudonym that stands for it.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use unicode_normalization::UnicodeNormalization;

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

    /// Tells whether it is unlike any word or small number, so that in a text it can only be this id.
    fn is_distinctive(&self) -> bool {
        self.0.len() >= 5 && self.0.contains(|c: char| c.is_ascii_digit() || c == '@')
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
        let id: String = typed.trim().nfc().collect();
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

/// Finds a panel's ids where people have typed them.
pub struct TypedIds(HashSet<String>);

impl TypedIds {
    /// Leaves out ids such as `12` or `rose`, which a caption may hold as words.
    pub fn new<'a>(ids: impl IntoIterator<Item = &'a ParticipantId>) -> Self {
        let distinctive = ids.into_iter().filter(|id| id.is_distinctive());
        Self(distinctive.map(|id| id.0.to_lowercase()).collect())
    }

    /// Puts `[id]` in place of each id, in any letter case. Returns `None` if the text has none.
    pub fn remove_from(&self, text: &str) -> Option<String> {
        let is_outside_id = |c: char| !c.is_alphanumeric() && !"-_.@+".contains(c);
        let mut cleaned = String::new();
        for piece in text.split_inclusive(is_outside_id) {
            let word = piece.trim_matches(|c: char| !c.is_alphanumeric());
            if self.0.contains(&word.to_lowercase()) {
                cleaned.push_str(&piece.replacen(word, "[id]", 1));
            } else {
                cleaned.push_str(piece);
            }
        }
        (cleaned != text).then_some(cleaned)
    }
}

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

    #[test]
    fn only_ids_that_cannot_be_words_are_removed_from_text() {
        let ids = ["S1234567", "ana@uni.example", "12", "rose"].map(|id| id.parse().unwrap());
        let ids = TypedIds::new(&ids);
        assert_eq!(
            ids.remove_from("I am s1234567 (ana@uni.example).")
                .as_deref(),
            Some("I am [id] ([id]).")
        );
        assert_eq!(ids.remove_from("12 bees on a rose, bus S12345678"), None);
    }
}

//! What a word is, how typed text is kept, and how long a caption must be.

use serde::{Deserialize, Serialize};

/// A worker cannot finish with a longer caption.
pub const MAX_CAPTION_CHARS: usize = 10_000;

/// A draft is cut here. This is above the caption limit, so that an over-long caption is kept while
/// its writer shortens it, and below the 32,767 characters that fit in a spreadsheet's cell.
pub const MAX_DRAFT_CHARS: usize = 30_000;

/// Returns the runs of non-space characters that hold a letter or a digit.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
        .filter(|run| run.chars().any(is_visible_letter_or_digit))
}

pub fn count_words(text: &str) -> usize {
    words(text).count()
}

/// Leaves out the Hangul fillers, which Unicode classes as letters though they draw nothing.
fn is_visible_letter_or_digit(c: char) -> bool {
    c.is_alphanumeric() && !matches!(c, '\u{115F}' | '\u{1160}' | '\u{3164}' | '\u{FFA0}')
}

/// Returns text as it is stored: with trimmed ends, `\n` line ends and no NUL, which PostgreSQL
/// refuses.
pub fn clean(typed: &str) -> String {
    typed
        .replace('\0', "")
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .trim()
        .to_owned()
}

/// Returns at most the first `limit` characters of `text`.
pub fn truncate(text: &str, limit: usize) -> &str {
    text.char_indices()
        .nth(limit)
        .map_or(text, |(end, _)| &text[..end])
}

/// Escapes whatever Markdown would read as formatting.
pub fn as_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\`*_[]<>&|".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// Writes a count with its noun, as "1 word" or "1,200 words".
pub fn plural(count: usize, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(count),
        if count == 1 { "" } else { "s" }
    )
}

/// Writes a number with commas between its thousands.
pub fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// How long the captions of one condition must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LengthRule {
    pub min_words: usize,
    pub max_words: Option<usize>,
}

/// Why a caption breaks its length rule, in words for the worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LengthError {
    #[error("Write at least {}. This has {words}.", plural(*min, "word"))]
    TooFewWords { words: usize, min: usize },
    #[error("Use at most {}. This has {words}.", plural(*max, "word"))]
    TooManyWords { words: usize, max: usize },
    #[error(
        "This is too long. Shorten it to {}.",
        plural(MAX_CAPTION_CHARS, "character")
    )]
    TooManyCharacters,
}

impl LengthRule {
    pub fn check(self, text: &str) -> Result<(), LengthError> {
        if text.trim().chars().count() > MAX_CAPTION_CHARS {
            return Err(LengthError::TooManyCharacters);
        }
        let words = count_words(text);
        match self.max_words {
            _ if words < self.min_words => Err(LengthError::TooFewWords {
                words,
                min: self.min_words,
            }),
            Some(max) if words > max => Err(LengthError::TooManyWords { words, max }),
            _ => Ok(()),
        }
    }
}

impl std::fmt::Display for LengthRule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.max_words {
            Some(max) => write!(f, "{} to {}", self.min_words, plural(max, "word")),
            None => write!(f, "at least {}", plural(self.min_words, "word")),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    #[test]
    fn only_runs_with_a_letter_or_digit_are_words() {
        for (text, expected) in [
            ("", 0),
            ("one  two ", 2),
            ("- cat - mat ... !", 2),
            ("a\u{a0}b\u{3000}c\td\r\ne", 5),
            ("cat \u{200b} \u{feff} \u{3164} \u{2060}", 1),
            ("It doesn’t have 3 well-fed cats", 6),
            ("🐱 🐱 🐱", 0),
            ("Søren’s piñata", 2),
        ] {
            assert_eq!(count_words(text), expected, "{text:?}");
        }
    }

    #[test]
    fn the_limits_themselves_are_allowed() {
        let rule = LengthRule {
            min_words: 2,
            max_words: Some(3),
        };
        assert_eq!(
            rule.check("a"),
            Err(LengthError::TooFewWords { words: 1, min: 2 })
        );
        assert_eq!(rule.check("a b"), Ok(()));
        assert_eq!(rule.check("a b c"), Ok(()));
        assert_eq!(
            rule.check("a b c d"),
            Err(LengthError::TooManyWords { words: 4, max: 3 })
        );

        let longest = format!("a {}", "é".repeat(MAX_CAPTION_CHARS - 2));
        assert_eq!(rule.check(&longest), Ok(()));
        assert_eq!(
            rule.check(&format!("{longest}é")),
            Err(LengthError::TooManyCharacters)
        );
    }

    #[test]
    fn counts_read_as_english() {
        assert_eq!(plural(1, "word"), "1 word");
        assert_eq!(plural(1_002_030, "word"), "1,002,030 words");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn cleaning_is_stable_and_keeps_the_count(text in "[a é\r\n\t\0-]{0,30}") {
            let cleaned = clean(&text);
            prop_assert_eq!(clean(&cleaned), cleaned.as_str());
            prop_assert_eq!(count_words(&cleaned), count_words(&text));
            prop_assert!(!cleaned.contains(['\r', '\0']));
        }
    }
}

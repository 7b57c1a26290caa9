//! How long a caption must be.

use serde::{Deserialize, Serialize};

use crate::words::{MAX_CAPTION_CHARS, count_characters, count_words, plural};

/// How long the captions of one condition must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LengthRule {
    pub min_words: usize,
    pub max_words: Option<usize>,
    /// This serves scripts such as Thai, in which spaces do not mark words.
    pub min_characters: Option<usize>,
}

/// How a caption breaks its length rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LengthError {
    TooFewWords {
        words: usize,
        min: usize,
    },
    TooManyWords {
        words: usize,
        max: usize,
    },
    TooFewCharacters {
        characters: usize,
        min: usize,
    },
    /// It is longer than any caption may be.
    TooManyCharacters,
}

impl LengthRule {
    pub fn at_least_words(min_words: usize) -> Self {
        Self {
            min_words,
            max_words: None,
            min_characters: None,
        }
    }

    /// Returns the fewest characters, if the rule asks for nothing else.
    pub fn only_characters(self) -> Option<usize> {
        self.min_characters
            .filter(|_| self.min_words == 1 && self.max_words.is_none())
    }

    pub fn check(self, text: &str) -> Result<(), LengthError> {
        if text.trim().chars().count() > MAX_CAPTION_CHARS {
            return Err(LengthError::TooManyCharacters);
        }
        let words = count_words(text);
        if let Some(max) = self.max_words.filter(|&max| words > max) {
            return Err(LengthError::TooManyWords { words, max });
        }
        let characters = count_characters(text);
        if let Some(min) = self.min_characters.filter(|&min| characters < min) {
            return Err(LengthError::TooFewCharacters { characters, min });
        }
        if words < self.min_words {
            let min = self.min_words;
            return Err(LengthError::TooFewWords { words, min });
        }
        Ok(())
    }
}

/// Describes the rule for staff. Workers read it in their study's wording.
impl std::fmt::Display for LengthRule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(min) = self.only_characters() {
            return write!(f, "at least {}", plural(min, "character"));
        }
        match self.max_words {
            Some(max) => write!(f, "{} to {}", self.min_words, plural(max, "word"))?,
            None => write!(f, "at least {}", plural(self.min_words, "word"))?,
        }
        match self.min_characters {
            Some(min) => write!(f, ", and at least {}", plural(min, "character")),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limits_themselves_are_allowed() {
        let rule = LengthRule {
            min_words: 2,
            max_words: Some(3),
            min_characters: None,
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
    fn a_rule_may_count_characters_in_place_of_words() {
        let rule = LengthRule {
            min_characters: Some(9),
            ..LengthRule::at_least_words(1)
        };
        assert_eq!(rule.check("แมวสองตัว"), Ok(()));
        assert_eq!(
            rule.check("แมว   สอง"),
            Err(LengthError::TooFewCharacters {
                characters: 6,
                min: 9
            })
        );
        assert_eq!(
            rule.check("........."),
            Err(LengthError::TooFewWords { words: 0, min: 1 })
        );
    }
}

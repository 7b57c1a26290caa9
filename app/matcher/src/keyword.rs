//! The rule for one keyword.
//!
//! A keyword matches whole words, in any letter case, with any white space inside a phrase and either
//! kind of apostrophe. A word ends where letters, digits and `_` end. `n't` is a suffix, a keyword
//! that ends in `*` is a prefix, and one in a script without spaces matches anywhere.

use unicode_normalization::char::is_combining_mark;

#[derive(Clone, Debug)]
pub struct Keyword {
    /// This is without the `*` of a prefix.
    pub spelling: String,
    pub is_prefix: bool,
    pub is_suffix: bool,
    /// Its lexicon is for a script without spaces, so a character of such a script ends a word.
    /// That finds the `2` of `有2只猫`, and leaves the counts of an English lexicon alone.
    is_for_unspaced_text: bool,
    /// Its first ASCII letters as an [`Opening`], and the bits of that which they fill.
    letters: u64,
    filled: u64,
}

/// The eight bytes at some place of a text, with letters in lower case. One comparison with it rules most keywords out.
#[derive(Clone, Copy)]
pub struct Opening(u64);

impl Opening {
    /// Returns `None` unless they are ASCII, since other letters have cases of other lengths.
    pub fn of(text: &[u8]) -> Option<Self> {
        let bytes: [u8; 8] = text.first_chunk().copied().unwrap_or_else(|| {
            std::array::from_fn(|place| text.get(place).copied().unwrap_or(b' '))
        });
        bytes.is_ascii().then(|| {
            Self(u64::from_le_bytes(
                bytes.map(|byte| byte.to_ascii_lowercase()),
            ))
        })
    }
}

impl Keyword {
    pub fn new(typed: &str, is_for_unspaced_text: bool) -> Self {
        let first_letters = typed.bytes().take_while(u8::is_ascii_lowercase).take(8);
        let (letters, filled) =
            (0..)
                .step_by(8)
                .zip(first_letters)
                .fold((0, 0), |(letters, filled), (shift, byte)| {
                    (letters | u64::from(byte) << shift, filled | 0xFF << shift)
                });
        Self {
            letters,
            filled,
            spelling: typed.trim_end_matches('*').to_owned(),
            is_prefix: typed.ends_with('*'),
            is_suffix: typed == "n't",
            is_for_unspaced_text,
        }
    }

    pub fn may_begin(&self, opening: Opening) -> bool {
        opening.0 & self.filled == self.letters
    }

    /// Returns the length in bytes of its occurrence at `start`, if there is one. That of a prefix
    /// takes in the rest of the word.
    pub fn length_at(&self, text: &str, start: usize) -> Option<usize> {
        let (before, from_start) = text.split_at(start);
        let mut rest = self.strip_from(from_start)?;
        let first = self.spelling.chars().next()?;
        let last = self.spelling.chars().next_back()?;
        if !self.is_suffix && before.ends_with(|c| self.are_in_one_word(first, c)) {
            return None;
        }
        if self.is_prefix {
            rest = rest.trim_start_matches(|c| self.are_in_one_word(last, c));
        }
        (!rest.starts_with(|c| self.are_in_one_word(last, c)))
            .then_some(from_start.len() - rest.len())
    }

    /// Returns what follows the keyword, if the text starts with its spelling.
    fn strip_from<'a>(&self, mut text: &'a str) -> Option<&'a str> {
        for wanted in self.spelling.chars() {
            text = match wanted {
                ' ' => text.strip_prefix(char::is_whitespace)?.trim_start(),
                '\'' => text.strip_prefix(['\'', '’'])?,
                _ => text.strip_prefix(|c| is_in_any_case(c, wanted))?,
            };
        }
        Some(text)
    }

    /// Tells whether the text's `neighbour` makes a longer word of the keyword's first or last
    /// character, its `edge`.
    fn are_in_one_word(&self, edge: char, neighbour: char) -> bool {
        if is_unspaced(edge) || self.is_for_unspaced_text && is_unspaced(neighbour) {
            return false;
        }
        // A mark joins letters in Devanagari and the like. After a digit it only draws a key cap.
        is_word_char(neighbour) || !edge.is_ascii() && is_combining_mark(neighbour)
    }
}

pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Tells whether the character is Thai, Lao, Tibetan, Burmese, Khmer, kana or Han.
pub fn is_unspaced(c: char) -> bool {
    matches!(
        c,
        '\u{E00}'..='\u{109F}'
            | '\u{1780}'..='\u{17FF}'
            | '\u{3005}'..='\u{3007}'
            | '\u{3040}'..='\u{30FF}'
            | '\u{31F0}'..='\u{31FF}'
            | '\u{3400}'..='\u{9FFF}'
            | '\u{F900}'..='\u{FAFF}'
            | '\u{FF66}'..='\u{FF9F}'
            | '\u{20000}'..='\u{3FFFF}'
    )
}

fn is_in_any_case(c: char, wanted: char) -> bool {
    if c.is_ascii() || is_unspaced(c) {
        return c.to_ascii_lowercase() == wanted;
    }
    // Both cases are compared, since Greek has two small sigmas and one capital.
    c.to_lowercase().eq([wanted]) || c.to_uppercase().eq(wanted.to_uppercase())
}

//! Finds any number of keywords in one pass, without allocating.
//!
//! A keyword matches whole words, in any letter case, with any white space inside a phrase and either
//! kind of apostrophe. A word ends where letters, digits and `_` end. `n't` is a suffix.
//!
//! [`match_length`] is that rule. The rest only finds the few places at which it is worth asking. This
//! is a crate of its own so that debug builds can optimise it; its tests are with the lexicon.

mod classes;

use std::ops::Range;

use self::classes::{BLOCK, Classifier};

const SUFFIX: &str = "n't";
/// The filter looks at this many of a keyword's first bytes.
const PREFIX: usize = 4;

#[derive(Clone, Debug)]
pub struct Matcher {
    keywords: Vec<String>,
    /// For each place in a prefix and each byte there, this marks the keywords that allow it.
    /// Keyword `k` has bit `k % 64`.
    filter: Box<[[u64; 256]; PREFIX]>,
    /// These are the indices of the keywords that are [`SUFFIX`], which need not start a word.
    suffixes: Vec<usize>,
    /// Every other keyword starts with a letter, a digit or `_`.
    starts_at_words: bool,
}

impl Matcher {
    /// Prepares keywords, which must be in lower case with single spaces and straight apostrophes.
    pub fn new(keywords: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let keywords: Vec<String> = keywords.into_iter().map(Into::into).collect();
        let mut filter = Box::new([[0; 256]; PREFIX]);
        for (index, keyword) in keywords
            .iter()
            .enumerate()
            .filter(|(_, keyword)| *keyword != SUFFIX)
        {
            for (place, allowed) in filter.iter_mut().enumerate() {
                for byte in (0..=u8::MAX).filter(|&byte| allows(keyword.as_bytes(), place, byte)) {
                    allowed[usize::from(byte)] |= 1 << (index % 64);
                }
            }
        }
        Self {
            suffixes: (0..keywords.len())
                .filter(|&index| keywords[index] == SUFFIX)
                .collect(),
            starts_at_words: keywords
                .iter()
                .all(|keyword| keyword.starts_with(is_word_char)),
            keywords,
            filter,
        }
    }

    /// Tells `found` of each occurrence, by the keyword's place in the list, in no set order.
    ///
    /// The pass over ASCII text also counts its words: the runs of non-space characters that hold a
    /// letter or a digit. For other text it returns `None`.
    #[inline]
    pub fn scan(&self, text: &str, mut found: impl FnMut(usize, Range<usize>)) -> Option<usize> {
        if self.starts_at_words && text.is_ascii() {
            return Some(self.scan_ascii(text, &mut found));
        }
        self.scan_any(text, &mut found);
        None
    }

    /// Scans ASCII text one block at a time, and returns its number of words.
    fn scan_ascii(&self, text: &str, found: &mut dyn FnMut(usize, Range<usize>)) -> usize {
        let mut classifier = Classifier::default();
        let mut words = 0;
        for offset in (0..text.len()).step_by(BLOCK) {
            let rest = &text.as_bytes()[offset..];
            let mut block = [b' '; BLOCK + PREFIX];
            let length = rest.len().min(block.len());
            block[..length].copy_from_slice(&rest[..length]);

            let masks = classifier.classify(&block);
            words += masks.words;
            for index in set_bits(masks.starts) {
                let index = index % BLOCK;
                let candidates = (0..PREFIX).fold(u64::MAX, |all, place| {
                    all & self.filter[place][usize::from(block[index + place])]
                });
                if candidates != 0 {
                    self.try_keywords(candidates, text, offset + index, found);
                }
            }
            for start in
                set_bits(masks.apostrophes).filter_map(|index| (offset + index).checked_sub(1))
            {
                self.try_suffix(text, start, found);
            }
        }
        words
    }

    /// Scans any text one character at a time.
    fn scan_any(&self, text: &str, found: &mut dyn FnMut(usize, Range<usize>)) {
        let mut previous = ' ';
        let mut previous_start = 0;
        for (start, c) in text.char_indices() {
            if !is_word_char(previous) {
                // Past a wide character, the bytes are no longer in the keywords' places.
                let prefix = text.as_bytes()[start..]
                    .iter()
                    .take_while(|byte| byte.is_ascii());
                let candidates = prefix
                    .zip(self.filter.iter())
                    .fold(u64::MAX, |all, (&byte, allowed)| {
                        all & allowed[usize::from(byte)]
                    });
                self.try_keywords(candidates, text, start, found);
            }
            if matches!(c, '\'' | '’') {
                self.try_suffix(text, previous_start, found);
            }
            previous = c;
            previous_start = start;
        }
    }

    /// Reports each keyword that has a bit in `candidates` and occurs at `start`.
    fn try_keywords(
        &self,
        candidates: u64,
        text: &str,
        start: usize,
        found: &mut dyn FnMut(usize, Range<usize>),
    ) {
        for first in set_bits(candidates).take_while(|&first| first < self.keywords.len()) {
            for index in (first..self.keywords.len()).step_by(64) {
                let keyword = &self.keywords[index];
                if let Some(length) =
                    match_length(keyword, &text[start..]).filter(|_| keyword != SUFFIX)
                {
                    found(index, start..start + length);
                }
            }
        }
    }

    /// Reports [`SUFFIX`] if it occurs at `start`.
    fn try_suffix(&self, text: &str, start: usize, found: &mut dyn FnMut(usize, Range<usize>)) {
        if let Some(length) = match_length(SUFFIX, &text[start..]) {
            for &index in &self.suffixes {
                found(index, start..start + length);
            }
        }
    }
}

/// Returns the places of the set bits, lowest first.
fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lowest)
    })
}

/// Returns whether an occurrence of `keyword` could have this ASCII byte at this place. In doubt,
/// it could.
fn allows(keyword: &[u8], place: usize, byte: u8) -> bool {
    let is_space = char::from(byte).is_whitespace();
    let before = &keyword[..place.min(keyword.len())];
    // After a space or a wide character, the text's bytes may no longer line up with the keyword's.
    let first_uneven = before
        .iter()
        .position(|&earlier| earlier == b' ' || !earlier.is_ascii());
    match (first_uneven, keyword.get(place)) {
        (None, None) => place > keyword.len() || !is_word_char(byte.into()),
        (None, Some(b' ')) => is_space,
        (None, Some(wanted)) if wanted.is_ascii() => wanted.eq_ignore_ascii_case(&byte),
        (Some(space), Some(wanted))
            if space + 1 == place && keyword[space] == b' ' && wanted.is_ascii() =>
        {
            is_space || wanted.eq_ignore_ascii_case(&byte)
        }
        _ => true,
    }
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Returns how many bytes at the start of `text` spell `keyword`, if they do and end a word.
fn match_length(keyword: &str, text: &str) -> Option<usize> {
    let mut rest = text;
    for wanted in keyword.chars() {
        rest = match wanted {
            ' ' => rest.strip_prefix(char::is_whitespace)?.trim_start(),
            '\'' => rest.strip_prefix(['\'', '’'])?,
            _ => rest.strip_prefix(|c: char| {
                if c.is_ascii() {
                    c.to_ascii_lowercase() == wanted
                } else {
                    is_in_another_case(c, wanted)
                }
            })?,
        };
    }
    (!rest.starts_with(is_word_char)).then_some(text.len() - rest.len())
}

/// Compares two characters in both cases, since Greek has two small sigmas and one capital.
fn is_in_another_case(c: char, wanted: char) -> bool {
    c.to_lowercase().eq([wanted]) || c.to_uppercase().eq(wanted.to_uppercase())
}

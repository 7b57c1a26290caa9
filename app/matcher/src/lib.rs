//! Finds any number of keywords in one pass, without allocating.
//!
//! `keyword.rs` has the rule. The rest only finds the few places at which it is worth asking. This is
//! a crate of its own so that debug builds can optimise it; its tests are with the lexicon.

mod classes;
mod keyword;

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use self::classes::{BLOCK, Classifier};
pub use self::keyword::is_unspaced;
use self::keyword::{Keyword, Opening, is_word_char};

/// The filter looks at this many of a keyword's first bytes.
const PREFIX: usize = 4;

#[derive(Clone, Debug)]
pub struct Matcher {
    keywords: Vec<Keyword>,
    /// Up to 64 groups of the keywords' indices, without the suffixes. Those of a group begin alike.
    groups: Vec<Vec<usize>>,
    /// For each place in a prefix and each byte there, this has the bit of each group that allows it.
    filter: Box<[[u64; 256]; PREFIX]>,
    /// These are the indices of the keywords that are suffixes, which need not start a word.
    suffixes: Vec<usize>,
    /// Every other keyword starts with a letter, a digit or `_`.
    starts_at_words: bool,
    /// A keyword is in a script without spaces, so any character may start a match.
    has_unspaced: bool,
}

impl Matcher {
    /// Prepares keywords, which must be in lower case with single spaces and straight apostrophes.
    pub fn new(keywords: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let typed: Vec<_> = keywords
            .into_iter()
            .map(|keyword| composed(keyword.as_ref()).into_owned())
            .collect();
        let has_unspaced = typed.iter().any(|keyword| keyword.contains(is_unspaced));
        let keywords: Vec<_> = typed
            .iter()
            .map(|keyword| Keyword::new(keyword, has_unspaced))
            .collect();
        let mut indices: Vec<_> = (0..keywords.len())
            .filter(|&index| !keywords[index].is_suffix)
            .collect();
        indices.sort_by_key(|&index| &keywords[index].spelling);
        let groups: Vec<_> = indices
            .chunks(indices.len().div_ceil(64).max(1))
            .map(<[usize]>::to_vec)
            .collect();
        let mut filter = Box::new([[0; 256]; PREFIX]);
        for (bit, group) in groups.iter().enumerate() {
            for (place, allowed) in filter.iter_mut().enumerate() {
                let is_allowed = |&byte: &u8| {
                    group
                        .iter()
                        .any(|&index| allows(&keywords[index], place, byte))
                };
                for byte in (0..=u8::MAX).filter(is_allowed) {
                    allowed[usize::from(byte)] |= 1 << bit;
                }
            }
        }
        Self {
            suffixes: (0..keywords.len())
                .filter(|&index| keywords[index].is_suffix)
                .collect(),
            starts_at_words: typed
                .iter()
                .all(|keyword| keyword.starts_with(is_word_char)),
            has_unspaced,
            keywords,
            groups,
            filter,
        }
    }

    /// Tells `found` of each occurrence, by the keyword's place in the list, in no set order. The
    /// range is one of the [`composed`] text.
    ///
    /// The pass over ASCII text also counts its words: the runs of non-space characters that hold a
    /// letter or a digit. For other text it returns `None`.
    #[inline]
    pub fn scan(&self, text: &str, mut found: impl FnMut(usize, Range<usize>)) -> Option<usize> {
        if self.starts_at_words && text.is_ascii() {
            return Some(self.scan_ascii(text, &mut found));
        }
        self.scan_any(&composed(text), &mut found);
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
            if self.has_unspaced || !is_word_char(previous) {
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

    /// Reports each keyword whose group has a bit in `candidates` and occurs at `start`.
    fn try_keywords(
        &self,
        candidates: u64,
        text: &str,
        start: usize,
        found: &mut dyn FnMut(usize, Range<usize>),
    ) {
        if candidates == 0 {
            return;
        }
        let opening = Opening::of(&text.as_bytes()[start..]);
        for group in set_bits(candidates).map_while(|bit| self.groups.get(bit)) {
            for &index in group {
                let keyword = &self.keywords[index];
                if opening.is_none_or(|opening| keyword.may_begin(opening))
                    && let Some(length) = keyword.length_at(text, start)
                {
                    found(index, start..start + length);
                }
            }
        }
    }

    /// Reports each suffix that occurs at `start`.
    fn try_suffix(&self, text: &str, start: usize, found: &mut dyn FnMut(usize, Range<usize>)) {
        for &index in &self.suffixes {
            if let Some(length) = self.keywords[index].length_at(text, start) {
                found(index, start..start + length);
            }
        }
    }
}

/// Returns the text in Unicode's composed form, so that an accent matches however it is stored.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    match is_nfc_quick(text.chars()) {
        IsNormalized::Yes => text.into(),
        IsNormalized::No | IsNormalized::Maybe => text.nfc().collect(),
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
fn allows(keyword: &Keyword, place: usize, byte: u8) -> bool {
    let is_prefix = keyword.is_prefix;
    let keyword = keyword.spelling.as_bytes();
    let is_space = char::from(byte).is_whitespace();
    let before = &keyword[..place.min(keyword.len())];
    // After a space or a wide character, the text's bytes may no longer line up with the keyword's.
    let first_uneven = before
        .iter()
        .position(|&earlier| earlier == b' ' || !earlier.is_ascii());
    match (first_uneven, keyword.get(place)) {
        (None, None) => is_prefix || place > keyword.len() || !is_word_char(byte.into()),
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

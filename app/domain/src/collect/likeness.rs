//! Whether captions are like each other, and whether a word is like a word at all.

use std::collections::HashMap;

use itertools::Itertools;

use crate::search::folded;
use crate::words::{is_han_or_kana, words};

/// Longer captions are compared by this many of their first words, so that a finish stays quick.
const MAX_COMPARED_WORDS: usize = 200;

const KEYBOARD_ROWS: [&str; 3] = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];

/// A caption's words, without letter case, accents or the punctuation around them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PlainWords(Vec<String>);

impl PlainWords {
    pub fn new(text: &str) -> Self {
        let bare = |word: &str| word.trim_matches(|c: char| !c.is_alphanumeric()).to_owned();
        Self(words(&folded(text)).map(bare).collect())
    }

    /// Counts the words, taking each run of hiragana or of katakana for one.
    pub fn count(&self) -> usize {
        self.runs().count()
    }

    /// Groups the kana. A single one is only a syllable, and any two captions have many in common.
    fn runs(&self) -> impl Iterator<Item = &[String]> {
        self.0.chunk_by(|one, next| {
            let script = Script::of(one);
            matches!(script, Script::Hiragana | Script::Katakana) && script == Script::of(next)
        })
    }

    /// Lists the pieces by which captions are compared. A Han character goes with the one before
    /// it, since most words have two.
    fn pieces(&self) -> impl Iterator<Item = String> {
        let mut han_before = "";
        self.runs().map(move |run| {
            let is_han = Script::of(&run[0]) == Script::Han;
            let before = std::mem::replace(&mut han_before, if is_han { &run[0] } else { "" });
            if is_han {
                format!("{before}{}", run[0])
            } else {
                run.concat()
            }
        })
    }

    /// Returns a text that two captions have in common only if they have the same words.
    pub fn joined(&self) -> String {
        self.0.join(" ")
    }

    /// Tells whether one word occurs three times or more, and makes up more than half of the words.
    pub fn repeats_one_word(&self) -> bool {
        let counts = self.0.iter().counts();
        counts
            .into_values()
            .any(|count| count >= 3 && 2 * count > self.0.len())
    }

    /// Tells whether most of its words of three letters or more look like random keys.
    pub fn is_gibberish(&self) -> bool {
        let long: Vec<_> = self.0.iter().filter(|word| word.len() >= 3).collect();
        let mashed = long.iter().filter(|word| is_mashed(word)).count();
        mashed >= 3 && 2 * mashed > long.len()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Script {
    Hiragana,
    Katakana,
    Han,
    Other,
}

impl Script {
    fn of(word: &str) -> Self {
        match word.chars().next() {
            Some('\u{3040}'..='\u{309F}') => Self::Hiragana,
            Some('\u{30A0}'..='\u{30FF}' | '\u{31F0}'..='\u{31FF}' | '\u{FF66}'..='\u{FF9F}') => {
                Self::Katakana
            }
            Some(first) if is_han_or_kana(first) => Self::Han,
            _ => Self::Other,
        }
    }
}

/// Counts the captions that have three quarters of their words in common with another, without
/// being the same.
pub fn count_near_identical(captions: &[PlainWords]) -> usize {
    let mut numbers = HashMap::new();
    let mut sorted_words = Vec::new();
    for caption in captions {
        let numbered = caption.pieces().take(MAX_COMPARED_WORDS).map(|word| {
            let next = numbers.len();
            *numbers.entry(word).or_insert(next)
        });
        sorted_words.push(numbered.sorted_unstable().collect_vec());
    }
    let are_alike = |&(first, second): &(usize, usize)| {
        let merged = sorted_words[first]
            .iter()
            .merge_join_by(&sorted_words[second], Ord::cmp);
        let common = merged.filter(itertools::EitherOrBoth::is_both).count();
        let both = sorted_words[first].len() + sorted_words[second].len();
        captions[first] != captions[second] && 8 * common >= 3 * both
    };
    let pairs = itertools::iproduct!(0..captions.len(), 0..captions.len());
    let alike = pairs
        .filter(|(first, second)| first < second)
        .filter(are_alike);
    alike.flat_map(<[usize; 2]>::from).unique().count()
}

/// Tells whether a word in Latin letters cannot be pronounced, or runs along a keyboard's row.
pub(crate) fn is_mashed(word: &str) -> bool {
    let letters = word.replace([';', ','], "");
    if !letters.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return false;
    }
    // These pairs spell one sound each in English, German or Polish.
    let sounds = ["ch", "sh", "th", "ph", "gh", "ck", "ng", "sz", "cz", "rz"]
        .iter()
        .fold(letters.clone(), |word, pair| word.replace(pair, "c"));
    let longest_without_vowel = sounds
        .split(['a', 'e', 'i', 'o', 'u', 'y'])
        .map(str::len)
        .max()
        .unwrap_or(0);
    let runs_along_row = letters.as_bytes().windows(4).any(|keys| {
        let is_run = |run: &[u8]| run == keys || run.iter().rev().eq(keys);
        KEYBOARD_ROWS
            .iter()
            .any(|row| row.as_bytes().windows(4).any(is_run))
    });
    let repeats_one_key = letters
        .as_bytes()
        .windows(3)
        .any(|keys| keys.iter().all_equal());
    longest_without_vowel >= sounds.len().min(4) || runs_along_row || repeats_one_key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_keys_are_gibberish_and_words_with_many_consonants_are_not() {
        for text in [
            "asdf jkl qwer sdfg hjkl zxcv uiop asdf",
            "sdkjfh aslkdj qwpoeiru zmxncb dkfjg a sldkf eiru",
            "aaa bbb ccc ddd eee fff ggg hhh",
        ] {
            assert!(PlainWords::new(text).is_gibberish(), "{text}");
        }
        for text in [
            "Ein Mensch schläft rechts im Schlafzimmer",
            "Trzy pszczoły przy szczycie drzewa",
            "Twelfth night lights strengthen the thatched church",
            "桌子下面有两只猫",
        ] {
            assert!(!PlainWords::new(text).is_gibberish(), "{text}");
        }
    }
}

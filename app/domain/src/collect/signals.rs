//! Signs that a submission deserves a look. They never reject, exclude or change pay.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use crate::words::{count_words, words};

/// This is past what fast typists sustain when copying, let alone while looking and composing.
const MAX_WORDS_PER_MINUTE: u128 = 150;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum Signal {
    Pasted,
    Fast,
    SameCaption,
    RepeatedWord,
}

impl Signal {
    pub fn label(self) -> &'static str {
        match self {
            Self::Pasted => "Pasted",
            Self::Fast => "Very fast",
            Self::SameCaption => "Same caption",
            Self::RepeatedWord => "Repeated word",
        }
    }

    pub fn explanation(self) -> String {
        match self {
            Self::Pasted => "Half of the text or more was pasted.".into(),
            Self::Fast => format!("More than {MAX_WORDS_PER_MINUTE} words a minute."),
            Self::SameCaption => "Two photos or more have the same caption.".into(),
            Self::RepeatedWord => "One word makes up more than half of a caption.".into(),
        }
    }
}

/// A caption, and how many characters were pasted into its box.
#[derive(Clone, Copy, Debug)]
pub struct Written<'a> {
    pub text: &'a str,
    pub pasted: usize,
}

/// Returns the percentage of the text that was pasted. Pasted text that was deleted again adds no
/// more than its caption's length.
pub fn pasted_percent(captions: &[Written<'_>]) -> usize {
    let length = |caption: &Written<'_>| caption.text.chars().count();
    let pasted: usize = captions
        .iter()
        .map(|caption| caption.pasted.min(length(caption)))
        .sum();
    (100 * pasted)
        .checked_div(captions.iter().map(length).sum())
        .unwrap_or(0)
}

/// Returns the signals that apply to captions that were written in this much time.
pub fn detect(captions: &[Written<'_>], time: Duration) -> Vec<Signal> {
    let total_words: usize = captions
        .iter()
        .map(|caption| count_words(caption.text))
        .sum();
    let plain: Vec<_> = captions
        .iter()
        .map(|caption| plain_words(caption.text))
        .collect();
    let mut signals = Vec::new();
    if pasted_percent(captions) >= 50 {
        signals.push(Signal::Pasted);
    }
    if total_words as u128 * 60_000 > MAX_WORDS_PER_MINUTE * time.as_millis() {
        signals.push(Signal::Fast);
    }
    if plain.iter().collect::<HashSet<_>>().len() < plain.len() {
        signals.push(Signal::SameCaption);
    }
    if plain.iter().any(|words| repeats_one_word(words)) {
        signals.push(Signal::RepeatedWord);
    }
    signals
}

/// Returns the text's words in lower case, without the punctuation around them.
fn plain_words(text: &str) -> Vec<String> {
    words(text)
        .map(|word| {
            word.trim_matches(|c: char| !c.is_alphanumeric())
                .to_lowercase()
        })
        .collect()
}

/// Returns whether one word occurs three times or more, and makes up more than half of the words.
fn repeats_one_word(words: &[String]) -> bool {
    let mut counts = HashMap::new();
    for word in words {
        *counts.entry(word).or_insert(0) += 1;
    }
    counts
        .into_values()
        .any(|count: usize| count >= 3 && 2 * count > words.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_signal_has_its_own_cause_and_honest_work_has_none() {
        let cat = "The cat is on the mat by the door";
        let dog = "A dog runs across a field";
        let signals = |first, pasted, second, seconds| {
            let captions = [
                Written {
                    text: first,
                    pasted,
                },
                Written {
                    text: second,
                    pasted: 0,
                },
            ];
            detect(&captions, Duration::from_secs(seconds))
        };
        assert_eq!(signals(cat, 5, dog, 60), []);
        assert_eq!(signals(cat, 999, dog, 60), [Signal::Pasted]);
        assert_eq!(signals(cat, 0, dog, 5), [Signal::Fast]);
        assert_eq!(
            signals(dog, 0, "a dog  runs across a FIELD.", 60),
            [Signal::SameCaption]
        );
        assert_eq!(
            signals(cat, 0, "A dog dog Dog dog, dog", 60),
            [Signal::RepeatedWord]
        );
    }
}

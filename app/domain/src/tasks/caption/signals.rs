//! The quality signals that follow from a worker's captions.

use std::time::Duration;

use itertools::Itertools;

use crate::collect::activity::{Inserted, percent_of};
use crate::collect::likeness::{PlainWords, count_near_identical};
use crate::collect::signals::{self, MAX_WORDS_PER_MINUTE, Signal};

/// Two people may hit on one short caption by chance, but not on one of this many words.
const UNMISTAKABLE_WORDS: usize = 20;

/// A caption, and how it came into its box.
#[derive(Clone, Copy, Debug)]
pub struct Written<'a> {
    pub text: &'a str,
    pub inserted: Inserted,
    pub is_spoken: bool,
    pub was_begun_after_leaving: bool,
}

/// Returns the percentage of the text that was pasted. Pasted text that was deleted again adds no
/// more than its caption's length.
pub fn pasted_percent(captions: &[Written<'_>]) -> usize {
    let length = |caption: &Written<'_>| caption.text.chars().count();
    let pasted: usize = captions
        .iter()
        .map(|caption| caption.inserted.pasted.min(length(caption)))
        .sum();
    (100 * pasted)
        .checked_div(captions.iter().map(length).sum())
        .unwrap_or(0)
}

/// Returns the signals that follow from one submission's captions, written in this much time.
pub fn detect(captions: &[Written<'_>], time: Duration) -> Vec<Signal> {
    let plain: Vec<_> = captions
        .iter()
        .map(|caption| PlainWords::new(caption.text))
        .collect();
    // People speak faster than anyone types.
    let typed = plain
        .iter()
        .zip(captions)
        .filter(|(_, caption)| !caption.is_spoken);
    let total_words: usize = typed.map(|(words, _)| words.count()).sum();
    let is_most = |count| signals::is_most(count, captions.len());
    let after_leaving = captions
        .iter()
        .filter(|caption| caption.was_begun_after_leaving)
        .count();
    let is_half_of_any = |part: fn(Inserted) -> usize| {
        (captions.iter()).any(|caption| percent_of(caption.text, part(caption.inserted)) >= 50)
    };
    let checks = [
        (Signal::Pasted, is_half_of_any(|inserted| inserted.pasted)),
        (Signal::Untyped, is_half_of_any(|inserted| inserted.untyped)),
        (
            Signal::AssistantWords,
            captions
                .iter()
                .any(|caption| opens_like_an_assistant(caption.text)),
        ),
        (
            Signal::Fast,
            total_words as u128 * 60_000 > MAX_WORDS_PER_MINUTE * time.as_millis(),
        ),
        (Signal::SameCaption, !plain.iter().all_unique()),
        (
            Signal::RepeatedWord,
            plain.iter().any(PlainWords::repeats_one_word),
        ),
        (Signal::NearIdentical, is_most(count_near_identical(&plain))),
        (
            Signal::Gibberish,
            plain.iter().any(PlainWords::is_gibberish),
        ),
        (Signal::LeftPage, is_most(after_leaving)),
    ];
    checks
        .into_iter()
        .filter_map(|(signal, applies)| applies.then_some(signal))
        .collect()
}

/// Tells whether a caption speaks to whoever asked for it. It knows only English.
fn opens_like_an_assistant(caption: &str) -> bool {
    const ASSENTS: [&str; 4] = ["certainly", "sure", "of course", "absolutely"];
    const OFFERS: [&str; 3] = ["here is ", "here's ", "here are "];
    const EXCUSES: [&str; 4] = [
        "as an ai ",
        "as an ai,",
        "i'm sorry, but i",
        "i'm unable to",
    ];
    let text = caption.to_lowercase().replace('’', "'");
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let assents = |word: &&str| {
        text.strip_prefix(word)
            .is_some_and(|rest| rest.starts_with(['!', ',']))
    };
    let first_clause = text.split([':', '.', '\n']).next().unwrap_or_default();
    let offers =
        OFFERS.iter().any(|offer| text.starts_with(offer)) && first_clause.contains("description");
    offers || ASSENTS.iter().any(assents) || EXCUSES.iter().any(|excuse| text.starts_with(excuse))
}

/// Tells whether two workers who have these distinct captions in common get [`Signal::SharedText`].
pub fn is_shared_text(common: &[&PlainWords]) -> bool {
    common.len() >= 2
        || common
            .iter()
            .any(|caption| caption.count() >= UNMISTAKABLE_WORDS)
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
                    is_spoken: false,
                    text: first,
                    inserted: Inserted { pasted, untyped: 0 },
                    was_begun_after_leaving: false,
                },
                Written {
                    is_spoken: false,
                    text: second,
                    inserted: Inserted::default(),
                    was_begun_after_leaving: false,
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

    #[test]
    fn an_assistants_opening_is_told_from_a_caption_that_begins_like_it() {
        for text in [
            "Certainly! Here is a dog.",
            "**Sure,** a dog runs",
            "Here’s a detailed description: a dog",
            "As an AI, I cannot",
        ] {
            assert!(opens_like_an_assistant(text), "{text}");
        }
        for text in [
            "Here is a dog. A description hangs by it",
            "Sure-footed goats climb",
            "Certainly the largest dog here",
        ] {
            assert!(!opens_like_an_assistant(text), "{text}");
        }
    }

    #[test]
    fn a_template_random_keys_and_leaving_for_most_photos_each_have_a_signal() {
        let honest = [
            "A cat sleeps on a red sofa by the window",
            "Two men carry a ladder down the street",
            "A plate of rice and beans stands on a table",
            "The bus has stopped in front of a church",
        ];
        let signals = |texts: [&str; 4], after_leaving: usize| {
            let written = |(place, text)| Written {
                is_spoken: false,
                text,
                inserted: Inserted::default(),
                was_begun_after_leaving: place < after_leaving,
            };
            let captions = texts.into_iter().enumerate().map(written).collect_vec();
            detect(&captions, Duration::from_mins(5))
        };
        assert_eq!(signals(honest, 2), []);
        assert_eq!(signals(honest, 3), [Signal::LeftPage]);

        let template = ["cat", "man", "plate", "bus"]
            .map(|thing| format!("This is a nice photo of a {thing}"));
        assert_eq!(
            signals(template.each_ref().map(String::as_str), 0),
            [Signal::NearIdentical]
        );

        let mashed = [
            honest[0],
            honest[1],
            honest[2],
            "asdf jkl qwer sdfg hjkl zxcv uiop lkjh",
        ];
        assert_eq!(signals(mashed, 0), [Signal::Gibberish]);
    }
}

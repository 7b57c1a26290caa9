//! Finds the number in a reply to a question of how many.

use itertools::Itertools;

use super::text::Text;
use crate::benchmarks::options::{Counts, number_in};

/// A reply with one of these has a number that is not worked out here, such as “thirty-two”.
const UNREAD_NUMBERS: [&str; 13] = [
    "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety", "hundred", "thousand",
    "million", "dozen", "half", "pairs",
];
const WORDS_BEFORE_BOUNDS: [&str; 4] = ["least", "most", "over", "under"];
const WORDS_BEFORE_PRONOUNS: [&str; 6] = ["each", "every", "this", "that", "the", "which"];

/// Returns the option whose count is the only number in the text.
pub fn choice_in(counts: &Counts, text: &Text<'_>) -> Option<usize> {
    let mut numbers = Vec::new();
    for (at, word) in text.comparable.iter().enumerate() {
        let is_pronoun = word == "one"
            && (text.follows_one_of(at, &WORDS_BEFORE_PRONOUNS) || text.is_one_of(at + 1, &["of"]));
        let is_after_point =
            at > 0 && text.gap_before(at) == "." && number_in(&text.comparable[at - 1]).is_some();
        match number_in(word) {
            None if text.is_one_of(at, &UNREAD_NUMBERS) => return None,
            Some(0) if is_after_point => {}
            Some(_)
                if is_after_point
                    || is_bound(text, at)
                    || text.denies(&(at..at + 1), |_| false) =>
            {
                return None;
            }
            Some(number) if !is_pronoun => numbers.push(number),
            _ => {}
        }
    }
    let number = numbers.into_iter().all_equal_value().ok()?;
    counts.numbers.iter().position(|&count| count == number)
}

/// Tells whether the number is like those in “at least 3”, “>10”, “10+” and “-3”.
fn is_bound(text: &Text<'_>, at: usize) -> bool {
    let before = text.gap_before(at);
    text.follows_one_of(at, &WORDS_BEFORE_BOUNDS)
        || before.ends_with('-')
        || before.trim_end().ends_with(['<', '>', '≤', '≥'])
        || text.gap_after(at).starts_with('+')
        || text.is_one_of(at + 1, &["or"])
}

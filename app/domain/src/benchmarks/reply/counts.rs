//! Finds the number in a reply to a question of how many.

use itertools::Itertools;

use super::text::Text;
use crate::benchmarks::Options;
use crate::benchmarks::options::{Counts, number_in};

/// A reply with one of these has a number that is not worked out here, such as “thirty-two”.
const UNREAD_NUMBERS: [&str; 18] = [
    "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety", "hundred", "thousand",
    "million", "dozen", "half", "pair", "pairs", "another", "more", "others", "same",
];
/// In a number's clause, these make it a part of the count, as in “3 on each side”.
const SHARING_WORDS: [&str; 5] = ["each", "per", "every", "either", "both"];
const GROUPS: [&str; 6] = ["rows", "columns", "groups", "sets", "stacks", "piles"];
/// With one of these in its clause, a number that comes again is the same count.
const CONCLUDING_WORDS: [&str; 5] = ["so", "thus", "therefore", "total", "altogether"];
const WORDS_BEFORE_BOUNDS: [&str; 4] = ["least", "most", "over", "under"];
const WORDS_BEFORE_PRONOUNS: [&str; 6] = ["each", "every", "this", "that", "the", "which"];
const WORDS_BEFORE_PLACES: [&str; 9] = [
    "around", "at", "in", "on", "near", "beside", "behind", "across", "inside",
];

/// Returns the option whose count is the only one in the text.
pub fn choice_in(options: &Options, counts: &Counts, text: &Text<'_>) -> Option<usize> {
    let option_words = options.words();
    // Where the options count “pairs of socks”, that word is only what is counted.
    let is_in_options = |word: &String| {
        option_words
            .iter()
            .flatten()
            .any(|known| is_same_noun(known, word))
    };
    let mut numbers: Vec<(usize, usize)> = Vec::new();
    for (at, word) in text.comparable.iter().enumerate() {
        let is_pronoun = word == "one"
            && (text.follows_one_of(at, &WORDS_BEFORE_PRONOUNS) || text.is_one_of(at + 1, &["of"]));
        let is_after_point =
            at > 0 && text.gap_before(at) == "." && number_in(&text.comparable[at - 1]).is_some();
        match number_in(word) {
            None if text.is_one_of(at, &UNREAD_NUMBERS) && !is_in_options(word) => return None,
            Some(0) if is_after_point => {}
            Some(_)
                if is_after_point
                    || is_bound(text, at)
                    || text.denies(&(at..at + 1), |_| false) =>
            {
                return None;
            }
            // “4 (four)” is one number.
            Some(number)
                if text.gap_before(at).contains('(')
                    && numbers.last().is_some_and(|&last| last == (at - 1, number)) => {}
            Some(number) if !is_pronoun => numbers.push((at, number)),
            _ => {}
        }
    }

    let (&(first, count), others) = numbers.split_first()?;
    let is_shared = text
        .clause_around(&(first..first + 1))
        .any(|at| text.is_one_of(at, &SHARING_WORDS) && !is_in_options(&text.comparable[at]));
    let counted = &option_words[0][counts.place + 1..];
    let counts_the_thing = |at: usize| {
        let next_words = text.comparable[at + 1..].iter().take(2);
        next_words
            .cartesian_product(counted)
            .any(|(word, known)| is_same_noun(word, known))
    };
    // A further number must only say where the things are, as in “6 chairs around one table”.
    let gives_a_place = |&(at, number): &(usize, usize)| {
        text.follows_one_of(at, &WORDS_BEFORE_PLACES)
            && !counts_the_thing(at)
            && (number == 1 || counts_the_thing(first))
    };
    let restates_it = |&(at, number): &(usize, usize)| {
        let clause = text.clause_around(&(at..at + 1));
        // The word may be set off by a comma, as in “Thus, there are 3”.
        let mut nearby = clause.start.saturating_sub(1)..clause.end;
        number == count
            && clause.start > first
            && (text.follows_one_of(at, &["the", "these", "all"])
                || nearby.any(|at| text.is_one_of(at, &CONCLUDING_WORDS)))
    };
    let counts_groups =
        text.is_one_of(first + 1, &GROUPS) && !is_in_options(&text.comparable[first + 1]);
    if is_shared
        || counts_groups
        || !others
            .iter()
            .all(|other| gives_a_place(other) || restates_it(other))
    {
        return None;
    }
    counts.numbers.iter().position(|&number| number == count)
}

fn is_same_noun(one: &str, other: &str) -> bool {
    one.trim_end_matches(['e', 's']) == other.trim_end_matches(['e', 's'])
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

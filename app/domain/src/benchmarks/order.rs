//! The order in which people and models get a benchmark's items, and each item's options.

use itertools::Itertools;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::Options;
use super::options::words_of;

const SEED: u64 = 0;

const WORDS_BETWEEN_LETTERS: [&str; 8] = [
    "both", "and", "or", "neither", "nor", "only", "option", "options",
];
const ENDINGS_ABOUT_OTHERS: [&str; 4] = ["the above", "of these", "of them", "the options"];

/// Returns the random number that gives an item its place among the items, and its options their
/// order. It is the same in every install, so that a sample can be repeated.
pub fn place_of_item(position: usize) -> u32 {
    StdRng::seed_from_u64(SEED + position as u64).random()
}

impl Options {
    /// Lists the options' places in the file, in the order in which they are shown. They are shuffled,
    /// since a file may always have the right one first, unless that would change what they mean.
    pub fn shown_order(&self, place: u32) -> Vec<usize> {
        let mut order = (0..self.texts().len()).collect_vec();
        if let Some(counts) = self.counts() {
            order.sort_by_key(|&choice| counts.numbers[choice]);
        } else if !self.texts().iter().any(|text| self.names_letters(text)) {
            // “None of the above” keeps its place, and so do the options after it.
            let is_about_others = |words: &Vec<String>| {
                let text = words.join(" ");
                ENDINGS_ABOUT_OTHERS
                    .iter()
                    .any(|ending| text.ends_with(ending))
                    && ["none", "all", "both", "neither", "any"].contains(&words[0].as_str())
            };
            let movable = self
                .words()
                .iter()
                .position(is_about_others)
                .unwrap_or(order.len());
            order[..movable].shuffle(&mut StdRng::seed_from_u64(place.into()));
        }
        order
    }

    /// Tells whether an option is like “B” or “Both A and C”.
    fn names_letters(&self, text: &str) -> bool {
        let is_letter = |word: &str| {
            (0..self.texts().len()).any(|place| word.chars().eq([Self::letter(place)]))
        };
        let mut others = words_of(text)
            .filter(|word| !WORDS_BETWEEN_LETTERS.contains(&word.comparable().as_str()))
            .peekable();
        others.peek().is_some() && others.all(|word| is_letter(word.text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::benchmarks::options::tests::options;

    /// Counts how often each option is shown first, in 600 items.
    fn times_first(texts: &[&str]) -> Vec<usize> {
        let mut times = vec![0; texts.len()];
        for position in 0..600 {
            times[options(texts).shown_order(place_of_item(position))[0]] += 1;
        }
        times
    }

    #[test]
    fn each_option_comes_first_about_as_often() {
        for texts in [
            &["True", "False"][..],
            &["A cat above", "A cat below", "A dog"],
        ] {
            let even = 600 / texts.len();
            assert!(
                times_first(texts)
                    .iter()
                    .all(|times| times.abs_diff(even) < 45)
            );
        }
    }

    #[test]
    fn options_whose_meaning_rests_on_their_order_keep_it() {
        for place in 0..20 {
            let order = |texts: &[&str]| options(texts).shown_order(place);
            assert_eq!(order(&["3 cups", "1 cup", "2 cups"]), [1, 2, 0]);
            assert_eq!(order(&["A cat", "A dog", "Both A and B"]), [0, 1, 2]);
            assert_eq!(order(&["A cat", "A dog", "None of the above."])[2], 2);
        }
        assert!(times_first(&["A cat", "A dog", "None of the above."])[1] > 250);
    }
}

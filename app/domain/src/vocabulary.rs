//! The words, and pairs of words, that one side's captions use more than the other's.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::redaction::has_placeholder;
use crate::report::Figure;
use crate::results::figures::p_figure;
use crate::segment::Segment;
use crate::stats::permutation::SIGNIFICANCE;
use crate::stats::permutation::features::{self, Unit};
use crate::stats::real;
use crate::study::lexicon::{Lexicon, ReasoningType};
use crate::type_name::TypeName;
use crate::words::{composed, is_han_or_kana, lower_case, truncate, words};

/// This many captions of each side are read.
pub const MAX_CAPTIONS: usize = 5_000;
/// The commonest are tested, of those that occur at least [`FEWEST_USES`] times.
pub const MAX_TERMS: usize = 3_000;
pub const FEWEST_USES: usize = 5;
/// A table has this many for each side of a comparison.
pub const MOST_SHOWN: usize = 25;
/// A pair of two such words is still short enough for a keyword.
const LONGEST_WORD: usize = 29;
/// The prior weighs as much as this many words.
const PRIOR_WORDS: f64 = 500.0;
/// An example has this many words on each side of its term.
const WORDS_AROUND: usize = 6;

/// The texts of each unit of each side that could have changed places.
pub type Stratum<'a> = [Vec<Vec<&'a str>>; 2];

#[derive(Clone, Debug, PartialEq)]
pub struct WordDifference {
    pub word: String,
    /// For the first side and the second.
    pub per_1000_words: [f64; 2],
    /// Monroe, Colaresi and Quinn's log-odds with an informative prior, in standard errors.
    pub score: f64,
    pub p_adjusted: f64,
    /// From the side that uses it more.
    pub example: String,
}

impl WordDifference {
    pub fn is_more_in_first(&self) -> bool {
        self.per_1000_words[0] > self.per_1000_words[1]
    }

    pub fn marked_example(&self) -> Vec<Segment> {
        let own = ReasoningType {
            name: TypeName::default(),
            keywords: vec![self.word.clone()],
            guide: String::new(),
            is_exploratory: false,
        };
        Lexicon { types: vec![own] }
            .finder()
            .mark(&self.example, None)
    }

    /// Returns its two rates and its p.
    pub fn figures(&self) -> [Figure; 3] {
        let [first, second] = self.per_1000_words.map(|rate| Figure::real(Some(rate), 1));
        [first, second, p_figure(Some(self.p_adjusted))]
    }
}

/// Keeps the first few that each side uses more, without the pairs that only repeat one of its words.
pub fn most_telling(all: &[WordDifference]) -> impl Iterator<Item = &WordDifference> {
    [true, false].into_iter().flat_map(|side| {
        let of_side = all.iter().filter(move |one| one.is_more_in_first() == side);
        let words: HashSet<_> = of_side.clone().map(|one| one.word.as_str()).collect();
        let repeats = move |one: &WordDifference| {
            one.word
                .split_once(' ')
                .is_some_and(|(first, second)| words.contains(first) || words.contains(second))
        };
        of_side.filter(move |one| !repeats(one)).take(MOST_SHOWN)
    })
}

/// Returns those that differ clearly, the most telling first. Each p is multiplied by the number of `comparisons`.
pub fn differences(strata: &[Stratum<'_>], comparisons: usize, seed: u64) -> Vec<WordDifference> {
    let mut vocabulary = Vocabulary::default();
    let mut count_side = |side: usize, units: &[Vec<&'_ str>]| {
        units
            .iter()
            .map(|texts| vocabulary.count(side, texts))
            .collect_vec()
    };
    let mut units = strata
        .iter()
        .map(|sides| [0, 1].map(|side| count_side(side, &sides[side])))
        .collect_vec();
    let tested = vocabulary.commonest();
    let places: HashMap<usize, usize> = tested.iter().map(|&(_, number)| number).zip(0..).collect();
    for unit in units.iter_mut().flatten().flatten() {
        unit.values = unit
            .values
            .iter()
            .filter_map(|(number, uses)| Some((*places.get(number)?, *uses)))
            .collect();
    }
    let p_values = features::adjusted_p_values(&units, tested.len(), seed)
        .into_iter()
        .map(|p| p * real(comparisons));
    let clear = tested
        .into_iter()
        .zip(p_values)
        .filter(|&((_, number), p)| p < SIGNIFICANCE && vocabulary.differs_by_caption(number));
    let described = clear.map(|((term, number), p)| vocabulary.describe(term, number, p));
    described
        .sorted_by(|a, b| b.score.abs().total_cmp(&a.score.abs()))
        .collect()
}

#[derive(Default)]
struct Vocabulary {
    numbers: HashMap<String, usize>,
    /// By the terms' numbers, for each side.
    uses: Vec<[Uses; 2]>,
    words: [usize; 2],
    captions: [usize; 2],
}

#[derive(Clone, Default)]
struct Uses {
    count: usize,
    example: Option<String>,
}

impl Vocabulary {
    fn count(&mut self, side: usize, texts: &[&str]) -> Unit {
        let mut numbers = Vec::new();
        let mut length = 0;
        for text in texts {
            let text = composed(text);
            let runs = words(&text).collect_vec();
            length += runs.len();
            for (place, term) in terms(&text) {
                let next = self.numbers.len();
                let number = *self.numbers.entry(term).or_insert(next);
                self.uses.resize_with(self.numbers.len(), Default::default);
                let uses = &mut self.uses[number][side];
                uses.count += 1;
                uses.example.get_or_insert_with(|| excerpt(&runs, place));
                numbers.push(number);
            }
        }
        self.words[side] += length;
        self.captions[side] += texts.len();
        numbers.sort_unstable();
        Unit {
            size: real(length),
            values: numbers
                .into_iter()
                .dedup_with_count()
                .map(|(uses, number)| (number, real(uses)))
                .collect(),
        }
    }

    fn commonest(&self) -> Vec<(&str, usize)> {
        let total = |number: usize| self.uses[number][0].count + self.uses[number][1].count;
        let common = self
            .numbers
            .iter()
            .filter(|&(_, &number)| total(number) >= FEWEST_USES);
        let ranked = common
            .map(|(term, &number)| (term.as_str(), number))
            .sorted_by_key(|&(term, number)| (Reverse(total(number)), term));
        ranked.take(MAX_TERMS).collect()
    }

    /// A word that stands once in every caption is rarer in longer ones, and that is only their length. So its
    /// uses for each caption must differ too, and as a ratio at least half as far as those for each word.
    fn differs_by_caption(&self, number: usize) -> bool {
        let growth = |sizes: [usize; 2]| {
            let [first, second] =
                [0, 1].map(|side| real(self.uses[number][side].count) / real(sizes[side]));
            (first / second).ln()
        };
        let by_word = growth(self.words);
        by_word.signum() * growth(self.captions) >= by_word.abs() / 2.0
    }

    fn describe(&self, term: &str, number: usize, p_adjusted: f64) -> WordDifference {
        let uses = [0, 1].map(|side| real(self.uses[number][side].count));
        let words = self.words.map(real);
        let prior = PRIOR_WORDS * (uses[0] + uses[1]) / (words[0] + words[1]);
        let log_odds = |side: usize| {
            ((uses[side] + prior) / (words[side] + PRIOR_WORDS - uses[side] - prior)).ln()
        };
        let per_1000_words = [0, 1].map(|side| 1000.0 * uses[side] / words[side]);
        let higher = usize::from(per_1000_words[1] >= per_1000_words[0]);
        WordDifference {
            word: term.into(),
            per_1000_words,
            score: (log_odds(0) - log_odds(1))
                / ((uses[0] + prior).recip() + (uses[1] + prior).recip()).sqrt(),
            p_adjusted,
            example: self.uses[number][higher]
                .example
                .clone()
                .unwrap_or_default(),
        }
    }
}

/// Lists the words in lower case, and the pairs that no punctuation divides, each with the place of its last word.
fn terms(text: &str) -> Vec<(usize, String)> {
    // Marks such as Hindi's virama end a word, and are no letters.
    let is_punctuation = |c: char| {
        !c.is_alphanumeric()
            && (c < '\u{300}'
                || matches!(c, '।' | '،' | '؟' | '\u{2000}'..='\u{30FF}' | '\u{FF00}'..))
    };
    let mut all = Vec::new();
    let mut before: Option<String> = None;
    let mut rest = text;
    for (place, run) in words(text).enumerate() {
        // A lone symbol is no word, and divides the two beside it.
        let (skipped, after) = rest.split_once(run).unwrap_or_default();
        rest = after;
        before.take_if(|_| !skipped.trim().is_empty());
        let word = lower_case(run.trim_matches(is_punctuation)).replace('’', "'");
        if has_placeholder(run)
            || word.contains([',', '*', '|', ';'])
            || word.chars().count() > LONGEST_WORD
        {
            before = None;
            continue;
        }
        if let Some(before) = before.take().filter(|_| !run.starts_with(is_punctuation)) {
            let space = if word.starts_with(is_han_or_kana) && before.starts_with(is_han_or_kana) {
                ""
            } else {
                " "
            };
            all.push((place, format!("{before}{space}{word}")));
        }
        before = (!run.ends_with(is_punctuation)).then(|| word.clone());
        all.push((place, word));
    }
    all
}

fn excerpt(runs: &[&str], place: usize) -> String {
    let (start, end) = (
        place.saturating_sub(WORDS_AROUND),
        runs.len().min(place + WORDS_AROUND + 1),
    );
    let shown = runs[start..end]
        .iter()
        .map(|run| truncate(run, LONGEST_WORD + 2));
    let cut = |is_cut: bool| is_cut.then_some("…");
    cut(start > 0)
        .into_iter()
        .chain(shown)
        .chain(cut(end < runs.len()))
        .join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_pair_reaches_across_punctuation() {
        let found = terms("A dog’s bed. “Red” [id] cup 两只 & İzmir")
            .into_iter()
            .map(|(_, term)| term)
            .collect_vec();
        assert_eq!(
            found,
            [
                "a",
                "a dog's",
                "dog's",
                "dog's bed",
                "bed",
                "red",
                "cup",
                "cup 两",
                "两",
                "两只",
                "只",
                "İzmir"
            ]
        );
    }

    #[test]
    fn a_further_word_makes_no_other_rarer() {
        let stratum = [vec![vec!["a dog, outside"; 10]], vec![vec!["a dog"; 10]]];
        let found = differences(&vec![stratum; 10], 1, 0);
        assert_eq!(found.iter().map(|one| &one.word).collect_vec(), ["outside"]);
    }

    #[test]
    fn one_workers_favourite_word_is_no_finding() {
        let stratum = |worker: usize| {
            let text = if worker == 0 {
                "two lovely lovely dogs"
            } else {
                "two dogs"
            };
            [vec![vec![text; 10]], vec![vec!["some dogs"; 10]]]
        };
        let found = differences(&(0..10).map(stratum).collect_vec(), 1, 0);
        let words = found
            .iter()
            .map(|one| (one.word.as_str(), one.is_more_in_first()))
            .sorted()
            .collect_vec();
        assert_eq!(
            words,
            [
                ("some", false),
                ("some dogs", false),
                ("two", true),
                ("two dogs", true)
            ]
        );
    }
}

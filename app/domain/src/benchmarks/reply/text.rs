//! A reply as words and clauses, and whether it denies what it names.

use std::ops::Range;

use itertools::Itertools;

use crate::benchmarks::options::{Word, words_of};

/// What follows one of these in its clause is not the answer. The “t” is that of “isn’t”.
const DENYING_WORDS: [&str; 17] = [
    "doubt",
    "worst",
    "least",
    "partly",
    "partially",
    "hardly",
    "not",
    "t",
    "no",
    "cannot",
    "never",
    "neither",
    "nor",
    "unlike",
    "than",
    "except",
    "out",
];
/// These deny what comes before them in the clause too.
const REJECTING_WORDS: [&str; 3] = ["wrong", "incorrect", "false"];
const CLAUSE_OPENERS: [&str; 8] = [
    "because", "since", "as", "but", "while", "though", "so", "which",
];
/// These keep a list in one clause, as in “not A, or B”.
const JOINING_WORDS: [&str; 3] = ["and", "or", "nor"];

pub struct Text<'a> {
    whole: &'a str,
    pub words: Vec<Word<'a>>,
    pub comparable: Vec<String>,
}

impl<'a> Text<'a> {
    pub fn new(whole: &'a str) -> Self {
        let words = words_of(whole).collect_vec();
        Self {
            whole,
            comparable: words.iter().map(|word| word.comparable()).collect(),
            words,
        }
    }

    /// Returns the spaces and the punctuation between a word and the one before it.
    pub fn gap_before(&self, at: usize) -> &str {
        let start = at
            .checked_sub(1)
            .map_or(0, |previous| self.words[previous].end());
        &self.whole[start
            ..self
                .words
                .get(at)
                .map_or(self.whole.len(), |word| word.start)]
    }

    pub fn gap_after(&self, at: usize) -> &str {
        self.gap_before(at + 1)
    }

    /// Tells whether there is a word in this place, and it is one of `words`.
    pub fn is_one_of(&self, at: usize, words: &[&str]) -> bool {
        self.comparable
            .get(at)
            .is_some_and(|word| words.contains(&word.as_str()))
    }

    pub fn follows_one_of(&self, at: usize, words: &[&str]) -> bool {
        at > 0 && self.gap_before(at) == " " && self.is_one_of(at - 1, words)
    }

    pub fn begins_sentence(&self, at: usize) -> bool {
        at == 0 || self.gap_before(at).contains(['.', '!', '?', '…', '\n'])
    }

    /// Tells whether the text denies what these words name. A word that `is_quoted` is part of an
    /// option, whose own “not” denies nothing.
    pub fn denies(&self, named: &Range<usize>, is_quoted: impl Fn(usize) -> bool) -> bool {
        let Range { start, end } = self.clause_around(named);
        let is_said = |at: usize, words: &[&str]| !is_quoted(at) && self.is_one_of(at, words);
        // In “(B) The hill is not flat”, the “not” is about the hill. Only one right after the verb counts.
        let verb = (named.end..end)
            .find(|&at| !self.is_list_item(at) && !self.is_one_of(at, &JOINING_WORDS));
        let is_verb_denied = verb.is_some_and(|verb| {
            is_said(verb, &["cannot"])
                || is_said(verb + 1, &["t"])
                || is_said(verb, &["is", "are", "does", "do", "would"])
                    && is_said(verb + 1, &["not"])
        });
        (start..named.start).any(|at| is_said(at, &DENYING_WORDS))
            || (start..end).any(|at| is_said(at, &REJECTING_WORDS))
            || is_verb_denied
    }

    /// Returns the places of the words in the clause that holds these.
    pub fn clause_around(&self, words: &Range<usize>) -> Range<usize> {
        let start = (1..=words.start).rfind(|&at| self.begins_clause(at));
        let end = (words.end..self.words.len()).find(|&at| self.begins_clause(at));
        start.unwrap_or(0)..end.unwrap_or(self.words.len())
    }

    fn is_list_item(&self, at: usize) -> bool {
        self.words[at].text.len() == 1
    }

    fn begins_clause(&self, at: usize) -> bool {
        let gap = self.gap_before(at);
        let continues_list = self.is_list_item(at - 1)
            && (self.is_list_item(at) || self.is_one_of(at, &JOINING_WORDS));
        let is_after_stop =
            gap.contains(['.', ';', ':', '!', '?', '\n']) || gap.contains(',') && !continues_list;
        // “A. Incorrect” is one statement, and “A (not B)” is two.
        is_after_stop && !self.is_one_of(at, &REJECTING_WORDS)
            || gap.contains('(') && self.is_one_of(at, &DENYING_WORDS)
            || self.is_one_of(at, &CLAUSE_OPENERS)
    }
}

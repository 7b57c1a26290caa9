//! The reasoning types, their keywords, and the rule that finds a keyword in a caption.
//!
//! A keyword matches whole words, in any letter case, with any white space inside a phrase and
//! either kind of apostrophe. A word ends where letters, digits and `_` end. `n't` is a suffix.

use std::ops::Range;

const PAPER: [(&str, &[&str]); 4] = [
    ("spatial", &["on top of", "under", "left of", "right of"]),
    (
        "counting",
        &[
            "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "2", "3", "4",
            "5", "6", "7", "8", "9", "10",
        ],
    ),
    ("negation", &["not", SUFFIX]),
    ("temporal", &["before", "after"]),
];

const SUFFIX: &str = "n't";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lexicon {
    pub types: Vec<ReasoningType>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReasoningType {
    pub name: String,
    /// In lower case, with single spaces and straight apostrophes.
    pub keywords: Vec<String>,
}

/// One occurrence of a keyword.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match<'a> {
    pub keyword: &'a str,
    pub range: Range<usize>,
}

/// A piece of a caption, and whether it is a keyword.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub text: String,
    pub is_keyword: bool,
}

impl Lexicon {
    pub fn paper() -> Self {
        let reasoning_type = |(name, keywords): (&str, &[&str])| ReasoningType {
            name: name.to_owned(),
            keywords: keywords.iter().map(|&keyword| keyword.to_owned()).collect(),
        };
        Self { types: PAPER.into_iter().map(reasoning_type).collect() }
    }

    pub fn get(&self, name: &str) -> Option<&ReasoningType> {
        self.types.iter().find(|reasoning_type| reasoning_type.name == name)
    }
}

impl ReasoningType {
    /// Every occurrence of every keyword, by where it starts.
    pub fn matches<'a>(&'a self, text: &str) -> impl Iterator<Item = Match<'a>> {
        text.char_indices().flat_map(move |(start, _)| {
            let starts_word = !text[..start].ends_with(is_word_char);
            let possible = self.keywords.iter().filter(move |word| starts_word || *word == SUFFIX);
            possible.filter_map(move |keyword| {
                let length = match_length(keyword, &text[start..])?;
                Some(Match { keyword, range: start..start + length })
            })
        })
    }

    /// The distinct keywords in `text`, in order of appearance. It is a hit if there are any.
    pub fn keywords_in(&self, text: &str) -> Vec<&str> {
        let mut keywords = Vec::new();
        for found in self.matches(text) {
            if !keywords.contains(&found.keyword) {
                keywords.push(found.keyword);
            }
        }
        keywords
    }

    /// `text` cut into keywords and the stretches between them.
    pub fn mark(&self, text: &str) -> Vec<Segment> {
        let mut segments = Vec::new();
        let mut push = |range: Range<usize>, is_keyword| {
            if !range.is_empty() {
                segments.push(Segment { text: text[range].to_owned(), is_keyword });
            }
        };
        let mut done = 0;
        for Match { range, .. } in self.matches(text) {
            push(done..range.start, false);
            push(done.max(range.start)..range.end, true);
            done = done.max(range.end);
        }
        push(done..text.len(), false);
        segments
    }
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// How many bytes at the start of `text` spell `keyword` and end a word.
fn match_length(keyword: &str, text: &str) -> Option<usize> {
    let mut rest = text;
    for wanted in keyword.chars() {
        rest = match wanted {
            ' ' => rest.strip_prefix(char::is_whitespace)?.trim_start(),
            '\'' => rest.strip_prefix(['\'', '’'])?,
            _ => rest.strip_prefix(|c: char| c.to_lowercase().eq([wanted]))?,
        };
    }
    (!rest.starts_with(is_word_char)).then_some(text.len() - rest.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use regex::Regex;

    use super::*;
    use crate::domain::seeded;

    fn found(text: &str) -> Vec<String> {
        let lexicon = Lexicon::paper();
        lexicon.types.iter().flat_map(|t| t.keywords_in(text)).map(str::to_owned).collect()
    }

    #[test]
    fn finds_whole_words_only() {
        assert!(found("Tennis, another afternoon: 20 thunderclouds, two_tone, twoé").is_empty());
        assert_eq!(found("TWO cups On\n top  of 10-inch tiles"), ["on top of", "two", "10"]);
        assert_eq!(found("It isn’t day, isn't night, (not) dusk"), ["n't", "not"]);
    }

    #[test]
    fn marking_keeps_the_whole_caption() {
        let lexicon = Lexicon::paper();
        let segments = lexicon.get("negation").unwrap().mark("Not wet, isn’t dry");
        let pieces: Vec<_> = segments.iter().map(|s| (s.text.as_str(), s.is_keyword)).collect();
        assert_eq!(pieces, [("Not", true), (" wet, is", false), ("n’t", true), (" dry", false)]);
    }

    #[test]
    fn agrees_with_plain_regular_expressions() {
        let patterns = [
            r"\b(on\s+top\s+of|under|left\s+of|right\s+of)\b",
            r"\b(two|three|four|five|six|seven|eight|nine|ten|[2-9]|10)\b",
            r"\bnot\b|n['’]t\b",
            r"\b(before|after)\b",
        ]
        .map(|pattern| Regex::new(&format!("(?i){pattern}")).unwrap());
        let lexicon = Lexicon::paper();
        let pieces = "(on|TOP|of|Under|left|Two|ten|1|0|7|not|n|'|’|t|after|é|猫|_|-|🐱| | |\n|\u{a0}){0,14}";

        proptest!(seeded(), |(text in pieces)| {
            for (reasoning_type, pattern) in lexicon.types.iter().zip(&patterns) {
                let ours: Vec<_> = reasoning_type.matches(&text).map(|found| found.range).collect();
                let theirs: Vec<_> = pattern.find_iter(&text).map(|found| found.range()).collect();
                prop_assert_eq!(ours, theirs);
            }
        });
    }
}

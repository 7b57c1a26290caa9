//! The reasoning types, their keywords, and the rule that finds a keyword in a caption.
//!
//! A keyword matches whole words, in any letter case, with any white space inside a phrase and
//! either kind of apostrophe. A word ends where letters, digits and `_` end. `n't` is a suffix.

use std::ops::Range;

use super::review::Segment;

/// Each type's name, keywords and guide.
const PAPER: [(&str, &str, &str); 4] = [
    (
        "spatial",
        "on top of,under,left of,right of",
        "The words place one thing relative to another, and the photo agrees.\n\n\
         - **True:** “a cat *under* the table”, if it is there.\n\
         - **Not that sense:** “hats *under* $25”, “*under* construction”.\n\
         - **Not so in the image:** the cat is on the table.",
    ),
    (
        "counting",
        "two,three,four,five,six,seven,eight,nine,ten,2,3,4,5,6,7,8,9,10",
        "The number counts things that can be seen, and the count is right.\n\n\
         - **True:** “*three* ducks”, if there are three.\n\
         - **Not that sense:** “bus number *7*”, “at *ten* o’clock”.\n\
         - **Not so in the image:** there are four ducks.",
    ),
    (
        "negation",
        "not,n't",
        "The words deny something of the scene, and the photo agrees.\n\n\
         - **True:** “it is *not* raining”, on a dry day.\n\
         - **Not that sense:** “I do*n’t* know”, or a sign that reads “do *not* enter”.\n\
         - **Not so in the image:** it is plainly raining.",
    ),
    (
        "temporal",
        "before,after",
        "The words order events in time, and the photo bears that out.\n\n\
         - **True:** “a wet street *after* rain”.\n\
         - **Not that sense:** “she stands *before* the gate”, “he looks *after* the dog”.\n\
         - **Not so in the image:** nothing suggests that it has rained.",
    ),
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
    /// Markdown that tells reviewers what counts.
    pub guide: String,
}

/// One occurrence of a keyword.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match<'a> {
    pub keyword: &'a str,
    pub range: Range<usize>,
}

impl Lexicon {
    pub fn paper() -> Self {
        let reasoning_type = |(name, keywords, guide): (&str, &str, &str)| ReasoningType {
            name: name.to_owned(),
            keywords: keywords.split(',').map(str::to_owned).collect(),
            guide: guide.to_owned(),
        };
        Self { types: PAPER.into_iter().map(reasoning_type).collect() }
    }

    pub fn get(&self, name: &str) -> Option<&ReasoningType> {
        self.types.iter().find(|reasoning_type| reasoning_type.name == name)
    }

    /// `text` cut into keywords and the stretches between them: those of one type, or of all.
    pub fn mark(&self, text: &str, only: Option<&str>) -> Vec<Segment> {
        let mut segments = Vec::new();
        let mut push = |range: Range<usize>, is_keyword| {
            if !range.is_empty() {
                segments.push(Segment { text: text[range].to_owned(), is_keyword });
            }
        };
        let types = self.types.iter().filter(|own| only.is_none_or(|name| own.name == name));
        let mut found: Vec<_> = types.flat_map(|own| own.matches(text)).collect();
        found.sort_by_key(|found| found.range.start);
        let mut done = 0;
        for Match { range, .. } in found {
            push(done..range.start, false);
            push(done.max(range.start)..range.end, true);
            done = done.max(range.end);
        }
        push(done..text.len(), false);
        segments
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
        let segments = lexicon.mark("Not wet, isn’t dry", Some("negation"));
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

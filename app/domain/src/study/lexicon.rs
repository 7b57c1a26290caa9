//! The reasoning types and their keywords, and finding those in a caption by `tacit_matcher`'s rule.

use std::ops::Range;

use itertools::Itertools;
use tacit_matcher::{Matcher, composed};

use super::known_types::{PAPER, READY_MADE};
use crate::segment::Segment;
use crate::type_name::TypeName;
use crate::words::count_words;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lexicon {
    pub types: Vec<ReasoningType>,
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ReasoningType {
    pub name: TypeName,
    /// These are in lower case, with single spaces and straight apostrophes.
    pub keywords: Vec<String>,
    /// This is Markdown that tells reviewers what counts.
    pub guide: String,
    /// It was found in the study's own captions, which therefore cannot confirm it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_exploratory: bool,
}

impl Lexicon {
    /// Returns the paper's four types.
    pub fn paper() -> Self {
        Self {
            types: PAPER.map(Into::into).into(),
        }
    }

    /// Returns the further types that a study can take by name.
    pub fn ready_made() -> Self {
        Self {
            types: READY_MADE.map(Into::into).into(),
        }
    }

    /// Returns the lexicon of a study that looks for no keywords.
    pub fn none() -> Self {
        Self { types: Vec::new() }
    }

    pub fn get(&self, name: &str) -> Option<&ReasoningType> {
        self.types
            .iter()
            .find(|reasoning_type| reasoning_type.name == name)
    }

    /// Returns whether both find the same hits, whatever their guides say.
    pub fn has_keywords_of(&self, other: &Self) -> bool {
        let mut pairs = self.types.iter().zip(&other.types);
        self.types.len() == other.types.len()
            && pairs
                .all(|(ours, theirs)| ours.name == theirs.name && ours.keywords == theirs.keywords)
    }

    /// Prepares the lexicon for searching.
    pub fn finder(&self) -> Finder {
        let places = self
            .types
            .iter()
            .enumerate()
            .flat_map(|(of_type, reasoning_type)| {
                (0..reasoning_type.keywords.len()).map(move |index| Keyword { of_type, index })
            });
        Finder {
            matcher: Matcher::new(
                self.types
                    .iter()
                    .flat_map(|reasoning_type| &reasoning_type.keywords),
            ),
            places: places.collect(),
            lexicon: self.clone(),
        }
    }
}

/// A keyword, named by its type's index in the lexicon and its index in that type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Keyword {
    pub of_type: usize,
    pub index: usize,
}

/// What a text holds of one type.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Matches {
    /// The distinct keywords, in the lexicon's order.
    pub keywords: Vec<String>,
    /// How many occurrences follow the first. Keywords that overlap are one occurrence.
    pub repeats: usize,
}

/// A lexicon that is ready to search with. Studies and audits both find their hits through it.
#[derive(Clone, Debug)]
pub struct Finder {
    pub lexicon: Lexicon,
    matcher: Matcher,
    /// This says where each of the matcher's keywords is in the lexicon.
    places: Vec<Keyword>,
}

impl Finder {
    /// Leaves the distinct keywords of `text` in `found`, in the lexicon's order, and returns its
    /// number of words. It allocates nothing once `found` has room.
    #[inline]
    pub fn distinct(&self, text: &str, found: &mut Vec<Keyword>) -> usize {
        found.clear();
        let words = self
            .matcher
            .scan(text, |keyword, _| found.push(self.places[keyword]));
        if found.len() > 1 {
            found.sort_unstable();
            found.dedup();
        }
        words.unwrap_or_else(|| count_words(text))
    }

    /// Returns each type's keywords in `text`. The text is a hit of each type that has any.
    pub fn keywords(&self, text: &str) -> Vec<Vec<String>> {
        let by_type = self.matches(text).into_iter();
        by_type.map(|matches| matches.keywords).collect()
    }

    /// Does as [`Self::keywords`], and also counts their occurrences.
    pub fn matches(&self, text: &str) -> Vec<Matches> {
        let mut found = Vec::new();
        self.matcher.scan(text, |keyword, range| {
            found.push((self.places[keyword], range));
        });
        found.sort_unstable_by_key(|(keyword, range)| (keyword.of_type, range.start));
        let mut by_type = vec![Matches::default(); self.lexicon.types.len()];
        for of_type in found.chunk_by(|(a, _), (b, _)| a.of_type == b.of_type) {
            let (first, first_range) = &of_type[0];
            let matches = &mut by_type[first.of_type];
            let mut end = first_range.end;
            for (_, range) in &of_type[1..] {
                matches.repeats += usize::from(range.start >= end);
                end = end.max(range.end);
            }
            let known = &self.lexicon.types[first.of_type].keywords;
            let indices = of_type
                .iter()
                .map(|(keyword, _)| keyword.index)
                .sorted()
                .dedup();
            matches.keywords = indices.map(|index| known[index].clone()).collect();
        }
        by_type
    }

    /// Divides `text` into keywords and the stretches between them. With `only`, just that type's
    /// keywords are marked.
    pub fn mark(&self, text: &str, only: Option<&str>) -> Vec<Segment> {
        let text = &*composed(text);
        let mut found = Vec::new();
        self.matcher.scan(text, |keyword, range| {
            let name = &self.lexicon.types[self.places[keyword].of_type].name;
            if only.is_none_or(|only| name == only) {
                found.push(range);
            }
        });
        found.sort_by_key(|range| range.start);

        let mut segments = Vec::new();
        let mut push = |range: Range<usize>, is_keyword| {
            if !range.is_empty() {
                segments.push(Segment {
                    text: text[range].to_owned(),
                    is_keyword,
                });
            }
        };
        let mut done = 0;
        for range in found {
            push(done..range.start, false);
            push(done.max(range.start)..range.end, true);
            done = done.max(range.end);
        }
        push(done..text.len(), false);
        segments
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use regex::Regex;

    use super::*;
    use crate::seeded;

    #[test]
    fn finds_whole_words_only() {
        let found = |text| Lexicon::paper().finder().keywords(text).concat();
        assert!(found("Tennis, another afternoon: 20 thunderclouds, two_tone, twoé").is_empty());
        assert_eq!(
            found("TWO cups On\n top  of 10-inch tiles"),
            ["on top of", "two", "10"]
        );
        assert_eq!(
            found("It isn’t day, isn't night, (not) dusk"),
            ["not", "n't"]
        );
    }

    #[test]
    fn every_occurrence_counts_and_keywords_that_overlap_count_once() {
        let mut lexicon = Lexicon::paper();
        lexicon.types[0].keywords.push("top".into());
        let matches = lexicon
            .finder()
            .matches("Two cups on top of two or 3 trays, not more");
        let repeats = matches.iter().map(|matches| matches.repeats).collect_vec();
        assert_eq!(repeats, [0, 2, 0, 0]);
        assert_eq!(matches[0].keywords, ["on top of", "top"]);
    }

    fn found_by(keywords: &[&str], text: &str) -> Vec<String> {
        let mut lexicon = Lexicon::paper();
        lexicon.types.truncate(1);
        lexicon.types[0].keywords = keywords.iter().map(|&keyword| keyword.into()).collect();
        let marked = lexicon.finder().mark(text, None).into_iter();
        marked
            .filter(|segment| segment.is_keyword)
            .map(|segment| segment.text)
            .collect()
    }

    #[test]
    fn a_keyword_without_spaces_matches_anywhere_and_lets_a_digit_touch_its_script() {
        assert_eq!(
            found_by(&["下面", "2"], "桌子下面有2只猫，和12只狗"),
            ["下面", "2"]
        );
        assert_eq!(found_by(&["สอง"], "มีแมวสองตัว"), ["สอง"]);
        assert!(found_by(&["2"], "有2只猫").is_empty());
    }

    #[test]
    fn a_prefix_marks_its_whole_word_and_an_accent_matches_in_either_form() {
        assert_eq!(
            found_by(&["kein*"], "Keine Katze, kein Hund, Akeiner"),
            ["Keine", "kein"]
        );
        for keyword in ["après", "apre\u{300}s"] {
            assert_eq!(
                found_by(&[keyword], "APRÈS, apre\u{300}s, apres"),
                ["APRÈS", "après"]
            );
        }
        assert!(found_by(&["न"], "अन्न न्याय").is_empty());
    }

    #[test]
    fn marking_keeps_the_whole_caption() {
        let segments = Lexicon::paper()
            .finder()
            .mark("Not wet, isn’t dry", Some("negation"));
        let pieces: Vec<_> = segments
            .iter()
            .map(|segment| (segment.text.as_str(), segment.is_keyword))
            .collect();
        assert_eq!(
            pieces,
            [
                ("Not", true),
                (" wet, is", false),
                ("n’t", true),
                (" dry", false)
            ]
        );
    }

    /// Texts run over several blocks, and the lexicons take both of the matcher's paths.
    #[test]
    fn the_fast_matcher_agrees_with_plain_regular_expressions() {
        let with = |more: &[&str]| {
            let mut lexicon = Lexicon::paper();
            let filler = (0..50).map(|number| format!("f{number}"));
            lexicon.types[0]
                .keywords
                .extend(filler.chain(more.iter().map(|&keyword| keyword.into())));
            lexicon
        };
        let pattern = |keyword: &String| {
            let start = if keyword == "n't" {
                ""
            } else {
                r"(^|[^\p{Alphabetic}\pN_])"
            };
            let spelled = regex::escape(keyword)
                .replace(' ', r"\s+")
                .replace('\'', "['’]");
            // A prefix may be followed by anything.
            if let Some(prefix) = spelled.strip_suffix(r"\*") {
                return Regex::new(&format!("{start}(?i:{prefix})")).unwrap();
            }
            let mark = if keyword.ends_with('é') { r"\pM" } else { "" };
            let start = if keyword.starts_with('é') {
                r"(^|[^\p{Alphabetic}\pN_\pM])"
            } else {
                start
            };
            Regex::new(&format!(
                r"{start}(?i:{spelled})($|[^\p{{Alphabetic}}\pN_{mark}])"
            ))
            .unwrap()
        };
        let ascii = "on|TOP|on top of|of|Under|left|Two|ten|1|0|7|not|n|N'T|'|t|after|a|b|f4|_|-|#|[.]{1,70}| | | |\n|\x0b|[[:ascii:]]";
        let text = prop_oneof![
            prop::string::string_regex(&format!("({ascii}){{0,50}}")).unwrap(),
            prop::string::string_regex(&format!(
                "({ascii}|’|é|É|猫|🐱|\u{a0}|\u{301}|\\PC){{0,30}}"
            ))
            .unwrap()
        ];

        for lexicon in [
            Lexicon::paper(),
            with(&["a b", "a", "é", "té a", "o*", "aft*"]),
            with(&["#1", "t'a"]),
        ] {
            let finder = lexicon.finder();
            let keywords = lexicon
                .types
                .iter()
                .flat_map(|reasoning_type| &reasoning_type.keywords);
            let patterns: Vec<_> = keywords
                .map(|keyword| (keyword.clone(), pattern(keyword)))
                .collect();
            proptest!(seeded(), |(text in &text)| {
                let composed = composed(&text);
                let matching = patterns.iter().filter(|(_, pattern)| pattern.is_match(&composed));
                let expected: Vec<_> = matching.map(|(keyword, _)| keyword.clone()).collect();
                prop_assert_eq!(finder.keywords(&text).concat(), expected);
                prop_assert_eq!(finder.distinct(&text, &mut Vec::new()), count_words(&text));
            });
        }
    }
}

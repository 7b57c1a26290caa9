//! The names by which a caption may call each category of object.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_matcher::{Matcher, composed};

use crate::limit::at_most;
use crate::parse::Invalid;
use crate::words::{grouped, listed};

const MAX_NAMES: usize = 20_000;
/// Begins a line of phrases that hold a name and mean something else.
const NO_CATEGORY: &str = "none of these";

/// Each line has a category, and then its other names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Vec<String>>")]
pub struct Names(Vec<Vec<String>>);

impl TryFrom<Vec<Vec<String>>> for Names {
    type Error = Invalid;

    fn try_from(lines: Vec<Vec<String>>) -> Result<Self, Invalid> {
        if lines
            .iter()
            .any(|names| names.is_empty() || names.iter().any(|name| name.trim().is_empty()))
        {
            return Err(Invalid("a line of names is empty".into()));
        }
        Ok(Self(lines))
    }
}

impl Names {
    /// Returns Tacit's English names for COCO's 80 categories. Its last line holds phrases such as “bus stop”, which name none.
    pub fn coco() -> Self {
        Self::read(include_str!("coco_names.txt")).expect("Tacit's own names are valid")
    }

    /// Reads lines of names between commas, also after a spreadsheet has taken them for cells.
    pub fn read(text: &str) -> Result<Self, Invalid> {
        let of_line = |line: &str| {
            let names = line.split([',', ';', '\t', '，', '、']).map(comparable);
            names.filter(|name| !name.is_empty()).collect_vec()
        };
        let lines = text
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'));
        let lines = lines
            .map(of_line)
            .filter(|names| !names.is_empty())
            .collect_vec();
        at_most(lines.iter().map(Vec::len).sum(), MAX_NAMES, "names")?;
        if let Some(name) = lines
            .iter()
            .flatten()
            .find(|name| name.contains(['*', ':', '=', '{', '[']))
        {
            return Err(Invalid(format!(
                "“{name}” is not a name. Each line has a category and then its other names, with commas between them"
            )));
        }
        if let Some(category) = lines.iter().map(|names| &names[0]).duplicates().next() {
            return Err(Invalid(format!(
                "two lines begin with “{category}”; join them"
            )));
        }
        if lines.is_empty() {
            return Err(Invalid("it has no names".into()));
        }
        Ok(Self(lines))
    }

    /// Returns the place of the category's line.
    pub(super) fn line_of(&self, category: &str) -> Option<usize> {
        let category = comparable(category);
        self.0.iter().position(|names| names[0] == category)
    }

    /// Returns the place of the category's line. If it has none, it gets one with only its own name.
    pub(super) fn line_or_new(&mut self, category: &str) -> usize {
        self.line_of(category).unwrap_or_else(|| {
            self.0.push(vec![comparable(category)]);
            self.0.len() - 1
        })
    }

    pub(super) fn category(&self, line: usize) -> Option<&str> {
        Some(self.0[line][0].as_str()).filter(|&category| category != NO_CATEGORY)
    }

    /// Gives a line to each of these categories that has none, and warns of them.
    pub fn complete(&mut self, categories: &[String]) -> Option<String> {
        const CATEGORIES_NAMED: usize = 5;
        let lacking = categories
            .iter()
            .filter(|category| self.line_of(category).is_none())
            .collect_vec();
        for category in &lacking {
            self.line_or_new(category);
        }
        (!lacking.is_empty()).then(|| {
            format!(
                "No line of names begins with {} of the categories, such as {}. Each is looked for under its own name alone; a file of names gives others.",
                grouped(lacking.len()),
                listed(lacking.iter().take(CATEGORIES_NAMED).map(|category| format!("“{category}”")))
            )
        })
    }

    pub(super) fn finder(&self) -> NameFinder {
        let of_line = |(line, names): (usize, &Vec<String>)| {
            let name = |spelling: &String| Name {
                spelling: spelling.clone(),
                line,
            };
            names.iter().map(name).collect_vec()
        };
        let names = self.0.iter().enumerate().flat_map(of_line);
        let names = names.unique_by(|name| name.spelling.clone()).collect_vec();
        // Each is looked for as a prefix, which finds its plurals in the same pass.
        let matcher = Matcher::new(names.iter().map(|name| format!("{}*", name.spelling)));
        NameFinder { names, matcher }
    }
}

/// Annotation files write “traffic light” with a space or with an underscore.
fn comparable(name: &str) -> String {
    let plain = composed(name)
        .to_lowercase()
        .replace('’', "'")
        .replace(['_', '"'], " ");
    plain.split_whitespace().join(" ")
}

struct Name {
    spelling: String,
    line: usize,
}

impl Name {
    /// Tells whether words that begin with the name are just that, or its plural.
    fn is_all_of(&self, words: &str) -> bool {
        if words.eq_ignore_ascii_case(&self.spelling) {
            return true;
        }
        let own = self.spelling.chars().filter(|&c| c != ' ').count();
        let ending = words
            .char_indices()
            .filter(|(_, c)| !c.is_whitespace())
            .nth(own);
        let ending = ending.map_or("", |(start, _)| &words[start..]);
        ["", "s", "es"]
            .iter()
            .any(|plural| ending.eq_ignore_ascii_case(plural))
    }
}

/// A name in a caption.
#[derive(Clone, Debug)]
pub(super) struct Mention {
    pub line: usize,
    pub range: Range<usize>,
    name_length: usize,
}

pub(super) struct NameFinder {
    names: Vec<Name>,
    matcher: Matcher,
}

impl NameFinder {
    /// Fills `mentions` with the names in a [`composed`] text. Of those that overlap, the longest wins.
    pub fn find(&self, text: &str, mentions: &mut Vec<Mention>) {
        mentions.clear();
        self.matcher.scan(text, |index, range| {
            let name = &self.names[index];
            if name.is_all_of(&text[range.clone()]) {
                mentions.push(Mention {
                    line: name.line,
                    range,
                    name_length: name.spelling.len(),
                });
            }
        });
        mentions
            .sort_unstable_by_key(|mention| (Reverse(mention.name_length), mention.range.start));
        let mut kept = 0;
        for place in 0..mentions.len() {
            let Range { start, end } = mentions[place].range;
            if mentions[..kept]
                .iter()
                .all(|longer| longer.range.end <= start || end <= longer.range.start)
            {
                mentions.swap(kept, place);
                kept += 1;
            }
        }
        mentions.truncate(kept);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(names: &Names, text: &str) -> Vec<String> {
        let mut mentions = Vec::new();
        names.finder().find(text, &mut mentions);
        let categories = mentions
            .iter()
            .map(|mention| names.0[mention.line][0].clone());
        categories.sorted().collect()
    }

    #[test]
    fn a_name_is_whole_words_or_their_plural_and_the_longest_wins() {
        let names = Names::read("dog, puppy\nHot  Dog ,\nbus\ncat, puppy\n狗").unwrap();
        for (text, expected) in [
            ("DOGS and buses", vec!["bus", "dog"]),
            ("a hot\n dogs", vec!["hot dog"]),
            (
                "a hot dog for the dog's puppy",
                vec!["dog", "dog", "hot dog"],
            ),
            ("dogma, bulldog, cattle, busses", vec![]),
            ("一只狗在跑", vec!["狗"]),
        ] {
            assert_eq!(named(&names, text), expected, "{text}");
        }
    }

    #[test]
    fn each_of_tacits_names_stands_once_and_finds_its_own_line() {
        let names = Names::coco();
        assert_eq!(names.0.len(), 81);
        assert_eq!(
            names.0.iter().flatten().duplicates().collect_vec(),
            Vec::<&String>::new()
        );
        let (finder, mut mentions) = (names.finder(), Vec::new());
        for (line, name) in finder.names.iter().map(|name| (name.line, &name.spelling)) {
            finder.find(&format!("near the {name}."), &mut mentions);
            assert_eq!(
                mentions.iter().map(|found| found.line).collect_vec(),
                [line],
                "{name}"
            );
        }
    }

    #[test]
    fn a_file_of_another_kind_is_refused() {
        for (text, cause) in [
            ("dog: puppy", "is not a name"),
            ("dog\ndog, pup", "join them"),
            ("# none", "no names"),
        ] {
            assert!(Names::read(text).unwrap_err().0.contains(cause), "{text}");
        }
    }
}

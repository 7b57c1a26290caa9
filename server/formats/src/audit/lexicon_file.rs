//! A lexicon for an audit: a study file, or lines of `type: keyword, keyword`, or one word on each line.

use std::collections::BTreeMap;

use itertools::Itertools;
use tacit_domain::parse::Invalid;
use tacit_domain::study::TypeKey;
use tacit_domain::study::lexicon::{Lexicon, ReasoningType};

use crate::study::study_file;
use crate::text::Decoding;

pub fn read(bytes: &[u8], decoding: &Decoding) -> Result<Lexicon, Invalid> {
    let text = decoding.lines(bytes)?;
    if text.lines().any(|line| line.trim_start().starts_with("[[")) {
        return study_file::lexicon(&text);
    }
    let lines = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with(['#', '[']));
    let typed: Vec<(String, String)> = if text.trim_start().starts_with('{') {
        let lists: BTreeMap<String, Vec<String>> =
            serde_json::from_str(&text).map_err(|error| {
                Invalid(format!("it is not an object of lists of keywords: {error}"))
            })?;
        lists
            .into_iter()
            .map(|(name, keywords)| (name, keywords.join(",")))
            .collect()
    } else {
        let of_line = |line: &str| match line.split_once([':', '=']) {
            Some((name, list)) => {
                vec![(name.trim_matches([' ', '"']).into(), items(list).join(","))]
            }
            None => items(line).map(|word| (word.into(), word.into())).collect(),
        };
        // One type too many is enough for the lexicon to be refused.
        lines
            .flat_map(of_line)
            .take(Lexicon::MAX_TYPES + 1)
            .collect()
    };
    if typed.is_empty() {
        return Err(Invalid("it names no keyword".into()));
    }
    let read = |(name, keywords): (String, String)| {
        let read =
            ReasoningType::read(&[(TypeKey::Name, name.clone()), (TypeKey::Keywords, keywords)]);
        read.map_err(|mistakes| Invalid(format!("type “{}”: {}", name.trim(), mistakes[0].problem)))
    };
    Lexicon::new(typed.into_iter().map(read).collect::<Result<_, _>>()?)
}

/// Splits a list of keywords, also after a spreadsheet has taken them for cells.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let items = list
        .split([',', ';', '\t'])
        .map(|item| item.trim_matches([' ', '"', '[', ']']));
    items.filter(|item| !item.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<Lexicon, Invalid> {
        super::read(bytes, &Decoding::default())
    }

    #[test]
    fn a_lexicon_may_be_written_in_four_ways() {
        let colour =
            read(b"[[types]]\nname = 'colour'\nkeywords = ['black', 'light blue']").unwrap();
        for text in [
            "\u{feff}# Plain\r\nColour: Black, light  blue\r\n",
            "[types]\ncolour = [\"black\", \"light blue\"]",
            "\"colour: black\"\t\"light blue\"\t",
            r#"{"colour": ["black", "light blue"]}"#,
        ] {
            assert_eq!(read(text.as_bytes()).unwrap(), colour, "{text}");
        }
        let names: Vec<_> = read(b"black\nwhite, red")
            .unwrap()
            .types
            .into_iter()
            .map(|reasoning_type| reasoning_type.name)
            .collect();
        assert_eq!(names, ["black", "white", "red"]);
        assert!(
            read(b"colour: b*ck")
                .unwrap_err()
                .0
                .contains("not a plain word")
                && read(b"").is_err()
        );
    }
}

//! The number that an English caption puts before an object's name, as in “two small dogs”.

use super::names::Mention;
use crate::words::NUMBER_WORDS;

/// So many words may stand between a number and the name.
const MAX_ADJECTIVES: usize = 2;

/// After one of these, a number is not the name's: “two on horses”, “a two story bus”.
const NO_ADJECTIVES: [&str; 31] = [
    "a", "an", "the", "of", "and", "or", "in", "on", "at", "by", "to", "for", "from", "with",
    "near", "under", "are", "has", "have", "other", "more", "year", "story", "storey", "level",
    "tier", "tiered", "layer", "wheeled", "way", "engine",
];

/// Returns the number that stands before the mention, which is one of `all` in the text.
pub(super) fn before(text: &str, mention: &Mention, all: &[Mention]) -> Option<usize> {
    let start = mention.range.start;
    let ends = all.iter().map(|other| other.range.end);
    let since_last_name = ends.filter(|&end| end <= start).max().unwrap_or(0);
    let between = text[since_last_name..start].strip_suffix(char::is_whitespace)?;
    let words = between.split_whitespace().rev().take(MAX_ADJECTIVES + 1);
    let (adjectives, found) = words
        .clone()
        .enumerate()
        .find_map(|(place, word)| Some((place, number(word)?)))?;
    words
        .take(adjectives)
        .all(may_be_adjective)
        .then_some(found)
}

fn number(word: &str) -> Option<usize> {
    // Most words are ruled out by their first letter.
    if !matches!(
        word.as_bytes().first()?.to_ascii_lowercase(),
        b'e' | b'f' | b'n' | b'o' | b's' | b't' | b'0'..=b'9'
    ) {
        return None;
    }
    let spelt = NUMBER_WORDS
        .iter()
        .position(|known| known.eq_ignore_ascii_case(word));
    // A larger one is a model or a year, as in “a 747 jet”.
    spelt
        .or_else(|| word.parse().ok())
        .filter(|number| (1..NUMBER_WORDS.len()).contains(number))
}

/// A plural or a participle is taken to begin another phrase, as in “two hikers leading horses”.
fn may_be_adjective(word: &str) -> bool {
    let word = word.to_lowercase();
    word.chars().all(|c| c.is_alphabetic() || c == '-')
        && !word.ends_with('s')
        && !word.ends_with("ing")
        && !NO_ADJECTIVES.contains(&word.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::objects::Names;

    #[test]
    fn a_number_counts_only_the_name_that_follows_it() {
        let finder = Names::read("dog\nmen").unwrap().finder();
        for (text, expected) in [
            ("Two dogs", Some(2)),
            ("there are 12 small brown dogs", Some(12)),
            ("two men walk dogs", None),
            ("two hikers walk dogs", None),
            ("two of the dogs", None),
            ("a two-tone dog", None),
            ("a 1950 dog", None),
            ("I see two. Dogs bark", None),
        ] {
            let mut mentions = Vec::new();
            finder.find(text, &mut mentions);
            let dog = mentions.iter().find(|mention| mention.line == 0).unwrap();
            assert_eq!(before(text, dog, &mentions), expected, "{text}");
        }
    }
}

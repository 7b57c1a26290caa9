//! Instructions that take a text from each photo's tags.
//!
//! A paragraph that holds `{tag:NAME}` is about one photo. It stands beside that photo, and not with the other instructions.

use itertools::Itertools;

use crate::parse::Invalid;
use crate::tags::{Tag, TagName};

const OPENING: &str = "{tag:";

/// Splits a text at each placeholder, into what comes before it and the name in it. The rest is returned apart.
fn placeholders(mut text: &str) -> (Vec<(&str, &str)>, &str) {
    let mut found = Vec::new();
    while let Some((before, after)) = text.split_once(OPENING)
        && let Some((name, rest)) = after.split_once('}')
    {
        found.push((before, name));
        text = rest;
    }
    (found, text)
}

/// Lists the tags that the instructions take a text from.
pub fn names(instructions: &str) -> Result<Vec<TagName>, Invalid> {
    let mut names = Vec::new();
    for paragraph in instructions.split("\n\n") {
        let (found, rest) = placeholders(paragraph);
        if rest.contains(OPENING) {
            return Err(Invalid(
                "{tag: needs a name and a closing brace, as in {tag:article}".into(),
            ));
        }
        for (_, name) in found {
            names.push(name.parse()?);
        }
    }
    Ok(names.into_iter().unique().collect())
}

fn paragraphs(instructions: &str, are_about_photo: bool) -> String {
    let is_wanted = |paragraph: &&str| placeholders(paragraph).0.is_empty() != are_about_photo;
    instructions.split("\n\n").filter(is_wanted).join("\n\n")
}

/// Returns the paragraphs that are the same for every photo.
pub fn shared(instructions: &str) -> String {
    paragraphs(instructions, false)
}

/// Returns the paragraphs that stand beside each photo, with their placeholders.
pub fn about_photo(instructions: &str) -> String {
    paragraphs(instructions, true)
}

/// Returns the paragraphs about a photo with these tags, as Markdown. There are none if it lacks one of the tags.
pub fn for_photo(instructions: &str, tags: &[Tag]) -> Option<String> {
    filled(&about_photo(instructions), tags, escaped).filter(|text| !text.is_empty())
}

/// Returns all the instructions as a model gets them, unless the photo lacks one of the tags.
pub fn for_model(instructions: &str, tags: &[Tag]) -> Option<String> {
    filled(instructions, tags, str::to_owned)
}

fn filled(text: &str, tags: &[Tag], write: fn(&str) -> String) -> Option<String> {
    let (found, rest) = placeholders(text);
    let mut filled = String::new();
    for (before, name) in found {
        let name: TagName = name.parse().ok()?;
        let tag = tags.iter().find(|tag| tag.name == name)?;
        filled.extend([before, &write(&tag.value)]);
    }
    Some(filled + rest)
}

/// Markdown takes any ASCII punctuation after a backslash as itself, so no value can make a link, a list or a heading.
fn escaped(value: &str) -> String {
    let escape = |c: char| {
        c.is_ascii_punctuation()
            .then_some('\\')
            .into_iter()
            .chain([c])
    };
    value
        .lines()
        .map(|line| line.trim().chars().flat_map(escape).collect::<String>())
        .join("\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::Event;

    use super::*;

    const INSTRUCTIONS: &str = "Describe it.\n\nIt illustrates: {tag:Article}\n\nBe brief.";

    fn article(value: &str) -> Vec<Tag> {
        vec![Tag::new("article".parse().unwrap(), value).unwrap()]
    }

    #[test]
    fn only_the_paragraph_with_a_tag_goes_to_the_photo() {
        assert_eq!(shared(INSTRUCTIONS), "Describe it.\n\nBe brief.");
        assert_eq!(
            for_photo(INSTRUCTIONS, &article("Dogs")).unwrap(),
            "It illustrates: Dogs"
        );
        assert_eq!(for_photo(INSTRUCTIONS, &[]), None);
        assert_eq!(for_photo("Describe it.", &article("Dogs")), None);
        assert!(names("See {tag:article").is_err() && names("See {tag:}").is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_value_stays_text(value in "[!-~][ -~]{0,30}[!-~]") {
            let mut text = String::new();
            for event in crate::markdown::events(&for_photo("{tag:article}", &article(&value)).unwrap()) {
                match event {
                    Event::Text(part) => text.push_str(&part),
                    other => prop_assert!(format!("{other:?}").contains("Paragraph"), "{other:?}"),
                }
            }
            prop_assert_eq!(text, value);
        }
    }
}

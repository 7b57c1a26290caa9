//! Tags: what a researcher says of a photo, as a name and a value.

use std::fmt;
use std::str::FromStr;

use tacit_matcher::composed;

use crate::parse::{self, Invalid};

/// Each is a column of the exports.
pub const MAX_TAGS_IN_SET: usize = 50;

/// A name such as `scene`. It is in lower case, with `_` between its words, so that it can head a column.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TagName(String);

impl TagName {
    const MAX_CHARS: usize = 40;

    /// The name of the tag that the photos' folders give.
    pub fn of_folders() -> Self {
        Self("folder".into())
    }

    /// Returns the heading of its column in an export.
    pub fn column(&self) -> String {
        format!("tag_{self}")
    }
}

impl FromStr for TagName {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let words: Vec<_> = typed.split_whitespace().collect();
        let name = composed(&words.join("_")).to_lowercase();
        if name.contains('=') || parse::line(&name, Self::MAX_CHARS).is_err() {
            let problem = format!(
                "is not a tag’s name, which has up to {} characters and no =",
                Self::MAX_CHARS
            );
            return Err(Invalid::value(typed, problem));
        }
        Ok(Self(name))
    }
}

impl fmt::Display for TagName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag {
    pub name: TagName,
    pub value: String,
}

impl Tag {
    const MAX_VALUE_CHARS: usize = 10_000;

    pub fn new(name: TagName, typed: &str) -> Result<Self, Invalid> {
        // A no-break space looks like any other, and would make two values of one.
        let value = parse::text(
            &composed(typed).replace('\u{a0}', " "),
            Self::MAX_VALUE_CHARS,
        )
        .map_err(|problem| Invalid(format!("{name}: {problem}")))?;
        if value.is_empty() {
            return Err(Invalid(format!("the tag “{name}” needs a value")));
        }
        Ok(Self { name, value })
    }

    /// Writes it as a filter in an address, which [`Self::from_str`] reads.
    pub fn as_filter(&self) -> String {
        format!("{}={}", self.name, self.value)
    }
}

impl FromStr for Tag {
    type Err = Invalid;

    fn from_str(typed: &str) -> Result<Self, Invalid> {
        let invalid = || Invalid::value(typed, "is not a tag, such as scene=kitchen");
        let (name, value) = typed.split_once('=').ok_or_else(invalid)?;
        Self::new(name.parse()?, value)
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.value)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_tag_reads_back_from_its_filter(name in "[A-Zé ]{0,8}x", value in "[=&é a\n]{0,8}y") {
            let tag = Tag::new(name.parse()?, &value)?;
            prop_assert_eq!(tag.as_filter().parse::<Tag>()?, tag);
        }
    }
}

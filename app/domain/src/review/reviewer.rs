//! Reviewers' names, which people type in more than one way.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

/// Returns the form in which names are compared.
///
/// Two names are the same person's if they differ only in letter case, outer spaces or the way
/// that accents are encoded.
pub fn comparable(name: &str) -> String {
    name.trim().to_lowercase().nfc().collect()
}

/// The names that are in use. Where several are alike, the earliest is the one to keep.
#[derive(Clone, Debug)]
pub struct Reviewers(Vec<String>);

impl Reviewers {
    pub fn new(names: impl IntoIterator<Item = String>) -> Self {
        Self(names.into_iter().unique().collect())
    }

    /// Returns the spelling under which this name's labels are stored. A new name joins the list.
    pub fn spelling(&mut self, typed: &str) -> String {
        if self.0.iter().any(|name| name == typed) {
            return typed.to_owned();
        }
        if let Some(known) = self.first_like(typed) {
            return known.to_owned();
        }
        self.0.push(typed.to_owned());
        typed.to_owned()
    }

    pub fn first_like(&self, typed: &str) -> Option<&str> {
        let wanted = comparable(typed);
        self.0
            .iter()
            .map(String::as_str)
            .find(|name| comparable(name) == wanted)
    }

    /// Lists each group of names that are stored apart though they are alike.
    pub fn lookalikes(&self) -> Vec<Vec<String>> {
        let groups = self
            .0
            .iter()
            .cloned()
            .into_group_map_by(|name| comparable(name));
        groups
            .into_values()
            .filter(|group| group.len() > 1)
            .sorted()
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_takes_the_spelling_that_is_in_use_and_stored_twins_stay_apart() {
        let mut reviewers = Reviewers::new(["Zoé", "bob", "Bob"].map(String::from));
        let spellings =
            ["ZOE\u{301}", "Bob", "BOB", "Zoe", "zoe"].map(|typed| reviewers.spelling(typed));
        assert_eq!(spellings, ["Zoé", "Bob", "bob", "Zoe", "Zoe"]);
        assert_eq!(reviewers.lookalikes(), [["bob", "Bob"]]);
    }
}

//! The columns that a reader asks for, and how a header names them.

use itertools::Itertools;
use tacit_domain::parse::Invalid;
use tacit_domain::words::truncate;

#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// Its name, and then the others that are accepted.
    names: &'static [&'static str],
    is_required: bool,
    /// What to add to the complaint that the column is missing.
    advice: Option<&'static str>,
}

impl Column {
    pub const fn required(names: &'static [&'static str]) -> Self {
        Self {
            is_required: true,
            ..Self::optional(names)
        }
    }

    pub const fn optional(names: &'static [&'static str]) -> Self {
        Self {
            names,
            is_required: false,
            advice: None,
        }
    }

    pub const fn with_advice(self, advice: &'static str) -> Self {
        Self {
            advice: Some(advice),
            ..self
        }
    }

    pub const fn name(self) -> &'static str {
        self.names[0]
    }

    pub fn has_name(self, heading: &str) -> bool {
        self.names.iter().any(|name| same_name(heading, name))
    }

    /// Returns the places in `header` of the first of its names that is there.
    pub(crate) fn places(self, header: &[String]) -> Vec<usize> {
        let places = |name: &&str| {
            let headings = header.iter();
            headings
                .positions(|heading| same_name(heading, name))
                .collect_vec()
        };
        let mut by_name = self.names.iter().map(places);
        by_name
            .find(|places| !places.is_empty())
            .unwrap_or_default()
    }

    /// Returns its place in a table's header, which must not name it twice.
    pub(crate) fn only_place(self, header: &[String]) -> Result<Option<usize>, Invalid> {
        match self.places(header)[..] {
            [] => Ok(None),
            [place] => Ok(Some(place)),
            [first, ..] => Err(Invalid(format!(
                "two columns are named “{}”",
                header[first].trim()
            ))),
        }
    }
}

/// Compares two names by their letters and digits alone, so that "Caption ID" is `caption_id`.
pub fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
    }
    letters(truncate(a, 100)).eq(letters(b))
}

pub(super) fn required(columns: &[Column]) -> impl Iterator<Item = Column> {
    columns.iter().copied().filter(|column| column.is_required)
}

/// Refuses a header that lacks a required column.
pub(super) fn check_required(columns: &[Column], header: &[String]) -> Result<(), Invalid> {
    let Some(missing) = required(columns).find(|column| column.places(header).is_empty()) else {
        return Ok(());
    };
    let needed = required(columns).map(Column::name).join(", ");
    let advice = missing.advice.map(|advice| format!("; {advice}"));
    Err(Invalid(format!(
        "there is no column “{}”; the file needs {needed}{}",
        missing.name(),
        advice.unwrap_or_default()
    )))
}

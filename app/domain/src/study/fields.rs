//! Named values as people type them. A study file and a form are both read through these, so they
//! accept the same things and make the same complaints.

use itertools::Itertools;

use crate::parse::Invalid;

/// How a value is entered and written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Line,
    Number,
    /// The value is true or false.
    Flag,
    Markdown,
    /// The value is a list of names, with commas between them.
    List,
    /// The value is a list of texts, one on each line, since they may hold commas.
    Lines,
}

/// The name of one value. Its string form is its key in a file and its name in a form.
pub trait Key: Copy + PartialEq + Into<&'static str> + strum::VariantArray {
    fn kind(self) -> Kind;
    fn label(self) -> &'static str;
    fn help(self) -> &'static str;
    /// Returns what stands in for a value that is left out.
    fn default_text(self) -> Option<&'static str>;

    fn name(self) -> &'static str {
        self.into()
    }

    fn named(name: &str) -> Option<Self> {
        Self::VARIANTS
            .iter()
            .copied()
            .find(|key| key.name() == name)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake<K> {
    pub key: K,
    pub problem: Invalid,
}

/// Picks out the values of a form whose fields are named after keys. Of two with one name the first
/// counts, since a checkbox is followed by the value for when it is not ticked.
pub fn typed<K: Key>(form: &[(String, String)]) -> Vec<(K, String)> {
    form.iter()
        .unique_by(|(name, _)| name)
        .filter_map(|(name, value)| Some((K::named(name)?, value.clone())))
        .collect()
}

/// Returns the first text given for `key`, or an empty one.
pub fn text_of<K: Key>(typed: &[(K, String)], key: K) -> &str {
    typed
        .iter()
        .find(|(given, _)| *given == key)
        .map_or("", |(_, text)| text)
}

/// Returns every value that is set, as it would be typed.
pub fn texts<K: Key>(text: impl Fn(K) -> Option<String>) -> Vec<(K, String)> {
    K::VARIANTS
        .iter()
        .filter_map(|&key| Some((key, text(key)?)))
        .collect()
}

/// Reads values one by one and gathers the mistakes, so that all of them can be shown at once.
pub(super) struct Reader<'a, K> {
    typed: &'a [(K, String)],
    mistakes: Vec<Mistake<K>>,
}

impl<'a, K: Key> Reader<'a, K> {
    pub fn new(typed: &'a [(K, String)]) -> Self {
        Self {
            typed,
            mistakes: Vec::new(),
        }
    }

    /// Tells whether the value was typed, and does not only have a default.
    pub fn is_typed(&self, key: K) -> bool {
        !text_of(self.typed, key).trim().is_empty()
    }

    pub fn is_given(&self, key: K) -> bool {
        self.text(key).is_some()
    }

    /// Reads a value. Returns `None` if it is left out, or after noting a mistake.
    pub fn optional<T>(&mut self, key: K, parse: impl Fn(&str) -> Result<T, Invalid>) -> Option<T> {
        match parse(self.text(key)?) {
            Ok(value) => Some(value),
            Err(problem) => {
                self.mistakes.push(Mistake { key, problem });
                None
            }
        }
    }

    /// Reads a value that must be given. Returns `None` only after noting a mistake.
    pub fn required<T>(&mut self, key: K, parse: impl Fn(&str) -> Result<T, Invalid>) -> Option<T> {
        if !self.is_given(key) {
            self.reject(key, "this is required");
        }
        self.optional(key, parse)
    }

    /// Notes a mistake in the key's value.
    pub fn reject(&mut self, key: K, problem: &str) {
        self.mistakes.push(Mistake {
            key,
            problem: Invalid(problem.to_owned()),
        });
    }

    /// Returns what `build` makes of the values, or the mistakes if there were any.
    pub fn finish<T>(self, build: impl FnOnce() -> Option<T>) -> Result<T, Vec<Mistake<K>>> {
        match build() {
            Some(value) if self.mistakes.is_empty() => Ok(value),
            _ => Err(self.mistakes),
        }
    }

    /// Returns the typed text, or the key's default if that is empty.
    fn text(&self, key: K) -> Option<&'a str> {
        match text_of(self.typed, key).trim() {
            "" => key.default_text(),
            text => Some(text),
        }
    }
}

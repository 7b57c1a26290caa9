//! Named values as people type them. A study file and a form are both read through these, so they
//! accept the same things and make the same complaints.

use crate::parse::Invalid;

/// How a value is entered and written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Line,
    Number,
    /// True or false.
    Flag,
    Markdown,
    /// Names, with commas between them.
    List,
}

/// The name of one value. Its string form is its key in a file and its name in a form.
pub trait Key: Copy + PartialEq + Into<&'static str> + strum::VariantArray {
    fn kind(self) -> Kind;
    fn label(self) -> &'static str;
    fn help(self) -> &'static str;
    /// What stands in for a value that is left out.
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

/// The values of a form that are named after keys.
pub fn typed<K: Key>(form: &[(String, String)]) -> Vec<(K, String)> {
    form.iter()
        .filter_map(|(name, value)| Some((K::named(name)?, value.clone())))
        .collect()
}

/// The first text given for `key`.
pub fn text_of<K: Key>(typed: &[(K, String)], key: K) -> &str {
    typed
        .iter()
        .find(|(own, _)| *own == key)
        .map_or("", |(_, text)| text)
}

/// Every value that is set, as it would be typed.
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

    pub fn is_given(&self, key: K) -> bool {
        self.text(key).is_some()
    }

    pub fn optional<T>(&mut self, key: K, parse: impl Fn(&str) -> Result<T, Invalid>) -> Option<T> {
        let parsed = parse(self.text(key)?);
        parsed
            .map_err(|problem| self.mistakes.push(Mistake { key, problem }))
            .ok()
    }

    /// `None` only after a mistake.
    pub fn required<T>(&mut self, key: K, parse: impl Fn(&str) -> Result<T, Invalid>) -> Option<T> {
        if !self.is_given(key) {
            self.reject(key, "this is required");
        }
        self.optional(key, parse)
    }

    pub fn reject(&mut self, key: K, problem: &str) {
        self.mistakes.push(Mistake {
            key,
            problem: Invalid(problem.to_owned()),
        });
    }

    pub fn finish<T>(self, build: impl FnOnce() -> Option<T>) -> Result<T, Vec<Mistake<K>>> {
        build()
            .filter(|_| self.mistakes.is_empty())
            .ok_or(self.mistakes)
    }

    fn text(&self, key: K) -> Option<&'a str> {
        Some(text_of(self.typed, key).trim())
            .filter(|text| !text.is_empty())
            .or(key.default_text())
    }
}

//! A form whose fields are the keys of a study file.

use leptos::prelude::*;
use tacit_domain::study::{Key, Kind, Mistake, text_of, typed};
use tacit_domain::words::clean;

use super::fields::Field;
use super::html::Prerender;

/// This comes before a key in the name of the hidden field that holds its original value.
const ORIGINAL_PREFIX: &str = "was-";

/// Returns the name of the field for one value of the entry at this position in a list.
pub fn field_name(position: usize, key: impl Key) -> String {
    format!("{}-{position}", key.name())
}

/// The values that a form holds, and the mistakes in them.
#[derive(Clone, Debug)]
pub struct KeyedForm<K> {
    pub typed: Vec<(K, String)>,
    /// These are the values that the page came with. Only what differs from them is saved, so that
    /// an old page does not undo a colleague's change.
    original: Vec<(K, String)>,
    pub mistakes: Vec<Mistake<K>>,
}

impl<K: Key> KeyedForm<K> {
    pub fn new(typed: Vec<(K, String)>) -> Self {
        Self {
            original: typed.clone(),
            typed,
            mistakes: Vec::new(),
        }
    }

    /// Reads a posted form from its fields' names and values.
    pub fn posted(form: &[(String, String)]) -> Self {
        let original = form.iter().filter_map(|(name, value)| {
            Some((
                K::named(name.strip_prefix(ORIGINAL_PREFIX)?)?,
                value.clone(),
            ))
        });
        Self {
            typed: typed(form),
            original: original.collect(),
            mistakes: Vec::new(),
        }
    }

    /// Reads a posted list of up to `limit` entries. One with none of the `main` keys is left out.
    pub fn posted_list(form: &[(String, String)], limit: usize, main: &[K]) -> Vec<Self> {
        let entry = |position| {
            let typed = K::VARIANTS.iter().map(|&key| {
                let name = field_name(position, key);
                let field = form.iter().find(|(field, _)| *field == name);
                (
                    key,
                    field.map(|(_, value)| value.clone()).unwrap_or_default(),
                )
            });
            Self::new(typed.collect())
        };
        let is_filled = |entry: &Self| main.iter().any(|&key| !entry.text(key).trim().is_empty());
        (0..limit).map(entry).filter(is_filled).collect()
    }

    /// Returns the values that differ from those that the page came with.
    pub fn changed(&self) -> Vec<(K, String)> {
        let is_changed =
            |(key, text): &&(K, String)| clean(text) != clean(text_of(&self.original, *key));
        self.typed.iter().filter(is_changed).cloned().collect()
    }

    /// Renders the original values as hidden fields, which [`Self::changed`] needs.
    pub fn original_fields(&self) -> AnyView {
        let field = |(key, value): &(K, String)| {
            view! {
                <input
                    type="hidden"
                    name=format!("{ORIGINAL_PREFIX}{}", key.name())
                    value=value.clone()
                />
            }
        };
        self.original.iter().map(field).collect_view().prerender()
    }

    pub fn text(&self, key: K) -> &str {
        text_of(&self.typed, key)
    }

    /// Returns the key's field with its label, value, hint and error, for the caller to render.
    pub fn field(&self, key: K) -> Field {
        let mistake = self.mistakes.iter().find(|mistake| mistake.key == key);
        let field = Field::new(key.name(), key.label())
            .value(self.text(key))
            .hint(key.help());
        field.error(mistake.map(|mistake| mistake.problem.to_string()))
    }

    /// Renders the key's field as the kind of control that suits it.
    pub fn control(&self, key: K) -> AnyView {
        self.control_with_hint(key, key.help())
    }

    pub fn control_with_hint(&self, key: K, hint: &str) -> AnyView {
        let field = self.field(key).hint(hint);
        match key.kind() {
            Kind::Markdown | Kind::Lines => field.area(5),
            Kind::Flag => {
                let shown = match self.text(key) {
                    "" => key.default_text().unwrap_or_default(),
                    typed => typed,
                };
                field.value(shown).flag()
            }
            Kind::Line | Kind::Number | Kind::List => field.text(),
        }
    }
}

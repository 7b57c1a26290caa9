//! A form whose fields are the keys of a study file.

use leptos::prelude::*;
use tacit_domain::study::{Key, Kind, Mistake, text_of, typed};
use tacit_domain::words::clean;

use super::fields::Field;

const WAS: &str = "was-";

/// What it holds, and what is wrong with that.
#[derive(Clone, Debug)]
pub struct KeyedForm<K> {
    pub typed: Vec<(K, String)>,
    /// What the page came with. Only what differs from it is saved, so that an old page does not undo a
    /// colleague's change.
    was: Vec<(K, String)>,
    pub mistakes: Vec<Mistake<K>>,
}

impl<K: Key> KeyedForm<K> {
    pub fn new(typed: Vec<(K, String)>) -> Self {
        Self {
            was: typed.clone(),
            typed,
            mistakes: Vec::new(),
        }
    }

    pub fn posted(form: &[(String, String)]) -> Self {
        let was = form
            .iter()
            .filter_map(|(name, value)| Some((K::named(name.strip_prefix(WAS)?)?, value.clone())));
        Self {
            typed: typed(form),
            was: was.collect(),
            mistakes: Vec::new(),
        }
    }

    pub fn changed(&self) -> Vec<(K, String)> {
        let is_changed =
            |(key, text): &&(K, String)| clean(text) != clean(text_of(&self.was, *key));
        self.typed.iter().filter(is_changed).cloned().collect()
    }

    /// The hidden fields that [`Self::changed`] needs.
    pub fn memory(&self) -> AnyView {
        let field = |(key, value): &(K, String)| view! { <input type="hidden" name=format!("{WAS}{}", key.name()) value=value.clone() /> };
        self.was.iter().map(field).collect_view().into_any()
    }

    pub fn text(&self, key: K) -> &str {
        text_of(&self.typed, key)
    }

    pub fn field(&self, key: K) -> Field {
        let mistake = self.mistakes.iter().find(|mistake| mistake.key == key);
        let field = Field::new(key.name(), key.label())
            .value(self.text(key))
            .hint(key.help());
        field.error(mistake.map(|mistake| mistake.problem.to_string()))
    }

    pub fn control(&self, key: K) -> AnyView {
        match key.kind() {
            Kind::Markdown => self.field(key).area(5),
            Kind::Flag => {
                let shown = Some(self.text(key))
                    .filter(|text| !text.is_empty())
                    .or(key.default_text());
                self.field(key)
                    .value(shown.unwrap_or_default())
                    .choice(None, [true, false])
            }
            Kind::Line | Kind::Number | Kind::List => self.field(key).text(),
        }
    }
}

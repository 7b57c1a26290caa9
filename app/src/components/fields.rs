//! Labelled form fields, each with its hint and its error beside it.

use leptos::prelude::*;

use super::textarea::TextArea;
use crate::domain::limit::Megabytes;
use crate::domain::study::{Key, Kind, Mistake, text_of, typed};
use crate::domain::words::clean;
use crate::islands::upload::UploadForm;

#[derive(Clone, Debug, Default)]
pub struct Field {
    name: String,
    /// The name, unless several forms on a page have a field of that name.
    id: Option<String>,
    label: String,
    value: String,
    hint: Option<String>,
    error: Option<String>,
    required: bool,
    focused: bool,
    read_only: bool,
}

impl Field {
    pub fn new(name: &'static str, label: impl Into<String>) -> Self {
        Self { name: name.into(), label: label.into(), ..Self::default() }
    }

    pub fn name(self, name: String) -> Self {
        Self { name, ..self }
    }

    pub fn id(self, id: String) -> Self {
        Self { id: Some(id), ..self }
    }

    pub fn value(self, value: impl Into<String>) -> Self {
        Self { value: value.into(), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// A browser focuses the first field that asks, so the first error takes the focus.
    pub fn error(self, error: Option<String>) -> Self {
        Self { focused: self.focused || error.is_some(), error, ..self }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub fn focused(self) -> Self {
        Self { focused: true, ..self }
    }

    pub fn read_only(self) -> Self {
        Self { read_only: true, ..self }
    }

    pub fn text(self) -> AnyView {
        self.input("text", "off")
    }

    pub fn input(self, kind: &'static str, autocomplete: &'static str) -> AnyView {
        let value = self.value.clone();
        let input = view! { <input type=kind autocomplete=autocomplete value=value readonly=self.read_only /> };
        self.around(input.into_any())
    }

    /// `accept` lists the kinds of file that the browser offers first.
    pub fn file(self, accept: &'static str) -> AnyView {
        self.around(view! { <input type="file" accept=accept /> }.into_any())
    }

    pub fn files(self, accept: &'static str) -> AnyView {
        self.around(view! { <input type="file" accept=accept multiple /> }.into_any())
    }

    pub fn folder(self) -> AnyView {
        self.around(view! { <input type="file" /> }.attr("webkitdirectory", "").into_any())
    }

    pub fn area(self, rows: usize) -> AnyView {
        let area = view! { <TextArea text=self.value.clone() {..} rows=rows /> };
        self.around(area.into_any())
    }

    /// Takes each option's value and text.
    pub fn select(self, options: impl IntoIterator<Item = (String, String)>) -> AnyView {
        let option = |(value, text): (String, String)| {
            let selected = value == self.value;
            view! { <option value=value selected=selected>{text}</option> }
        };
        let select = view! { <select>{options.into_iter().map(option).collect_view()}</select> };
        self.around(select.into_any())
    }

    fn around(self, control: AnyView) -> AnyView {
        let Self { name, id, label, hint, error, required, focused, .. } = self;
        let id = id.unwrap_or_else(|| name.clone());
        let notes = format!("{id}-notes");
        let attributes = view! {
            <{..}
                id=id.clone()
                name=name
                required=required
                autofocus=focused
                aria-describedby=notes.clone()
                aria-invalid=error.is_some().then_some("true")
            />
        };
        view! {
            <div class="field">
                <label for=id>{label}</label>
                {control.add_any_attr(attributes)}
                <div id=notes>
                    {error.map(|error| view! { <p class="error">{sentence(&error)}</p> })}
                    {hint.map(|hint| view! { <p class="hint">{hint}</p> })}
                </div>
            </div>
        }
        .into_any()
    }
}

/// An error message, which is written to follow "error:" in a terminal, as a sentence for a page.
pub fn sentence(message: &str) -> String {
    let mut rest = message.chars();
    let first = rest.next().into_iter().flat_map(char::to_uppercase);
    let stop = (!message.ends_with(['.', '?'])).then_some('.');
    first.chain(rest).chain(stop).collect()
}

/// Why a whole form was refused.
pub fn refusal(message: Option<String>) -> Option<AnyView> {
    let notice = view! { <p class="notice bad" role="alert">{sentence(&message?)}</p> };
    Some(notice.into_any())
}

pub fn success(is_shown: bool, message: impl Into<String>) -> Option<AnyView> {
    is_shown.then(|| view! { <p class="notice good" role="status">{message.into()}</p> }.into_any())
}

/// Asks for the name of what is about to be destroyed.
pub fn confirmation(field: &'static str, name: &str) -> AnyView {
    Field::new(field, format!("Type “{name}” to confirm")).required().text()
}

/// A form that sends files. Its page needs the staff's islands.
pub fn upload_form(
    action: String,
    label: &'static str,
    limit: Megabytes,
    fields: AnyView,
) -> AnyView {
    let (max_bytes, too_large) = (f64::from(limit.0) * 1e6, sentence(&limit.exceeded()));
    view! { <UploadForm action label=label.into() max_bytes too_large>{fields}</UploadForm> }
        .into_any()
}

const WAS: &str = "was-";

/// A form whose fields are the keys of a study file: what it holds, and what is wrong with that.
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
        Self { was: typed.clone(), typed, mistakes: Vec::new() }
    }

    pub fn posted(form: &[(String, String)]) -> Self {
        let was = form
            .iter()
            .filter_map(|(name, value)| Some((K::named(name.strip_prefix(WAS)?)?, value.clone())));
        Self { typed: typed(form), was: was.collect(), mistakes: Vec::new() }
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
        let field = Field::new(key.name(), key.label()).value(self.text(key)).hint(key.help());
        field.error(mistake.map(|mistake| mistake.problem.to_string()))
    }

    pub fn control(&self, key: K) -> AnyView {
        match key.kind() {
            Kind::Markdown => self.field(key).area(5),
            Kind::Flag => {
                let shown =
                    Some(self.text(key)).filter(|text| !text.is_empty()).or(key.default_text());
                self.field(key)
                    .value(shown.unwrap_or_default())
                    .select(["true", "false"].map(|flag| (flag.into(), flag.into())))
            }
            Kind::Line | Kind::Number | Kind::List => self.field(key).text(),
        }
    }
}

pub fn checkbox(name: &'static str, label: &'static str, is_checked: bool) -> AnyView {
    view! { <label class="check"><input type="checkbox" name=name value="true" checked=is_checked />{label}</label> }.into_any()
}

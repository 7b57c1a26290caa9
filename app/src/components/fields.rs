//! Labelled form fields, each with its hint and its error beside it.

use leptos::prelude::*;

use super::textarea::TextArea;

#[derive(Clone, Debug, Default)]
pub struct Field {
    name: &'static str,
    label: String,
    value: String,
    hint: Option<String>,
    error: Option<String>,
    required: bool,
    focused: bool,
}

impl Field {
    pub fn new(name: &'static str, label: impl Into<String>) -> Self {
        Self { name, label: label.into(), ..Self::default() }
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

    pub fn text(self) -> AnyView {
        self.input("text", "off")
    }

    pub fn input(self, kind: &'static str, autocomplete: &'static str) -> AnyView {
        let value = self.value.clone();
        let input = view! { <input type=kind autocomplete=autocomplete value=value /> };
        self.around(input.into_any())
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
        let Self { name, label, hint, error, required, focused, .. } = self;
        let notes = format!("{name}-notes");
        let attributes = view! {
            <{..}
                id=name
                name=name
                required=required
                autofocus=focused
                aria-describedby=notes.clone()
                aria-invalid=error.is_some().then_some("true")
            />
        };
        view! {
            <div class="field">
                <label for=name>{label}</label>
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

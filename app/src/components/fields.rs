//! Labelled form fields, each with its hint and its error beside it.

use leptos::prelude::*;
use tacit_domain::limit::Megabytes;
use tacit_domain::parse;

use super::html::Prerender;
use super::notice::sentence;
use super::textarea::TextArea;
use crate::islands::upload::UploadForm;

/// Describes one field. Its last method, such as [`Self::text`] or [`Self::select`], renders it.
#[derive(Clone, Debug, Default)]
pub struct Field {
    name: String,
    /// The field's name serves as its id, unless several forms on a page have a field of that name.
    id: Option<String>,
    label: String,
    value: String,
    hint: Option<String>,
    error: Option<String>,
    max_length: Option<usize>,
    required: bool,
    focused: bool,
    read_only: bool,
    /// Without one, the browser goes by the text's first letter.
    direction: Option<&'static str>,
}

impl Field {
    pub fn new(name: &'static str, label: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            label: label.into(),
            ..Self::default()
        }
    }

    /// Asks for the name of what is about to be destroyed.
    pub fn confirmation(name: &'static str, destroyed: &str) -> Self {
        Self::new(name, format!("Type “{destroyed}” to confirm")).required()
    }

    pub fn name(self, name: String) -> Self {
        Self { name, ..self }
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            ..self
        }
    }

    pub fn id(self, id: String) -> Self {
        Self {
            id: Some(id),
            ..self
        }
    }

    pub fn value(self, value: impl Into<String>) -> Self {
        Self {
            value: value.into(),
            ..self
        }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self {
            hint: Some(hint.into()),
            ..self
        }
    }

    /// Shows the error beside the field. A browser focuses the first field that asks, so the first
    /// error takes the focus.
    pub fn error(self, error: Option<String>) -> Self {
        Self {
            focused: self.focused || error.is_some(),
            error,
            ..self
        }
    }

    pub fn max_length(self, characters: usize) -> Self {
        Self {
            max_length: Some(characters),
            ..self
        }
    }

    pub fn required(self) -> Self {
        Self {
            required: true,
            ..self
        }
    }

    pub fn focused(self) -> Self {
        Self {
            focused: true,
            ..self
        }
    }

    pub fn right_to_left(self, is_right_to_left: bool) -> Self {
        Self {
            direction: is_right_to_left.then_some("rtl"),
            ..self
        }
    }

    pub fn read_only(self) -> Self {
        Self {
            read_only: true,
            ..self
        }
    }

    /// Renders a box for one line of text.
    pub fn text(self) -> AnyView {
        self.input("text", "off")
    }

    /// Renders an `<input>` with these `type` and `autocomplete` attributes.
    pub fn input(self, kind: &'static str, autocomplete: &'static str) -> AnyView {
        let value = self.value.clone();
        let input = view! {
            <input
                type=kind
                autocomplete=autocomplete
                value=value
                dir=self.direction.unwrap_or("auto")
                readonly=self.read_only
            />
        };
        self.with_label_and_notes(input.into_any())
    }

    /// Renders a checkbox, which is ticked if the value is true. Its form sends true or false.
    pub fn flag(self) -> AnyView {
        let is_ticked = parse::flag(&self.value).unwrap_or(false);
        let name = self.name.clone();
        let checkbox = self.with_label_and_notes(
            view! { <input type="checkbox" value="true" checked=is_ticked /> }.into_any(),
        );
        (
            checkbox,
            view! { <input type="hidden" name=name value="false" /> },
        )
            .prerender()
    }

    /// Renders a chooser for one file. `accept` lists the kinds that the browser offers first.
    pub fn file(self, accept: &'static str) -> AnyView {
        self.with_label_and_notes(view! { <input type="file" accept=accept /> }.into_any())
    }

    /// Renders a chooser for several files.
    pub fn files(self, accept: &'static str) -> AnyView {
        self.with_label_and_notes(view! { <input type="file" accept=accept multiple /> }.into_any())
    }

    /// Renders a chooser for a whole folder.
    pub fn folder(self) -> AnyView {
        self.with_label_and_notes(
            view! { <input type="file" /> }
                .attr("webkitdirectory", "")
                .into_any(),
        )
    }

    /// Renders a box for several lines of text.
    pub fn area(self, rows: usize) -> AnyView {
        let area = view! {
            <TextArea
                text=self.value.clone()
                {..}
                dir=self.direction.unwrap_or("auto")
                rows=rows
                maxlength=self.max_length
            />
        };
        self.with_label_and_notes(area.into_any())
    }

    /// Renders a menu from each option's value and text.
    pub fn select(self, options: impl IntoIterator<Item = (String, String)>) -> AnyView {
        let option = |(value, text): (String, String)| {
            let selected = value == self.value;
            view! {
                <option value=value selected=selected>
                    {text}
                </option>
            }
        };
        let select =
            view! { <select>{options.into_iter().map(option).collect_view().prerender()}</select> };
        self.with_label_and_notes(select.into_any())
    }

    /// Renders a menu whose values are their own texts. `blank` is the text of a first option with
    /// no value.
    pub fn choice(
        self,
        blank: Option<&str>,
        values: impl IntoIterator<Item = impl ToString>,
    ) -> AnyView {
        let blank = blank.map(|text| (String::new(), text.to_owned()));
        let options = values
            .into_iter()
            .map(|value| (value.to_string(), value.to_string()));
        self.select(blank.into_iter().chain(options))
    }

    /// Names the control, and puts the label before it and the error and the hint after it.
    fn with_label_and_notes(self, control: AnyView) -> AnyView {
        let Self {
            name,
            id,
            label,
            hint,
            error,
            required,
            focused,
            ..
        } = self;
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
        .prerender()
    }
}

/// Renders a box in which the user must type the `name` of what is about to be destroyed.
pub fn confirmation(field: &'static str, name: &str) -> AnyView {
    Field::confirmation(field, name).text()
}

/// Renders a form that sends files. Its page needs the staff's islands.
pub fn upload_form(
    action: String,
    label: &'static str,
    limit: Megabytes,
    fields: AnyView,
) -> AnyView {
    let max_bytes = f64::from(limit.0) * 1e6;
    let too_large = sentence(&limit.exceeded());
    view! {
        <UploadForm action label=label.into() max_bytes too_large>
            {fields}
        </UploadForm>
    }
    .prerender()
}

/// Carries a posted form, by its names and values, so that it can be sent again.
pub fn hidden_fields(fields: Vec<(String, String)>) -> AnyView {
    let field = |(name, value)| view! { <input type="hidden" name=name value=value /> };
    fields.into_iter().map(field).collect_view().prerender()
}

pub fn checkbox(name: impl Into<String>, label: &'static str, is_checked: bool) -> AnyView {
    view! {
        <label class="check">
            <input type="checkbox" name=name.into() value="true" checked=is_checked />
            {label}
        </label>
    }
    .prerender()
}

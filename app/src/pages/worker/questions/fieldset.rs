//! One question, with its options or a box for free text.

use leptos::prelude::*;
use tacit_domain::collect::question_answers::MAX_FREE_TEXT_CHARS;
use tacit_domain::wording::{Phrase, Wording};

use crate::components::html::Prerender;
use crate::components::textarea::TextArea;

pub(super) struct QuestionFieldset<'a> {
    pub field: String,
    pub text: &'a str,
    /// Each option's value and text. There are none if the answer is free text.
    pub options: Vec<(String, &'a str)>,
    pub value: String,
    pub is_optional: bool,
    pub error: Option<String>,
}

impl QuestionFieldset<'_> {
    pub fn view(self, wording: &Wording) -> AnyView {
        let legend_id = format!("question-{}", self.field);
        let error_id = format!("error-{}", self.field);
        let has_error = self.error.is_some();
        // A browser focuses the first control that asks, so the first error takes the focus.
        let attributes = || {
            view! {
                <{..}
                    name=self.field.clone()
                    required=!self.is_optional
                    autofocus=has_error
                    aria-describedby=has_error.then(|| error_id.clone())
                />
            }
        };
        let option = |(value, text): &(String, &str)| {
            view! {
                <label class="check">
                    <input
                        type="radio"
                        value=value.clone()
                        checked=*value == self.value
                        {..attributes()}
                    />
                    {wording.shown(text)}
                </label>
            }
        };
        let controls = if self.options.is_empty() {
            let area = view! {
                <TextArea
                    text=self.value.clone()
                    {..}
                    dir="auto"
                    rows=2
                    maxlength=MAX_FREE_TEXT_CHARS
                    aria-labelledby=legend_id.clone()
                />
            };
            area.into_any().add_any_attr(attributes()).prerender()
        } else {
            self.options.iter().map(option).collect_view().prerender()
        };
        let mut legend = wording.shown(self.text);
        if self.is_optional {
            legend.extend([" ", &wording.get(Phrase::OptionalQuestion)]);
        }
        let error = self.error.map(|error| {
            view! {
                <p class="error" id=error_id>
                    {error}
                </p>
            }
        });
        view! {
            <fieldset>
                <legend id=legend_id>{legend}</legend>
                {error}
                {controls}
            </fieldset>
        }
        .prerender()
    }
}

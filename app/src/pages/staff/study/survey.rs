//! The page on which a researcher writes a study's survey.

use leptos::prelude::*;
use strum::VariantArray;
use tacit_domain::study::survey::{Survey, SurveyKey, When};
use tacit_domain::study::{Key, Study};

use crate::components::fields::checkbox;
use crate::components::html::Prerender;
use crate::components::keyed_form::{KeyedForm, field_name};
use crate::components::notice::refusal;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};

pub struct SurveyEditor {
    pub study: Study,
    pub questions: Vec<KeyedForm<SurveyKey>>,
    /// The names of the questions that workers have answered.
    pub answered: Vec<String>,
    /// Comes back with the form, so that an old page does not undo a colleague's change.
    pub version: String,
    pub error: Option<String>,
}

impl SurveyEditor {
    pub fn page(mut self, frame: &Frame) -> Page {
        if self.questions.len() < Survey::MAX_QUESTIONS {
            self.questions.push(KeyedForm::new(Vec::new()));
        }
        let cards = (0..self.questions.len()).map(|position| self.card(position));
        let body = view! {
            {refusal(self.error.clone())}
            <h2>"Survey"</h2>
            <p class="muted">
                "Each person answers once, after consent or after the task. Saving makes room for a further question. To remove one, empty its name and its question."
            </p>
            <form method="post">
                <input type="hidden" name="version" value=self.version.clone() />
                {cards.collect_view()}
                <div class="save-bar">
                    <button class="primary">"Save survey"</button>
                </div>
            </form>
        };
        frame.study_page(&self.study, Tab::Survey, body.prerender())
    }

    fn card(&self, position: usize) -> AnyView {
        let form = &self.questions[position];
        let field = |key| form.field(key).name(field_name(position, key));
        let list = |key: SurveyKey| {
            let hint = format!("One on each line. {}", key.help());
            field(key).hint(hint).area(3)
        };
        let flag = |key: SurveyKey| {
            let is_set = !form.text(key).is_empty();
            checkbox(field_name(position, key), key.label(), is_set)
        };
        let name = form.text(SurveyKey::Name);
        let is_answered = self.answered.iter().any(|answered| answered == name);
        let note = is_answered.then(|| {
            view! {
                <p class="notice info">
                    "Workers have answered, so its name, time, text and options must stay. To reword it, retire it and add another."
                </p>
            }
        });
        let can_retire = is_answered || !form.text(SurveyKey::Retired).is_empty();
        let title = Some(name).filter(|name| !name.is_empty());
        view! {
            <fieldset class="card">
                <legend>{title.unwrap_or("A new question").to_owned()}</legend>
                {note}
                <div class="pair">
                    <div>
                        {field(SurveyKey::Question).text()} {field(SurveyKey::Name).text()}
                        {field(SurveyKey::When).choice(None, When::VARIANTS)}
                        {flag(SurveyKey::Optional)} {can_retire.then(|| flag(SurveyKey::Retired))}
                    </div>
                    <div>{list(SurveyKey::Options)} {list(SurveyKey::Admit)}</div>
                </div>
            </fieldset>
        }
        .prerender()
    }
}

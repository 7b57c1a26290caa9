//! The comprehension questions, with the instructions beside them.

use leptos::prelude::*;
use tacit_domain::study::questions::Question;
use tacit_domain::study::{ConditionSpec, Settings};
use tacit_domain::wording::{Phrase, Wording};

use super::fieldset::QuestionFieldset;
use crate::components::html::Prerender;
use crate::components::instructions::Instructions;
use crate::components::shell::Page;
use crate::pages::worker::parts::{OwnLink, preview_notice};

/// This field tells a second try from the first one sent twice.
pub const AFTER_TRIES_FIELD: &str = "after_tries";

pub fn answer_field(place: usize) -> String {
    format!("answer-{}", place + 1)
}

pub struct ComprehensionPage {
    pub settings: Settings,
    pub condition: ConditionSpec,
    pub action: String,
    pub is_preview: bool,
    pub own_link: Option<OwnLink>,
    pub wrong_tries: usize,
    /// These are the answers of a form that left a question out.
    pub incomplete: Option<Vec<Option<usize>>>,
}

impl ComprehensionPage {
    pub fn page(self) -> Page {
        let wording = self.settings.wording();
        let problem = match self.incomplete {
            Some(_) => Some(Phrase::AnswerAll),
            None => (self.wrong_tries > 0).then_some(Phrase::WrongAnswer),
        };
        let lead = match problem {
            Some(problem) => view! {
                <p class="notice bad" role="alert">
                    {wording.get(problem)}
                </p>
            }
            .prerender(),
            None => view! { <p class="lead">{wording.get(Phrase::QuestionsLead)}</p> }.prerender(),
        };
        let chosen = self.incomplete.unwrap_or_default();
        let questions = self
            .condition
            .questions
            .iter()
            .flat_map(|questions| questions.all().iter().enumerate());
        let questions = questions.map(|(place, question)| {
            question_view(
                place,
                question,
                chosen.get(place).copied().flatten(),
                &wording,
            )
        });
        let body = view! {
            <main class="task">
                <header>
                    <h1>{self.settings.title.clone()}</h1>
                    {preview_notice(self.is_preview, &wording)}
                    {self.own_link.map(|link| link.view(&wording))}
                </header>
                <Instructions
                    text=self.condition.instructions.clone()
                    rule=self.condition.rule_in(self.settings.task)
                    manner=self.condition.manner
                    wording=wording.clone()
                    has_no_ai_notice=self.settings.no_ai_notice
                />
                <form method="post" action=self.action class="card questions">
                    {lead}
                    {questions.collect_view()}
                    <input type="hidden" name=AFTER_TRIES_FIELD value=self.wrong_tries />
                    <button class="primary large">{wording.get(Phrase::CheckAnswers)}</button>
                </form>
            </main>
        };
        Page::new(self.settings.title, body).in_language_of(&wording)
    }
}

fn question_view(
    place: usize,
    question: &Question,
    chosen: Option<usize>,
    wording: &Wording,
) -> AnyView {
    let options = question.options.iter().enumerate();
    let fieldset = QuestionFieldset {
        field: answer_field(place),
        text: &question.text,
        options: options
            .map(|(value, option)| (value.to_string(), option.text.as_str()))
            .collect(),
        value: chosen.map(|value| value.to_string()).unwrap_or_default(),
        is_optional: false,
        error: None,
    };
    fieldset.view(wording)
}

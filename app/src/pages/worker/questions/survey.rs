//! A survey's questions before or after the task. Nothing here tells which answers are admitted.

use leptos::prelude::*;
use tacit_domain::collect::question_answers::{AnswerProblem, MAX_FREE_TEXT_CHARS};
use tacit_domain::images::Digest;
use tacit_domain::study::survey::{SurveyQuestion, When};
use tacit_domain::wording::{Phrase, Wording};

use super::fieldset::QuestionFieldset;
use crate::components::notice::refusal;
use crate::components::shell::Page;
use crate::pages::worker::parts::{OwnLink, preview_notice};

/// A question's field is this and its name.
pub const SURVEY_FIELD_PREFIX: &str = "survey-";
pub const VERSION_FIELD: &str = "version";
pub const ANSWER_ACTION: &str = "answer";
pub const SKIP_ACTION: &str = "skip";

pub struct SurveyPage {
    pub title: String,
    pub wording: Wording,
    pub action: String,
    pub is_preview: bool,
    pub own_link: Option<OwnLink>,
    pub when: When,
    pub questions: Vec<SurveyQuestion>,
    pub version: Digest,
    /// What a refused form held for each question.
    pub typed: Vec<String>,
    pub problems: Vec<Option<AnswerProblem>>,
    /// The form was refused because it was for other questions.
    pub has_changed: bool,
}

impl SurveyPage {
    pub fn page(self) -> Page {
        let wording = &self.wording;
        let (heading, lead) = match self.when {
            When::Before => (self.title.clone(), Phrase::SurveyLead),
            When::After => (
                wording.get(Phrase::SurveyAfterTitle),
                Phrase::SurveyAfterLead,
            ),
        };
        let changed = refusal(self.has_changed.then(|| wording.get(Phrase::SurveyChanged)));
        let questions = (0..self.questions.len()).map(|place| self.question(place));
        let skip = (self.when == When::After).then(|| {
            view! {
                <button class="quiet" name="action" value=SKIP_ACTION formnovalidate>
                    {wording.get(Phrase::SkipSurvey)}
                </button>
            }
        });
        let body = view! {
            <main class="sheet">
                {preview_notice(self.is_preview, wording)} <h1>{heading.clone()}</h1>
                <p class="lead">{wording.get(lead)}</p> {changed}
                <form method="post" action=self.action.clone() class="questions" novalidate>
                    {questions.collect_view()}
                    <input type="hidden" name=VERSION_FIELD value=self.version.to_string() />
                    <div class="actions">
                        <button class="primary large" name="action" value=ANSWER_ACTION>
                            {wording.get(Phrase::SendAnswers)}
                        </button>
                        {skip}
                    </div>
                </form> {self.own_link.as_ref().map(|link| link.view(wording))}
            </main>
        };
        Page::new(heading, body).in_language_of(wording)
    }

    fn question(&self, place: usize) -> AnyView {
        let wording = &self.wording;
        let question = &self.questions[place];
        let error = |problem| match problem {
            AnswerProblem::Missing => wording.get(Phrase::AnswerMissing),
            AnswerProblem::TooLong => {
                wording.fill(Phrase::AnswerTooLong, &[("count", &MAX_FREE_TEXT_CHARS)])
            }
        };
        let options = question.options.iter();
        let fieldset = QuestionFieldset {
            field: format!("{SURVEY_FIELD_PREFIX}{}", question.name),
            text: &question.text,
            options: options
                .map(|option| (option.clone(), option.as_str()))
                .collect(),
            value: self.typed.get(place).cloned().unwrap_or_default(),
            is_optional: question.is_optional,
            error: self.problems.get(place).copied().flatten().map(error),
        };
        fieldset.view(wording)
    }
}

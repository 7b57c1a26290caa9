//! What a submission's worker has answered in the survey.

use leptos::prelude::*;
use tacit_domain::study::survey::SurveyQuestion;

use super::SubmissionPage;
use crate::components::html::Prerender;

impl SubmissionPage {
    /// Comprehension questions are left out, since they would tell the condition.
    pub(super) fn survey_answers(&self) -> Option<AnyView> {
        let entry = |question: &SurveyQuestion| {
            let answer = self.detail.answers.get(&question.answer_key())?;
            let text = answer.text.clone();
            Some(view! {
                <dt dir="auto">{question.text.clone()}</dt>
                <dd dir="auto">{text.unwrap_or("(not answered)".into())}</dd>
            })
        };
        let questions = self.study.settings.survey.all().iter();
        let entries: Vec<_> = questions.filter_map(entry).collect();
        (!entries.is_empty()).then(|| {
            view! {
                <section class="card">
                    <h3>"Survey"</h3>
                    <dl class="survey-answers">{entries}</dl>
                </section>
            }
            .prerender()
        })
    }
}

//! What workers answer to a survey and to comprehension questions, and how far they have come with
//! the survey.

use crate::parse;
use crate::study::survey::{Survey, SurveyQuestion, When};

pub const MAX_FREE_TEXT_CHARS: usize = 2_000;

/// Which part of the survey a submission has yet to answer. It is set at consent, so that a question
/// which is added later stops nobody who is at work, and hides no finisher's code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum SurveyStage {
    Before,
    ScreenedOut,
    After,
    #[default]
    Done,
}

impl SurveyStage {
    pub fn first(survey: &Survey) -> Self {
        if survey.asks(When::Before) {
            Self::Before
        } else {
            Self::once_admitted(survey)
        }
    }

    pub fn once_admitted(survey: &Survey) -> Self {
        if survey.asks(When::After) {
            Self::After
        } else {
            Self::Done
        }
    }

    pub fn is_admitted(self) -> bool {
        matches!(self, Self::After | Self::Done)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuestionAnswer {
    /// The question's key, which is also its column in the export of workers.
    pub key: String,
    /// Absent if the worker was asked, and chose not to answer.
    pub text: Option<String>,
    /// The text is the worker's own, and not one of the options.
    pub is_free_text: bool,
}

/// All that one person has answered in a study, oldest first.
#[derive(Clone, Debug, Default)]
pub struct PersonAnswers(pub Vec<QuestionAnswer>);

impl PersonAnswers {
    /// Returns the first answer under this key. Someone with two browsers may have given another.
    pub fn get(&self, key: &str) -> Option<&QuestionAnswer> {
        self.0.iter().find(|answer| answer.key == key)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.text.as_deref()
    }
}

/// Why an answer cannot be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnswerProblem {
    Missing,
    TooLong,
}

impl SurveyQuestion {
    /// Reads what a worker's form holds for this question.
    pub fn read_answer(&self, typed: &str) -> Result<QuestionAnswer, AnswerProblem> {
        let text = parse::text(typed, MAX_FREE_TEXT_CHARS).map_err(|_| AnswerProblem::TooLong)?;
        if text.is_empty() && self.is_optional {
            return Ok(self.unanswered());
        }
        if text.is_empty() || !self.is_free_text() && !self.options.contains(&text) {
            return Err(AnswerProblem::Missing);
        }
        Ok(QuestionAnswer {
            text: Some(text),
            ..self.unanswered()
        })
    }

    pub fn unanswered(&self) -> QuestionAnswer {
        QuestionAnswer {
            key: self.answer_key(),
            text: None,
            is_free_text: self.is_free_text(),
        }
    }

    pub fn admits(&self, answer: &QuestionAnswer) -> bool {
        let text = answer.text.as_ref();
        self.admit.is_empty() || text.is_some_and(|text| self.admit.contains(text))
    }
}

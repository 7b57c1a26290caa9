//! The pages that ask a worker questions, apart from the task.

mod comprehension;
mod fieldset;
mod survey;

pub use comprehension::{AFTER_TRIES_FIELD, ComprehensionPage, answer_field};
pub use survey::{ANSWER_ACTION, SKIP_ACTION, SURVEY_FIELD_PREFIX, SurveyPage, VERSION_FIELD};

//! What workers see. Every sentence comes from the study's `Wording`.
//!
//! Nothing here may mention the bonus, name a condition or show another condition's instructions:
//! each would change what workers write, which is the thing being measured.

mod card;
mod consent;
mod dead_end;
mod done;
mod microphone;
mod not_saved;
mod parts;
mod photos;
mod questions;
mod recorder;
mod task;
mod who_is_this;

pub use card::Card;
pub use consent::Consent;
pub use dead_end::{DeadEnd, DeadEndPage};
pub use done::{Done, MorePhotos};
pub use microphone::MicrophonePage;
pub use not_saved::NotSaved;
pub use parts::OwnLink;
pub use photos::Photos;
pub use questions::{
    AFTER_TRIES_FIELD, ANSWER_ACTION, ComprehensionPage, SKIP_ACTION, SURVEY_FIELD_PREFIX,
    SurveyPage, VERSION_FIELD, answer_field,
};
pub use recorder::Recorder;
pub use task::TaskPage;
pub use who_is_this::WhoIsThis;

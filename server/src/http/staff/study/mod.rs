//! Requests that make, change and show studies.

pub mod conditions;
pub mod lexicon;
pub mod lookalikes;
pub mod new_study;
pub mod plan;
pub mod settings;
pub mod simple_study;
pub mod studies;
pub mod survey;
pub mod wording;

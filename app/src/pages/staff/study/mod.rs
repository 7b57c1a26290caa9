//! The pages on which a study is made, set up and followed.

pub mod checklist;
pub mod conditions;
pub mod lexicon;
pub mod links;
pub mod lookalikes;
pub mod manage;
pub mod new_study;
pub mod overview;
pub mod plan;
pub mod settings;
pub mod simple_study;
pub mod studies;
pub mod survey;
pub mod wording;

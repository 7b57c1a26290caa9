//! The pages on which staff set up studies, follow them and take their results.

pub mod accounts;
mod checklist;
pub mod conditions;
pub mod exports;
pub mod images;
pub mod log;
pub mod login;
pub mod manage;
pub mod new_study;
pub mod overview;
pub mod results;
pub mod settings;
pub mod studies;
pub mod submission;
pub mod submissions;

/// Stands for a figure that does not exist yet.
const NO_VALUE: &str = "–";

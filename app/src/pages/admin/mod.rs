//! The pages on which staff set up studies, follow them and take their results.

pub mod exports;
pub mod login;
pub mod overview;
pub mod results;
pub mod studies;
pub mod submission;
pub mod submissions;

/// Stands for a figure that does not exist yet.
const NO_VALUE: &str = "–";

//! The second pass: verdicts on whole captions, and what they come to.

pub mod check;
pub mod console;
pub mod difference;
pub mod planted;
pub mod results;

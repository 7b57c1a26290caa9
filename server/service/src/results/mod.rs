//! A study's results.

pub mod answers;
pub mod captions;
mod evidence;
pub mod exports;
pub mod omitted;
mod outgoing;
pub mod power;
pub mod quality;
pub mod report;
mod texts;

pub use evidence::{of, with_texts};

//! A study's results.

pub mod answers;
pub mod captions;
mod evidence;
pub mod exports;
mod outgoing;
pub mod power;
pub mod quality;
pub mod report;

pub use evidence::of;

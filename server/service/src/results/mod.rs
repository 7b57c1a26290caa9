//! A study's results.

pub mod captions;
mod evidence;
pub mod exports;
pub mod power;
pub mod report;

pub use evidence::of;

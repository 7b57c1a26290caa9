//! Judging keyword hits as true or false.

pub mod console;
#[cfg(feature = "server")]
pub mod imported;
pub mod label;

#[cfg(feature = "server")]
pub mod agreement;
#[cfg(feature = "server")]
pub mod history;
#[cfg(feature = "server")]
pub mod reviewer;
#[cfg(feature = "server")]
pub mod rules;

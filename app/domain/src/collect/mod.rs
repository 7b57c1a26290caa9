//! Collecting responses: who gets which batch, and a worker's way from consent to finish.

pub mod activity;
pub mod draft;
pub mod editor;
pub mod form;
pub mod untimed;

#[cfg(feature = "server")]
pub mod batches;
#[cfg(feature = "server")]
pub mod device;
#[cfg(feature = "server")]
pub mod invitation;
#[cfg(feature = "server")]
pub mod item;
#[cfg(feature = "server")]
pub mod likeness;
#[cfg(feature = "server")]
pub mod pace;
#[cfg(feature = "server")]
pub mod pay_hold;
#[cfg(feature = "server")]
pub mod progress;
#[cfg(feature = "server")]
pub mod question_answers;
#[cfg(feature = "server")]
pub mod signals;
#[cfg(feature = "server")]
pub mod submission;
#[cfg(feature = "server")]
pub mod visitor;
#[cfg(feature = "server")]
pub mod worker_submission;

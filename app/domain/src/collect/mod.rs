//! Collecting captions: who gets which batch, and a worker's way from consent to finish.

pub mod activity;
pub mod draft;
pub mod editor;

#[cfg(feature = "server")]
pub mod batches;
#[cfg(feature = "server")]
pub mod device;
#[cfg(feature = "server")]
pub mod likeness;
#[cfg(feature = "server")]
pub mod progress;
#[cfg(feature = "server")]
pub mod signals;
#[cfg(feature = "server")]
pub mod submission;
#[cfg(feature = "server")]
pub mod visitor;

//! The pages on which staff set up studies, follow them, review hits and take their results.

pub mod accounts;
pub mod audits;
pub mod captions;
mod checklist;
pub mod conditions;
pub mod exports;
mod frame;
pub mod images;
pub mod lexicon;
pub mod log;
pub mod login;
pub mod manage;
mod mismatches;
pub mod new_study;
pub mod overview;
pub mod pay;
pub mod payment;
pub mod results;
pub mod review;
pub mod settings;
pub mod studies;
pub mod submission;
pub mod submissions;

pub use frame::Frame;

use crate::domain::report::NO_VALUE;

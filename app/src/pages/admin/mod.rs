//! The pages on which staff set up studies, follow them and take their results.

pub mod accounts;
pub mod audits;
pub mod captions;
mod checklist;
pub mod conditions;
pub mod exports;
pub mod images;
pub mod log;
pub mod login;
pub mod manage;
pub mod new_study;
pub mod overview;
pub mod pay;
pub mod payment;
pub mod results;
pub mod settings;
pub mod studies;
pub mod submission;
pub mod submissions;

use crate::domain::report::NO_VALUE;

//! Models as annotators and as judges.

mod added;
mod captioning;
mod history;
mod judging;
mod run;
mod start;

pub use added::{Checked, add, all, check, get, remove};
pub use history::{History, assisted_table, history, write_requests};
pub(in crate::service) use run::resume;
pub use start::{Assignment, Task, plan, start, wait_for_earlier_run};

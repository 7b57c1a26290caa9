//! Models as annotators, as judges, and as takers of benchmarks.

mod added;
mod answering;
mod benchmark_run;
mod captioning;
mod history;
mod judging;
mod rereading;
mod run;
mod start;

pub use added::{Checked, add, all, check, get, remove};
pub use benchmark_run::BenchmarkRun;
pub use history::{History, assisted_table, history, write_item_requests, write_requests};
pub(crate) use rereading::read_replies_again;
pub(crate) use run::Running;
pub use start::{Assignment, Task, plan, start, wait_for_earlier_run};

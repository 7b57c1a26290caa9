//! Models as annotators, as judges, as checkers, as guessers, as makers of lists, and as takers of benchmarks.
//!
//! All of these are one run. `start` plans and begins it, and `run` sends and stores. A kind of run,
//! such as `judging`, supplies only its questions and the reading of the replies.

mod added;
mod answering;
mod caption_pages;
mod captioning;
mod checking;
mod guessing;
mod history;
mod judging;
mod kind;
mod listing;
mod rereading;
mod run;
mod start;
mod suggesting;
mod task;

pub(crate) use added::outside;
pub use added::{Checked, add, all, check, get, remove};
pub use history::{History, assisted_table, history, write_item_requests, write_requests};
pub(crate) use rereading::read_replies_again;
pub(crate) use run::Running;
pub use start::Assignment;
pub use suggesting::suggested;
pub use task::Task;

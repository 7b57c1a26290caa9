//! The use cases. Whatever both a page and a command can do is one function here.
//!
//! A small change is one transaction, and a large one is a job of many short ones. No hashing,
//! decoding or network call happens inside a transaction.

pub mod accounts;
pub mod audit;
pub mod background;
pub mod benchmarks;
pub mod changes;
pub mod checks;
mod clock;
pub mod collect;
mod core;
mod error;
pub mod images;
pub mod install;
mod job_list;
pub mod jobs;
pub mod lookalikes;
pub mod models;
mod open;
pub mod pay;
mod posted;
mod random;
mod redaction;
pub mod release;
pub mod results;
pub mod review;
mod save_queue;
pub mod speech;
pub mod study;
mod support;
mod tasks;
mod watcher;

pub use changes::Actor;
pub use clock::Clock;
pub use error::{Done, Error, Interruption, Kind, Result};
pub use install::health::Unhealthy;
pub use open::SQLITE_FILE;
pub use random::Random;
pub use support::blocking;
use support::{confirm, digest};
pub use watcher::{JobEvent, Watcher};

pub use self::core::Core;

//! Benchmarks: importing and exporting them, taking answers, and reading the results.
//!
//! `models::Task::Answer` has a generative model answer them.

mod answers;
pub mod console;
mod description;
mod export;
mod import;
mod lookup;
mod readings;
mod removal;

pub use answers::{AnswersFile, import_answers};
pub use description::{Description, describe};
pub use export::export;
pub(super) use import::BenchmarkImport;
pub use import::{NewBenchmark, import};
pub use lookup::{all, all_results, get, results};
pub use readings::{NewReading, correct, readings};
pub(super) use removal::Removal;
pub use removal::{remove, remove_answers};

//! Benchmarks: multiple-choice items, the answers of models and people, and what those come to.

mod accuracy;
mod answers;
mod breakdown;
mod comparison;
pub mod console;
mod items;
mod options;
mod order;
mod overview;
mod paper;
mod people;
mod person;
mod readings;
mod reply;
mod results;
pub mod run;
pub mod scaling;
mod worker_interval;

pub use accuracy::{Accuracy, Score};
pub use answers::{
    Answer, Compute, GivenAnswer, ModelAnswers, PromptVersion, ScoredModel, parse_label,
};
pub use items::{Benchmark, Item, MAX_ITEMS, NewItem, usual_type};
pub use options::Options;
pub use order::place_of_item;
pub use overview::{accuracy_table, other_prompt_note, scored_models, training_table};
pub use people::{PeoplesChoices, human_estimate};
pub use person::{Person, PersonAnswer};
pub use readings::{Correction, Reading};
pub use results::BenchmarkResults;

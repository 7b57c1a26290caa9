//! A study's results: the counts they rest on, the figures, and those figures as tables and charts.

pub mod assisted;
mod attrition;
pub mod caption;
pub mod charts;
mod compare;
mod comparison_table;
mod condition;
pub mod export;
mod false_hits;
pub(crate) mod figures;
mod finding;
pub mod gallery;
mod hit_counts;
pub mod judging;
mod keywords;
pub mod methods;
mod outcome;
pub mod paper;
pub mod quality;
mod rate;
#[cfg(test)]
mod returning_workers;
mod review_state;
pub mod same_photos;
pub mod sample;
mod study;
pub mod tables;
mod tally;

pub use compare::{Basis, Comparison, PValues};
pub use condition::{
    ConditionCounts, ConditionResult, Images, Missed, ModelCaptions, TypeKeyword, WorkerCounts,
};
pub use false_hits::FalseReasons;
pub use hit_counts::HitCounts;
pub use paper::{PAPER_TABLE_3, PAPER_TYPES};
pub use rate::{TrueRate, TypeResult, WorkerHits, percent};
pub use review_state::{ReviewState, Unsettled};
pub use study::{Choices, Evidence, Results};
pub use tally::Certainty;

//! A study's results: the counts they rest on, the figures, and those figures as tables and charts.

pub mod assisted;
mod attrition;
pub mod by_tag;
mod by_tag_tables;
pub mod caption;
pub mod charts;
mod compare;
mod comparison_table;
mod condition;
mod correction;
pub mod export;
mod false_hits;
pub(crate) mod figures;
mod finding;
pub mod gallery;
mod gap_tables;
mod hit_counts;
pub mod judging;
mod keywords;
mod measure;
pub mod methods;
mod outcome;
mod pair;
pub mod paper;
mod planned;
pub mod power;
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
pub mod texts;

pub use compare::{Basis, Comparison, Effort, Gap, PValues, Role};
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

//! A study's results: the counts they rest on, the figures, and those figures as tables and charts.

pub mod caption;
pub mod charts;
mod compare;
mod condition;
pub mod export;
pub(crate) mod figures;
mod keywords;
pub mod paper;
mod rate;
mod review_state;
mod study;
pub mod tables;

pub use compare::Comparison;
pub use condition::{ConditionCounts, ConditionResult, Images, Missed, WorkerCounts};
pub use paper::PAPER_TYPES;
pub use rate::{HitCounts, TrueRate, TypeResult, WorkerHits, percent};
pub use review_state::{ReviewState, Unsettled};
pub use study::{Choices, Results};

/// This pairs the name of each row of the paper's Table 3 with its figures.
pub const PAPER_TABLE_3: [(&str, [u8; 4]); 5] = {
    let [coco, llava, pixmo, ours, long] = paper::PAPER_TABLE_3;
    [
        (coco.name, coco.true_occurrence),
        (llava.name, llava.true_occurrence),
        (pixmo.name, pixmo.true_occurrence),
        (ours.name, ours.true_occurrence),
        (long.name, long.true_occurrence),
    ]
};

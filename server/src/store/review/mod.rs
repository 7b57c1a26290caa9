//! Hits, their labels, and the counts that follow from them.

pub mod hits;
pub mod label_imports;
pub mod labels;
pub mod queue;
pub mod summaries;

//! Finding keyword hits, and judging them.

pub mod hits;
pub mod label_import;
pub mod queue;
pub mod reviewers;

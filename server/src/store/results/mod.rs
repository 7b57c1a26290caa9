//! What results, searches and exports read.

pub mod counts;
pub mod finished;
pub mod given_labels;
pub mod search;

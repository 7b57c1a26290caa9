//! What results, searches and exports read.

pub mod counts;
pub mod finished;

//! The files in which results leave Tacit.

pub mod data_card;
pub mod report;
pub mod results_json;

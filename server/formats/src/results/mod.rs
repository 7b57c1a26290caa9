//! The files in which results leave Tacit.

pub mod data_card;
mod latex_table;
pub(crate) mod objects_json;
pub mod quality_json;
pub mod report;
pub mod results_json;

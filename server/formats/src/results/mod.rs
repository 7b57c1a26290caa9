//! The files in which results leave Tacit.

pub mod data_card;
mod further_json;
mod latex_table;
pub(crate) mod objects_json;
pub mod power_json;
pub mod quality_json;
pub mod report;
pub mod results_json;

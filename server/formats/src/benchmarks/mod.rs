//! The files of benchmarks: their items, models' answers, and scores for a scaling fit.

pub mod answers_file;
pub mod image_paths;
pub mod items_file;
pub mod output_json;
mod question_table;
pub mod scores_file;

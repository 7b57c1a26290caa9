//! Parquet files. Each row group is a task, and only its caption column is read.

mod file;
pub mod groups;
mod page;
pub mod rows;

//! Parquet files. Each row group is a task, and only its caption column is read.

pub mod columns;
pub mod groups;
mod page;

//! Corpora in CSV and TSV.

pub mod header;
mod list;
pub mod rows;

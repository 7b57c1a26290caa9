//! Corpora in CSV and TSV.

pub mod header;
pub mod rows;

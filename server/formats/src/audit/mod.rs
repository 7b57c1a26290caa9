//! The files that audits and mixes read and write.

pub mod audit_file;
pub mod lexicon_file;
pub mod training_record;

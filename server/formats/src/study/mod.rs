//! The file that describes a study.

pub mod study_file;

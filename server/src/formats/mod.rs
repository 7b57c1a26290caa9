//! Readers and writers of users' files.

pub mod audit_file;
pub mod bundle;
mod chat;
pub mod coco;
pub mod corpus;
pub mod data_card;
pub mod image_files;
pub mod json_list;
pub mod lexicon_file;
pub mod name_list;
pub mod prolific;
pub mod report;
pub mod results;
pub mod slice;
pub mod study_file;
pub mod table_reader;
pub mod table_writer;
pub mod text;
pub mod training_record;

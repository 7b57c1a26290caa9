//! Readers and writers of users' files.

pub mod coco;
pub mod image_files;
pub mod name_list;
pub mod results;
pub mod slice;
pub mod study_file;
pub mod table_writer;
pub mod text;

//! The files that images are imported from.

pub mod coco;
pub mod image_files;
pub mod index;
pub mod instances;
pub mod name_list;
pub mod tags_file;

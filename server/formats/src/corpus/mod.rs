//! Caption corpora, read as streams on all cores.
//!
//! One rule covers every file. Its extension or its first bytes give the [`container`]. Its captions
//! are at a [`path`]: the one that the user gives, or else one with a known name, or else the only one
//! with prose. One thread at a time then cuts the file into chunks of whole records, and each thread
//! reads the captions out of the chunk that it has cut. The syntax of tables and of JSON is left to
//! [`crate::records`].

mod caption;
mod chunk;
mod container;
mod entries;
mod files;
mod image_names;
mod input;
mod json;
mod parquet;
mod path;
mod scan;
mod shard;
mod source;
mod table;

pub use caption::{Caption, Findings, Sink};
pub use entries::{Entries, Entry};
pub use files::files;
pub use image_names::ImageNames;
pub(crate) use input::Input;
pub use input::{Progress, STDIN};
pub(crate) use json::stream;
pub use path::{Wanted, without_flickr_number};
pub use scan::Corpus;

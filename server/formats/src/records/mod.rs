//! The one reader of records: the rows of a table or a workbook, and the objects of JSON, Parquet or Arrow.
//!
//! Columns are found by name, in any letter case and order, below whatever titles come first. Blank
//! rows are left out. What cannot be read for certain is named by its line, and never guessed.
//!
//! [`open`] reads a file that is in memory. The `corpus` module reads streams with the same parts, and
//! adds the search for a column that nobody has named.

pub(crate) mod arrow;
mod column;
mod complaints;
pub(crate) mod container;
pub(crate) mod fault;
mod file;
pub(crate) mod json;
pub(crate) mod lines;
pub(crate) mod list;
pub(crate) mod parquet;
mod record;
mod rows;
pub(crate) mod spreadsheet;
pub(crate) mod table;
pub(crate) mod workbook;
mod workbook_size;

pub use self::column::{Column, same_name};
pub use self::complaints::Complaints;
pub use self::file::{RecordFile, open};
pub use self::record::Record;
pub(crate) use self::record::cleaned;
pub use self::rows::Rows;

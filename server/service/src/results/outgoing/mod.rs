//! A study's rows on their way into an export or a report: one reader, which redacts them, and one
//! set of columns.

pub(super) mod check_columns;
pub(super) mod columns;
pub(super) mod guess_columns;
mod reader;
mod table;
mod tags;

pub(super) use reader::Reader;
pub(super) use table::{Columns, Destination};
pub(super) use tags::Tags;

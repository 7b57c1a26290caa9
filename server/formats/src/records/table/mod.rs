//! Text with a separator between its cells.

pub mod header;
mod in_memory;
pub mod layout;
pub mod rows;
pub mod splitter;

pub use in_memory::{BareRow, Table, deserialize};

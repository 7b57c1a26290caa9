//! Rows that SQLite sends together, as JSON. Its driver runs on another thread, and to hand over a
//! row and its cells costs more than to read them.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Visitor};

use super::Result;

pub enum Cell<'a> {
    Null,
    Integer(i64),
    Text(Cow<'a, str>),
}

pub struct BulkRow<'a> {
    names: &'a [String],
    cells: Vec<Cell<'a>>,
    /// Columns are mostly read in their order, so the search for a name begins where the last ended.
    last_read: std::cell::Cell<usize>,
}

impl BulkRow<'_> {
    /// Returns the cell in the column of this name, or without one the first.
    pub(super) fn cell(&self, name: Option<&str>) -> Result<&Cell<'_>> {
        let last_read = self.last_read.get();
        let position = match name {
            None => Some(0),
            Some(wanted) => (last_read..self.names.len())
                .chain(0..last_read)
                .find(|&position| self.names[position] == wanted),
        };
        let cell = position.and_then(|position| {
            self.last_read.set(position);
            self.cells.get(position)
        });
        cell.ok_or_else(|| sqlx::Error::ColumnNotFound(name.unwrap_or_default().into()))
    }
}

/// Returns the aggregate that writes these columns of each row as a line of JSON. The last line has no end.
pub(super) fn lines_of(columns: &[String]) -> String {
    format!(
        "COALESCE(group_concat(json_array({}), char(10)), '')",
        columns.join(", ")
    )
}

/// The rows of one query, as [`lines_of`] has written them.
pub(super) struct Lines {
    pub names: Vec<String>,
    pub text: String,
}

impl Lines {
    pub fn rows(&self) -> impl Iterator<Item = Result<BulkRow<'_>>> {
        let lines = serde_json::Deserializer::from_str(&self.text).into_iter();
        lines.map(|cells| {
            Ok(BulkRow {
                names: &self.names,
                cells: cells.map_err(|error| sqlx::Error::Decode(error.into()))?,
                last_read: 0.into(),
            })
        })
    }
}

impl<'a> Deserialize<'a> for Cell<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CellVisitor)
    }
}

struct CellVisitor;

impl<'a> Visitor<'a> for CellVisitor {
    type Value = Cell<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a null, an integer or a text")
    }

    fn visit_unit<E>(self) -> Result<Cell<'a>, E> {
        Ok(Cell::Null)
    }

    fn visit_i64<E>(self, number: i64) -> Result<Cell<'a>, E> {
        Ok(Cell::Integer(number))
    }

    fn visit_u64<E: serde::de::Error>(self, number: u64) -> Result<Cell<'a>, E> {
        number.try_into().map(Cell::Integer).map_err(E::custom)
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Cell<'a>, E> {
        Ok(Cell::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Cell<'a>, E> {
        Ok(Cell::Text(text.to_owned().into()))
    }
}

impl Cell<'_> {
    pub(super) fn integer(&self) -> Option<i64> {
        match self {
            Self::Integer(number) => Some(*number),
            Self::Null | Self::Text(_) => None,
        }
    }

    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Null | Self::Integer(_) => None,
        }
    }
}

//! Named columns, and the writing of rows through them.

use std::io::Write;

use itertools::Itertools;
use tacit_formats::table_writer::{Cell, Dialect, TableWriter};

use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// A file for the study's researchers.
    Export,
    /// A file of a report's data, which anyone may come to read.
    Report,
}

type Fill<'a, Row> = Box<dyn Fn(&Row) -> Cell + Send + 'a>;

/// The columns that a table has at one destination, each with the way to fill it from a row.
pub struct Columns<'a, Row> {
    destination: Destination,
    list: Vec<(String, Fill<'a, Row>)>,
}

impl<'a, Row: 'a> Columns<'a, Row> {
    pub fn new(destination: Destination) -> Self {
        Self {
            destination,
            list: Vec::new(),
        }
    }

    /// Adds a column to exports, and keeps it out of reports.
    pub fn exported(self, name: &str, fill: impl Fn(&Row) -> Cell + Send + 'a) -> Self {
        self.add(Some(Destination::Export), name, Box::new(fill))
    }

    /// Adds a column that only a report's check needs.
    pub fn reported(self, name: &str, fill: impl Fn(&Row) -> Cell + Send + 'a) -> Self {
        self.add(Some(Destination::Report), name, Box::new(fill))
    }

    /// Adds a column to exports and to reports.
    pub fn public(self, name: &str, fill: impl Fn(&Row) -> Cell + Send + 'a) -> Self {
        self.add(None, name, Box::new(fill))
    }

    fn add(mut self, only_for: Option<Destination>, name: &str, fill: Fill<'a, Row>) -> Self {
        if only_for.is_none_or(|only| only == self.destination) {
            self.list.push((name.to_owned(), fill));
        }
        self
    }

    /// Makes them the columns of a larger row, of which this one is a `part`.
    pub fn within<Whole>(self, part: fn(&Whole) -> &Row) -> Columns<'a, Whole>
    where
        Whole: 'a,
    {
        let of_whole = |(name, fill): (String, Fill<'a, Row>)| {
            let fill: Fill<'a, Whole> = Box::new(move |whole| fill(part(whole)));
            (name, fill)
        };
        Columns {
            destination: self.destination,
            list: self.list.into_iter().map(of_whole).collect(),
        }
    }

    /// Writes the header, and returns the table for the rows.
    pub fn begin(
        self,
        dialect: Dialect,
        out: &'a mut (dyn Write + Send),
    ) -> Result<TableOutput<'a, Row>> {
        let names = self.list.iter().map(|(name, _)| name.as_str());
        Ok(TableOutput {
            writer: TableWriter::new(out, &names.collect_vec(), dialect)?,
            fills: self.list.into_iter().map(|(_, fill)| fill).collect(),
            cells: Vec::new(),
            rows: 0,
        })
    }
}

pub struct TableOutput<'a, Row> {
    writer: TableWriter<&'a mut (dyn Write + Send)>,
    fills: Vec<Fill<'a, Row>>,
    /// The last row's cells, whose room the next one uses.
    cells: Vec<Cell>,
    rows: usize,
}

impl<Row> TableOutput<'_, Row> {
    pub fn add(&mut self, row: &Row) -> Result<()> {
        self.cells.clear();
        self.cells.extend(self.fills.iter().map(|fill| fill(row)));
        self.rows += 1;
        Ok(self.writer.row(&self.cells)?)
    }

    /// Flushes the table, and returns the number of its rows.
    pub fn finish(self) -> Result<usize> {
        self.writer.finish()?;
        Ok(self.rows)
    }
}

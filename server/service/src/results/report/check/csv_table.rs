//! One of a report's CSV tables, whose cells are found by their row's names and their column's heading.

use std::collections::BTreeMap;

use tacit_domain::results::tables::TableName;
use tacit_formats::table_writer::unguarded;

pub(super) struct CsvTable {
    /// The headings of the columns after the names.
    pub headings: Vec<String>,
    /// Each row's other cells, by its names.
    pub rows: BTreeMap<Vec<String>, Vec<String>>,
}

impl CsvTable {
    /// Returns `None` if it is no table, or has two rows with the same names.
    pub fn read(table: TableName, text: &str) -> Option<Self> {
        let name_columns = match table {
            TableName::Length | TableName::Time | TableName::Workers | TableName::Agreement => 1,
            TableName::Assisted | TableName::ByTag => 3,
            _ => 2,
        };
        let split = |record: &csv::StringRecord| {
            let mut cells = record.iter().map(|cell| unguarded(cell).to_owned());
            let names: Vec<_> = cells.by_ref().take(name_columns).collect();
            (names, cells.collect::<Vec<_>>())
        };
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let (_, headings) = split(reader.headers().ok()?);
        let mut rows = BTreeMap::new();
        for record in reader.records() {
            let (names, cells) = split(&record.ok()?);
            if rows.insert(names, cells).is_some() {
                return None;
            }
        }
        Some(Self { headings, rows })
    }

    pub fn cell(&self, names: &[String], heading: &str) -> Option<&str> {
        let column = self.headings.iter().position(|known| known == heading)?;
        Some(self.rows.get(names)?.get(column)?)
    }
}

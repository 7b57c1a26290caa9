//! A file of captions that were collected elsewhere: a table, or any container that an audit reads.

use tacit_domain::parse::Invalid;
use tacit_domain::words::clean;

use super::corpus::{self, Contents, Entry, Wanted};
use super::table_reader::{self, Column, Row};
use super::text::Decoding;

const CONDITION: &[&str] = &["condition"];
const IMAGE: &[&str] = &["image", "image_name", "file_name", "image_id"];
const CAPTION: &[&str] = &["caption", "text"];
const WORKER: &[&str] = &["worker", "worker_id"];
const CAPTION_ID: &[&str] = &["caption_id"];

const ADVICE: &str = ". You can name the captions’ condition with --condition, or on the page";

#[derive(Default)]
pub struct CaptionFile {
    /// The condition of the rows that name none.
    pub condition: Option<String>,
    /// The captions' column or path, if its name is not a known one.
    pub column: Option<String>,
    pub decoding: Decoding,
}

impl CaptionFile {
    /// Returns each row's condition, image, caption, worker and caption id.
    pub fn read(&self, file: &[u8]) -> Result<Vec<Row<5>>, Invalid> {
        let wanted = self.column.clone().map_or(Wanted::Captions, Wanted::Column);
        let fields = [CONDITION, IMAGE, WORKER, CAPTION_ID].concat();
        let mut rows = match corpus::contents(file, wanted, &fields, &self.decoding)? {
            Contents::Entries(entries) => entries.iter().map(row_of).collect(),
            Contents::Other(table) => self.read_table(&table)?,
        };
        let asked = self.condition.as_deref().map(clean).unwrap_or_default();
        if rows.is_empty() {
            return Err(Invalid("it has no captions".into()));
        }
        if asked.is_empty() && rows.iter().all(|row| row.cells[0].is_empty()) {
            return Err(Invalid(format!("no caption has a condition{ADVICE}")));
        }
        for Row {
            line,
            cells: [condition, ..],
        } in &mut rows
        {
            if condition.is_empty() {
                condition.clone_from(&asked);
            } else if !asked.is_empty() && condition.to_lowercase() != asked.to_lowercase() {
                return Err(Invalid(format!(
                    "line {line}: the file names the condition “{condition}”, and you named “{asked}”; leave one of them out"
                )));
            }
        }
        Ok(rows)
    }

    fn read_table(&self, table: &[u8]) -> Result<Vec<Row<5>>, Invalid> {
        let asked = self.column.as_deref();
        let condition = match self.condition {
            Some(_) => Column::optional(CONDITION),
            None => Column::required(CONDITION).with_advice(ADVICE),
        };
        let columns = [
            condition,
            Column::required(IMAGE),
            Column::required(if asked.is_some() {
                asked.as_slice()
            } else {
                CAPTION
            }),
            Column::optional(WORKER),
            Column::optional(CAPTION_ID),
        ];
        table_reader::read(table, &columns, &self.decoding)
    }
}

fn row_of(entry: &Entry) -> Row<5> {
    let field = |names| entry.field(names).unwrap_or_default();
    let cells = [
        field(CONDITION),
        entry.field(IMAGE).unwrap_or_else(|| entry.image.clone()),
        entry.text.clone(),
        field(WORKER),
        field(CAPTION_ID),
    ];
    Row {
        line: entry.record,
        cells: cells.map(|cell| clean(&cell)),
    }
}

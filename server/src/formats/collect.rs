//! A file of captions that were collected elsewhere: a table, or any container that an audit reads.

use tacit_domain::parse::Invalid;
use tacit_domain::words::clean;

use super::corpus::{self, Contents, Entry, Wanted};
use super::table_reader::{self, Column, Row, Rows};
use super::text::Decoding;

const CONDITION: &[&str] = &["condition"];
const IMAGE: &[&str] = &["image", "image_name", "file_name", "image_id"];
const CAPTION: &[&str] = &["caption", "text"];
const WORKER: &[&str] = &["worker", "worker_id"];
const CAPTION_ID: &[&str] = &["caption_id"];

const ADVICE: &str = ". You can name the captions’ condition with --condition, or on the page";

/// If none of this many rows has a condition, the file is refused with advice.
const FIRST_ROWS: usize = 2_000;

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
    pub fn read(&self, file: &[u8]) -> Result<Rows<5>, Invalid> {
        let wanted = self.column.clone().map_or(Wanted::Captions, Wanted::Column);
        let fields = [CONDITION, IMAGE, WORKER, CAPTION_ID].concat();
        let mut rows = match corpus::contents(file, wanted, &fields, &self.decoding)? {
            Contents::Entries(entries) => Rows::new(entries.map(|entry| Ok(row_of(&entry?)))),
            Contents::Other(table) => self.read_table(&table)?,
        };
        let asked = self.condition.as_deref().map(clean).unwrap_or_default();
        let first = rows
            .next_page(FIRST_ROWS)?
            .ok_or_else(|| Invalid("it has no captions".into()))?;
        let is_whole = first.len() < FIRST_ROWS;
        if asked.is_empty() && first.iter().all(|row| row.cells[0].is_empty()) {
            let problem = if is_whole {
                "no caption has a condition"
            } else {
                "the first captions have no condition"
            };
            return Err(Invalid(format!("{problem}{ADVICE}")));
        }
        let all = first.into_iter().map(Ok).chain(rows);
        Ok(Rows::new(all.map(move |row| with_condition(row?, &asked))))
    }

    fn read_table(&self, table: &[u8]) -> Result<Rows<5>, Invalid> {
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
        table_reader::open(table, &columns, &self.decoding)
    }
}

/// Gives a row that names no condition the one that was `asked` for.
fn with_condition(mut row: Row<5>, asked: &str) -> Result<Row<5>, Invalid> {
    let [condition, ..] = &mut row.cells;
    if condition.is_empty() {
        asked.clone_into(condition);
    } else if !asked.is_empty() && condition.to_lowercase() != asked.to_lowercase() {
        return Err(Invalid(format!(
            "line {}: the file names the condition “{condition}”, and you named “{asked}”; leave one of them out",
            row.line
        )));
    }
    Ok(row)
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

//! Captions that were collected elsewhere: a workbook, or whatever an audit reads.

use std::path::Path;

use tacit_domain::parse::Invalid;
use tacit_domain::words::clean;

use super::corpus::{self, Contents, Entries, Entry, Wanted, without_flickr_number};
use super::table_reader::{self, Row, Rows};
use super::text::Decoding;

const CONDITION: &[&str] = &["condition"];
const IMAGE: &[&str] = &["image", "image_name", "file_name", "image_id"];
const WORKER: &[&str] = &["worker", "worker_id", "annotator"];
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
        let (wanted, fields, decoding) = (self.wanted(), &fields(), &self.decoding);
        let mut table = match corpus::contents(file, wanted.clone(), fields, decoding)? {
            Contents::Entries(entries) => return self.rows(*entries, Origin::Records),
            Contents::Other(table) => table,
        };
        if table_reader::is_workbook(&table) {
            table = table_reader::workbook_as_csv(&table, |header| wanted.count_known(header), 2)?;
        }
        table_reader::check_lines(&String::from_utf8_lossy(&table))?;
        let may_be_guarded = table_reader::may_be_guarded(&table);
        let entries = Entries::of_bytes(&table, ".csv", wanted, fields, decoding)?;
        self.rows(entries, Origin::Table { may_be_guarded })
    }

    /// Does as [`Self::read`], for all that an audit would read in a folder.
    pub fn read_folder(&self, folder: &Path) -> Result<Rows<5>, Invalid> {
        let entries = Entries::of_folder(folder, self.wanted(), &fields(), &self.decoding)?;
        self.rows(
            entries,
            Origin::Table {
                may_be_guarded: true,
            },
        )
    }

    fn wanted(&self) -> Wanted {
        self.column.clone().map_or(Wanted::Captions, Wanted::Column)
    }

    fn rows(&self, entries: Entries, origin: Origin) -> Result<Rows<5>, Invalid> {
        let mut rows = Rows::new(entries.map(move |entry| row_of(&entry?, origin)));
        let asked = self.condition.as_deref().map(clean).unwrap_or_default();
        let first = rows
            .next_page(FIRST_ROWS)?
            .ok_or_else(|| Invalid("it has no captions".into()))?;
        let subject = if first.len() < FIRST_ROWS {
            "no caption has"
        } else {
            "none of the first captions has"
        };
        if first.iter().all(
            |Row {
                 cells: [_, image, ..],
                 ..
             }| image.is_empty(),
        ) {
            return Err(Invalid(format!(
                "{subject} an image; give their file names in a column “image”"
            )));
        }
        if asked.is_empty()
            && first.iter().all(
                |Row {
                     cells: [condition, ..],
                     ..
                 }| condition.is_empty(),
            )
        {
            return Err(Invalid(format!("{subject} a condition{ADVICE}")));
        }
        let all = first.into_iter().map(Ok).chain(rows);
        Ok(Rows::new(all.map(move |row| with_condition(row?, &asked))))
    }
}

fn fields() -> Vec<&'static str> {
    [CONDITION, IMAGE, WORKER, CAPTION_ID].concat()
}

#[derive(Clone, Copy)]
enum Origin {
    Records,
    /// A table may have been through a spreadsheet, or be an export with guards against formulas.
    Table {
        may_be_guarded: bool,
    },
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

fn row_of(entry: &Entry, origin: Origin) -> Result<Row<5>, Invalid> {
    let line = entry.record;
    let field = |names| entry.field(names).unwrap_or_default();
    let image = entry.field(IMAGE).unwrap_or(&entry.image);
    let cells = [
        field(CONDITION),
        without_flickr_number(image).unwrap_or(image),
        &entry.text,
        field(WORKER),
        field(CAPTION_ID),
    ];
    let cells = match origin {
        Origin::Records => cells.map(clean),
        Origin::Table { may_be_guarded } => {
            let is_export = entry.field(CAPTION_ID).is_some();
            table_reader::cleaned(cells, may_be_guarded && is_export)
                .map_err(|problem| Invalid(format!("line {line}: {problem}")))?
        }
    };
    Ok(Row { line, cells })
}

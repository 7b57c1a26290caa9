//! Captions that were collected elsewhere: a workbook, or whatever an audit reads.

use std::path::Path;

use itertools::Itertools;
use tacit_domain::parse::Invalid;
use tacit_domain::words::clean;

use crate::corpus::{Entries, Entry, Wanted, without_flickr_number};
use crate::records::{Column, RecordFile, Rows, cleaned, lines, spreadsheet, workbook};
use crate::text::Decoding;

const CONDITION: Column = Column::optional(&["condition"]);
const IMAGE: Column = Column::optional(&["image", "image_name", "file_name", "image_id"]);
const WORKER: Column = Column::optional(&["worker", "worker_id", "annotator"]);
const CAPTION_ID: Column = Column::optional(&["caption_id"]);
const COLUMNS: &[Column] = &[CONDITION, IMAGE, WORKER, CAPTION_ID];

const ADVICE: &str = ". You can name the captions’ condition with --condition, or on the page";

/// If none of this many rows has a condition, the file is refused with advice.
const FIRST_ROWS: usize = 2_000;

/// A caption as it is written. A cell that the file lacks is empty.
#[derive(Clone, Debug)]
pub struct CaptionCells {
    pub line: usize,
    pub condition: String,
    pub image: String,
    pub text: String,
    pub worker: String,
    pub caption_id: String,
}

#[derive(Default)]
pub struct CaptionFile {
    /// The condition of the rows that name none.
    pub condition: Option<String>,
    /// The captions' column or path, if its name is not a known one.
    pub column: Option<String>,
    pub decoding: Decoding,
}

impl CaptionFile {
    pub fn read(&self, file: &[u8]) -> Result<Rows<CaptionCells>, Invalid> {
        let wanted = self.wanted();
        let file = RecordFile::new(file, &self.decoding)?;
        let mut bytes = file.bytes();
        let sheet;
        if file.is_workbook() {
            let csv = workbook::as_csv(bytes, &|header| wanted.count_known(header), 2)?;
            // The mark keeps `--encoding` from applying to a text that is already decoded.
            sheet = format!("\u{feff}{csv}");
            bytes = sheet.as_bytes();
        }
        let mut origin = Origin::Records;
        if file.is_table() {
            lines::check_count(&String::from_utf8_lossy(bytes))?;
            let may_be_guarded = spreadsheet::may_be_guarded(bytes);
            origin = Origin::Table { may_be_guarded };
        }
        self.rows(
            Entries::of_bytes(bytes, wanted, COLUMNS, &self.decoding)?,
            origin,
        )
    }

    /// Does as [`Self::read`], for all that an audit would read in a folder.
    pub fn read_folder(&self, folder: &Path) -> Result<Rows<CaptionCells>, Invalid> {
        let entries = Entries::of_folder(folder, self.wanted(), COLUMNS, &self.decoding)?;
        let may_be_guarded = true;
        self.rows(entries, Origin::Table { may_be_guarded })
    }

    fn wanted(&self) -> Wanted {
        self.column.clone().map_or(Wanted::Captions, Wanted::Column)
    }

    fn rows(&self, entries: Entries, origin: Origin) -> Result<Rows<CaptionCells>, Invalid> {
        let rows = entries.map(move |entry| rows_of(&entry?, origin));
        let mut rows = Rows::new(rows.flatten_ok());
        let asked = self.condition.as_deref().map(clean).unwrap_or_default();
        let first = rows
            .next_page(FIRST_ROWS)?
            .ok_or_else(|| Invalid("it has no captions".into()))?;
        let subject = if first.len() < FIRST_ROWS {
            "no caption has"
        } else {
            "none of the first captions has"
        };
        if first.iter().all(|row| row.image.is_empty()) {
            return Err(Invalid(format!(
                "{subject} an image; give their file names in a column “image”"
            )));
        }
        if asked.is_empty() && first.iter().all(|row| row.condition.is_empty()) {
            return Err(Invalid(format!("{subject} a condition{ADVICE}")));
        }
        let all = first.into_iter().map(Ok).chain(rows);
        Ok(Rows::new(all.map(move |row| with_condition(row?, &asked))))
    }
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
fn with_condition(mut row: CaptionCells, asked: &str) -> Result<CaptionCells, Invalid> {
    let condition = &mut row.condition;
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

fn rows_of(entry: &Entry, origin: Origin) -> Result<Vec<CaptionCells>, Invalid> {
    let Entry {
        texts,
        image,
        record,
    } = entry;
    let line = record.line;
    let is_export = record.get(CAPTION_ID).is_some();
    let typed = |cell: &str| match origin {
        Origin::Records => Ok(cleaned(cell)),
        Origin::Table { may_be_guarded } => {
            spreadsheet::typed_text(cell, may_be_guarded && is_export)
                .map_err(|problem| Invalid(format!("line {line}: {problem}")))
        }
    };
    let image = record.get(IMAGE).unwrap_or(image);
    let row = |text: &String| {
        Ok(CaptionCells {
            line,
            condition: typed(record.text(CONDITION))?,
            image: typed(without_flickr_number(image).unwrap_or(image))?,
            text: typed(text)?,
            worker: typed(record.text(WORKER))?,
            caption_id: typed(record.text(CAPTION_ID))?,
        })
    };
    texts.iter().map(row).collect()
}

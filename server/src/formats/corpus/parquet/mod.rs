//! Parquet files. Each row group is a job, and only its caption column is read.

mod page;
mod rows;

use std::io::{BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use anyhow::{Context, Result};
use bytes::Bytes;
use itertools::Itertools;
use parquet::basic::Type;
use parquet::column::page::PageReader;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::ByteArrayType;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use parquet::schema::types::ColumnDescPtr;
use tacit_domain::audit::Example;

use self::page::{Held, Plain};
use super::Sink;
use super::detect::{self, Candidate};
use super::records::{APART, Out, decode};
use crate::formats::chat::{is_model, models_turns};
use crate::formats::slice::Slice;

pub use self::rows::find_records;

/// Parquet gives these names to the levels of a list.
const LIST_LEVELS: [&str; 3] = ["list", "element", "item"];

type Reader = SerializedFileReader<Slice>;

impl Length for Slice {
    fn len(&self) -> u64 {
        self.size()
    }
}

/// Unlike a `File`'s, its readers do not share a position, so threads can use it at once.
impl ChunkReader for Slice {
    type T = BufReader<Self>;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        let mut own = self.clone();
        own.seek(SeekFrom::Start(start))?;
        Ok(BufReader::new(own))
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        let mut bytes = vec![0; length.min(self.size().try_into().unwrap_or(usize::MAX))];
        self.get_read(start)?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

pub struct Groups {
    name: String,
    next: Group,
}

#[derive(Clone)]
pub struct Group {
    reader: Arc<Reader>,
    column: usize,
    /// If the column holds the turns of conversations, the one that says who speaks.
    speakers: Option<usize>,
    index: usize,
    first_row: u64,
}

impl Groups {
    pub fn open(file: Slice, asked: Option<&str>) -> Result<Self> {
        let reader = Arc::new(Reader::new(file).context("it is cut off or damaged")?);
        let (columns, mut candidates) = text_columns(&reader);
        let fields = reader
            .metadata()
            .file_metadata()
            .schema_descr()
            .root_schema()
            .get_fields();
        // A number counts all the columns, and not only those with text.
        let numbered = asked
            .filter(|&asked| fields.iter().all(|field| field.name() != asked))
            .and_then(|asked| fields.get(asked.parse::<usize>().ok()?.checked_sub(1)?));
        let asked = numbered.map(|field| field.name()).or(asked);
        let at = if let Some(at) = detect::named_caption(&candidates, asked) {
            at
        } else {
            fill(&reader, &columns, &mut candidates)?;
            detect::caption(&candidates, asked)?
        };
        let speakers = speakers(&reader, columns[at]);
        Ok(Self {
            name: candidates.swap_remove(at).name,
            next: Group {
                speakers,
                ..Group::first(reader, columns[at])
            },
        })
    }

    pub fn description(&self) -> String {
        format!("Parquet, column “{}”", self.name)
    }
}

impl Iterator for Groups {
    type Item = Group;

    fn next(&mut self) -> Option<Group> {
        let group = self.next.clone();
        self.next.first_row += group
            .reader
            .metadata()
            .row_groups()
            .get(group.index)?
            .num_rows()
            .unsigned_abs();
        self.next.index += 1;
        Some(group)
    }
}

impl Group {
    fn first(reader: Arc<Reader>, column: usize) -> Self {
        Self {
            reader,
            column,
            speakers: None,
            index: 0,
            first_row: 1,
        }
    }

    /// Returns how many of the file's bytes the group takes up.
    pub fn read(&self, out: &mut Out<'_, impl Sink>) -> Result<u64> {
        match self.speakers {
            // Each turn is a list of parts, so the speakers' column does not run beside this one.
            Some(_) if self.descriptor().max_rep_level() > 1 => {
                let group = self.reader.get_row_group(self.index)?;
                rows::each(&*group, self.first_row, |row, record| {
                    out.caption(&models_turns(&record), (row, 0), APART, "");
                })?;
            }
            Some(speakers) => {
                self.conversations(speakers, |place, value| give(out, place, value))?;
            }
            None if self.descriptor().max_rep_level() > 0 => {
                self.values(usize::MAX, |place, value| give(out, place, value))?;
            }
            None => self.page_by_page(out)?,
        }
        Ok(self
            .reader
            .metadata()
            .row_group(self.index)
            .compressed_size()
            .unsigned_abs())
    }

    fn descriptor(&self) -> ColumnDescPtr {
        self.reader
            .metadata()
            .file_metadata()
            .schema_descr()
            .column(self.column)
    }

    fn pages(&self) -> Result<Box<dyn PageReader>> {
        Ok(self
            .reader
            .get_row_group(self.index)?
            .get_column_page_reader(self.column)?)
    }

    /// For a column with one value in each row.
    fn page_by_page(&self, out: &mut Out<'_, impl Sink>) -> Result<()> {
        let (mut dictionary, mut first_row) = (None, self.first_row);
        for page in self.pages()? {
            let page = page?;
            if page.is_dictionary_page() {
                dictionary = Some(page);
                continue;
            }
            let rows = page.num_values();
            if let Some(plain) = Plain::of(&page, self.descriptor().max_def_level() > 0) {
                for (row, value) in (first_row..).zip(plain.values()) {
                    match value {
                        Ok(text) => out.caption(text, (row, 0), APART, ""),
                        Err(bytes) => give(out, (row, 0), bytes),
                    }
                }
            } else {
                let pages = Held(
                    dictionary
                        .iter()
                        .cloned()
                        .chain([page])
                        .collect_vec()
                        .into_iter(),
                );
                Self {
                    first_row,
                    ..self.clone()
                }
                .decode(Box::new(pages), usize::MAX, |place, value| {
                    give(out, place, value)
                })?;
            }
            first_row += u64::from(rows);
        }
        Ok(())
    }

    /// Gives the model's turns in each row as one text.
    fn conversations(
        &self,
        speakers: usize,
        mut give: impl FnMut((u64, u64), &[u8]),
    ) -> Result<()> {
        let mut are_models = Vec::new();
        Self {
            column: speakers,
            ..self.clone()
        }
        .values(usize::MAX, |_, speaker| {
            are_models.push(str::from_utf8(speaker).is_ok_and(is_model));
        })?;
        let (mut are_models, mut row, mut turns) = (are_models.into_iter(), None, Vec::new());
        self.values(usize::MAX, |(next, _), turn| {
            if let Some(row) = row.replace(next).filter(|&row| row != next) {
                give((row, 0), turns.trim_ascii_end());
                turns.clear();
            }
            if are_models.next() == Some(true) {
                turns.extend(turn.iter().chain(b"\n"));
            }
        })?;
        if let Some(row) = row {
            give((row, 0), turns.trim_ascii_end());
        }
        Ok(())
    }

    /// Gives the first rows' values, each with its row and its place in the row's list. Null is empty.
    fn values(&self, rows: usize, give: impl FnMut((u64, u64), &[u8])) -> Result<()> {
        self.decode(self.pages()?, rows, give)
    }

    fn decode(
        &self,
        pages: Box<dyn PageReader>,
        mut rows: usize,
        mut give: impl FnMut((u64, u64), &[u8]),
    ) -> Result<()> {
        const BATCH: usize = 1_024;
        let present = self.descriptor().max_def_level();
        let mut reader = ColumnReaderImpl::<ByteArrayType>::new(self.descriptor(), pages);
        let (mut definitions, mut repetitions, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let mut place = (self.first_row - 1, 0);
        while rows > 0 {
            let (read, _, levels) = reader.read_records(
                rows.min(BATCH),
                Some(&mut definitions),
                Some(&mut repetitions),
                &mut values,
            )?;
            rows = if levels == 0 { 0 } else { rows - read };
            let mut next = values.iter();
            for at in 0..levels {
                place = if repetitions.get(at) > Some(&0) {
                    (place.0, place.1 + 1)
                } else {
                    (place.0 + 1, 0)
                };
                let value = definitions
                    .get(at)
                    .is_none_or(|&level| level == present)
                    .then(|| next.next());
                give(place, value.flatten().map_or(&[], |value| value.data()));
            }
            definitions.clear();
            repetitions.clear();
            values.clear();
        }
        Ok(())
    }
}

fn give(out: &mut Out<'_, impl Sink>, place: (u64, u64), value: &[u8]) {
    match decode(value) {
        Ok(text) => out.caption(&text, place, APART, ""),
        Err(fault) => out.bad("row", place.0, fault),
    }
}

/// Their places among all the columns, and their names. A list goes by its own name, and so does a
/// conversation.
fn text_columns(reader: &Reader) -> (Vec<usize>, Vec<Candidate>) {
    let columns = reader
        .metadata()
        .file_metadata()
        .schema_descr()
        .columns()
        .iter()
        .enumerate();
    let texts = columns.filter(|(_, column)| {
        column.physical_type() == Type::BYTE_ARRAY && column.name() != "bytes"
    });
    let named = texts.map(|(at, column)| {
        let parts = column.path().parts();
        let length = speakers(reader, at).map_or(parts.len(), |speakers| {
            reader
                .metadata()
                .file_metadata()
                .schema_descr()
                .column(speakers)
                .path()
                .parts()
                .len()
                - 1
        });
        let name = parts[..length]
            .iter()
            .filter(|part| !LIST_LEVELS.contains(&part.as_str()))
            .join(".");
        (
            at,
            Candidate {
                name,
                values: Vec::new(),
            },
        )
    });
    named.unzip()
}

/// The column beside this one that says who speaks, if this one holds turns.
fn speakers(reader: &Reader, column: usize) -> Option<usize> {
    let columns = reader.metadata().file_metadata().schema_descr().columns();
    let path = columns[column].path().parts();
    let (list, within_turn) = path.split_at(
        path.iter()
            .rposition(|part| part == "value" || part == "content")?,
    );
    let is_text = within_turn.len() == 1 || within_turn.last().is_some_and(|name| name == "text");
    let is_turns = columns[column].max_rep_level() > 0 && is_text;
    let is_speakers = |other: &ColumnDescPtr| {
        other.physical_type() == Type::BYTE_ARRAY
            && matches!(other.path().parts().strip_prefix(list), Some([name]) if name == "from" || name == "role")
    };
    columns.iter().position(is_speakers).filter(|_| is_turns)
}

/// Gives each candidate the values of its first rows.
fn fill(reader: &Arc<Reader>, columns: &[usize], candidates: &mut [Candidate]) -> Result<()> {
    for (&column, candidate) in columns
        .iter()
        .zip(candidates)
        .filter(|_| reader.num_row_groups() > 0)
    {
        let group = Group::first(Arc::clone(reader), column);
        group.values(50, |_, value| {
            candidate
                .values
                .extend(str::from_utf8(value).map(Into::into));
        })?;
    }
    Ok(())
}

/// Reads the image column, in the row groups that the examples came from.
pub fn find_images(file: &Slice, examples: &mut [&mut Example]) -> Result<()> {
    let reader = Arc::new(Reader::new(file.clone())?);
    let (columns, mut candidates) = text_columns(&reader);
    fill(&reader, &columns, &mut candidates)?;
    let Some(at) = detect::image(&candidates) else {
        return Ok(());
    };
    examples.sort_by_key(|example| example.record);
    let mut waiting = examples.iter_mut().peekable();
    let mut groups = Groups {
        name: String::new(),
        next: Group::first(reader, columns[at]),
    };
    while let Some(group) = groups.next() {
        if waiting
            .peek()
            .is_some_and(|example| example.record < groups.next.first_row)
        {
            group.values(usize::MAX, |(row, _), value| {
                while let Some(example) = waiting.next_if(|example| example.record == row) {
                    example.image = String::from_utf8_lossy(value).into();
                }
            })?;
        }
    }
    Ok(())
}

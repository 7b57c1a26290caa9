//! Parquet files. Each row group is a job, and only its caption column is read.

use std::io::{BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;

use anyhow::{Context, Result};
use bytes::Bytes;
use itertools::Itertools;
use parquet::basic::Type;
use parquet::column::reader::get_typed_column_reader;
use parquet::data_type::ByteArrayType;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use tacit_app::domain::audit::Example;

use super::Sink;
use super::detect::{self, Candidate};
use super::records::{APART, Fault, Out, decode};
use crate::formats::slice::Slice;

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
    index: usize,
    first_row: u64,
}

impl Groups {
    pub fn open(file: Slice, asked: Option<&str>) -> Result<Self> {
        let reader = Arc::new(Reader::new(file).context("it is cut off or damaged")?);
        let (columns, mut candidates) = text_columns(&reader);
        let at = if let Some(at) = detect::named_caption(&candidates, asked) {
            at
        } else {
            fill(&reader, &columns, &mut candidates)?;
            detect::caption(&candidates, asked)?
        };
        Ok(Self {
            name: candidates.swap_remove(at).name,
            next: Group { reader, column: columns[at], index: 0, first_row: 1 },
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
        self.next.first_row +=
            group.reader.metadata().row_groups().get(group.index)?.num_rows().unsigned_abs();
        self.next.index += 1;
        Some(group)
    }
}

impl Group {
    /// Returns how many of the file's bytes the group takes up.
    pub fn read(&self, out: &mut Out<'_, impl Sink>) -> Result<u64> {
        self.values(usize::MAX, |place, value| match decode(value) {
            Ok(text) => out.caption(&text, place, APART, ""),
            Err(Fault::Short(fault) | Fault::Other(fault)) => out.bad("row", place.0, fault),
        })?;
        Ok(self.reader.metadata().row_group(self.index).compressed_size().unsigned_abs())
    }

    /// Gives the first rows' values, each with its row and its place in the row's list. Null is empty.
    fn values(&self, mut rows: usize, mut give: impl FnMut((u64, u64), &[u8])) -> Result<()> {
        const BATCH: usize = 1_024;
        let group = self.reader.get_row_group(self.index)?;
        let present = group.metadata().column(self.column).column_descr().max_def_level();
        let mut reader =
            get_typed_column_reader::<ByteArrayType>(group.get_column_reader(self.column)?);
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
                let value =
                    definitions.get(at).is_none_or(|&level| level == present).then(|| next.next());
                give(place, value.flatten().map_or(&[], |value| value.data()));
            }
            definitions.clear();
            repetitions.clear();
            values.clear();
        }
        Ok(())
    }
}

/// Their places among all the columns, and their names. A list goes by its own name.
fn text_columns(reader: &Reader) -> (Vec<usize>, Vec<Candidate>) {
    let columns = reader.metadata().file_metadata().schema_descr().columns().iter().enumerate();
    let texts = columns.filter(|(_, column)| {
        column.physical_type() == Type::BYTE_ARRAY && column.name() != "bytes"
    });
    let named = texts.map(|(at, column)| {
        let name = column
            .path()
            .parts()
            .iter()
            .filter(|part| !["list", "element", "item"].contains(&part.as_str()))
            .join(".");
        (at, Candidate { name, values: Vec::new() })
    });
    named.unzip()
}

/// Gives each candidate the values of its first rows.
fn fill(reader: &Arc<Reader>, columns: &[usize], candidates: &mut [Candidate]) -> Result<()> {
    for (&column, candidate) in
        columns.iter().zip(candidates).filter(|_| reader.num_row_groups() > 0)
    {
        let group = Group { reader: Arc::clone(reader), column, index: 0, first_row: 1 };
        group.values(50, |_, value| {
            candidate.values.extend(str::from_utf8(value).map(Into::into));
        })?;
    }
    Ok(())
}

/// Reads the image column, in the row groups that the examples came from.
pub fn find_images(file: &Slice, examples: &mut [&mut Example]) -> Result<()> {
    let reader = Arc::new(Reader::new(file.clone())?);
    let (columns, mut candidates) = text_columns(&reader);
    fill(&reader, &columns, &mut candidates)?;
    let Some(at) = detect::image(&candidates) else { return Ok(()) };
    examples.sort_by_key(|example| example.record);
    let mut waiting = examples.iter_mut().peekable();
    let mut groups = Groups {
        name: String::new(),
        next: Group { reader, column: columns[at], index: 0, first_row: 1 },
    };
    while let Some(group) = groups.next() {
        if waiting.peek().is_some_and(|example| example.record < groups.next.first_row) {
            group.values(usize::MAX, |(row, _), value| {
                while let Some(example) = waiting.next_if(|example| example.record == row) {
                    example.image = String::from_utf8_lossy(value).into();
                }
            })?;
        }
    }
    Ok(())
}

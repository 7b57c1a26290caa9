//! Reads one column of a Parquet file, a row group at a time.

use std::sync::Arc;

use anyhow::{Context, Result};
use parquet::column::page::PageReader;
use parquet::file::reader::FileReader;
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor};
use tacit_domain::audit::Example;

use super::file::{Reader, text_paths};
use super::page::{self, Position};
use super::rows;
use crate::corpus::caption::{Caption, Fault, LOOK_UP, Output, Sink};
use crate::corpus::copies::Copies;
use crate::corpus::input::Progress;
use crate::corpus::json::record::gather;
use crate::corpus::path::{self, Path, Wanted};
use crate::slice::Slice;
use crate::text::Decoding;

const SAMPLED_ROWS: usize = 50;

/// What all the row groups of one file share.
struct Column {
    reader: Reader,
    path: Path,
    decoding: Decoding,
    progress: Progress,
}

#[derive(Clone)]
pub struct Group {
    column: Arc<Column>,
    index: usize,
    first_row: u64,
}

pub struct Groups {
    next: Group,
}

fn schema(reader: &Reader) -> &SchemaDescriptor {
    reader.metadata().file_metadata().schema_descr()
}

impl Groups {
    pub fn open(
        file: Slice,
        wanted: &Wanted,
        decoding: &Decoding,
        progress: &Progress,
    ) -> Result<Self> {
        let reader = Reader::new(file).context("it is cut off or damaged")?;
        let mut seen = text_paths(schema(&reader));
        let wanted = numbered(&reader, wanted).unwrap_or_else(|| wanted.clone());
        if !matches!(&wanted.by_name(&seen)[..], [path] if path.keys.len() == 1 && path.namesakes(&seen).next().is_none())
        {
            sample(&reader, &mut seen)?;
        }
        let path = wanted.choose(&seen)?.swap_remove(0);
        Ok(Self::of(Column {
            reader,
            path,
            decoding: decoding.clone(),
            progress: progress.clone(),
        }))
    }

    fn of(column: Column) -> Self {
        let next = Group {
            column: column.into(),
            index: 0,
            first_row: 1,
        };
        Self { next }
    }

    pub fn description(&self) -> String {
        format!("Parquet, column “{}”", self.next.column.path.shown)
    }
}

impl Iterator for Groups {
    type Item = Group;

    fn next(&mut self) -> Option<Group> {
        let group = self.next.clone();
        let metadata = group
            .column
            .reader
            .metadata()
            .row_groups()
            .get(group.index)?;
        self.next.first_row += metadata.num_rows().unsigned_abs();
        self.next.index += 1;
        Some(group)
    }
}

/// Turns a column's number into its name. The number counts all columns, and not only those with text.
fn numbered(reader: &Reader, wanted: &Wanted) -> Option<Wanted> {
    let fields = schema(reader).root_schema().get_fields();
    match wanted {
        Wanted::Column(asked) if fields.iter().all(|field| field.name() != asked) => {
            let field = fields.get(asked.parse::<usize>().ok()?.checked_sub(1)?)?;
            Some(Wanted::Column(field.name().into()))
        }
        _ => None,
    }
}

/// Gives each path the values of its first rows.
fn sample(reader: &Reader, paths: &mut [Path]) -> Result<()> {
    if reader.num_row_groups() == 0 {
        return Ok(());
    }
    for path in paths {
        let pages = reader
            .get_row_group(0)?
            .get_column_page_reader(path.column)?;
        page::decode(
            schema(reader).column(path.column),
            pages,
            1,
            SAMPLED_ROWS,
            |_, value| {
                path.values.extend(str::from_utf8(value).map(Into::into));
            },
        )?;
    }
    Ok(())
}

impl Group {
    pub fn read(&self, output: &mut Output<'_, impl Sink>) -> Result<()> {
        let Column {
            reader,
            path,
            decoding,
            progress,
        } = &*self.column;
        if path.holds_conversations {
            self.read_conversations(output)?;
        } else {
            page::each_value(
                &self.descriptor(),
                self.pages()?,
                self.first_row,
                |position, value| match value {
                    Ok(text) => give(output, position, text),
                    Err(bytes) => match decoding.decode(bytes) {
                        Ok(text) => give(output, position, &text),
                        Err(problem) => output.skip("row", position.row, &Fault::Other(problem.0)),
                    },
                },
            )?;
        }
        progress(
            reader
                .metadata()
                .row_group(self.index)
                .compressed_size()
                .unsigned_abs(),
        );
        Ok(())
    }

    /// A conversation spans several columns, so it is put together as JSON and read as that.
    fn read_conversations(&self, output: &mut Output<'_, impl Sink>) -> Result<()> {
        let keys = &self.column.path.keys;
        let group = self.column.reader.get_row_group(self.index)?;
        rows::each(
            &*group,
            self.first_row,
            &|field| field.name() == keys[0],
            &mut |row, json| {
                let mut texts = Vec::new();
                match gather(json, keys, 0, &mut texts, &mut |_, _| {}) {
                    Ok(()) => give(output, Position { row, part: 0 }, &texts.join("\n")),
                    Err(fault) => output.skip("row", row, &fault),
                }
                Ok(())
            },
        )
    }

    fn descriptor(&self) -> ColumnDescPtr {
        schema(&self.column.reader).column(self.column.path.column)
    }

    fn pages(&self) -> Result<Box<dyn PageReader>> {
        let group = self.column.reader.get_row_group(self.index)?;
        Ok(group.get_column_page_reader(self.column.path.column)?)
    }
}

#[inline]
fn give(output: &mut Output<'_, impl Sink>, position: Position, text: &str) {
    output.give(&Caption {
        part: position.part,
        image: LOOK_UP,
        ..output.caption(position.row, text)
    });
}

/// Reads the image column, in the row groups that the examples came from.
pub fn find_images(
    file: Slice,
    examples: &mut [&mut Example],
    copies: &mut Copies<'_>,
) -> Result<()> {
    let reader = Reader::new(file)?;
    let mut seen = text_paths(schema(&reader));
    sample(&reader, &mut seen)?;
    let Some(path) = path::of_images(&seen).cloned() else {
        return Ok(());
    };
    examples.sort_by_key(|example| example.record);
    let mut waiting = examples.iter_mut().peekable();
    let mut groups = Groups::of(Column {
        reader,
        path,
        decoding: Decoding::default(),
        progress: Arc::new(drop),
    });
    while let Some(group) = groups.next() {
        if waiting
            .peek()
            .is_some_and(|example| example.record < groups.next.first_row)
        {
            let mut counted = Ok(());
            page::decode(
                group.descriptor(),
                group.pages()?,
                group.first_row,
                usize::MAX,
                |position, value| {
                    while counted.is_ok()
                        && let Some(example) =
                            waiting.next_if(|example| example.record == position.row)
                    {
                        example.image = String::from_utf8_lossy(value).into();
                        counted = copies.count(&example.image);
                    }
                },
            )?;
            counted?;
        }
    }
    Ok(())
}

//! Reads one column of a Parquet file, a row group at a time.

use std::sync::Arc;

use anyhow::Result;
use parquet::file::reader::FileReader;
use tacit_domain::audit::Example;

use super::columns::{ChosenColumn, schema};
use super::page::{self, Position};
use crate::corpus::caption::{Caption, LOOK_UP, Output, Sink};
use crate::corpus::input::Progress;
use crate::records::fault::Fault;
use crate::slice::Slice;

#[derive(Clone)]
pub struct Group {
    column: Arc<ChosenColumn>,
    progress: Progress,
    index: usize,
    first_row: u64,
}

pub struct Groups {
    next: Group,
}

impl Groups {
    pub fn new(column: ChosenColumn, progress: Progress) -> Self {
        let next = Group {
            column: column.into(),
            progress,
            index: 0,
            first_row: 1,
        };
        Self { next }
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

impl Group {
    pub fn read(&self, output: &mut Output<'_, impl Sink>) -> Result<()> {
        self.each_value(|position, value| match value {
            Ok(text) => output.give(&Caption {
                part: position.part,
                image: LOOK_UP,
                ..output.caption(position.row, text)
            }),
            Err(_) => output.skip("row", position.row, &Fault::Other("it is not UTF-8".into())),
        })?;
        let group = self.column.reader.metadata().row_group(self.index);
        (self.progress)(group.compressed_size().unsigned_abs());
        Ok(())
    }

    fn each_value(&self, give: impl FnMut(Position, Result<&str, &[u8]>)) -> Result<()> {
        let ChosenColumn { reader, path } = &*self.column;
        let pages = reader
            .get_row_group(self.index)?
            .get_column_page_reader(path.column)?;
        let descriptor = schema(reader).column(path.column);
        Ok(page::each_value(&descriptor, pages, self.first_row, give)?)
    }
}

/// Reads the image column, in the row groups that the examples came from.
pub fn find_images(file: Slice, examples: &mut [&mut Example]) -> Result<()> {
    let Some(column) = ChosenColumn::of_images(file)? else {
        return Ok(());
    };
    examples.sort_by_key(|example| example.record);
    // A row that was read whole has its image's id already.
    let mut waiting = examples
        .iter_mut()
        .filter(|example| example.image == LOOK_UP)
        .peekable();
    let mut groups = Groups::new(column, Arc::new(drop));
    while let Some(group) = groups.next() {
        if waiting
            .peek()
            .is_some_and(|example| example.record < groups.next.first_row)
        {
            group.each_value(|position, value| {
                while let Some(example) = waiting.next_if(|example| example.record == position.row)
                {
                    example.image = value.unwrap_or_default().into();
                }
            })?;
        }
    }
    Ok(())
}

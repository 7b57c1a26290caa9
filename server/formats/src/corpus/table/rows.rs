//! Reads the captions in a table's rows.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::Result;

use crate::corpus::caption::{Caption, Output, Sink};
use crate::corpus::chunk::{Chunk, RawRecord};
use crate::corpus::path::without_flickr_number;
use crate::records::fault::Fault;
use crate::records::table::layout::Layout;
use crate::records::table::splitter::Splitter;
use crate::records::{list, same_name};

/// Where a table's rows have their captions.
pub struct Columns {
    pub layout: Layout,
    pub caption: usize,
    pub image: Option<usize>,
    /// The further columns that are wanted, by name and place.
    pub fields: Vec<(&'static str, usize)>,
    /// A row with a caption's id is one caption, even if it looks like a list.
    pub may_hold_lists: bool,
}

impl Columns {
    pub fn read(&self, chunk: &Chunk, output: &mut Output<'_, impl Sink>) -> Result<()> {
        let shape = self.layout.shape;
        let mut splitter = Splitter::new(shape.separator);
        chunk.read("line", output, |row, output| {
            self.read_row(row, &shape.cells(row.text, &mut splitter)?, output)
        })
    }

    fn read_row(
        &self,
        row: &RawRecord<'_>,
        cells: &[Cow<'_, str>],
        output: &mut Output<'_, impl Sink>,
    ) -> Result<(), Fault> {
        if !self.layout.is_record(cells)? {
            return Ok(());
        }
        let (count, width) = (cells.len(), self.layout.shape.width);
        // With no header, a lone cell is more likely a title.
        let must_be_whole = row.ends_abruptly || count == 1 && self.layout.header.is_empty();
        if count <= self.caption || must_be_whole && count < width {
            return Err(Fault::Short(format!("it has {count} of {width} cells")));
        }
        let text = &cells[self.caption];
        let cell = |column: usize| cells.get(column).map_or("", |cell| cell.trim());
        if self.is_header(cell) {
            return Ok(());
        }
        let image = self.image.map_or("", cell);
        let fields = self
            .fields
            .iter()
            .map(|&(name, column)| (name, cell(column)));
        let json = if self.fields.is_empty() {
            String::new()
        } else {
            serde_json::to_string(&fields.collect::<BTreeMap<_, _>>())?
        };
        let whole = Caption {
            image: without_flickr_number(image).unwrap_or(image),
            json: &json,
            ..output.caption(row.number, text)
        };
        let Some(texts) = self.may_hold_lists.then(|| list::texts(text)).flatten() else {
            output.give(&whole);
            return Ok(());
        };
        if texts.is_empty() {
            output.give(&Caption { text: "", ..whole });
        }
        for (part, text) in (0..).zip(&texts) {
            output.give(&Caption {
                text,
                part,
                ..whole
            });
        }
        Ok(())
    }

    /// Files that were joined repeat the header, and may differ in its other columns.
    fn is_header<'a>(&self, cell: impl Fn(usize) -> &'a str) -> bool {
        let header = &self.layout.header;
        header
            .get(self.caption)
            .is_some_and(|name| name.trim() == cell(self.caption))
            && self
                .image
                .is_none_or(|image| same_name(cell(image), &header[image]))
    }
}

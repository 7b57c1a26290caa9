//! Cuts a table into rows, and reads their captions.

use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};

use anyhow::{Result, bail, ensure};
use tacit_domain::limit::at_most;

use super::list;
use crate::corpus::caption::{Caption, Fault, Output, Sink};
use crate::corpus::chunk::{Chunk, Line, Lines, Record};
use crate::corpus::input::RECORD_LIMIT;
use crate::corpus::path::without_flickr_number;
use crate::table_reader::delimited::{MAX_CELLS_IN_ROW, Quotes, Splitter};
use crate::table_reader::same_name;

#[derive(Clone, Copy)]
pub struct Shape {
    pub separator: u8,
    pub width: usize,
}

impl Shape {
    /// A TSV often has quotes as part of its text, and hardly ever a tab. So a line that has all its
    /// tabs is a whole row, whatever its quotes.
    fn is_whole_row(self, line: &str) -> bool {
        self.separator == b'\t' && line.matches('\t').count() + 1 == self.width
    }

    /// Says whether the quotes in this line are text, if they make no sense as quoting.
    fn allows_bare_quotes(self, line: &str) -> bool {
        self.width == 1 || self.is_whole_row(line)
    }

    pub fn cells<'a>(
        self,
        row: &'a str,
        splitter: &mut Splitter,
    ) -> Result<Vec<Cow<'a, str>>, Fault> {
        let row = row.trim_matches(['\r', '\n']);
        let separator = char::from(self.separator);
        if row.contains('"') {
            let split = splitter.first_row(row);
            match split.quotes {
                Quotes::Open | Quotes::Stray if self.allows_bare_quotes(row) => {}
                // The library would drop the quotes around a first word.
                Quotes::Stray if row.split(separator).count() == self.width => {}
                Quotes::Open => return Err(Fault::Other("a quote is left open".into())),
                _ => return Ok(split.cells.into_iter().map(Cow::Owned).collect()),
            }
        }
        let cells = row.split(separator).take(MAX_CELLS_IN_ROW + 1);
        Ok(cells.map(Cow::Borrowed).collect())
    }
}

/// Joins the lines that a quoted cell spans into one row.
pub struct Rows {
    lines: Lines,
    /// These lines were read in search of a closing quote, and turned out to be rows themselves.
    unread: VecDeque<Line>,
    shape: Shape,
    splitter: Splitter,
}

impl Rows {
    pub fn new(lines: Lines, shape: Shape) -> Self {
        Self {
            lines,
            unread: VecDeque::new(),
            shape,
            splitter: Splitter::new(shape.separator),
        }
    }

    /// Fills the chunk with whole rows. It stays empty at the end of the file.
    pub fn fill(&mut self, chunk: &mut Chunk) -> Result<()> {
        while !chunk.is_full()
            && let Some(row) = self.next_row()?
        {
            chunk.push(row.number, "", &row.text);
            chunk.ends_abruptly = !row.text.ends_with(['\n', '\r']);
        }
        Ok(())
    }

    /// Returns the next row that is not an empty line.
    pub fn next_row(&mut self) -> Result<Option<Line>> {
        while let Some(line) = self.next_line()? {
            if line.text.contains('"') && self.splitter.first_row(&line.text).quotes == Quotes::Open
            {
                return self.with_rest_of_cell(line).map(Some);
            }
            if !line.text.trim_matches(['\r', '\n']).is_empty() {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    fn next_line(&mut self) -> Result<Option<Line>> {
        match self.unread.pop_front() {
            Some(line) => Ok(Some(line)),
            None => self.lines.next_line(),
        }
    }

    /// Adds the lines that close the quote in the `first`. If it is a stray quote, the line stays alone,
    /// so that it costs no other row.
    fn with_rest_of_cell(&mut self, first: Line) -> Result<Line> {
        let number = first.number;
        let mut text = first.text.clone();
        let mut following = Vec::new();
        let mut quotes = Quotes::Open;
        while quotes == Quotes::Open {
            let Some(line) = self.next_line()? else {
                if self.shape.allows_bare_quotes(&first.text) {
                    break;
                }
                bail!("it is cut off: the quote on line {number} is never closed");
            };
            text.push_str(&line.text);
            ensure!(
                text.len() as u64 <= RECORD_LIMIT.bytes(),
                "line {number} starts a record of more than {RECORD_LIMIT}; is a quote left open?"
            );
            if self.shape.is_whole_row(&first.text) && self.shape.is_whole_row(&line.text) {
                quotes = Quotes::Stray;
            } else if line.text.replace("\"\"", "").contains('"') {
                quotes = self.splitter.first_row(&text).quotes;
            }
            following.push(line);
        }
        if quotes == Quotes::Sound {
            return Ok(Line { number, text });
        }
        for line in following.into_iter().rev() {
            self.unread.push_front(line);
        }
        Ok(first)
    }
}

/// Where a table's rows have their captions.
pub struct Columns {
    pub shape: Shape,
    pub caption: usize,
    pub image: Option<usize>,
    /// The further columns that are wanted, by name and place.
    pub fields: Vec<(&'static str, usize)>,
    /// A row with a caption's id is one caption, even if it looks like a list.
    pub may_hold_lists: bool,
    /// Empty if there is none. Files that were joined repeat it.
    pub header: Vec<String>,
}

impl Columns {
    pub fn read(&self, chunk: &Chunk, output: &mut Output<'_, impl Sink>) -> Result<()> {
        let mut splitter = Splitter::new(self.shape.separator);
        chunk.read("line", output, |row, output| {
            self.read_row(row, &self.shape.cells(row.text, &mut splitter)?, output)
        })
    }

    fn read_row(
        &self,
        row: &Record<'_>,
        cells: &[Cow<'_, str>],
        output: &mut Output<'_, impl Sink>,
    ) -> Result<(), Fault> {
        let width = self.shape.width;
        let count = cells.len();
        at_most(count, MAX_CELLS_IN_ROW, "cells").map_err(|problem| Fault::Other(problem.0))?;
        let is_blank = |cell: &Cow<'_, str>| cell.trim().is_empty();
        if width > 1 && cells.iter().all(is_blank) {
            return Ok(());
        }
        // A row may lack its last cells. But with no header, a lone cell is more likely a title.
        let must_be_whole = row.ends_abruptly || count == 1 && self.header.is_empty();
        if count <= self.caption || must_be_whole && count < width {
            return Err(Fault::Short(format!("it has {count} of {width} cells")));
        }
        if !cells.iter().skip(width).all(is_blank) {
            return Err(Fault::Other(format!(
                "it has {count} cells, and not {width}; text with a separator in it needs quotes"
            )));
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

    fn is_header<'a>(&self, cell: impl Fn(usize) -> &'a str) -> bool {
        let name = self.header.get(self.caption);
        name.is_some_and(|name| name.trim() == cell(self.caption))
            && self
                .image
                .is_none_or(|image| same_name(cell(image), &self.header[image]))
    }
}

//! Cuts a table into rows, and reads their captions.

use std::borrow::Cow;
use std::collections::VecDeque;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use crate::formats::corpus::caption::{Caption, Fault, Output, Sink};
use crate::formats::corpus::chunk::{Chunk, Line, Lines, Record};
use crate::formats::corpus::input::RECORD_LIMIT;
use crate::formats::corpus::path::without_flickr_number;
use crate::formats::table_reader::delimited::{Quotes, Splitter};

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
        if row.contains('"') {
            let split = splitter.first_row(row);
            match split.quotes {
                Quotes::Open | Quotes::Stray if self.allows_bare_quotes(row) => {}
                Quotes::Open => return Err(Fault::Other("a quote is left open".into())),
                _ => return Ok(split.cells.into_iter().map(Cow::Owned).collect()),
            }
        }
        Ok(row
            .split(char::from(self.separator))
            .map(Cow::Borrowed)
            .collect())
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
    /// The column with the question to which the caption is the answer.
    pub question: Option<usize>,
    /// The caption column's name. Files that were joined repeat their header.
    pub header: Option<String>,
}

#[derive(Serialize)]
struct Question<'a> {
    question: &'a str,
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
        let is_blank = |cell: &Cow<'_, str>| cell.trim().is_empty();
        if width > 1 && cells.iter().all(is_blank) {
            return Ok(());
        }
        // A row may lack its last cells. But with no header, a lone cell is more likely a title.
        let must_be_whole = row.ends_abruptly || count == 1 && self.header.is_none();
        if count <= self.caption || must_be_whole && count < width {
            return Err(Fault::Short(format!("it has {count} of {width} cells")));
        }
        if !cells.iter().skip(width).all(is_blank) {
            return Err(Fault::Other(format!(
                "it has {count} cells, and not {width}"
            )));
        }
        let text = &cells[self.caption];
        if self.header.as_deref() == Some(text.trim()) {
            return Ok(());
        }
        let cell = |column: Option<usize>| Some(cells.get(column?)?.trim());
        let image = cell(self.image).unwrap_or_default();
        let json = match cell(self.question) {
            Some(question) => serde_json::to_string(&Question { question })?,
            None => String::new(),
        };
        output.give(&Caption {
            image: without_flickr_number(image).unwrap_or(image),
            json: &json,
            ..output.caption(row.number, text)
        });
        Ok(())
    }
}

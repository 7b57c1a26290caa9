//! Cuts a table's lines into rows.

use std::collections::VecDeque;

use anyhow::{Result, bail, ensure};

use super::layout::Shape;
use super::splitter::{Quotes, Splitter};
use crate::records::lines::{Line, Lines, RECORD_LIMIT, too_long};

/// Joins the lines that a quoted cell spans into one row.
pub struct RowReader {
    lines: Lines,
    /// Lines that were read in search of a closing quote, and turned out to be rows themselves.
    unread: VecDeque<Line>,
    shape: Shape,
    splitter: Splitter,
}

impl RowReader {
    pub fn new(lines: Lines, shape: Shape) -> Self {
        Self {
            lines,
            unread: VecDeque::new(),
            shape,
            splitter: Splitter::new(shape.separator),
        }
    }

    /// Goes past titles and a header. Returns the line of the last of them.
    pub fn skip_rows(&mut self, count: usize) -> Result<u64> {
        let mut line = 0;
        for _ in 0..count {
            line = self.next_row()?.map_or(line, |row| row.number);
        }
        Ok(line)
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
                bail!(
                    "line {number}: a quote is never closed; the file is cut off, or a quote in the text needs doubling"
                );
            };
            text.push_str(&line.text);
            ensure!(
                text.len() as u64 <= RECORD_LIMIT.bytes(),
                "{}; is a quote left open?",
                too_long(number)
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

//! The rows of a CSV or TSV corpus.

use std::borrow::Cow;
use std::sync::Arc;

use csv_core::ReadRecordResult;
use serde_json::json;

use super::Sink;
use super::records::{Fault, Out, flickr_token};
use crate::formats::table_reader::delimited::{check_quotes, without_padding};

#[derive(Clone)]
pub struct Table {
    pub shape: Shape,
    pub caption: usize,
    pub image: Option<usize>,
    /// The column with the question to which the caption is the answer.
    pub question: Option<usize>,
    /// The caption column's name. Files that were joined repeat their header.
    pub header: Option<Arc<str>>,
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub separator: u8,
    pub width: usize,
    /// A cell may stand in quotes, and may then hold line ends.
    pub is_quoted: bool,
}

impl Shape {
    /// A TSV often has bare quotes in its text, and hardly ever a tab. So a line that has all its tabs
    /// is a whole row.
    pub fn is_whole_row(self, line: &[u8]) -> bool {
        self.separator == b'\t' && memchr::memchr_iter(b'\t', line).count() + 1 == self.width
    }
}

/// One row's cells, end to end.
#[derive(Default)]
pub struct Cells {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    csv: Option<(u8, csv_core::Reader)>,
}

impl Cells {
    fn split(&mut self, row: &str, separator: u8) {
        self.bytes.clear();
        self.ends.clear();
        for cell in row.split(char::from(separator)) {
            self.bytes.extend_from_slice(cell.as_bytes());
            self.ends.push(self.bytes.len());
        }
    }

    fn unquote(&mut self, row: &str, separator: u8) {
        let is_padded = row
            .as_bytes()
            .windows(3)
            .any(|three| three == [separator, b' ', b'"']);
        let row: Cow<'_, str> = if is_padded {
            without_padding(row, separator.into()).into()
        } else {
            row.into()
        };
        self.csv.take_if(|(own, _)| *own != separator);
        let (_, csv) = self.csv.get_or_insert_with(|| {
            (
                separator,
                csv_core::ReaderBuilder::new().delimiter(separator).build(),
            )
        });
        self.bytes.resize(row.len() + 1, 0);
        self.ends.resize(
            memchr::memchr_iter(separator, row.as_bytes()).count() + 2,
            0,
        );
        csv.reset();
        let (read, _, written, mut count) =
            csv.read_record(row.as_bytes(), &mut self.bytes, &mut self.ends);
        if read == ReadRecordResult::InputEmpty {
            count += csv
                .read_record(&[], &mut self.bytes[written..], &mut self.ends[count..])
                .3;
        }
        self.ends.truncate(count);
    }

    fn get(&self, at: usize) -> &str {
        let Some(&end) = self.ends.get(at) else {
            return "";
        };
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
        str::from_utf8(&self.bytes[start..end]).unwrap_or_default()
    }
}

impl Table {
    /// `is_last` if the file ends here, with no line end.
    pub fn read(
        &self,
        record: &str,
        (number, is_last): (u64, bool),
        cells: &mut Cells,
        out: &mut Out<'_, impl Sink>,
    ) -> Result<(), Fault> {
        if !record.contains('\n') || !self.has_stray_quote(record) {
            return self.row(record, (number, is_last), cells, out);
        }
        // The quote has joined lines that are rows of their own.
        for (line, row) in (number..).zip(record.lines()) {
            if line == number && !self.shape.is_whole_row(row.as_bytes()) {
                out.bad("line", line, "a quote is left open");
            } else if let Err(fault) = self.row(row, (line, false), cells, out) {
                out.bad("line", line, fault);
            }
        }
        Ok(())
    }

    fn has_stray_quote(&self, record: &str) -> bool {
        record
            .lines()
            .all(|line| self.shape.is_whole_row(line.as_bytes()))
            || check_quotes(&record.replace('\r', ""), self.shape.separator.into()).is_err()
    }

    fn row(
        &self,
        row: &str,
        (number, is_last): (u64, bool),
        cells: &mut Cells,
        out: &mut Out<'_, impl Sink>,
    ) -> Result<(), Fault> {
        let Shape {
            separator,
            width,
            is_quoted,
        } = self.shape;
        let row = row.trim_end_matches('\r');
        let has_bare_quotes =
            || self.shape.is_whole_row(row.as_bytes()) && check_quotes(row, '\t').is_err();
        if is_quoted && row.contains('"') && !has_bare_quotes() {
            cells.unquote(row, separator);
        } else {
            cells.split(row, separator);
        }

        let (count, is_blank) = (cells.ends.len(), |at: usize| {
            cells.get(at).trim().is_empty()
        });
        if width > 1 && (0..count).all(is_blank) {
            return Ok(());
        }
        // A row may lack its last cells. But with no header, a lone cell is more likely a title.
        let must_be_whole = is_last || count == 1 && self.header.is_none();
        if count <= self.caption || must_be_whole && count < width {
            return Err(Fault::Short(format!("it has {count} of {width} cells")));
        }
        if !(width..count).all(is_blank) {
            return Err(Fault::Other(format!(
                "it has {count} cells, and not {width}"
            )));
        }
        let caption = cells.get(self.caption);
        if self.header.as_deref() != Some(caption.trim()) {
            let image = self.image.map_or("", |at| cells.get(at)).trim();
            let image = flickr_token(image).map_or(image, |(image, _)| image);
            let json = self
                .question
                .map(|at| json!({ "question": cells.get(at).trim() }).to_string());
            out.caption(caption, (number, 0), image, &json.unwrap_or_default());
        }
        Ok(())
    }
}

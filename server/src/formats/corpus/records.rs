//! Reads the captions out of a chunk's records.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use csv_core::ReadRecordResult;

use super::cutter::Chunk;
use super::json::{self, Keys};
use super::{Caption, Findings, Sink};
use crate::formats::table_reader::delimited::{check_quotes, without_padding};

/// Starts the image of a caption whose file names it elsewhere. The image's id may follow.
pub const APART: &str = "\0";

#[derive(Clone)]
pub enum Layout {
    Plain,
    Flickr,
    Table {
        separator: u8,
        is_quoted: bool,
        width: usize,
        caption: usize,
        image: Option<usize>,
        /// The caption column's name. Files that were joined repeat their header.
        header: Option<Arc<str>>,
    },
    Json(Arc<Keys>),
}

/// A thread's buffers.
#[derive(Default)]
pub struct Scratch {
    cells: Vec<u8>,
    ends: Vec<usize>,
    json: json::Scratch,
}

/// Where a file's captions and bad records go.
pub struct Out<'a, S> {
    pub sink: &'a mut S,
    pub findings: &'a mut Findings,
    pub file: &'a Path,
    pub file_index: usize,
}

impl<S: Sink> Out<'_, S> {
    #[inline]
    pub fn caption(&mut self, text: &str, (record, part): (u64, u64), image: &str, json: &str) {
        self.sink.take(&Caption { text, file: self.file, record, part, image, json });
    }

    pub fn bad(&mut self, unit: &str, record: u64, fault: impl Display) {
        self.findings.bad_records += 1;
        self.findings.add((
            self.file_index,
            record,
            format!("{}, {unit} {record}: {fault}", self.file.display()),
        ));
    }
}

impl Layout {
    pub fn read(
        &self,
        chunk: &Chunk,
        scratch: &mut Scratch,
        out: &mut Out<'_, impl Sink>,
    ) -> Result<()> {
        let unit = if chunk.has_lines { "line" } else { "record" };
        let whole = simdutf8::basic::from_utf8(&chunk.bytes).ok();
        let mut csv = match *self {
            Self::Table { separator, is_quoted, .. } => {
                Some(csv_core::ReaderBuilder::new().delimiter(separator).quoting(is_quoted).build())
            }
            _ => None,
        };
        chunk.each(|number, place| {
            let is_last = chunk.ends_abruptly && place.end == chunk.bytes.len();
            let text = whole.map_or_else(
                || decode(&chunk.bytes[place.clone()]),
                |whole| Ok(whole[place.clone()].into()),
            );
            let read = text.and_then(|text| match (self, &mut csv) {
                (Self::Plain, _) => {
                    out.caption(&text, (number, 0), "", "");
                    Ok(())
                }
                _ if text.trim_ascii().is_empty() => Ok(()),
                (Self::Json(keys), _) => keys.read(&text, number, &mut scratch.json, out),
                (_, Some(csv)) => self.row(text.trim_end_matches('\r'), number, csv, scratch, out),
                _ => {
                    let (image, text) = flickr_token(&text)
                        .ok_or(Fault::Other("it does not start with name#number".into()))?;
                    out.caption(text, (number, 0), image, "");
                    Ok(())
                }
            });
            match read {
                Err(Fault::Short(fault)) if is_last => {
                    bail!("it is cut off on line {number}: {fault}")
                }
                Err(Fault::Short(fault) | Fault::Other(fault)) => out.bad(unit, number, fault),
                Ok(()) => {}
            }
            Ok(())
        })
    }

    fn row(
        &self,
        row: &str,
        number: u64,
        csv: &mut csv_core::Reader,
        Scratch { cells, ends, .. }: &mut Scratch,
        out: &mut Out<'_, impl Sink>,
    ) -> Result<(), Fault> {
        let &Self::Table { separator, is_quoted, width, caption, image, ref header } = self else {
            return Ok(());
        };
        let mut row = Cow::Borrowed(row);
        if is_quoted && row.contains('"') {
            // On one line a stray quote is only text. Over several, it has swallowed rows.
            if row.contains('\n') && check_quotes(&row.replace('\r', ""), separator.into()).is_err()
            {
                return Err(Fault::Other(
                    "a quote is left open, and takes in the lines after it".into(),
                ));
            }
            if row.as_bytes().windows(3).any(|three| three == [separator, b' ', b'"']) {
                row = without_padding(&row, separator.into()).into();
            }
        }
        cells.resize(cells.len().max(row.len() + 1), 0);
        ends.resize(ends.len().max(row.len() + 2), 0);
        csv.reset();
        let (read, _, written, mut count) = csv.read_record(row.as_bytes(), cells, ends);
        if read == ReadRecordResult::InputEmpty {
            count += csv.read_record(&[], &mut cells[written..], &mut ends[count..]).3;
        }
        let cell = |at: usize| {
            let start = at.checked_sub(1).map_or(0, |before| ends[before]);
            str::from_utf8(&cells[start..ends[at]]).unwrap_or_default()
        };

        let is_blank = |at: usize| cell(at).trim().is_empty();
        if width > 1 && (0..count).all(is_blank) {
            return Ok(());
        }
        if count <= caption {
            return Err(Fault::Short(format!("it has {count} of {width} cells")));
        }
        if !(width..count).all(is_blank) {
            return Err(Fault::Other(format!("it has {count} cells, and not {width}")));
        }
        if header.as_deref() != Some(cell(caption).trim()) {
            out.caption(
                cell(caption),
                (number, 0),
                image.filter(|&at| at < count).map_or("", cell).trim(),
                "",
            );
        }
        Ok(())
    }
}

/// Why a record is bad.
pub enum Fault {
    /// It ends too soon. At the end of a file, that means the file is cut off.
    Short(String),
    Other(String),
}

/// As UTF-8, or as Windows-1252 if nothing in it looks like UTF-8 or like a binary file.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    str::from_utf8(bytes).map(Cow::Borrowed).or_else(|error| {
        let is_legacy = bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii())
            && !bytes.contains(&0)
            && !bytes.windows(2).any(|pair| pair == [0xFF, 0xFE]);
        if is_legacy {
            Ok(encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0)
        } else {
            Err(Fault::Other(format!("it is not text: {error}")))
        }
    })
}

/// The image and the caption of a line such as `a.jpg#0`, a tab or a space, and the caption.
pub fn flickr_token(line: &str) -> Option<(&str, &str)> {
    let (token, caption) = line.split_once(['\t', ' ']).unwrap_or((line.trim_end(), ""));
    let (image, number) = token.rsplit_once('#')?;
    (!image.is_empty() && number.parse::<u32>().is_ok()).then_some((image, caption))
}

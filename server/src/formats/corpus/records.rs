//! Reads the captions out of a chunk's records.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::cutter::Chunk;
use super::json::{self, Keys};
use super::table::{Cells, Table};
use super::{Caption, Findings, Sink};

/// Starts the image of a caption whose file names it elsewhere. The image's id may follow.
pub const APART: &str = "\0";

#[derive(Clone)]
pub enum Layout {
    Plain,
    Flickr,
    Table(Table),
    Json(Arc<Keys>),
}

/// A thread's buffers.
#[derive(Default)]
pub struct Scratch {
    cells: Cells,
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
        self.sink.take(&Caption {
            text,
            file: self.file,
            record,
            part,
            image,
            json,
        });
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
        chunk.each(|number, place| {
            let is_last = chunk.ends_abruptly && place.end == chunk.bytes.len();
            let text = whole.map_or_else(
                || decode(&chunk.bytes[place.clone()]),
                |whole| Ok(whole[place.clone()].into()),
            );
            let read = text.and_then(|text| match self {
                Self::Plain => {
                    out.caption(&text, (number, 0), "", "");
                    Ok(())
                }
                _ if text.trim_ascii().is_empty() => Ok(()),
                Self::Json(keys) => keys.read(&text, number, &mut scratch.json, out),
                Self::Table(table) => table.read(&text, (number, is_last), &mut scratch.cells, out),
                Self::Flickr => {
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
                Err(fault) => out.bad(unit, number, fault),
                Ok(()) => {}
            }
            Ok(())
        })
    }
}

/// Why a record is bad.
pub enum Fault {
    /// It ends too soon. At the end of a file, that means the file is cut off.
    Short(String),
    Other(String),
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Short(fault) | Self::Other(fault)) = self;
        f.write_str(fault)
    }
}

/// As UTF-8, or as Windows-1252 if nothing in it looks like UTF-8 or like a binary file.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    str::from_utf8(bytes).map(Cow::Borrowed).or_else(|error| {
        let is_legacy = bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii())
            && !bytes.contains(&0)
            && !bytes.windows(2).any(|pair| pair == [0xFF, 0xFE]);
        if is_legacy {
            Ok(encoding_rs::WINDOWS_1252
                .decode_without_bom_handling(bytes)
                .0)
        } else if error.error_len().is_none() {
            Err(Fault::Short("it ends within a character".into()))
        } else {
            Err(Fault::Other(format!("it is not text: {error}")))
        }
    })
}

/// The image and the caption of a line such as `a.jpg#0`, a tab or a space, and the caption.
pub fn flickr_token(line: &str) -> Option<(&str, &str)> {
    let (token, caption) = line
        .split_once(['\t', ' '])
        .unwrap_or((line.trim_end(), ""));
    let (image, number) = token.rsplit_once('#')?;
    (!image.is_empty() && number.parse::<u32>().is_ok()).then_some((image, caption))
}

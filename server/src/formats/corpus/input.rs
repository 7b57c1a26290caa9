//! Opening a file: its compression and its encoding are told from its first bytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::cutter::RECORD_LIMIT;
use crate::formats::slice::Slice;
use crate::formats::text;

/// The name of standard input.
pub const STDIN: &str = "-";
const HEAD_BYTES: u64 = 1 << 18;

/// Hears of the bytes as they are read.
pub type Progress = Arc<dyn Fn(u64) + Send + Sync>;
pub type Text = Box<dyn BufRead + Send>;

pub enum Input {
    Parquet(Slice),
    /// UTF-8 or Windows-1252, with no byte-order mark. The reader starts with the head.
    Text {
        head: Vec<u8>,
        reader: Text,
    },
}

impl Input {
    pub fn open(path: &Path, progress: Progress) -> Result<Self> {
        let is_stdin = path == Path::new(STDIN);
        let mut raw: Box<dyn Read + Send> = if is_stdin {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        let mut head = take_head(&mut raw)?;
        if head.starts_with(b"PAR1") && !is_stdin && path.is_file() {
            return Ok(Self::Parquet(Slice::whole(File::open(path)?)?));
        }
        progress(head.len() as u64);
        let mut rest: Box<dyn Read + Send> = Box::new(Counted(raw, progress));

        // Twice, for a compressed file in UTF-16.
        for _ in 0..2 {
            let whole = |rest| Cursor::new(head.clone()).chain(rest);
            rest = match (&head[..], text::utf_16(&head)) {
                ([0x1F, 0x8B, ..], _) => Box::new(MultiGzDecoder::new(whole(rest))),
                ([0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..], _) => {
                    Box::new(zstd::Decoder::new(whole(rest))?)
                }
                (_, Some(encoding)) => Box::new(
                    DecodeReaderBytesBuilder::new()
                        .encoding(Some(encoding))
                        .strip_bom(true)
                        .build(whole(rest)),
                ),
                _ => break,
            };
            head = take_head(&mut rest)?;
        }

        if head.starts_with(b"PAR1") {
            // It is read from its end.
            let mut file = tempfile::tempfile()?;
            io::copy(&mut Cursor::new(head).chain(rest), &mut file)?;
            return Ok(Self::Parquet(Slice::whole(file)?));
        }
        let controls = head.iter().filter(|&&byte| byte < b'\t').count();
        if head.starts_with(b"PK\x03\x04") || controls > 4 + head.len() / 200 {
            bail!(
                "it is not text or Parquet, plain or in gzip or zstd. Unpack an archive, and save a workbook as CSV"
            );
        }
        if head.starts_with("\u{feff}".as_bytes()) {
            head.drain(..3);
        }
        let mut rest = BufReader::with_capacity(1 << 16, rest);
        // JSON Lines are told from their first line, however long. A named document is spared that.
        let is_document = path
            .to_string_lossy()
            .split('.')
            .skip(1)
            .any(|part| part == "json");
        if head.starts_with(b"{") && !head.contains(&b'\n') && !is_document {
            rest.by_ref()
                .take(RECORD_LIMIT.bytes())
                .read_until(b'\n', &mut head)
                .map_err(cut_off)?;
        }
        let reader = Box::new(Cursor::new(head.clone()).chain(rest));
        Ok(Self::Text { head, reader })
    }
}

fn take_head(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    reader
        .take(HEAD_BYTES)
        .read_to_end(&mut head)
        .map_err(cut_off)
        .map(|_| head)
}

/// Says what a decompressor means by an early end.
pub fn cut_off(error: io::Error) -> io::Error {
    if error.kind() == io::ErrorKind::UnexpectedEof {
        io::Error::other("it is cut off")
    } else {
        error
    }
}

struct Counted<R>(R, Progress);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&read| (self.1)(read as u64))
    }
}

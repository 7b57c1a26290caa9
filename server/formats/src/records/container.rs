//! Tells by a file's first bytes whether it is compressed, and what it holds.

use std::borrow::Cow;
use std::io::{self, Read};

use flate2::read::MultiGzDecoder;
use serde::de::IgnoredAny;
use tacit_domain::limit::TABLE_FILE;
use tacit_domain::parse::Invalid;

use super::fault::refusal;
use super::workbook::OLD_EXCEL;

pub type Stream<'a> = Box<dyn Read + Send + 'a>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signature {
    Parquet,
    Arrow,
    Tar,
    /// A workbook, or another zip.
    Workbook,
    Text,
}

impl Signature {
    pub fn of(head: &[u8]) -> Self {
        match head {
            [b'P', b'A', b'R', b'1', ..] => Self::Parquet,
            [0xFF, 0xFF, 0xFF, 0xFF, ..] => Self::Arrow,
            [b'P', b'K', 3, 4, ..] => Self::Workbook,
            _ if head.starts_with(OLD_EXCEL) => Self::Workbook,
            _ if matches!(head.get(257..265), Some(b"ustar\x0000" | b"ustar  \0")) => Self::Tar,
            _ => Self::Text,
        }
    }
}

#[derive(Clone, Copy)]
enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }
}

/// Undoes gzip or zstd, if the `head` of the stream shows one of them.
pub fn decompressed<'a>(head: &[u8], whole: Stream<'a>) -> io::Result<Stream<'a>> {
    Ok(match Compression::of(head) {
        Some(Compression::Gzip) => Box::new(Decompressor(MultiGzDecoder::new(whole))),
        Some(Compression::Zstd) => Box::new(Decompressor(zstd::Decoder::new(whole)?)),
        None => whole,
    })
}

/// Returns a whole file without its compression, if that is within the limit for an import.
pub fn unpacked(file: &[u8]) -> Result<Cow<'_, [u8]>, Invalid> {
    let mut bytes = Cow::Borrowed(file);
    if Compression::of(file).is_some() {
        let mut plain = Vec::new();
        decompressed(file, Box::new(file))
            .and_then(|stream| stream.take(TABLE_FILE.bytes() + 1).read_to_end(&mut plain))
            .map_err(refusal)?;
        bytes = plain.into();
    }
    if bytes.len() as u64 > TABLE_FILE.bytes() {
        return Err(Invalid(TABLE_FILE.exceeded()));
    }
    Ok(bytes)
}

/// Says whether a text opens a JSON object or list. A caption such as `["Harbour"] two boats` does not,
/// since words follow its brackets.
pub fn starts_like_json(head: &str) -> bool {
    let start = first_marks(head);
    let mut values = serde_json::Deserializer::from_str(head).into_iter::<IgnoredAny>();
    let is_followed_by_words = values.next().is_some_and(|first| first.is_ok())
        && head[values.byte_offset()..]
            .trim_start()
            .starts_with(|c| !"{[,".contains(c));
    let is_object = ["{\"", "{}"].contains(&start.as_str());
    is_object || ["[{", "[\"", "[]"].contains(&start.as_str()) && !is_followed_by_words
}

/// Returns the first two characters that are not white space.
pub(super) fn first_marks(head: &str) -> String {
    head.chars()
        .filter(|c| !c.is_whitespace())
        .take(2)
        .collect()
}

/// Reports a decompressor's early end in plain words.
struct Decompressor<R>(R);

impl<R: Read> Read for Decompressor<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => io::Error::other("it is cut off"),
            _ => error,
        })
    }
}

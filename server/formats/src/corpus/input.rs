//! Opens a file. Its first bytes tell whether it is compressed, and whether it is text.

use std::fs::File;
use std::io::{self, BufRead, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use flate2::read::MultiGzDecoder;
use tacit_domain::limit::Megabytes;

use crate::slice::Slice;
use crate::text::Decoding;

/// The name of standard input.
pub const STDIN: &str = "-";
pub const RECORD_LIMIT: Megabytes = Megabytes(16);
const HEAD_BYTES: usize = 1 << 18;

/// Hears of the bytes as they are read.
pub type Progress = Arc<dyn Fn(u64) + Send + Sync>;
pub type Stream = Box<dyn Read + Send>;

pub enum Input {
    Parquet(Slice),
    Tar(Stream),
    Arrow(Stream),
    Text(Text),
}

pub struct Text {
    /// The first lines, which tell the container.
    pub head: String,
    /// The head is all that there is.
    pub is_short: bool,
    /// The whole text, head included, in UTF-8.
    pub reader: Box<dyn BufRead + Send>,
}

impl Input {
    pub fn open(path: &Path, decoding: &Decoding, progress: Progress) -> Result<Self> {
        let is_stdin = path == Path::new(STDIN);
        let mut source: Stream = if is_stdin {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path)?)
        };
        let head = take_head(&mut source)?;
        if is_parquet(&head) && !is_stdin && path.is_file() {
            return Ok(Self::Parquet(Slice::whole(File::open(path)?)?));
        }
        progress(head.len() as u64);
        let rest = Counted { source, progress };
        let mut stream = decompressed(&head, Cursor::new(head.clone()).chain(rest))?;

        let head = take_head(&mut stream)?;
        let mut whole = Cursor::new(head.clone()).chain(stream);
        if is_parquet(&head) {
            // Parquet is read from its end, so a stream has to be stored first.
            let mut file = tempfile::tempfile()?;
            io::copy(&mut whole, &mut file)?;
            Ok(Self::Parquet(Slice::whole(file)?))
        } else if is_tar(&head) {
            Ok(Self::Tar(Box::new(whole)))
        } else if is_arrow(&head) {
            Ok(Self::Arrow(Box::new(whole)))
        } else {
            Ok(Self::Text(Text::open(decoding.reader(whole), path)?))
        }
    }
}

impl Text {
    fn open(mut reader: impl BufRead + Send + 'static, path: &Path) -> Result<Self> {
        let mut head = take_head(&mut reader)?;
        let controls = head.iter().filter(|&&byte| byte < b'\t').count();
        ensure!(
            !head.starts_with(b"PK\x03\x04") && controls <= 4 + head.len() / 200,
            "it is not text, Parquet, an Arrow stream or a tar shard, plain or in gzip or zstd. Unpack a zip, and save a workbook as CSV"
        );
        // JSON Lines are told by their first line, however long it is.
        if head.starts_with(b"{") && !head.contains(&b'\n') && !has_extension(path, "json") {
            reader
                .by_ref()
                .take(RECORD_LIMIT.bytes())
                .read_until(b'\n', &mut head)?;
        }
        let is_short = reader.fill_buf()?.is_empty();
        let last_line_end = memchr::memrchr2(b'\n', b'\r', &head).filter(|_| !is_short);
        let lines = last_line_end.map_or(&head[..], |end| &head[..=end]);
        Ok(Self {
            head: String::from_utf8_lossy(lines).into_owned(),
            is_short,
            reader: Box::new(Cursor::new(head).chain(reader)),
        })
    }

    /// Returns the byte that ends a line. Excel for Mac ends rows with a carriage return, and the
    /// lines within a cell with a line feed.
    pub fn newline(&self) -> u8 {
        let first_end = self
            .head
            .find(['\r', '\n'])
            .map_or("", |at| &self.head[at..]);
        let is_lone_return = first_end.starts_with('\r') && !first_end.starts_with("\r\n");
        if is_lone_return && self.head.matches('\r').count() > self.head.matches('\n').count() {
            b'\r'
        } else {
            b'\n'
        }
    }
}

/// Says whether the file's name has this extension, also before another such as `.gz`.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split('.')
        .skip(1)
        .any(|part| part.eq_ignore_ascii_case(extension))
}

pub fn is_parquet(head: &[u8]) -> bool {
    head.starts_with(b"PAR1")
}

/// Every message of an Arrow stream starts with these bytes.
pub fn is_arrow(head: &[u8]) -> bool {
    head.starts_with(&[0xFF; 4])
}

pub fn is_tar(head: &[u8]) -> bool {
    matches!(head.get(257..265), Some(b"ustar\x0000" | b"ustar  \0"))
}

/// Undoes gzip or zstd, if the `head` of the stream shows one of them.
pub fn decompressed<'a>(
    head: &[u8],
    whole: impl Read + Send + 'a,
) -> io::Result<Box<dyn Read + Send + 'a>> {
    Ok(match head {
        [0x1F, 0x8B, ..] => Box::new(Decompressor(MultiGzDecoder::new(whole))),
        [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
            Box::new(Decompressor(zstd::Decoder::new(whole)?))
        }
        _ => Box::new(whole),
    })
}

fn take_head(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    reader.take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    Ok(head)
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

struct Counted {
    source: Stream,
    progress: Progress,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        (self.progress)(length as u64);
        Ok(length)
    }
}

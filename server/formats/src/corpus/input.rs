//! Opens a file. Its first bytes tell whether it is compressed, and whether it is text.

use std::fs::File;
use std::io::{self, BufRead, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use crate::records::container::{self, Signature, decompressed};
use crate::records::lines::{Lines, RECORD_LIMIT};
use crate::slice::Slice;
use crate::text::Decoding;

/// The name of standard input.
pub const STDIN: &str = "-";
const UNKNOWN_CONTAINER: &str = "it is not text, Parquet, an Arrow stream or a tar shard, plain or in gzip or zstd. Unpack a zip, and save a workbook as CSV";
const HEAD_BYTES: usize = 1 << 18;

/// Hears of the bytes as they are read.
pub type Progress = Arc<dyn Fn(u64) + Send + Sync>;
pub type Stream = container::Stream<'static>;

pub enum Input {
    Parquet(Slice),
    Tar(Stream),
    Arrow(Stream),
    Text(TextStream),
}

pub struct TextStream {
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
        if Signature::of(&head) == Signature::Parquet && !is_stdin && path.is_file() {
            return Ok(Self::Parquet(Slice::whole(File::open(path)?)?));
        }
        progress(head.len() as u64);
        let rest = Counted { source, progress };
        let mut stream = decompressed(&head, Box::new(Cursor::new(head.clone()).chain(rest)))?;

        let head = take_head(&mut stream)?;
        let mut whole = Cursor::new(head.clone()).chain(stream);
        Ok(match Signature::of(&head) {
            Signature::Parquet => {
                // Parquet is read from its end, so a stream has to be stored first.
                let mut file = tempfile::tempfile()?;
                io::copy(&mut whole, &mut file)?;
                Self::Parquet(Slice::whole(file)?)
            }
            Signature::Tar => Self::Tar(Box::new(whole)),
            Signature::Arrow => Self::Arrow(Box::new(whole)),
            Signature::Workbook => bail!(UNKNOWN_CONTAINER),
            Signature::Text => Self::Text(TextStream::open(decoding.reader(whole), path)?),
        })
    }
}

impl TextStream {
    fn open(mut reader: impl BufRead + Send + 'static, path: &Path) -> Result<Self> {
        let mut head = take_head(&mut reader)?;
        let controls = head.iter().filter(|&&byte| byte < b'\t').count();
        ensure!(controls <= 4 + head.len() / 200, UNKNOWN_CONTAINER);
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

    /// Excel for Mac ends rows with a carriage return, and the lines within a cell with a line feed.
    pub fn into_lines(self) -> Lines {
        let first_end = self
            .head
            .find(['\r', '\n'])
            .map_or("", |at| &self.head[at..]);
        let is_lone_return = first_end.starts_with('\r') && !first_end.starts_with("\r\n");
        let has_returns =
            is_lone_return && self.head.matches('\r').count() > self.head.matches('\n').count();
        Lines::new(self.reader, if has_returns { b'\r' } else { b'\n' })
    }
}

/// Says whether the file's name has this extension, also before another such as `.gz`.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split('.')
        .skip(1)
        .any(|part| part.eq_ignore_ascii_case(extension))
}

fn take_head(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    reader.take(HEAD_BYTES as u64).read_to_end(&mut head)?;
    Ok(head)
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

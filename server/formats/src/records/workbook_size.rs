//! Measures a workbook before it is opened, because `calamine` keeps its shared texts and its styles
//! in memory, and copies each cell several times.

use std::io::{BufRead, BufReader, Cursor, Read};

use tacit_domain::limit::{Megabytes, TABLE_FILE};
use tacit_domain::parse::Invalid;
use tacit_domain::words::grouped;
use zip::ZipArchive;

/// Excel's own limit is 32,767 characters.
const LARGEST_CELL: Megabytes = Megabytes(1);

/// The most XML tags in the parts of which each tag is kept, by the ends of their names.
const MOST_TAGS: [(&str, usize); 4] = [
    ("sharedstrings.xml", 10_000_000),
    ("styles.xml", 500_000),
    ("workbook.xml", 500_000),
    (".rels", 500_000),
];

pub(super) fn unreadable(error: impl std::fmt::Display) -> Invalid {
    Invalid(format!("this is not a whole .xlsx workbook ({error})"))
}

/// Unpacks each part without keeping it, since a zip may state no sizes, or wrong ones.
pub(super) fn check(file: &[u8]) -> Result<(), Invalid> {
    let mut zip = ZipArchive::new(Cursor::new(file)).map_err(unreadable)?;
    let mut unpacked = 0;
    let mut piece = Vec::new();
    for index in 0..zip.len() {
        let part = zip.by_index(index).map_err(unreadable)?;
        let name = String::from_utf8_lossy(part.name_raw()).to_lowercase();
        let most_tags = MOST_TAGS.iter().find(|(end, _)| name.ends_with(end));
        let mut tags = 0;
        let is_xml = is_xml(&name);
        let mut cell = OpenCell::default();
        let mut part = BufReader::new(part);
        loop {
            piece.clear();
            let mut limited = part.by_ref().take(LARGEST_CELL.bytes() + 1);
            let length = limited.read_until(b'<', &mut piece).map_err(unreadable)?;
            if length == 0 {
                break;
            }
            unpacked += length as u64;
            if unpacked > TABLE_FILE.bytes() {
                return Err(Invalid(format!(
                    "unpacked, {}; save it as CSV",
                    TABLE_FILE.exceeded()
                )));
            }
            if is_xml {
                check_cell_size(cell.add(&piece))?;
            }
            if let Some(&(end, most)) = most_tags {
                tags += 1;
                if tags > most {
                    return Err(Invalid(format!(
                        "its {end} has more than {} tags; save it as CSV",
                        grouped(most)
                    )));
                }
            }
        }
    }
    Ok(())
}

pub(super) fn check_cell_size(bytes: usize) -> Result<(), Invalid> {
    if bytes as u64 > LARGEST_CELL.bytes() {
        return Err(Invalid(format!(
            "it has a cell that is larger than the limit of {LARGEST_CELL}"
        )));
    }
    Ok(())
}

/// The cell or shared text that is being passed. Rich text spreads one over many tags.
#[derive(Default)]
struct OpenCell {
    element: Option<&'static [u8]>,
    bytes: usize,
}

impl OpenCell {
    const ELEMENTS: [&[u8]; 2] = [b"c", b"si"];

    /// Takes a tag with the text that follows it. Returns the size of its cell so far, or else its own.
    fn add(&mut self, piece: &[u8]) -> usize {
        let tag = &piece[..memchr::memchr(b'>', piece).unwrap_or(0)];
        let closed = tag.strip_prefix(b"/");
        let name = closed.unwrap_or(tag).split(u8::is_ascii_whitespace).next();
        let name = name.and_then(|name| name.rsplit(|&byte| byte == b':').next());
        if closed.is_some() && name == self.element {
            self.element = None;
        }
        if self.element.is_none() {
            self.bytes = 0;
            if closed.is_none() && !tag.ends_with(b"/") {
                self.element = Self::ELEMENTS.into_iter().find(|&cell| Some(cell) == name);
            }
        }
        self.bytes += piece.len();
        self.bytes
    }
}

/// A workbook may also hold pictures, which are never read.
fn is_xml(name: &str) -> bool {
    name.rsplit('.').next() == Some("xml")
}

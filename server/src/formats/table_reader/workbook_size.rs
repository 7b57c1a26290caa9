//! Measures a workbook before it is opened, because `calamine` keeps its shared texts and its styles
//! in memory, and copies each cell several times.

use std::io::{Cursor, Read};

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
    let mut buffer = vec![0; 1 << 16];
    for index in 0..zip.len() {
        let mut part = zip.by_index(index).map_err(unreadable)?;
        let name = String::from_utf8_lossy(part.name_raw()).to_lowercase();
        let most_tags = MOST_TAGS.iter().find(|(end, _)| name.ends_with(end));
        let mut tags = 0;
        let mut since_tag = 0;
        while let length @ 1.. = part.read(&mut buffer).map_err(unreadable)? {
            let chunk = &buffer[..length];
            unpacked += length as u64;
            if unpacked > TABLE_FILE.bytes() {
                return Err(Invalid(format!(
                    "unpacked, {}; save it as CSV",
                    TABLE_FILE.exceeded()
                )));
            }
            since_tag = memchr::memrchr(b'<', chunk).map_or(since_tag + length, |tag| length - tag);
            if since_tag as u64 > LARGEST_CELL.bytes() && is_xml(&name) {
                return Err(Invalid(format!(
                    "it has a cell that is larger than the limit of {LARGEST_CELL}"
                )));
            }
            if let Some(&(end, most)) = most_tags {
                tags += memchr::memchr_iter(b'<', chunk).count();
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

/// A workbook may also hold pictures, which are never read.
fn is_xml(name: &str) -> bool {
    name.rsplit('.').next() == Some("xml")
}

//! A list of file names: one on each line, a table's column, or any container that an audit reads.

use itertools::Itertools;
use tacit_domain::images::comparable_name;
use tacit_domain::parse::Invalid;

use crate::corpus::{Entries, Wanted};
use crate::records::table::header::Header;
use crate::records::{Column, RecordFile, lines};
use crate::text::Decoding;

const NAME: Column = Column::required(&["file_name", "image", "image_name", "image_path"]);

/// Returns the names in order and without repeats.
pub fn read(file: &[u8], decoding: &Decoding) -> Result<Vec<String>, Invalid> {
    let file = RecordFile::new(file, decoding)?;
    let names: Vec<_> = if file.is_table() {
        in_table_or_lines(&file, decoding)?
    } else {
        let entries = Entries::of_bytes(file.bytes(), Wanted::ImageNames, &[], decoding)?;
        entries
            .map_ok(|entry| entry.texts)
            .flatten_ok()
            .try_collect()?
    };
    let tidy = |name: &String| comparable_name(name.trim().trim_matches('"')).replace('\\', "/");
    Ok(names
        .iter()
        .map(tidy)
        .filter(|name| !name.is_empty())
        .unique()
        .collect())
}

/// In a file with no header, each line is a name, unless it starts with `#`.
fn in_table_or_lines(file: &RecordFile<'_>, decoding: &Decoding) -> Result<Vec<String>, Invalid> {
    if !file.is_workbook() {
        let text = decoding.lines(file.bytes())?;
        lines::check_count(&text)?;
        let lines = text
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'))
            .collect_vec();
        let score = |cells: &[String]| cells.iter().any(|cell| NAME.has_name(cell)).into();
        if Header::find(&lines.join("\n"), &score).is_none_or(|header| header.score == 0) {
            return Ok(lines.into_iter().map(Into::into).collect());
        }
    }
    let records = file.records(&[NAME])?;
    records.map_ok(|record| record.text(NAME).into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_means_the_same_in_every_container() {
        for list in [
            "\u{feff}# mine\r\nb.jpg \r\n\r\n\"trip\\a 1.jpg\"\r\nb.jpg",
            "Chosen;\nsize;File name\n3;b.jpg\n4;trip/a 1.jpg\n",
            r#"["b.jpg", "trip/a 1.jpg"]"#,
            r#"{"images": [{"id": 1, "file_name": "b.jpg"}, {"id": 2, "file_name": "trip/a 1.jpg"}]}"#,
            "{\"photo\": \"b.jpg\", \"by\": \"Ann Lee\"}\n{\"photo\": \"trip/a 1.jpg\"}\n",
        ] {
            let names = read(list.as_bytes(), &Decoding::default());
            assert_eq!(names.unwrap(), ["b.jpg", "trip/a 1.jpg"], "{list}");
        }
    }
}

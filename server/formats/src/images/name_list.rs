//! A list of file names: one on each line, a table's column, or any container that an audit reads.

use itertools::Itertools;
use tacit_domain::images::comparable_name;
use tacit_domain::parse::Invalid;

use crate::corpus::{self, Contents, Wanted};
use crate::table_reader::{self, Column, delimited, same_name};
use crate::text::Decoding;

const HEADINGS: &[&str] = &["file_name", "image", "image_name", "image_path"];

/// Returns the names in order and without repeats.
pub fn read(file: &[u8], decoding: &Decoding) -> Result<Vec<String>, Invalid> {
    let names = match corpus::contents(file, Wanted::ImageNames, &[], decoding)? {
        Contents::Entries(entries) => entries.map_ok(|entry| entry.text).try_collect()?,
        Contents::Other(file) => in_table_or_lines(&file, decoding)?,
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
fn in_table_or_lines(file: &[u8], decoding: &Decoding) -> Result<Vec<String>, Invalid> {
    if table_reader::is_workbook(file) {
        return in_column(file, decoding);
    }
    let text = decoding.lines(file)?;
    table_reader::check_lines(&text)?;
    let lines = text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'))
        .collect_vec();
    let is_heading = |cell: &String| HEADINGS.iter().any(|name| same_name(cell, name));
    let header = delimited::find_header(&lines.join("\n"), |cells| {
        cells.iter().any(is_heading).into()
    });
    if header.is_some_and(|header| header.score > 0) {
        in_column(file, decoding)
    } else {
        Ok(lines.into_iter().map(Into::into).collect())
    }
}

fn in_column(file: &[u8], decoding: &Decoding) -> Result<Vec<String>, Invalid> {
    let rows = table_reader::open(file, &[Column::required(HEADINGS)], decoding)?;
    rows.map_ok(|row| row.cells).flatten_ok().collect()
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

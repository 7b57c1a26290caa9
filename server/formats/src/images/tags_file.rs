//! A table of tags: one column names the image, and each further column is a tag.

use itertools::Itertools;
use tacit_domain::parse::Invalid;
use tacit_domain::tags::{MAX_TAGS_IN_SET, Tag, TagName};

use crate::records::{Column, Complaints, RecordFile};
use crate::text::Decoding;

const IMAGE: Column = Column::required(&["image", "file_name", "image_name", "image_id"]);

#[derive(Debug, PartialEq, Eq)]
pub struct TagRow {
    pub line: usize,
    pub image: String,
    /// An empty cell gives none.
    pub tags: Vec<Tag>,
}

pub fn read(file: &[u8], decoding: &Decoding) -> Result<Vec<TagRow>, Invalid> {
    let score = |header: &[String]| usize::from(!IMAGE.places(header).is_empty());
    let table = RecordFile::new(file, decoding)?.table(&score, 1)?;
    let (header, rows) = table.with_every_column(IMAGE)?;
    let image_place = IMAGE.places(&header)[0];
    let columns = tag_columns(&header, image_place)?;

    let mut complaints = Complaints::default();
    let mut all = Vec::new();
    for row in rows {
        let row = row?;
        complaints.stop_if_many()?;
        let filled = columns
            .iter()
            .filter(|(place, _)| !row.cells[*place].is_empty());
        let tags = filled.map(|(place, name)| Tag::new(name.clone(), &row.cells[*place]));
        all.extend(
            complaints
                .check(row.line, tags.try_collect())
                .map(|tags| TagRow {
                    line: row.line,
                    image: row.cells[image_place].clone(),
                    tags,
                }),
        );
    }
    complaints.finish()?;
    Ok(all)
}

/// Returns the place and the name of each tag. A column with no heading, such as the row numbers that
/// pandas and R write, is none.
fn tag_columns(header: &[String], image_place: usize) -> Result<Vec<(usize, TagName)>, Invalid> {
    let named = (header.iter().enumerate())
        .filter(|(place, heading)| *place != image_place && !heading.trim().is_empty());
    let columns: Vec<(usize, TagName)> = named
        .map(|(place, heading)| heading.parse().map(|name| (place, name)))
        .try_collect()?;
    if let Some(name) = columns.iter().map(|(_, name)| name).duplicates().next() {
        return Err(Invalid(format!("two columns are named “{name}”")));
    }
    if !(1..=MAX_TAGS_IN_SET).contains(&columns.len()) {
        return Err(Invalid(format!(
            "beside “{}” the file needs a column for each tag, from 1 to {MAX_TAGS_IN_SET} of them",
            IMAGE.name()
        )));
    }
    Ok(columns)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tags(file: &str) -> Result<Vec<String>, Invalid> {
        let rows = read(file.as_bytes(), &Decoding::default())?;
        let describe = |row: &TagRow| {
            format!(
                "{}: {}",
                row.image,
                row.tags.iter().map(Tag::as_filter).join(" ")
            )
        };
        Ok(rows.iter().map(describe).collect())
    }

    #[test]
    fn a_table_means_the_same_as_people_save_it() {
        for file in [
            "image,scene,time of day\na.jpg,café,night\nb.jpg,,day\n",
            "\u{feff}Image;Scene;Time of Day\r\na.jpg; cafe\u{301} ;night\r\n;;\r\nb.jpg;;day",
            ",scene,file_name,time_of_day\n0,café,a.jpg,night\n1,,b.jpg,day\n",
        ] {
            assert_eq!(
                tags(file).unwrap(),
                [
                    "a.jpg: scene=café time_of_day=night",
                    "b.jpg: time_of_day=day"
                ],
                "{file}"
            );
        }
    }

    #[test]
    fn a_no_break_space_makes_no_further_value() {
        let read = tags("image,scene\na.jpg,living\u{a0}room").unwrap();
        assert_eq!(read, ["a.jpg: scene=living room"]);
    }

    #[test]
    fn a_header_that_names_no_image_or_no_tag_or_one_twice_is_refused() {
        for (file, complaint) in [
            ("photo,scene\na.jpg,x", "there is no column “image”"),
            ("image\na.jpg", "needs a column for each tag"),
            (
                "image,Scene,scene\na.jpg,x,y",
                "two columns are named “scene”",
            ),
        ] {
            let problem = tags(file).unwrap_err().0;
            assert!(problem.contains(complaint), "{problem}");
        }
    }
}

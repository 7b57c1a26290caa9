//! Finds a table's separator, header and columns in its first lines.

use anyhow::Result;
use itertools::Itertools;

use super::rows::Columns;
use crate::corpus::container::{first_lines, most};
use crate::corpus::path::{self, IMAGE_NAMES, KeyPath, SAMPLED_RECORDS, Wanted, is_image};
use crate::records::lines::Lines;
use crate::records::table::header::{Header, NO_SEPARATOR, SEPARATORS};
use crate::records::table::layout::{Layout, Shape};
use crate::records::table::rows::RowReader;
use crate::records::table::splitter::Splitter;
use crate::records::{Column, same_name};

/// A header has this score if it names both the captions and the images.
const CERTAIN: usize = 3;

/// A name such as "Ann Lee" in one of these columns would pass for prose.
const ABOUT_CAPTIONS: [&str; 4] = ["condition", "worker", "worker_id", "annotator"];

type Cells = Vec<String>;

pub struct CaptionTable {
    pub columns: Columns,
    /// The number of rows down to the header, empty lines aside.
    pub heading_rows: usize,
    pub description: String,
}

/// Returns `None` if the text has no columns. `is_called_table` says that its extension claims some.
/// The `further` columns are read too.
pub fn find(
    head: &str,
    wanted: &Wanted,
    further: &[Column],
    is_called_table: bool,
) -> Result<Option<CaptionTable>> {
    let head = &head.replace("\r\n", "\n").replace('\r', "\n");
    let header = known_header(head, wanted, is_called_table);
    let separator = match &header {
        Some(header) => header.shape().separator,
        None => match even_separator(head, is_called_table) {
            Some(separator) => separator,
            None if is_called_table => NO_SEPARATOR,
            None => return Ok(None),
        },
    };

    let rows = first_rows(head, separator);
    let heading_rows = match header {
        Some(header) => rows.len().min(header.row + 1),
        None => usize::from(starts_with_names(&rows)),
    };
    let (heading, body) = rows.split_at(heading_rows);
    let seen = paths(heading.last(), body);
    let caption = match (&seen[..], wanted, numbered(&seen, wanted)) {
        (.., Some(column)) => column,
        ([only], Wanted::Captions, _) if !only.holds_images() => only.column,
        _ => wanted.choose(&seen)?[0].column,
    };

    let kind = if separator == b'\t' { "TSV" } else { "CSV" };
    let header = heading.last().map(|_| seen[caption].shown.clone());
    let names = heading.last().cloned().unwrap_or_default();
    // The captions' column is no further one, whatever its name.
    let mut other_names = names.clone();
    other_names
        .iter_mut()
        .skip(caption)
        .take(1)
        .for_each(String::clear);
    let mut fields = Vec::new();
    for column in further {
        fields.extend(
            column
                .only_place(&other_names)?
                .map(|place| (column.name(), place)),
        );
    }
    let shape = Shape {
        separator,
        width: seen.len(),
    };
    Ok(Some(CaptionTable {
        description: match &header {
            Some(name) => format!("{kind}, column “{name}”"),
            None => format!("{kind} with no header, column {}", caption + 1),
        },
        columns: Columns {
            layout: Layout {
                shape,
                header: names,
            },
            caption,
            image: path::of_images(&seen).map(|path| path.column),
            fields,
            may_hold_lists: path::named(&seen, &["caption_id"]).is_none(),
        },
        heading_rows,
    }))
}

/// Returns the column that the user gave by its number. Its name may be blank, or that of another.
fn numbered(seen: &[KeyPath], wanted: &Wanted) -> Option<usize> {
    let Wanted::Column(asked) = wanted else {
        return None;
    };
    let column = asked.parse::<usize>().ok()?.checked_sub(1)?;
    (column < seen.len() && wanted.by_name(seen).is_empty()).then_some(column)
}

/// Finds a header that names the wanted column. A line of prose may hold such a name between its commas,
/// so in a file that is not called a table most rows below must have as many cells.
fn known_header(head: &str, wanted: &Wanted, is_called_table: bool) -> Option<Header> {
    let score = |names: &[String]| {
        let seen = paths(Some(&names.to_vec()), &[]);
        if wanted.by_name(&seen).is_empty() {
            return 0;
        }
        1 + usize::from(names.len() > 1) + usize::from(path::named(&seen, &IMAGE_NAMES).is_some())
    };
    let fits_its_rows = |header: &Header| match header.names.len() {
        1 => header.row == 0,
        width => {
            let rows = first_rows(head, header.shape().separator);
            most(rows.get(header.row..).unwrap_or_default(), |row| {
                row.len() == width
            })
        }
    };
    Header::find(head, &score).filter(|header| {
        header.score > 0 && (is_called_table || header.score == CERTAIN || fits_its_rows(header))
    })
}

/// Finds a separator that gives most rows the same number of cells.
fn even_separator(head: &str, is_called_table: bool) -> Option<u8> {
    let mut tab_first = SEPARATORS
        .into_iter()
        .sorted_by_key(|&separator| separator != b'\t');
    tab_first.find(|&separator| {
        let rows = first_rows(head, separator);
        let width = commonest(rows.iter().map(Vec::len));
        // Prose has commas too, so it takes a column of something else.
        let has_other_column = || {
            let seen = paths(None, &rows);
            seen.iter()
                .any(|path| most(&path.values, |cell| is_image_or_number(cell)))
        };
        width > 1
            && most(&rows, |row| row.len() == width)
            && (is_called_table || separator == b'\t' || has_other_column())
    })
}

/// Says whether the first row is a header, though none of its names is known.
fn starts_with_names(rows: &[Cells]) -> bool {
    let is_name = |cell: &String| cell.split_whitespace().count() <= 2 && !is_image_or_number(cell);
    match rows {
        [] | [_] => false,
        [first, body @ ..] if first.len() == 1 && body[0].len() == 1 => {
            is_name(&first[0])
                && !first[0].trim().contains(' ')
                && paths(None, body)
                    .iter()
                    .all(|path| path.holds_prose() || path.holds_images())
        }
        [first, second, ..] => first.len() >= second.len() && first.iter().all(is_name),
    }
}

fn is_image_or_number(cell: &str) -> bool {
    is_image(cell) || cell.trim().parse::<f64>().is_ok()
}

fn commonest(widths: impl Iterator<Item = usize>) -> usize {
    let counted = widths.counts().into_iter();
    counted
        .max_by_key(|&(width, rows)| (rows, width))
        .map_or(0, |(width, _)| width)
}

/// Splits the first rows as the whole file will be split. A bad row has no cells.
fn first_rows(head: &str, separator: u8) -> Vec<Cells> {
    let widths = first_lines(head)
        .into_iter()
        .map(|line| line.split(char::from(separator)).count());
    let shape = Shape {
        separator,
        width: commonest(widths),
    };
    let mut rows = RowReader::new(Lines::of_text(head), shape);
    let mut splitter = Splitter::new(separator);
    let next_cells = || {
        let row = rows.next_row().ok()??;
        let cells = shape.cells(&row.text, &mut splitter).unwrap_or_default();
        Some(cells.into_iter().map(Into::into).collect())
    };
    std::iter::from_fn(next_cells)
        .take(SAMPLED_RECORDS)
        .collect()
}

/// Describes each column. Without a header, a column's name is its number.
fn paths(header: Option<&Cells>, body: &[Cells]) -> Vec<KeyPath> {
    let numbers = || {
        (1..=commonest(body.iter().map(Vec::len)))
            .map(|number| number.to_string())
            .collect()
    };
    let names: Cells = header.cloned().unwrap_or_else(numbers);
    let describe = |(column, name): (usize, &String)| {
        let cells = body.iter().filter_map(|row| row.get(column));
        let values = cells.filter(|cell| !cell.is_empty()).cloned().collect();
        KeyPath {
            is_metadata: ABOUT_CAPTIONS.iter().any(|known| same_name(name, known)),
            ..KeyPath::of_column(column, name.trim(), values)
        }
    };
    names.iter().enumerate().map(describe).collect()
}

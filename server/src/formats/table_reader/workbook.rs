//! Excel workbooks.

use std::cmp::Reverse;
use std::io::Cursor;

use calamine::{Data, Reader, Xlsx, XlsxError};
use tacit_domain::limit::Megabytes;
use tacit_domain::parse::Invalid;
use zip::ZipArchive;

use super::{MAX_TITLE_ROWS, Record};

const UNPACKED: Megabytes = Megabytes(1_000);
/// Cells further right are ignored, so that a stray one cannot make every row enormous.
const MAX_COLUMNS: usize = 500;
/// No column that is read holds a date, so one there was text such as "3/4".
pub(super) const DATE: &str = "#DATE";

/// The rows of the one sheet whose header has the `full` score, and how many stand above it.
pub(super) fn records(
    file: &[u8],
    score: impl Fn(&[String]) -> usize,
    full: usize,
) -> Result<(Vec<Record>, usize), Invalid> {
    let unreadable = |error: &dyn std::fmt::Display| {
        Invalid(format!("this is not a whole .xlsx workbook ({error})"))
    };
    let zip = ZipArchive::new(Cursor::new(file)).map_err(|error| unreadable(&error))?;
    if zip.decompressed_size() > Some(UNPACKED.bytes().into()) {
        return Err(Invalid(format!("unpacked, {}", UNPACKED.exceeded())));
    }

    let mut workbook = Xlsx::new(Cursor::new(file)).map_err(|error| unreadable(&error))?;
    let mut sheets = Vec::new();
    for name in workbook.sheet_names() {
        let rows = match rows(&mut workbook, &name) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            rows => rows.map_err(|error| unreadable(&error))?,
        };
        let scores = rows
            .iter()
            .take(MAX_TITLE_ROWS + 1)
            .map(|(_, fields)| Reverse(score(fields)));
        if let Some((Reverse(best), header)) = scores.zip(0..).min() {
            sheets.push((best, name, (rows, header)));
        }
    }
    sheets.sort_by_key(|(score, ..)| Reverse(*score));
    if let [(_, first, _), (score, second, _), ..] = &sheets[..]
        && *score == full
    {
        return Err(Invalid(format!(
            "the sheets “{first}” and “{second}” both have these columns; keep one"
        )));
    }
    let (rows, above) = sheets
        .into_iter()
        .next()
        .map(|(.., rows)| rows)
        .unwrap_or_default();
    Ok((
        rows.into_iter()
            .map(|(line, fields)| Record {
                line,
                fields: Ok(fields),
            })
            .collect(),
        above,
    ))
}

/// Those that hold anything, with their numbers.
fn rows(
    workbook: &mut Xlsx<Cursor<&[u8]>>,
    sheet: &str,
) -> Result<Vec<(usize, Vec<String>)>, XlsxError> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    let mut rows: Vec<(usize, Vec<String>)> = Vec::new();
    while let Some(cell) = cells.next_cell()? {
        let (row, column) = cell.get_position();
        let (line, column) = (row as usize + 1, column as usize);
        let text = match Data::from(cell.get_value().clone()) {
            // Written out in full, an id that became a number would pass for another id.
            Data::Float(number) if number.abs() >= 1e15 => format!("{number:.5E}"),
            Data::DateTime(_) => DATE.into(),
            value => value.to_string(),
        };
        if text.is_empty() || column >= MAX_COLUMNS {
            continue;
        }
        if rows.last().is_none_or(|(last, _)| *last != line) {
            rows.push((line, Vec::new()));
        }
        if let Some((_, fields)) = rows.last_mut() {
            fields.resize(fields.len().max(column + 1), String::new());
            fields[column] = text;
        }
    }
    // A sheet has no separators to go astray, so a note beside the table is no fault.
    let width = rows
        .iter()
        .map(|(_, fields)| fields.len())
        .max()
        .unwrap_or(0);
    for (_, fields) in rows.iter_mut().take(MAX_TITLE_ROWS + 1) {
        fields.resize(width, String::new());
    }
    Ok(rows)
}

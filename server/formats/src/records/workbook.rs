//! Excel workbooks.

use std::cmp::Reverse;
use std::io::Cursor;

use calamine::{Data, Reader, Style, Xlsx, XlsxError};
use itertools::Itertools;
use tacit_domain::limit::{TABLE_ROWS, at_most, check_text_size};
use tacit_domain::parse::Invalid;

use super::table::header::MAX_TITLE_ROWS;
use super::workbook_size::{self, unreadable};

const MAX_SHEETS: usize = 200;
/// The empty cells to the left of a filled one count too, since a row keeps a place for each.
const MAX_CELLS: usize = 10_000_000;
/// Cells further right are ignored, so that a stray one cannot make every row enormous.
const MAX_COLUMNS: usize = 500;
/// No column that is read holds a date, so one there was text such as "3/4".
pub(super) const DATE: &str = "#DATE";
pub(super) const OLD_EXCEL: &[u8] = b"\xD0\xCF\x11\xE0";

struct Sheet {
    name: String,
    rows: Vec<SheetRow>,
    /// The best score among its first rows.
    score: usize,
}

struct SheetRow {
    line: usize,
    fields: Vec<String>,
}

/// What has been read of all the sheets so far.
#[derive(Default)]
struct Totals {
    rows: usize,
    cells: usize,
    text_bytes: usize,
}

impl Totals {
    fn check(&self) -> Result<(), Invalid> {
        at_most(self.rows, TABLE_ROWS, "rows")?;
        at_most(self.cells, MAX_CELLS, "cells")?;
        check_text_size(self.text_bytes)
    }
}

/// Writes the one sheet whose header has the `full` score as CSV, with each row on the line of its number.
pub fn as_csv(
    file: &[u8],
    score: &dyn Fn(&[String]) -> usize,
    full: usize,
) -> Result<String, Invalid> {
    // A line feed within a cell would count as a line.
    let quoted = |cell: &String| format!("\"{}\"", cell.replace('"', "\"\"").replace('\n', "\r"));
    let mut csv = String::new();
    let mut next_line = 1;
    for SheetRow { line, fields } in best_sheet(file, score, full)? {
        at_most(line, TABLE_ROWS, "rows")?;
        csv.extend(std::iter::repeat_n('\n', line.saturating_sub(next_line)));
        csv.push_str(&fields.iter().map(quoted).join(","));
        csv.push('\n');
        next_line = next_line.max(line) + 1;
    }
    Ok(csv)
}

fn best_sheet(
    file: &[u8],
    score: &dyn Fn(&[String]) -> usize,
    full: usize,
) -> Result<Vec<SheetRow>, Invalid> {
    if file.starts_with(OLD_EXCEL) {
        return Err(Invalid(
            "this is an old or encrypted Excel file; save it as .xlsx or CSV".into(),
        ));
    }
    workbook_size::check(file)?;
    let mut workbook = Xlsx::new(Cursor::new(file)).map_err(unreadable)?;
    let names = workbook.sheet_names();
    at_most(names.len(), MAX_SHEETS, "sheets")?;
    let mut totals = Totals::default();
    let mut sheets = Vec::new();
    for name in names {
        let rows = rows(&mut workbook, &name, &mut totals)?;
        let scores = rows
            .iter()
            .take(MAX_TITLE_ROWS + 1)
            .map(|row| score(&row.fields));
        if let Some(score) = scores.max() {
            sheets.push(Sheet { name, rows, score });
        }
    }
    sheets.sort_by_key(|sheet| Reverse(sheet.score));
    if let [first, second, ..] = &sheets[..]
        && second.score == full
    {
        return Err(Invalid(format!(
            "the sheets “{}” and “{}” both have these columns; keep one",
            first.name, second.name
        )));
    }
    Ok(sheets
        .into_iter()
        .next()
        .map(|sheet| sheet.rows)
        .unwrap_or_default())
}

/// Tells whether a cell shows a hundred times its value. A quoted or escaped `%` is only text.
fn shows_percent(style: &Style) -> bool {
    style.number_format.as_ref().is_some_and(|format| {
        let mut unquoted = format.format_code.split('"').step_by(2);
        unquoted.any(|part| part.replace("\\%", "").contains('%'))
    })
}

/// Returns the rows that hold anything.
fn rows(
    workbook: &mut Xlsx<Cursor<&[u8]>>,
    sheet: &str,
    totals: &mut Totals,
) -> Result<Vec<SheetRow>, Invalid> {
    let mut cells = match workbook.worksheet_cells_reader(sheet) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok(Vec::new()),
        cells => cells.map_err(unreadable)?,
    };
    let mut rows: Vec<SheetRow> = Vec::new();
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
        let (row, column) = cell.get_position();
        let line = row as usize + 1;
        let column = column as usize;
        let text = match Data::from(cell.get_value().clone()) {
            // Written out in full, an id that became a number would pass for another id.
            Data::Float(number) if number.abs() >= 1e15 => format!("{number:.5E}"),
            // The rounding keeps 0.685 from becoming 68.50000000000001%.
            Data::Float(share) if cells.styles().get(style).is_some_and(shows_percent) => {
                format!("{}%", (share * 1e12).round() / 1e10)
            }
            Data::DateTime(_) => DATE.into(),
            value => value.to_string(),
        };
        workbook_size::check_cell_size(text.len())?;
        totals.text_bytes += text.len();
        totals.check()?;
        if text.is_empty() || column >= MAX_COLUMNS {
            continue;
        }
        if rows.last().is_none_or(|last| last.line != line) {
            totals.rows += 1;
            rows.push(SheetRow {
                line,
                fields: Vec::new(),
            });
        }
        if let Some(SheetRow { fields, .. }) = rows.last_mut() {
            totals.cells += (column + 1).saturating_sub(fields.len());
            fields.resize(fields.len().max(column + 1), String::new());
            fields[column] = text;
        }
    }
    // A sheet has no separators to go astray, so a note beside the table is no fault.
    let width = rows.iter().map(|row| row.fields.len()).max().unwrap_or(0);
    for SheetRow { fields, .. } in rows.iter_mut().take(MAX_TITLE_ROWS + 1) {
        fields.resize(width, String::new());
    }
    Ok(rows)
}

//! A table that is held whole, as an import's is.

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use serde::de::DeserializeOwned;
use tacit_domain::parse::Invalid;
use tacit_domain::words::grouped;

use super::header::Header;
use super::layout::{Layout, Shape};
use super::rows::RowReader;
use super::splitter::Splitter;
use crate::records::column::check_required;
use crate::records::fault::refusal;
use crate::records::lines::Lines;
use crate::records::record::cleaned;
use crate::records::rows::Attempt;
use crate::records::{Column, Record, Rows, same_name, spreadsheet};

/// The limit on rows bounds the cells of this many columns, so only those further right are counted.
const ORDINARY_COLUMNS: usize = 100;
const MAX_FAR_CELLS: usize = 10_000_000;

pub struct Table {
    /// An empty text has none.
    header: Option<Header>,
    text: String,
}

/// A row whose cells are known only by their places.
pub struct BareRow {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Table {
    /// Takes a text whose lines end in `\n`. Its header is the row with the best `score`.
    pub fn new(text: String, score: &dyn Fn(&[String]) -> usize) -> Self {
        Self {
            header: Header::find(&text, score),
            text,
        }
    }

    /// Picks the columns out of the rows below the header. A file that `may_be_guarded` loses its guards
    /// if it is an export.
    pub fn records(
        self,
        columns: &[Column],
        may_be_guarded: bool,
    ) -> Result<Rows<Record>, Invalid> {
        let own: Arc<[Column]> = columns.into();
        let place = |header: &[String]| {
            let places = columns
                .iter()
                .map(|column| column.only_place(header))
                .try_collect()?;
            check_required(columns, header).map(|()| places)
        };
        let (_, rows) = self.picked(may_be_guarded, place, move |line, cells| {
            Record::new(line, &own, cells)
        })?;
        Ok(rows)
    }

    /// Returns the header, and every cell of the rows below it. It must have the `required` column.
    pub fn with_every_column(
        self,
        required: Column,
    ) -> Result<(Vec<String>, Rows<BareRow>), Invalid> {
        let place = |header: &[String]| {
            required.only_place(header)?;
            check_required(&[required], header)?;
            Ok((0..header.len()).map(Some).collect())
        };
        self.picked(false, place, |line, cells| BareRow {
            line,
            cells: cells.into_iter().flatten().collect(),
        })
    }

    /// Returns the header, and what `make` makes of each row's cells in the places that `choose` finds in it.
    fn picked<T: Send + 'static>(
        self,
        may_be_guarded: bool,
        choose: impl FnOnce(&[String]) -> Result<Vec<Option<usize>>, Invalid>,
        make: impl Fn(usize, Vec<Option<String>>) -> T + Send + 'static,
    ) -> Result<(Vec<String>, Rows<T>), Invalid> {
        let empty = || Invalid("the file is empty".into());
        let header = self.header.ok_or_else(empty)?;
        let shape = header.shape();
        let mut rows = RowReader::new(Lines::of_text(self.text), shape);
        let header_row = rows.skip_rows(header.row + 1).map_err(refusal)?;
        let names = header.names;
        let places =
            choose(&names).map_err(|problem| Invalid(format!("line {header_row}: {problem}")))?;

        let is_guarded = may_be_guarded && names.iter().any(|name| same_name(name, "caption_id"));
        let layout = Layout {
            shape,
            header: names.clone(),
        };
        let mut attempts = read_rows(rows, shape, move |line, cells| {
            if !layout.is_record(cells)? {
                return Ok(None);
            }
            let text = |place: usize| {
                spreadsheet::typed_text(cells.get(place).map_or("", |cell| cell), is_guarded)
            };
            let texts = places.iter().map(|place| place.map(text).transpose());
            Ok(Some(make(line, texts.try_collect()?)))
        })
        .peekable();
        if attempts.peek().is_none() {
            return Err(Invalid("there are no rows below the header".into()));
        }
        Ok((names, Rows::of_attempts(Rows::new(attempts))))
    }

    /// Returns every row that is not blank, any titles and header included.
    pub fn bare_rows(self) -> Rows<BareRow> {
        let Some(shape) = self.header.as_ref().map(Header::shape) else {
            return Vec::new().into();
        };
        let rows = RowReader::new(Lines::of_text(self.text), shape);
        Rows::of_attempts(read_rows(rows, shape, |line, cells| {
            let mut cells = cells.iter().map(|cell| cleaned(cell)).collect_vec();
            while cells.pop_if(|cell| cell.is_empty()).is_some() {}
            Ok((!cells.is_empty()).then_some(BareRow { line, cells }))
        }))
    }
}

/// Reads a CSV file of Tacit's own, whose columns are the fields of `T`. No cell is cleaned, and no row is
/// left out.
pub fn deserialize<T: DeserializeOwned>(file: Vec<u8>) -> Result<Vec<T>, Invalid> {
    let first_line = file.iter().take_while(|&&byte| byte != b'\n');
    let shape = Shape {
        separator: b',',
        width: 1 + first_line.filter(|&&byte| byte == b',').count(),
    };
    let rows = RowReader::new(Lines::of_text(file), shape);
    let mut rows = Rows::of_attempts(read_rows(rows, shape, move |line, cells| {
        if cells.len() != shape.width {
            return Err(Invalid(format!(
                "it has {} cells, and not {}",
                cells.len(),
                shape.width
            )));
        }
        Ok(Some((line, cells.iter().collect::<csv::StringRecord>())))
    }));
    let header = rows.next().transpose()?.map(|(_, names)| names);
    rows.map(|row| {
        let (line, cells) = row?;
        let read = cells.deserialize(header.as_ref());
        read.map_err(|error| Invalid(format!("line {line}: {error}")))
    })
    .collect()
}

/// Gives each row's line and cells to `read`, which may leave the row out.
fn read_rows<T: 'static>(
    mut rows: RowReader,
    shape: Shape,
    read: impl Fn(usize, &[Cow<'_, str>]) -> Result<Option<T>, Invalid> + Send + 'static,
) -> Rows<Attempt<T>> {
    let mut splitter = Splitter::new(shape.separator);
    let mut far_cells = 0;
    let mut next_attempt = move || {
        while let Some(row) = rows.next_row().map_err(refusal)? {
            let line = usize::try_from(row.number).map_err(refusal)?;
            let cells = shape.cells(&row.text, &mut splitter);
            far_cells += cells
                .as_ref()
                .map_or(0, Vec::len)
                .saturating_sub(ORDINARY_COLUMNS);
            if far_cells > MAX_FAR_CELLS {
                return Err(Invalid(format!(
                    "the file has more than {} cells beyond column {ORDINARY_COLUMNS}",
                    grouped(MAX_FAR_CELLS)
                )));
            }
            let outcome = cells
                .map_err(Invalid::from)
                .and_then(|cells| read(line, &cells));
            if let Some(read) = outcome.transpose() {
                return Ok(Some(Attempt { line, read }));
            }
        }
        Ok(None)
    };
    Rows::new(std::iter::from_fn(move || next_attempt().transpose()))
}

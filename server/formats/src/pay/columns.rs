//! Finds the ids and the amounts in a file of paid lines.

use itertools::Itertools;
use tacit_domain::parse::Invalid;
use tacit_domain::pay::recording::PaidLine;

use crate::records::table::BareRow;
use crate::records::{Column, Complaints, RecordFile};
use crate::text::Decoding;

/// The likeliest name comes first.
const ID: Column = Column::required(&[
    "id",
    "submission_id",
    "participant_id",
    "worker_id",
    "prolific_pid",
    "participant",
    "worker",
]);
const AMOUNT_NAMES: [&str; 7] = ["amount", "bonus", "due", "paid", "pay", "sum", "total"];

/// Reads the lines of a table that may have no header. `score` says how well a row has been cut into
/// cells, and `count_headings` finds the titles and any header among the first rows.
pub(super) fn read_lines(
    file: &[u8],
    decoding: &Decoding,
    score: &dyn Fn(&[String]) -> usize,
    count_headings: &dyn Fn(&[BareRow]) -> usize,
    parse: &dyn Fn(usize, &str, &str) -> Result<PaidLine, Invalid>,
) -> Result<Vec<PaidLine>, Invalid> {
    const MAX_HEADINGS: usize = 1_000;
    let mut rows = RecordFile::new(file, decoding)?
        .table(score, 1)?
        .bare_rows();
    let mut headings = rows.next_page(MAX_HEADINGS)?.unwrap_or_default();
    let first = headings.split_off(count_headings(&headings));
    let header = headings.pop().map(|row| row.cells).unwrap_or_default();
    let mut complaints = Complaints::default();
    let mut lines = Vec::new();
    for row in first.into_iter().map(Ok).chain(rows) {
        complaints.stop_if_many()?;
        let BareRow { line, cells } = row?;
        let paid = id_and_amount(&header, &cells).and_then(|(id, amount)| parse(line, id, amount));
        lines.extend(complaints.check(line, paid));
    }
    complaints.finish().map(|()| lines)
}

/// Tells whether a heading names an amount, perhaps with more words, as in "Bonus (USD)".
pub(super) fn is_amount_heading(heading: &str) -> bool {
    let heading = heading.trim().to_lowercase();
    AMOUNT_NAMES.iter().any(|name| heading.starts_with(name))
}

/// Tells whether a row is a header that names both an id and an amount.
pub(super) fn names_both(cells: &[String]) -> bool {
    place_of_id(cells).is_some() && cells.iter().any(|cell| is_amount_heading(cell))
}

fn place_of_id(header: &[String]) -> Option<usize> {
    ID.places(header).first().copied()
}

/// Picks the id and the amount by the header's names. Without those, a line has only these two cells.
fn id_and_amount<'a>(
    header: &[String],
    cells: &'a [String],
) -> Result<(&'a str, &'a str), Invalid> {
    let amounts = header
        .iter()
        .positions(|heading| is_amount_heading(heading));
    let cell = |place: usize| cells.get(place).map_or("", String::as_str);
    match (place_of_id(header), &amounts.collect_vec()[..]) {
        (Some(id), &[amount]) if cells.len() <= header.len() => Ok((cell(id), cell(amount))),
        (Some(_), &[first, second, ..]) => Err(Invalid(format!(
            "the columns “{}” and “{}” may both hold the amount; rename the other",
            header[first], header[second]
        ))),
        _ => filled(cells).collect_tuple().ok_or_else(|| {
            Invalid(
                "it must be an id, a comma and an amount with a decimal point. \
                 Further columns need a header that names “id” and “amount”"
                    .into(),
            )
        }),
    }
}

pub(super) fn filled(cells: &[String]) -> impl Iterator<Item = &str> {
    cells
        .iter()
        .map(String::as_str)
        .filter(|cell| !cell.trim().is_empty())
}

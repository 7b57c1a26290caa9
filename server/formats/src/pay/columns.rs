//! Where a paid line has its id and its amount.

use itertools::Itertools;
use tacit_domain::parse::Invalid;

use crate::table_reader::same_name;

/// The likeliest name comes first.
const ID_NAMES: [&str; 7] = [
    "id",
    "submission_id",
    "participant_id",
    "worker_id",
    "prolific_pid",
    "participant",
    "worker",
];
const AMOUNT_NAMES: [&str; 7] = ["amount", "bonus", "due", "paid", "pay", "sum", "total"];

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
    let place = |name: &&str| header.iter().position(|heading| same_name(heading, name));
    ID_NAMES.iter().find_map(place)
}

/// Picks the id and the amount by the header's names. Without those, a line has only these two cells.
pub(super) fn id_and_amount<'a>(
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

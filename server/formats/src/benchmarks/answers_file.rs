//! A model's answers to a benchmark, as JSON Lines or as a table.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use itertools::Itertools;
use tacit_domain::benchmarks::{GivenAnswer, Item, Options};
use tacit_domain::limit::TABLE_ROWS;
use tacit_domain::models::Outcome;
use tacit_domain::parse::{self, Invalid};

use super::json_records;
use crate::table_reader::{self, Column, Complaints, Row, Rows};
use crate::text::Decoding;

const COLUMNS: [Column<'static>; 5] = [
    Column::required(&["item"]).with_advice(", and one of choice, scores and reply"),
    Column::optional(&["choice"]),
    Column::optional(&["scores"]),
    Column::optional(&["reply"]),
    Column::optional(&["original_filename"]),
];

/// A table that has replies shows one within this many rows, which is twice the largest benchmark.
const FIRST_ROWS: usize = 50_000;

/// A file whose rows are read only as they are checked, so that a bad one is refused early.
pub enum AnswerRows {
    Json(String),
    Table(Rows<5>),
}

/// A row as it is written, before it is checked against the benchmark.
struct AnswerRow {
    line: usize,
    item: Option<String>,
    choice: Option<String>,
    scores: Option<String>,
    reply: Option<String>,
    /// This shows if the answers are to another benchmark.
    image: Option<String>,
}

pub fn read(file: &[u8], decoding: &Decoding) -> Result<AnswerRows, Invalid> {
    match json_records::json_text(file, decoding)? {
        Some(json) => Ok(AnswerRows::Json(json)),
        None => table_reader::open(file, &COLUMNS, decoding).map(AnswerRows::Table),
    }
}

/// Works out what each row chose, and returns the answers in the order of the items.
pub fn check(rows: AnswerRows, items: &[Item]) -> Result<Vec<GivenAnswer>, Invalid> {
    match rows {
        AnswerRows::Json(text) => {
            let records = json_records::read(&text, TABLE_ROWS)?;
            check_rows(
                records.map_ok(|record| AnswerRow::of_record(&record)),
                items,
            )
        }
        AnswerRows::Table(mut rows) => {
            let first = rows.next_page(FIRST_ROWS)?.unwrap_or_default();
            let has_replies = first.iter().any(|row| !row.cells[3].is_empty());
            let rows = first.into_iter().map(Ok).chain(rows);
            check_rows(
                rows.map_ok(|row| AnswerRow::of_cells(row, has_replies)),
                items,
            )
        }
    }
}

fn check_rows(
    rows: impl Iterator<Item = Result<AnswerRow, Invalid>>,
    items: &[Item],
) -> Result<Vec<GivenAnswer>, Invalid> {
    let mut by_item = BTreeMap::new();
    let mut complaints = Complaints::default();
    for row in rows {
        complaints.stop_if_many()?;
        let row = row?;
        let Some(given) = complaints.check(row.line, row.answer(items)) else {
            continue;
        };
        match by_item.entry(given.answer.item) {
            Entry::Vacant(entry) => drop(entry.insert(given)),
            Entry::Occupied(entry) if entry.get().answer == given.answer => {}
            Entry::Occupied(entry) => complaints.add(
                row.line,
                format_args!("an earlier row has another answer to item {}", entry.key()),
            ),
        }
    }
    complaints
        .finish()
        .map(|()| by_item.into_values().collect())
}

impl AnswerRow {
    fn of_record(record: &json_records::Record) -> Self {
        Self {
            line: record.line,
            item: record.text("item"),
            choice: record.text("choice"),
            scores: record.text("scores"),
            reply: record.text("reply"),
            image: record.text("original_filename"),
        }
    }

    fn of_cells(Row { line, cells }: Row<5>, has_replies: bool) -> Self {
        let [item, choice, scores, reply, image] =
            cells.map(|cell| Some(cell).filter(|cell| !cell.is_empty()));
        // A table cannot tell an empty reply from none.
        let reply = reply.or_else(|| has_replies.then(String::new));
        Self {
            line,
            item,
            choice,
            scores,
            reply,
            image,
        }
    }

    fn answer(&self, items: &[Item]) -> Result<GivenAnswer, Invalid> {
        let place = |column: &str, typed: &str, count: usize| {
            parse::whole_number(typed.trim(), 0..=count - 1).map_err(|problem| {
                Invalid(format!("{column} {problem}; places are counted from 0"))
            })
        };
        let item = self
            .item
            .as_deref()
            .ok_or_else(|| Invalid("it has no item".into()))?;
        let Item {
            position,
            options,
            image,
            ..
        } = &items[place("item", item, items.len())?];
        if let Some(named) = self.image.as_ref().filter(|named| *named != image) {
            return Err(Invalid::value(
                named,
                format_args!(
                    "is not the image of item {position}, which is {image}; are these answers to another benchmark?"
                ),
            ));
        }
        let count = options.texts().len();
        let choice = self
            .choice
            .as_deref()
            .map(|typed| lettered(typed, count).map_or_else(|| place("choice", typed, count), Ok))
            .transpose()?;
        let by_scores = self
            .scores
            .as_deref()
            .map(|typed| scores(typed, count))
            .transpose()?
            .map(|scores| GivenAnswer::of_scores(*position, &scores));
        match (choice, by_scores, &self.reply) {
            (Some(choice), Some(scored), _) if scored.answer.choice.is_some_and(|highest| highest != choice) => {
                Err(Invalid("its choice is not the option with the highest of its scores; give only one of the two".into()))
            }
            (Some(choice), ..) => Ok(GivenAnswer::of_choice(*position, choice)),
            (None, Some(scored), _) => Ok(scored),
            (None, None, Some(reply)) => Ok(GivenAnswer::of_reply(*position, options, reply, Outcome::Whole)),
            (None, None, None) => Err(Invalid("it has no choice, scores or reply; leave out an item that was not answered".into())),
        }
    }
}

/// Reads the letter of one of `count` options, such as `B` or `(b)`, as its place.
fn lettered(typed: &str, count: usize) -> Option<usize> {
    let letter = typed
        .trim()
        .trim_matches(['(', ')', '.'])
        .chars()
        .exactly_one()
        .ok()?;
    (0..count).find(|&place| Options::letter(place) == letter.to_ascii_uppercase())
}

/// Reads a list of numbers as JSON, Python or NumPy writes it, or with semicolons between them.
fn scores(typed: &str, count: usize) -> Result<Vec<f64>, Invalid> {
    let numbers = typed
        .split(|c: char| c.is_whitespace() || "[](),;'\"".contains(c))
        .filter(|number| !number.is_empty());
    // The logarithm of a probability of zero is written so.
    let score = |number: &str| {
        if number == "-inf" {
            Ok(f64::MIN)
        } else {
            parse::real_number(number)
        }
    };
    let scores: Vec<_> = numbers
        .map(score)
        .try_collect()
        .map_err(|problem: Invalid| Invalid(format!("the score {problem}")))?;
    if scores.len() != count {
        return Err(Invalid(format!(
            "the item has {count} options, and the number of scores is {}",
            scores.len()
        )));
    }
    Ok(scores)
}

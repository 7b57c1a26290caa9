//! A model's answers to a benchmark, as JSON Lines or as a table.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use itertools::Itertools;
use tacit_domain::benchmarks::{GivenAnswer, Item};
use tacit_domain::limit::TABLE_ROWS;
use tacit_domain::models::Outcome;
use tacit_domain::parse::{self, Invalid};

use super::json_records;
use crate::formats::table_reader::{self, Column, Complaints};
use crate::formats::text::Decoding;

const COLUMNS: [Column<'static>; 5] = [
    Column::required(&["item"]).with_advice(", and one of choice, scores and reply"),
    Column::optional(&["choice"]),
    Column::optional(&["scores"]),
    Column::optional(&["reply"]),
    Column::optional(&["original_filename"]),
];

/// A row as it is written, before it is checked against the benchmark.
pub struct AnswerRow {
    line: usize,
    item: Option<String>,
    choice: Option<String>,
    scores: Option<String>,
    reply: Option<String>,
    /// This shows if the answers are to another benchmark.
    image: Option<String>,
}

pub fn read(file: &[u8], decoding: &Decoding) -> Result<Vec<AnswerRow>, Invalid> {
    let text = if table_reader::is_workbook(file) {
        String::new()
    } else {
        decoding.lines(file)
    };
    if json_records::is_json(&text) {
        let row = |record: json_records::Record| AnswerRow {
            line: record.line,
            item: record.text("item"),
            choice: record.text("choice"),
            scores: record.text("scores"),
            reply: record.text("reply"),
            image: record.text("original_filename"),
        };
        return json_records::read(&text, TABLE_ROWS)?
            .map(|record| record.map(row))
            .collect();
    }
    let rows = table_reader::read(file, &COLUMNS, decoding)?;
    let has_replies = rows.iter().any(|row| !row.cells[3].is_empty());
    let row = |table_reader::Row { line, cells }: table_reader::Row<5>| {
        let [item, choice, scores, reply, image] =
            cells.map(|cell| Some(cell).filter(|cell| !cell.is_empty()));
        // A table cannot tell an empty reply from none.
        let reply = reply.or_else(|| has_replies.then(String::new));
        AnswerRow {
            line,
            item,
            choice,
            scores,
            reply,
            image,
        }
    };
    Ok(rows.into_iter().map(row).collect())
}

/// Works out what each row chose, and returns the answers in the order of the items.
pub fn check(rows: &[AnswerRow], items: &[Item]) -> Result<Vec<GivenAnswer>, Invalid> {
    let mut by_item = BTreeMap::new();
    let mut complaints = Complaints::default();
    for row in rows {
        complaints.stop_if_many()?;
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
            .map(|typed| place("choice", typed, count))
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

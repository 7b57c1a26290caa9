//! A model's answers to a benchmark, with a record for each item.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use itertools::Itertools;
use tacit_domain::benchmarks::{GivenAnswer, Item, Options};
use tacit_domain::models::Outcome;
use tacit_domain::parse::{self, Invalid};

use crate::records::{Column, Complaints, Record, RecordFile, Rows};
use crate::text::Decoding;

const ITEM: Column =
    Column::required(&["item"]).with_advice("it also needs one of choice, scores and reply");
const CHOICE: Column = Column::optional(&["choice"]);
const SCORES: Column = Column::optional(&["scores"]);
const REPLY: Column = Column::optional(&["reply"]);
/// The image shows whether the answers are to another benchmark.
const IMAGE: Column = Column::optional(&["original_filename"]);

/// A table that has replies shows one within this many rows, which is twice the largest benchmark.
const FIRST_ROWS: usize = 50_000;

/// A file whose rows are read only as they are checked, so that a bad one is refused early.
pub struct AnswerRows {
    records: Rows<Record>,
    is_table: bool,
}

pub fn read(file: &[u8], decoding: &Decoding) -> Result<AnswerRows, Invalid> {
    let file = RecordFile::new(file, decoding)?;
    Ok(AnswerRows {
        records: file.records(&[ITEM, CHOICE, SCORES, REPLY, IMAGE])?,
        is_table: file.is_table(),
    })
}

/// Works out what each row chose, and returns the answers in the order of the items.
pub fn check(mut rows: AnswerRows, items: &[Item]) -> Result<Vec<GivenAnswer>, Invalid> {
    let first = rows.records.next_page(FIRST_ROWS)?.unwrap_or_default();
    // A table cannot tell an empty reply from none, unless other rows have replies.
    let has_replies = !rows.is_table || first.iter().any(|row| row.filled(REPLY).is_some());
    let mut by_item = BTreeMap::new();
    let mut complaints = Complaints::default();
    for row in first.into_iter().map(Ok).chain(rows.records) {
        complaints.stop_if_many()?;
        let row = row?;
        let reply = row
            .get(REPLY)
            .filter(|reply| has_replies || !reply.is_empty());
        let Some(given) = complaints.check(row.line, answer(&row, reply, items)) else {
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

fn answer(row: &Record, reply: Option<&str>, items: &[Item]) -> Result<GivenAnswer, Invalid> {
    let place = |column: &str, typed: &str, count: usize| {
        parse::whole_number(typed.trim(), 0..=count - 1)
            .map_err(|problem| Invalid(format!("{column} {problem}; places are counted from 0")))
    };
    let item = row
        .filled(ITEM)
        .ok_or_else(|| Invalid("it has no item".into()))?;
    let Item {
        position,
        options,
        image,
        ..
    } = &items[place("item", item, items.len())?];
    if let Some(named) = row.filled(IMAGE).filter(|named| *named != image) {
        return Err(Invalid::value(
            named,
            format_args!(
                "is not the image of item {position}, which is {image}; are these answers to another benchmark?"
            ),
        ));
    }
    let count = options.texts().len();
    let choice = row
        .filled(CHOICE)
        .map(|typed| lettered(typed, count).map_or_else(|| place("choice", typed, count), Ok))
        .transpose()?;
    let by_scores = row
        .filled(SCORES)
        .map(|typed| scores(typed, count))
        .transpose()?
        .map(|scores| GivenAnswer::of_scores(*position, &scores));
    match (choice, by_scores, reply) {
        (Some(choice), Some(scored), _) if scored.answer.choice.is_some_and(|highest| highest != choice) => {
            Err(Invalid("its choice is not the option with the highest of its scores; give only one of the two".into()))
        }
        (Some(choice), ..) => Ok(GivenAnswer::of_choice(*position, choice)),
        (None, Some(scored), _) => Ok(scored),
        (None, None, Some(reply)) => Ok(GivenAnswer::of_reply(*position, options, reply, Outcome::Whole)),
        (None, None, None) => Err(Invalid("it has no choice, scores or reply; leave out an item that was not answered".into())),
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

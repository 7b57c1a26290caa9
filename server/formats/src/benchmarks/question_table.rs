//! A benchmark in MMBench's layout: a table of questions, with lettered options and images in Base64.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use itertools::Itertools;
use tacit_domain::benchmarks::{MAX_ITEMS, NewItem, Options};
use tacit_domain::limit::at_most;
use tacit_domain::parse::{self, Invalid};
use xxhash_rust::xxh3::xxh3_128;

use crate::images::image_files::Found;
use crate::records::{Column, Complaints, Record, RecordFile};

const INDEX: Column = Column::required(&["index"]);
const QUESTION: Column = Column::required(&["question"]);
const ANSWER: Column = Column::required(&["answer"]);
const IMAGE: Column = Column::required(&["image"]);
const HINT: Column = Column::optional(&["hint"]);
static LETTERS: [&str; 25] = [
    "A", "B", "C", "D", "E", "F", "G", "H", "I", "J", "K", "L", "M", "N", "O", "P", "Q", "R", "S",
    "T", "U", "V", "W", "X", "Y",
];
/// MMBench repeats each question with its options rotated, and adds a multiple of this to its index.
const ROTATION_STEP: usize = 1_000_000;

/// Returns the options' columns, of which an item needs the first two.
fn option_columns() -> impl Iterator<Item = Column> {
    LETTERS
        .chunks(1)
        .enumerate()
        .map(|(place, letter)| match place {
            0 | 1 => Column::required(letter),
            _ => Column::optional(letter),
        })
}

/// The `advice` is for a table that lacks a column.
pub(super) fn read(
    file: &RecordFile<'_>,
    advice: &'static str,
) -> Result<(Vec<NewItem>, Vec<Found>), Invalid> {
    let columns = [INDEX, QUESTION, ANSWER, IMAGE, HINT]
        .into_iter()
        .chain(option_columns());
    let columns = columns
        .map(|column| column.with_advice(advice))
        .collect_vec();
    let mut reader = QuestionReader::default();
    let mut complaints = Complaints::default();
    for record in file.records(&columns)? {
        complaints.stop_if_many()?;
        let record = record?;
        complaints.check(record.line, reader.add(&record));
        at_most(reader.items.len(), MAX_ITEMS, "items")?;
    }
    complaints.finish().map(|()| (reader.items, reader.images))
}

#[derive(Default)]
struct QuestionReader {
    items: Vec<NewItem>,
    images: Vec<Found>,
    /// An image is named after the first row that holds it.
    image_by_index: HashMap<usize, String>,
    image_by_hash: HashMap<u128, String>,
    question_by_index: HashMap<usize, String>,
}

impl QuestionReader {
    fn add(&mut self, record: &Record) -> Result<(), Invalid> {
        let [index, question, answer, image, hint] =
            [INDEX, QUESTION, ANSWER, IMAGE, HINT].map(|column| record.text(column));
        let index = parse::whole_number(index, 0..=usize::MAX)
            .map_err(|_| Invalid::value(index, "is not an index, which is a whole number"))?;
        let image = self.image(index, image)?;
        self.image_by_index.insert(index, image.clone());
        let original = self.question_by_index.get(&(index % ROTATION_STEP));
        if index >= ROTATION_STEP && original.is_some_and(|original| original == question) {
            return Ok(());
        }
        self.question_by_index.insert(index, question.into());

        let option = |(place, column)| Some((place, record.filled(column)?.to_owned()));
        let (places, texts): (Vec<_>, Vec<_>) =
            option_columns().enumerate().filter_map(option).unzip();
        let is_answer =
            |&place: &usize| answer.eq_ignore_ascii_case(&Options::letter(place).to_string());
        let gold = places.iter().position(is_answer);
        let asked = [hint, question]
            .into_iter()
            .filter(|text| !text.is_empty())
            .join("\n");
        self.items.push(NewItem {
            image,
            options: Options::new(&texts)?.with_question(&asked)?,
            gold: gold
                .ok_or_else(|| Invalid::value(answer, "is not the letter of one of its options"))?,
        });
        Ok(())
    }

    /// Returns the image's name. To save room, a cell may hold the index of an earlier row.
    fn image(&mut self, index: usize, cell: &str) -> Result<String, Invalid> {
        let earlier = cell
            .parse()
            .ok()
            .and_then(|index| self.image_by_index.get(&index));
        let hash = xxh3_128(cell.as_bytes());
        if let Some(name) = earlier.or_else(|| self.image_by_hash.get(&hash)) {
            return Ok(name.clone());
        }
        let content = BASE64_STANDARD.decode(cell).map_err(|_| {
            Invalid::value(
                cell,
                "is neither one image in Base64 nor the index of an earlier row",
            )
        })?;
        let name = format!("{index}.jpg");
        if self.image_by_index.contains_key(&index) {
            return Err(Invalid(format!("an earlier row has the index {index} too")));
        }
        self.images.push(Found::in_memory(name.clone(), content));
        self.image_by_hash.insert(hash, name.clone());
        Ok(name)
    }
}

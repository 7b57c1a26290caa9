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
use crate::table_reader::{self, Column, Complaints, Row};
use crate::text::Decoding;

/// The options' letters follow the other columns.
const NAMES: [&str; 30] = [
    "index", "question", "answer", "image", "hint", "A", "B", "C", "D", "E", "F", "G", "H", "I",
    "J", "K", "L", "M", "N", "O", "P", "Q", "R", "S", "T", "U", "V", "W", "X", "Y",
];
const REQUIRED: [&str; 6] = ["index", "question", "answer", "image", "A", "B"];
/// MMBench repeats each question with its options rotated, and adds a multiple of this to its index.
const ROTATION_STEP: usize = 1_000_000;

pub(super) fn read(
    file: &[u8],
    advice: &str,
    decoding: &Decoding,
) -> Result<(Vec<NewItem>, Vec<Found>), Invalid> {
    let names = NAMES;
    let columns = names.each_ref().map(|name| {
        let names = std::slice::from_ref(name);
        if REQUIRED.contains(name) {
            Column::required(names).with_advice(advice)
        } else {
            Column::optional(names)
        }
    });
    let mut reader = Reader::default();
    let mut complaints = Complaints::default();
    for row in table_reader::open(file, &columns, decoding)? {
        complaints.stop_if_many()?;
        let Row { line, cells } = row?;
        complaints.check(line, reader.add(&cells));
        at_most(reader.items.len(), MAX_ITEMS, "items")?;
    }
    complaints.finish().map(|()| (reader.items, reader.images))
}

#[derive(Default)]
struct Reader {
    items: Vec<NewItem>,
    images: Vec<Found>,
    /// An image is named after the first row that holds it.
    image_by_index: HashMap<usize, String>,
    image_by_hash: HashMap<u128, String>,
    question_by_index: HashMap<usize, String>,
}

impl Reader {
    fn add(&mut self, cells: &[String; NAMES.len()]) -> Result<(), Invalid> {
        let [index, question, answer, image, hint, lettered @ ..] = cells;
        let index = parse::whole_number(index, 0..=usize::MAX)
            .map_err(|_| Invalid::value(index, "is not an index, which is a whole number"))?;
        let image = self.image(index, image)?;
        self.image_by_index.insert(index, image.clone());
        let original = self.question_by_index.get(&(index % ROTATION_STEP));
        if index >= ROTATION_STEP && original == Some(question) {
            return Ok(());
        }
        self.question_by_index.insert(index, question.clone());

        let filled = lettered
            .iter()
            .enumerate()
            .filter(|(_, text)| !text.is_empty());
        let (places, texts): (Vec<_>, Vec<_>) =
            filled.map(|(place, text)| (place, text.clone())).unzip();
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

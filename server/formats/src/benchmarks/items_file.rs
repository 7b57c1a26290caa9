//! A benchmark's file, in the layout of the paper's authors, What'sUp, SugarCrepe or MMBench.

use std::io::{self, Write};

use serde::Serialize;
use tacit_domain::benchmarks::{Item, MAX_ITEMS, NewItem, Options};
use tacit_domain::parse::{self, Invalid};
use tacit_domain::words::grouped;

use super::question_table;
use crate::images::image_files::Found;
use crate::json_list::JsonList;
use crate::records::{Column, Complaints, Record, RecordFile, list};
use crate::text::Decoding;

const LAYOUT: &str = "a benchmark is a JSON list of objects with filename, caption_options and gold_index, \
    or a file of What’sUp, SugarCrepe or MMBench";

const FILENAME: Column = Column::optional(&["filename"]);
const IMAGE_PATH: Column = Column::optional(&["image_path"]);
const QUESTION: Column = Column::optional(&["question"]);
const OPTIONS: Column = Column::optional(&["caption_options"]);
const GOLD: Column = Column::optional(&["gold_index"]);
const RIGHT: Column = Column::optional(&["caption", "2"]);
const WRONG: Column = Column::optional(&["negative_caption", "3"]);
/// In What'sUp's COCO and GQA parts, a record is a list of a photo's id and two captions.
const PHOTO_ID: Column = Column::optional(&["1"]);
const BEYOND_PAIR: Column = Column::optional(&["4"]);
const COLUMNS: &[Column] = &[
    FILENAME,
    IMAGE_PATH,
    QUESTION,
    OPTIONS,
    GOLD,
    RIGHT,
    WRONG,
    PHOTO_ID,
    BEYOND_PAIR,
];

pub struct ItemsFile {
    pub items: Vec<NewItem>,
    /// The images that the file itself holds.
    pub images: Vec<Found>,
}

pub fn read(file: &[u8], decoding: &Decoding) -> Result<ItemsFile, Invalid> {
    let file = RecordFile::new(file, decoding)?;
    let (items, images) = if file.is_table() {
        question_table::read(&file, LAYOUT)?
    } else {
        (items(&file)?, Vec::new())
    };
    Ok(ItemsFile { items, images })
}

fn items(file: &RecordFile<'_>) -> Result<Vec<NewItem>, Invalid> {
    let mut has_options = false;
    let mut items = Vec::new();
    let mut complaints = Complaints::default();
    for (position, record) in file.records(COLUMNS)?.enumerate() {
        let record = record?;
        if position == MAX_ITEMS {
            let limit = grouped(MAX_ITEMS);
            return Err(Invalid(format!(
                "it has too many items; the limit is {limit}"
            )));
        }
        has_options |= record.get(OPTIONS).or(record.get(WRONG)).is_some();
        match item(&record) {
            Ok(item) => items.push(item),
            Err(problem) => {
                let image = image(&record).and_then(|name| parse::line(&name, 200).ok());
                let image = image.map(|name| format!(" ({name})")).unwrap_or_default();
                complaints.add_at(format_args!("item {position}{image}"), problem);
            }
        }
    }
    if !has_options {
        return Err(Invalid(format!("it has no items; {LAYOUT}")));
    }
    complaints.finish().map(|()| items)
}

fn image(record: &Record) -> Option<String> {
    let named = record.get(FILENAME).or(record.get(IMAGE_PATH));
    named
        .map(Into::into)
        .or_else(|| Some(format!("{}.jpg", record.get(PHOTO_ID)?)))
}

fn option_texts(record: &Record) -> Result<Vec<String>, Invalid> {
    let texts = match (
        record.get(OPTIONS),
        record.get(RIGHT).zip(record.get(WRONG)),
    ) {
        (Some(listed), _) => list::texts(listed).ok_or("caption_options must be a list of texts"),
        _ if record.get(BEYOND_PAIR).is_some() => {
            Err("a list must be a photo’s id and two captions")
        }
        (None, Some((right, wrong))) if list::texts(right).or(list::texts(wrong)).is_none() => {
            Ok(vec![right.into(), wrong.into()])
        }
        (None, _) => Err("it has no caption_options, nor one caption with its negative_caption"),
    };
    texts.map_err(|problem| Invalid(problem.into()))
}

fn item(record: &Record) -> Result<NewItem, Invalid> {
    let missing = |column: Column| Invalid(format!("it has no {}", column.name()));
    let image = image(record).ok_or_else(|| missing(FILENAME))?;
    let texts = option_texts(record)?;
    let options = Options::new(&texts)?.with_question(record.text(QUESTION))?;
    // What'sUp and SugarCrepe name no right option, since theirs always comes first.
    let is_first_right = record.get(IMAGE_PATH).is_some() || record.get(OPTIONS).is_none();
    let gold = record.get(GOLD).or(is_first_right.then_some("0"));
    Ok(NewItem {
        image: parse::line(&image, 1_000)
            .map_err(|problem| Invalid(format!("filename: {problem}")))?,
        options,
        gold: parse::whole_number(gold.ok_or_else(|| missing(GOLD))?, 0..=texts.len() - 1)
            .map_err(|problem| Invalid(format!("gold_index {problem}")))?,
    })
}

#[derive(Serialize)]
struct WrittenItem<'a> {
    filename: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    question: Option<&'a str>,
    caption_options: &'a [String],
    gold_index: usize,
    original_filename: &'a str,
}

/// Writes the items, each with the `path` under which its photo is exported.
pub fn write(items: &[Item], path: impl Fn(&Item) -> String, out: impl Write) -> io::Result<()> {
    let mut list = JsonList::begin(out)?;
    for item in items {
        list.push(&WrittenItem {
            filename: path(item),
            question: item.options.question(),
            caption_options: item.options.texts(),
            gold_index: item.gold,
            original_filename: &item.image,
        })?;
    }
    list.end().map(drop)
}

//! A benchmark's file, in the layout of the paper's authors, What'sUp, SugarCrepe or MMBench.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tacit_domain::benchmarks::{Item, MAX_ITEMS, NewItem, Options};
use tacit_domain::parse::{self, Invalid};

use super::json_records::{self, Record};
use super::question_table;
use crate::images::image_files::Found;
use crate::json_list::JsonList;
use crate::table_reader::Complaints;
use crate::text::Decoding;

const LAYOUT: &str = "a benchmark is a JSON list of objects with filename, caption_options and gold_index, \
    or a file of What’sUp, SugarCrepe or MMBench";

pub struct ItemsFile {
    pub items: Vec<NewItem>,
    /// The images that the file itself holds.
    pub images: Vec<Found>,
}

pub fn read(file: &[u8], decoding: &Decoding) -> Result<ItemsFile, Invalid> {
    let (items, images) = match json_records::json_text(file, decoding)? {
        Some(json) => (in_json(&json)?, Vec::new()),
        None => question_table::read(
            file,
            &format!(". If it is not MMBench’s table: {LAYOUT}"),
            decoding,
        )?,
    };
    Ok(ItemsFile { items, images })
}

fn in_json(json: &str) -> Result<Vec<NewItem>, Invalid> {
    let mut has_options = false;
    let mut items = Vec::new();
    let mut complaints = Complaints::default();
    for (position, record) in json_records::read(json, MAX_ITEMS)?.enumerate() {
        let written = ItemRecord::of(&record?);
        has_options |= written.options.is_some();
        match written.item() {
            Ok(item) => items.push(item),
            Err(problem) => {
                let image = written.image.and_then(|name| parse::line(&name, 200).ok());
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

/// What a record says in any layout, before it is checked.
struct ItemRecord {
    image: Option<String>,
    question: Option<String>,
    options: Option<Value>,
    gold: Option<String>,
}

impl ItemRecord {
    /// What'sUp and SugarCrepe name no right option, since theirs always comes first.
    fn of(record: &Record) -> Self {
        let first = || Some("0".to_owned());
        // In What'sUp's COCO and GQA parts, a record is a photo's id and two captions.
        if let Some([id, options @ ..]) = record.value.as_array().map(Vec::as_slice) {
            let id = id.as_str().map_or_else(|| id.to_string(), Into::into);
            return Self {
                image: Some(format!("{id}.jpg")),
                question: None,
                options: Some(options.into()),
                gold: first(),
            };
        }
        let image_path = record.text("image_path");
        let pair = record.get("caption").zip(record.get("negative_caption"));
        let listed = record.get("caption_options").cloned();
        let is_first_right = image_path.is_some() || listed.is_none();
        Self {
            image: record.text("filename").or(image_path),
            question: record.text("question"),
            options: listed.or(pair.map(|(right, wrong)| [right.clone(), wrong.clone()].into())),
            gold: record
                .text("gold_index")
                .or(first().filter(|_| is_first_right)),
        }
    }

    fn item(&self) -> Result<NewItem, Invalid> {
        let missing = |key: &str| Invalid(format!("it has no {key}"));
        let image = self.image.as_ref().ok_or_else(|| missing("filename"))?;
        let texts = self
            .options
            .as_ref()
            .ok_or_else(|| missing("caption_options, nor a caption with its negative_caption"))?;
        let texts = Vec::<String>::deserialize(texts)
            .map_err(|_| Invalid("caption_options must be a list of texts".into()))?;
        let options =
            Options::new(&texts)?.with_question(self.question.as_deref().unwrap_or_default())?;
        let gold = self.gold.as_ref().ok_or_else(|| missing("gold_index"))?;
        Ok(NewItem {
            image: parse::line(image, 1_000)
                .map_err(|problem| Invalid(format!("filename: {problem}")))?,
            options,
            gold: parse::whole_number(gold, 0..=texts.len() - 1)
                .map_err(|problem| Invalid(format!("gold_index {problem}")))?,
        })
    }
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

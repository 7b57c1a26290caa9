//! A benchmark's file, in the layout of the paper's authors.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use tacit_domain::benchmarks::{Item, MAX_ITEMS, NewItem, Options};
use tacit_domain::parse::{self, Invalid};

use super::json_records::{self, Record};
use crate::formats::json_list::JsonList;
use crate::formats::table_reader::Complaints;
use crate::formats::text::Decoding;

const LAYOUT: &str =
    "a benchmark is a JSON list of objects with filename, caption_options and gold_index";

pub fn read(file: &[u8], decoding: &Decoding) -> Result<Vec<NewItem>, Invalid> {
    let text = decoding.lines(file);
    if !json_records::is_json(&text) {
        return Err(Invalid(format!("it is not JSON; {LAYOUT}")));
    }
    let mut has_options = false;
    let mut items = Vec::new();
    let mut complaints = Complaints::default();
    for (position, record) in json_records::read(&text, MAX_ITEMS)?.enumerate() {
        let record = record?;
        has_options |= record.get("caption_options").is_some();
        match item(&record) {
            Ok(item) => items.push(item),
            Err(problem) => {
                let image = record
                    .text("filename")
                    .and_then(|name| parse::line(&name, 200).ok());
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

fn item(record: &Record) -> Result<NewItem, Invalid> {
    let missing = |key: &str| Invalid(format!("it has no {key}"));
    let image = record.text("filename").ok_or_else(|| missing("filename"))?;
    let texts = record
        .get("caption_options")
        .ok_or_else(|| missing("caption_options"))?;
    let texts = Vec::<String>::deserialize(texts)
        .map_err(|_| Invalid("caption_options must be a list of texts".into()))?;
    let options = Options::new(&texts)?;
    let gold = record
        .text("gold_index")
        .ok_or_else(|| missing("gold_index"))?;
    Ok(NewItem {
        image: parse::line(&image, 1_000)
            .map_err(|problem| Invalid(format!("filename: {problem}")))?,
        options,
        gold: parse::whole_number(&gold, 0..=texts.len() - 1)
            .map_err(|problem| Invalid(format!("gold_index {problem}")))?,
    })
}

#[derive(Serialize)]
struct WrittenItem<'a> {
    filename: String,
    caption_options: &'a Options,
    gold_index: usize,
    original_filename: &'a str,
}

/// Writes the items, each with the `path` under which its photo is exported.
pub fn write(items: &[Item], path: impl Fn(&Item) -> String, out: impl Write) -> io::Result<()> {
    let mut list = JsonList::begin(out)?;
    for item in items {
        list.push(&WrittenItem {
            filename: path(item),
            caption_options: &item.options,
            gold_index: item.gold,
            original_filename: &item.image,
        })?;
    }
    list.end().map(drop)
}

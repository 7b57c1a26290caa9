//! Reads the records of a JSON list, of JSON Lines, or of an object that numbers them.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};
use tacit_domain::limit::Megabytes;
use tacit_domain::parse::Invalid;
use tacit_domain::words::grouped;

use crate::corpus::with_nulls;
use crate::table_reader::{is_workbook, same_name};
use crate::text::Decoding;

/// A parsed record takes many times the room of its text.
const LARGEST_RECORD: Megabytes = Megabytes(2);

pub struct Record {
    /// The record begins on this line.
    pub line: usize,
    pub value: Value,
}

impl Record {
    /// Returns the value of this key, unless it is missing or null.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let (_, value) = self
            .value
            .as_object()?
            .iter()
            .find(|(name, _)| same_name(name, key))?;
        Some(value).filter(|value| !value.is_null())
    }

    /// Returns a value as a table's cell would hold it, so that `2` and `"2"` are the same.
    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key)
            .map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into))
    }
}

/// Returns the file's text if it is JSON, with null for Python's `NaN`.
pub fn json_text(file: &[u8], decoding: &Decoding) -> Result<Option<String>, Invalid> {
    if is_workbook(file) {
        return Ok(None);
    }
    let text = decoding.lines(file)?;
    let is_json = text.trim_start().starts_with(['[', '{']);
    Ok(is_json.then(|| with_nulls(&text).into_owned()))
}

/// Parses the records one by one, if there are at most `limit`.
pub fn read(
    text: &str,
    limit: usize,
) -> Result<impl Iterator<Item = Result<Record, Invalid>>, Invalid> {
    // A list of these takes no memory.
    check_count(values::<IgnoredAny>(text)?.len(), limit)?;
    let objects: Vec<&RawValue> = values(text)?;
    let only = objects.iter().exactly_one().ok();
    let by_number = only.and_then(|only| serde_json::from_str::<BTreeMap<u32, _>>(only.get()).ok());
    let objects = by_number.map_or(objects, |records| records.into_values().collect());
    check_count(objects.len(), limit)?;
    if objects.is_empty() {
        return Err(Invalid("the file is empty".into()));
    }
    let lines = first_lines(text, &objects);
    let record = |(object, line): (&RawValue, usize)| {
        if object.get().len() as u64 > LARGEST_RECORD.bytes() {
            return Err(Invalid(format!(
                "line {line}: {}",
                LARGEST_RECORD.exceeded()
            )));
        }
        match serde_json::from_str(object.get()) {
            Ok(value @ (Value::Object(_) | Value::Array(_))) => Ok(Record { line, value }),
            _ => Err(Invalid(format!(
                "line {line}: {}",
                Invalid::value(object.get(), "is not a JSON object that can be read")
            ))),
        }
    };
    Ok(objects.into_iter().zip(lines).map(record))
}

fn check_count(count: usize, limit: usize) -> Result<(), Invalid> {
    if count > limit {
        return Err(Invalid(format!(
            "it has {} items, and the limit is {}",
            grouped(count),
            grouped(limit)
        )));
    }
    Ok(())
}

/// Finds the line on which each of these parts of the text begins.
fn first_lines(text: &str, parts: &[&RawValue]) -> Vec<usize> {
    // A raw value is a slice of the text, so its address tells where it begins.
    let start = |part: &&RawValue| part.get().as_ptr().addr() - text.as_ptr().addr();
    let mut lines = vec![0; parts.len()];
    let mut line = 1;
    let mut counted = 0;
    for (start, place) in parts.iter().map(start).zip(0..).sorted() {
        line += text[counted..start].matches('\n').count();
        counted = start;
        lines[place] = line;
    }
    lines
}

fn values<'a, T: serde::Deserialize<'a>>(text: &'a str) -> Result<Vec<T>, Invalid> {
    let values = if text.trim_start().starts_with('[') {
        serde_json::from_str(text)
    } else {
        Deserializer::from_str(text).into_iter().collect()
    };
    values.map_err(|error| Invalid(format!("it is not valid JSON: {error}")))
}

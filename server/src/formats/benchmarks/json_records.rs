//! Reads the objects of a JSON list, or of JSON Lines.

use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Map, Value};
use tacit_domain::limit::Megabytes;
use tacit_domain::parse::Invalid;
use tacit_domain::words::grouped;

use crate::formats::table_reader::same_name;

/// A parsed record takes many times the room of its text.
const LARGEST_RECORD: Megabytes = Megabytes(2);

pub struct Record {
    /// The object begins on this line.
    pub line: usize,
    fields: Map<String, Value>,
}

impl Record {
    /// Returns the value of this key, unless it is missing or null.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let (_, value) = self.fields.iter().find(|(name, _)| same_name(name, key))?;
        Some(value).filter(|value| !value.is_null())
    }

    /// Returns a value as a table's cell would hold it, so that `2` and `"2"` are the same.
    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key)
            .map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into))
    }
}

pub fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['[', '{'])
}

/// Parses the records one by one, if there are at most `limit`.
pub fn read(
    text: &str,
    limit: usize,
) -> Result<impl Iterator<Item = Result<Record, Invalid>>, Invalid> {
    // A list of these takes no memory.
    let count = values::<IgnoredAny>(text)?.len();
    if count > limit {
        return Err(Invalid(format!(
            "it has {} items, and the limit is {}",
            grouped(count),
            grouped(limit)
        )));
    }
    let objects: Vec<&RawValue> = values(text)?;
    if objects.is_empty() {
        return Err(Invalid("the file is empty".into()));
    }
    let mut line = 1;
    let mut counted = 0;
    let record = move |object: &RawValue| {
        // A raw value is a slice of the text, so its address tells where it begins.
        let start = object.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[counted..start].matches('\n').count();
        counted = start;
        if object.get().len() as u64 > LARGEST_RECORD.bytes() {
            return Err(Invalid(format!(
                "line {line}: {}",
                LARGEST_RECORD.exceeded()
            )));
        }
        match serde_json::from_str(object.get()) {
            Ok(fields) => Ok(Record { line, fields }),
            Err(_) => Err(Invalid(format!(
                "line {line}: {}",
                Invalid::value(object.get(), "is not a JSON object that can be read")
            ))),
        }
    };
    Ok(objects.into_iter().map(record))
}

fn values<'a, T: serde::Deserialize<'a>>(text: &'a str) -> Result<Vec<T>, Invalid> {
    let values = if text.trim_start().starts_with('[') {
        serde_json::from_str(text)
    } else {
        Deserializer::from_str(text).into_iter().collect()
    };
    values.map_err(|error| Invalid(format!("it is not valid JSON: {error}")))
}

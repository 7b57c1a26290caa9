//! Reads the objects of a JSON list, or of JSON Lines.

use serde_json::value::RawValue;
use serde_json::{Deserializer, Map, Value};
use tacit_domain::parse::Invalid;

use crate::formats::table_reader::same_name;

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

pub fn read(text: &str) -> Result<Vec<Record>, Invalid> {
    let malformed = |error: serde_json::Error| Invalid(format!("it is not valid JSON: {error}"));
    let objects: Vec<&RawValue> = if text.trim_start().starts_with('[') {
        serde_json::from_str(text).map_err(malformed)?
    } else {
        Deserializer::from_str(text)
            .into_iter()
            .collect::<Result<_, _>>()
            .map_err(malformed)?
    };
    if objects.is_empty() {
        return Err(Invalid("the file is empty".into()));
    }
    let mut line = 1;
    let mut counted = 0;
    let record = |object: &RawValue| {
        // A raw value is a slice of the text, so its address tells where it begins.
        let start = object.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[counted..start].matches('\n').count();
        counted = start;
        match serde_json::from_str(object.get()) {
            Ok(fields) => Ok(Record { line, fields }),
            Err(_) => Err(Invalid(format!(
                "line {line}: {}",
                Invalid::value(object.get(), "is not a JSON object that can be read")
            ))),
        }
    };
    objects.into_iter().map(record).collect()
}

//! Picks the wanted columns out of JSON records.

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use tacit_domain::limit::{TABLE_ROWS, at_most, check_text_size};
use tacit_domain::parse::Invalid;

use super::members::{members, text};
use super::python::with_nulls;
use crate::records::column::check_required;
use crate::records::fault::{Fault, refusal};
use crate::records::record::cleaned;
use crate::records::rows::Attempt;
use crate::records::{Column, Record, Rows};

/// One record as it is written, which may not be valid JSON.
pub struct Object {
    /// The line on which it begins, or its number if the file has no lines.
    pub line: usize,
    pub json: String,
}

pub type Objects = Box<dyn Iterator<Item = anyhow::Result<Object>> + Send>;

/// The first record stands for a header, and must have the required columns.
pub fn records(mut objects: Objects, columns: &[Column]) -> Result<Rows<Record>, Invalid> {
    let first = objects.next().transpose().map_err(refusal)?;
    let first = first.ok_or_else(|| Invalid("the file is empty".into()))?;
    if let Ok(named) = named_members(&with_nulls(&first.json)) {
        let keys = named.into_iter().map(|(key, _)| key).collect_vec();
        check_required(columns, &keys)
            .map_err(|problem| Invalid(format!("line {}: {problem}", first.line)))?;
    }
    let mut picker = Picker::new(columns);
    let mut text_bytes = 0;
    let all = [Ok(first)].into_iter().chain(objects);
    let attempts = all.zip(1..).map(move |(object, count)| {
        let Object { line, json } = object.map_err(refusal)?;
        let read = named_members(&with_nulls(&json)).and_then(|named| picker.pick(line, named));
        text_bytes += read.as_ref().map_or(json.len(), Record::text_bytes);
        at_most(count, TABLE_ROWS, "records")?;
        check_text_size(text_bytes)?;
        let read = read.map_err(Invalid::from);
        Ok(Attempt { line, read })
    });
    Ok(Rows::of_attempts(Rows::new(attempts)))
}

/// Returns an object's keys with their values. A list's items have their numbers, from 1, as names.
fn named_members(json: &str) -> Result<Vec<(String, &str)>, Fault> {
    const MAX_MEMBERS: usize = 20_000;
    let is_list = json.starts_with('[');
    if !is_list && !json.starts_with('{') {
        return Err(Fault::Other(Invalid::value(json, "is not a JSON object").0));
    }
    let mut named = Vec::new();
    members(json, &mut |key, value| {
        if named.len() <= MAX_MEMBERS {
            let name = if is_list {
                (named.len() + 1).to_string()
            } else {
                key.into()
            };
            named.push((name, value));
        }
    })?;
    at_most(named.len(), MAX_MEMBERS, "cells").map_err(|problem| Fault::Other(problem.0))?;
    Ok(named)
}

/// Most records have the keys of the one before, so the columns' places are kept from one to the next.
pub struct Picker {
    columns: Arc<[Column]>,
    keys: Vec<String>,
    places: Vec<Option<usize>>,
}

impl Picker {
    pub fn new(columns: &[Column]) -> Self {
        Self {
            columns: columns.into(),
            keys: Vec::new(),
            places: vec![None; columns.len()],
        }
    }

    /// Makes a record of keys and their values. Of a key that is written twice, the last counts.
    pub fn pick(&mut self, line: usize, named: Vec<(String, &str)>) -> Result<Record, Fault> {
        let present = named.into_iter().filter(|&(_, value)| value != "null");
        let (keys, values): (Vec<_>, Vec<_>) = present.unzip();
        if keys != self.keys {
            self.places = self
                .columns
                .iter()
                .map(|column| column.places(&keys).pop())
                .collect();
            self.keys = keys;
        }
        let cell = |place: usize| {
            let value = values[place];
            let text = if value.starts_with('"') {
                text(value)?
            } else {
                Cow::Borrowed(value)
            };
            Ok::<_, Fault>(cleaned(&text))
        };
        let cells = self.places.iter().map(|place| place.map(cell).transpose());
        Ok(Record::new(line, &self.columns, cells.try_collect()?))
    }
}

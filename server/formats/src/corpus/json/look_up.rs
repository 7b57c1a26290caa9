//! Finds what stands elsewhere in a document under a record's id: an entry of COCO's `images`, or the
//! other columns of a table that pandas wrote.

use std::collections::{HashMap, HashSet};
use std::io::BufRead;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde_json::{Map, Value};
use tacit_domain::audit::Example;
use tacit_domain::limit::{TABLE_ROWS, at_most};

use super::stream::{self, Interest, Listener, Place};
use crate::corpus::caption::{LOOK_UP, ROW};
use crate::corpus::container::Container;
use crate::corpus::input::Input;
use crate::corpus::path::IMAGE_NAMES;
use crate::corpus::source::Request;
use crate::records::json::members::{members, text};
use crate::records::json::python::with_nulls;

/// Keys with their values as they are written.
type Fields = Vec<(String, String)>;

#[derive(Default)]
pub struct FieldsById(HashMap<String, Fields>);

impl FieldsById {
    /// Reads every record's image and requested columns, if the file is a JSON document.
    pub fn of_all(file: &Path, request: &Request) -> Result<Self> {
        let is_needed = |key: &str| {
            IMAGE_NAMES.contains(&key)
                || request.columns().iter().any(|column| column.has_name(key))
        };
        match Input::open(file, &request.decoding, Arc::new(drop))? {
            Input::Text(mut text)
                if Container::of(&text, file, &request.wanted) == Container::JsonDocument =>
            {
                Self::read(&mut text.reader, &|_| true, &is_needed)
            }
            _ => Ok(Self::default()),
        }
    }

    /// Reads all the fields of a few examples.
    pub fn of_examples(document: &mut dyn BufRead, examples: &[&mut Example]) -> Result<Self> {
        let ids: HashSet<_> = examples.iter().map(|example| id(&example.image)).collect();
        Self::read(document, &|id| ids.contains(id), &|_| true)
    }

    fn read(
        document: &mut dyn BufRead,
        needs_id: &dyn Fn(&str) -> bool,
        needs_key: &dyn Fn(&str) -> bool,
    ) -> Result<Self> {
        let mut finder = Finder {
            found: HashMap::new(),
            needs_id,
            needs_key,
        };
        stream::read(document, &mut finder)?;
        Ok(Self(finder.found))
    }

    /// Takes an image that starts with [`LOOK_UP`].
    pub fn fields(&self, unknown_image: &str) -> &[(String, String)] {
        self.0.get(id(unknown_image)).map_or(&[], Vec::as_slice)
    }

    /// Turns an image that starts with [`LOOK_UP`] into a name or an address, or else into nothing.
    pub fn image(&self, unknown_image: &str) -> String {
        let named = |name: &&str| {
            let (_, value) = self
                .fields(unknown_image)
                .iter()
                .rfind(|(key, _)| key == name)?;
            text(value)
                .ok()
                .filter(|image| value.starts_with('"') && !image.is_empty())
        };
        // An address ends in the file's name, so it serves for a local copy too.
        let found = ["coco_url", "url"]
            .iter()
            .chain(&IMAGE_NAMES)
            .find_map(named);
        let id = &unknown_image[LOOK_UP.len()..];
        match (found, id.parse::<u64>()) {
            (Some(image), _) => image.into(),
            // COCO names its files by their ids.
            (None, Ok(number)) => format!("{number:012}.jpg"),
            (None, Err(_)) if id.starts_with(ROW) => String::new(),
            (None, Err(_)) => id.into(),
        }
    }

    /// Gives an example its image, and adds the fields to its record.
    pub fn complete(&self, example: &mut Example) {
        let parsed = |(key, value): &(String, String)| Some((key.clone(), value.parse().ok()?));
        let mut record: Map<String, Value> = self
            .fields(&example.image)
            .iter()
            .filter_map(parsed)
            .collect();
        if !record.is_empty() {
            record.extend(serde_json::from_str::<Map<_, _>>(&example.json).unwrap_or_default());
            example.json = Value::from(record).to_string();
        }
        example.image = self.image(&example.image);
    }
}

fn id(unknown_image: &str) -> &str {
    unknown_image[LOOK_UP.len()..].trim_start_matches(ROW)
}

struct Finder<'a> {
    found: HashMap<String, Fields>,
    needs_id: &'a dyn Fn(&str) -> bool,
    needs_key: &'a dyn Fn(&str) -> bool,
}

impl Listener for Finder<'_> {
    fn interest(&mut self, place: Place<'_>) -> Interest {
        match place.keys {
            [list] if list == "images" => Interest::Take,
            [key, id] if !place.is_in_list && (self.needs_id)(id) && (self.needs_key)(key) => {
                Interest::Take
            }
            _ => Interest::Skip,
        }
    }

    fn take(&mut self, place: Place<'_>, json: &str) -> Result<()> {
        let json = with_nulls(json.trim_ascii());
        let mut id = None;
        let mut fields = Fields::new();
        if let [key, row] = place.keys {
            id = Some(row.into());
            fields.push((key.clone(), json.to_string()));
        } else {
            // A bad entry costs only its own image's name.
            let _ = members(&json, &mut |key, value| {
                if key == "id" {
                    id = text(value).ok();
                }
                if (self.needs_key)(key) {
                    fields.push((key.into(), value.into()));
                }
            });
        }
        if let Some(id) = id.filter(|id| (self.needs_id)(id)) {
            self.found.entry(id.into()).or_default().extend(fields);
        }
        Ok(at_most(self.found.len(), TABLE_ROWS, "records")?)
    }
}

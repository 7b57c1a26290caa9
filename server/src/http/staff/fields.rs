//! Form fields and query parameters that several staff pages read.

use serde::{Deserialize, Serialize};
use tacit_formats::json_list::sorted_json;
use xxhash_rust::xxh3::xxh3_64;

/// A form's fields, by name and value.
pub(in crate::http) type FormFields = Vec<(String, String)>;

/// Returns the value of the first field with this name, or an empty string if there is none.
pub(in crate::http) fn value<'a>(fields: &'a FormFields, name: &str) -> &'a str {
    fields
        .iter()
        .find(|(field, _)| field == name)
        .map_or("", |(_, value)| value)
}

/// Returns a hash of what a form shows, by which a save can tell that its page is out of date.
pub(in crate::http) fn version_of(shown: &impl Serialize) -> String {
    xxh3_64(sorted_json(shown).to_string().as_bytes()).to_string()
}

/// The number of the page of a long list.
#[derive(Deserialize)]
pub(in crate::http) struct PageQuery {
    pub page: Option<usize>,
}

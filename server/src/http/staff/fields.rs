//! Form fields and query parameters that several staff pages read.

use serde::Deserialize;

/// A form's fields, by name and value.
pub(in crate::http) type FormFields = Vec<(String, String)>;

/// Returns the value of the first field with this name, or an empty string if there is none.
pub(in crate::http) fn value<'a>(fields: &'a FormFields, name: &str) -> &'a str {
    fields
        .iter()
        .find(|(field, _)| field == name)
        .map_or("", |(_, value)| value)
}

/// The number of the page of a long list.
#[derive(Deserialize)]
pub(in crate::http) struct PageQuery {
    pub page: Option<usize>,
}

//! Compares a report's results with those that its data gives.

use std::collections::BTreeMap;

use serde_json::Value;

/// These count submissions, which a loaded study does not have.
const NOT_COMPARED: [&str; 8] = [
    "assigned",
    "abandoned",
    "withdrawn",
    "excluded",
    "surplus",
    "failed_questions",
    "set_aside_captions",
    "imported_captions",
];

/// Describes each value of the `reported` results that is not the same in the `computed` ones. A
/// later release may compute more than was reported.
pub(super) fn differences(reported: &Value, computed: &Value) -> Vec<String> {
    let mut reported = reported.clone();
    let conditions = reported["conditions"].as_array_mut().into_iter().flatten();
    for condition in conditions.filter_map(Value::as_object_mut) {
        condition.retain(|key, _| !NOT_COMPARED.contains(&key.as_str()));
    }
    let computed = values_by_path(computed, "");
    let differing = values_by_path(&reported, "")
        .into_iter()
        .filter(|(path, value)| {
            !computed
                .get(path)
                .is_some_and(|other| is_same(value, other))
        });
    differing
        .map(|(path, value)| {
            format!(
                "{path} was {value}, and is {}",
                computed.get(&path).unwrap_or(&&Value::Null)
            )
        })
        .collect()
}

/// Reading a number from JSON may change its last digit.
fn is_same(reported: &Value, computed: &Value) -> bool {
    match (reported.as_f64(), computed.as_f64()) {
        (Some(reported), Some(computed)) => (reported - computed).abs() < 1e-9,
        _ => reported == computed,
    }
}

fn values_by_path<'a>(value: &'a Value, path: &str) -> BTreeMap<String, &'a Value> {
    match value {
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, field)| values_by_path(field, &format!("{path}.{key}")))
            .collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .flat_map(|(index, item)| {
                values_by_path(item, &format!("{path}[{}]", item_name(item, index)))
            })
            .collect(),
        _ => BTreeMap::from([(path.to_owned(), value)]),
    }
}

/// Calls a condition by its name, a comparison by its condition and type, and anything else by its index.
fn item_name(item: &Value, index: usize) -> String {
    let names: Vec<_> = ["name", "condition", "type"]
        .iter()
        .filter_map(|key| item[key].as_str())
        .collect();
    if names.is_empty() {
        index.to_string()
    } else {
        names.join(", ")
    }
}

//! Compares a report's results with those that its data gives.

use std::collections::HashMap;

use serde_json::Value;
use tacit_domain::words::truncate;

const DIFFERENCES_NAMED: usize = 10;
/// A key or a value is cut off after this many characters.
const LONGEST_QUOTE: usize = 200;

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

#[derive(Default)]
pub(super) struct Differences {
    pub count: usize,
    pub first: Vec<String>,
}

/// Finds each value of the `reported` results that is not the same in the `computed` ones. A later
/// release may compute more than was reported.
pub(super) fn differences(mut reported: Value, computed: &Value) -> Differences {
    let conditions = reported.get_mut("conditions").and_then(Value::as_array_mut);
    for condition in conditions
        .into_iter()
        .flatten()
        .filter_map(Value::as_object_mut)
    {
        condition.retain(|key, _| !NOT_COMPARED.contains(&key.as_str()));
    }
    let mut differences = Differences::default();
    differences.compare(&reported, Some(computed), &mut Vec::new());
    differences
}

impl Differences {
    fn compare(&mut self, reported: &Value, computed: Option<&Value>, path: &mut Vec<String>) {
        match reported {
            Value::Object(fields) => {
                for (key, field) in fields {
                    path.push(format!(".{}", truncate(key, LONGEST_QUOTE)));
                    self.compare(field, computed.and_then(|other| other.get(key)), path);
                    path.pop();
                }
            }
            Value::Array(items) => {
                let others = computed
                    .and_then(Value::as_array)
                    .map_or(&[][..], Vec::as_slice);
                let others: HashMap<_, _> = named(others).collect();
                for (name, item) in named(items) {
                    path.push(format!("[{}]", truncate(&name, LONGEST_QUOTE)));
                    self.compare(item, others.get(&name).copied(), path);
                    path.pop();
                }
            }
            _ if computed.is_some_and(|other| is_same(reported, other)) => {}
            _ => {
                self.count += 1;
                if self.count <= DIFFERENCES_NAMED {
                    let quote =
                        |value: &Value| truncate(&value.to_string(), LONGEST_QUOTE).to_owned();
                    self.first.push(format!(
                        "{} was {}, and is {}",
                        path.concat(),
                        quote(reported),
                        quote(computed.unwrap_or(&Value::Null))
                    ));
                }
            }
        }
    }
}

/// Reading a number from JSON may change its last digit.
fn is_same(reported: &Value, computed: &Value) -> bool {
    match (reported.as_f64(), computed.as_f64()) {
        (Some(reported), Some(computed)) => (reported - computed).abs() < 1e-9,
        _ => reported == computed,
    }
}

fn named(items: &[Value]) -> impl Iterator<Item = (String, &Value)> {
    let numbered = items.iter().enumerate();
    numbered.map(|(index, item)| (item_name(item, index), item))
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

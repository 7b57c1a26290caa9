//! Compares a report's `results.json` with the one that its data gives, in both directions.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::Value;
use tacit_domain::words::truncate;

use super::first_format::{self, Role};
use super::listing::Listing;

/// A key is cut off after this many characters.
const LONGEST_KEY: usize = 200;

pub(super) fn compare(
    reported: &Value,
    computed: &Value,
    is_first_format: bool,
    faults: &mut Listing,
    corrections: &mut Listing,
) {
    let mut walk = Walk {
        is_first_format,
        keys: Vec::new(),
        place: String::new(),
        faults,
        corrections,
    };
    walk.compare(Some(reported), Some(computed), &Value::Null);
}

struct Walk<'a> {
    is_first_format: bool,
    /// The keys and the items' names that lead to the values in hand.
    keys: Vec<String>,
    /// The same for people to read, as `.conditions[ours].captions`.
    place: String,
    faults: &'a mut Listing,
    corrections: &'a mut Listing,
}

impl Walk<'_> {
    /// `parent` is the computed object or list that the values are in.
    fn compare(&mut self, reported: Option<&Value>, computed: Option<&Value>, parent: &Value) {
        match (reported, computed) {
            (Some(Value::Object(ours)), Some(parent @ Value::Object(theirs))) => {
                for key in ours.keys().chain(theirs.keys()).unique() {
                    let step = format!(".{}", truncate(key, LONGEST_KEY));
                    self.descend(key, &step, ours.get(key), theirs.get(key), parent);
                }
            }
            (Some(Value::Array(ours)), Some(parent @ Value::Array(theirs)))
                if ours.iter().chain(theirs).any(Value::is_object) =>
            {
                let mut unmatched: BTreeMap<_, _> = named(theirs).collect();
                let mut pairs = named(ours)
                    .map(|(name, item)| (unmatched.remove(&name), Some(item), name))
                    .collect_vec();
                pairs.extend(
                    unmatched
                        .into_iter()
                        .map(|(name, item)| (Some(item), None, name)),
                );
                for (computed, reported, name) in pairs {
                    let step = format!("[{}]", truncate(&name, LONGEST_KEY));
                    self.descend(&name, &step, reported, computed, parent);
                }
            }
            (Some(ours), Some(theirs)) if is_same(ours, theirs) => {}
            _ => self.note_difference(reported, computed, parent),
        }
    }

    fn descend(
        &mut self,
        key: &str,
        step: &str,
        reported: Option<&Value>,
        computed: Option<&Value>,
        parent: &Value,
    ) {
        let length = self.place.len();
        self.place.push_str(step);
        self.keys.push(key.into());
        self.compare(reported, computed, parent);
        self.keys.pop();
        self.place.truncate(length);
    }

    fn note_difference(
        &mut self,
        reported: Option<&Value>,
        computed: Option<&Value>,
        parent: &Value,
    ) {
        let role = if self.is_first_format {
            first_format::role(&self.keys.iter().map(String::as_str).collect_vec(), parent)
        } else {
            Role::Exact
        };
        let listing = match (role, reported) {
            (Role::Unverifiable, Some(_)) | (Role::OptionalEstimate | Role::Later, None) => return,
            (Role::Estimate | Role::OptionalEstimate, Some(_)) => &mut *self.corrections,
            (Role::Exact, _)
            | (Role::Later, Some(_))
            | (Role::Estimate | Role::Unverifiable, None) => &mut *self.faults,
        };
        let place = if self.place.is_empty() {
            "data/results.json"
        } else {
            &self.place
        };
        listing.add_values(place, reported, computed);
    }
}

/// Reading a number from JSON may change its last digit.
fn is_same(reported: &Value, computed: &Value) -> bool {
    match (reported, computed) {
        (Value::Array(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len()
                && ours
                    .iter()
                    .zip(theirs)
                    .all(|(ours, theirs)| is_same(ours, theirs))
        }
        _ => match reported.as_f64().zip(computed.as_f64()) {
            Some((ours, theirs)) => (ours - theirs).abs() < 1e-9,
            None => reported == computed,
        },
    }
}

fn named(items: &[Value]) -> impl Iterator<Item = (String, &Value)> {
    let numbered = items.iter().enumerate();
    numbered.map(|(index, item)| (item_name(item, index), item))
}

/// Calls a condition by its name, a comparison by its condition and type, and anything else by its index.
fn item_name(item: &Value, index: usize) -> String {
    let names = ["name", "condition", "type", "word", "value"].into_iter();
    let name = names.filter_map(|key| item[key].as_str()).join(", ");
    if name.is_empty() {
        index.to_string()
    } else {
        name
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn any_json() -> impl Strategy<Value = Value> {
        let key = "conditions|comparisons|types|name|hits|p";
        let leaf = prop_oneof![
            Just(Value::Null),
            (0..3).prop_map(Value::from),
            "[ab]".prop_map(Value::from)
        ];
        leaf.prop_recursive(5, 30, 3, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                prop::collection::vec((key, inner), 0..3).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_json_but_the_computed_one_passes(reported in any_json(), is_first_format: bool) {
            let computed = json!({"baseline": "a", "conditions": [{"name": "a", "types": {"p": {"hits": 1}}}]});
            let faults = |reported: &Value| {
                let mut faults = Listing::new(1);
                compare(reported, &computed, is_first_format, &mut faults, &mut Listing::new(1));
                faults.count()
            };
            prop_assert_eq!(faults(&computed), 0);
            prop_assert!(faults(&reported) > 0);
            let mut with_more = computed.clone();
            with_more["conditions"].as_array_mut().unwrap().push(reported);
            prop_assert!(faults(&with_more) > 0);
        }
    }
}

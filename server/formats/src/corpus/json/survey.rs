//! Collects the paths that JSON records have, for one of them to be chosen.

use std::sync::Arc;

use anyhow::Result;

use super::record::{MAX_DEPTH, Selector, is_turn};
use crate::corpus::path::{ANY_KEY, KeyPath, SAMPLED_RECORDS, Wanted, is_image};
use crate::records::json::members::{members, text};
use crate::records::json::python::with_nulls;

const MAX_PATHS: usize = 2_000;

/// Says whether a key is an image's name or a number, and so stands for a record and not for a field.
pub fn is_record_key(key: &str) -> bool {
    !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_digit())
        || key.contains('.') && is_image(key)
}

#[derive(Default)]
pub struct Survey {
    pub seen: Vec<KeyPath>,
}

impl Survey {
    /// Adds the paths within a record. `place` is the path to the record itself.
    pub fn add(&mut self, place: &KeyPath, record: &str) {
        self.walk(place, with_nulls(record).trim_ascii(), 0);
    }

    /// A bad record still tells of the keys before its fault, so faults are ignored here.
    fn walk(&mut self, place: &KeyPath, json: &str, depth: usize) {
        match json.as_bytes().first() {
            _ if depth > MAX_DEPTH => {}
            Some(b'{') => {
                // pandas numbers the columns that have no name.
                let is_row = depth == 0 && !place.keys.iter().any(|key| key == ANY_KEY);
                let _ = members(json, &mut |key, value| {
                    let is_id = is_record_key(key) && (!is_row || is_image(key));
                    let key = if is_id { ANY_KEY } else { key };
                    self.walk(&place.with_key(key), value, depth + 1);
                });
            }
            Some(b'[') => {
                let list = place.with_list();
                let _ = members(json, &mut |_, item| {
                    if !is_turn(item) {
                        self.walk(&list, item, depth + 1);
                    } else if let Some(path) = self.entry(place) {
                        path.holds_conversations = true;
                    }
                });
            }
            _ => {
                if let Some(path) = self.entry(place)
                    && json.starts_with('"')
                    && path.values.len() < SAMPLED_RECORDS
                {
                    path.values.extend(text(json).map(Into::into));
                }
            }
        }
    }

    fn entry(&mut self, place: &KeyPath) -> Option<&mut KeyPath> {
        let is_same = |path: &KeyPath| {
            path.keys == place.keys && path.depth_of_records == place.depth_of_records
        };
        let known = self.seen.iter().position(is_same);
        let at = known.unwrap_or(self.seen.len());
        if known.is_none() && at < MAX_PATHS {
            self.seen.push(place.clone());
        }
        self.seen.get_mut(at)
    }

    /// Chooses the path in records that stand by themselves, as lines do. With the selector comes the
    /// choice in words.
    pub fn selector(&self, wanted: &Wanted) -> Result<(Arc<Selector>, String)> {
        let chosen = wanted.choose(&self.seen)?.swap_remove(0);
        Ok((Selector::new(&chosen, &self.seen).into(), describe(&chosen)))
    }
}

/// Names the record's key and its list, and then the whole path if that says more.
pub fn describe(path: &KeyPath) -> String {
    let shown = &path.shown;
    match (path.within_record(), path.to_records().last()) {
        ([], _) => format!("path {shown}"),
        ([key], None) => format!("key “{key}”"),
        ([key], Some(list)) => format!("key “{key}” in “{list}”"),
        ([key, ..], _) => format!("key “{key}”, path {shown}"),
    }
}

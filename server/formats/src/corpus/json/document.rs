//! One JSON document as a corpus. A first pass finds its paths, and a second reads the chosen ones.

use std::io::BufRead;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;

use super::record::Selector;
use super::stream::{self, Interest, Listener, Place};
use super::survey::{Survey, describe, is_record_key};
use crate::corpus::chunk::{Chunk, Items, in_background};
use crate::corpus::path::{ANY_KEY, KeyPath, SAMPLED_RECORDS, Wanted, is_image};

/// The parts of a COCO file that have prose and descriptions, but no captions.
const METADATA: [&str; 3] = ["info", "licenses", "categories"];
/// A document with more lists than this has ids for keys, so the rest are taken together as `*`.
const MAX_LISTS: usize = 100;
const MAX_NAMED_LISTS: usize = 5;

/// Records of one list, and how to read them.
pub struct JsonChunk {
    pub chunk: Chunk,
    pub selector: Arc<Selector>,
}

/// The lists of a document that hold captions.
pub struct Choice {
    lists: Vec<ChosenList>,
    pub description: String,
}

struct ChosenList {
    keys: Vec<String>,
    selector: Arc<Selector>,
}

fn fits(pattern: &[String], keys: &[String]) -> bool {
    let fits_key = |(wanted, key): (&String, &String)| wanted == key || wanted == ANY_KEY;
    pattern.len() == keys.len() && pattern.iter().zip(keys).all(fits_key)
}

impl Choice {
    pub fn make(text: &mut dyn BufRead, wanted: &Wanted) -> Result<Self> {
        let mut sampler = Sampler::default();
        stream::read(text, &mut sampler)?;
        let by_ids = sampler.path_through_ids();
        let seen = sampler.survey.seen;
        if seen.iter().all(|path| path.is_metadata) && sampler.has_list && !sampler.has_items {
            return Ok(Self {
                lists: Vec::new(),
                description: "JSON, an empty list".into(),
            });
        }
        let chosen = match (wanted.choose(&seen), by_ids) {
            (Err(_), Some(path)) if matches!(wanted, Wanted::Captions) => vec![path],
            (chosen, _) => chosen?,
        };
        let list = |path: &KeyPath| ChosenList {
            keys: path.to_records().to_vec(),
            selector: Selector::new(path, &seen).into(),
        };
        Ok(Self {
            lists: chosen.iter().map(list).collect(),
            description: describe_choice(&chosen, &seen),
        })
    }

    pub fn chunks(self, mut text: Box<dyn BufRead + Send>) -> Items<JsonChunk> {
        in_background(move |send| {
            let mut cutter = Cutter {
                lists: &self.lists,
                list: 0,
                number: 0,
                chunk: Chunk::default(),
                send,
            };
            stream::read(&mut text, &mut cutter)?;
            cutter.flush()
        })
    }
}

/// Names the paths that are read, and the lists that are not.
fn describe_choice(chosen: &[KeyPath], seen: &[KeyPath]) -> String {
    let is_passed_over = |path: &&KeyPath| {
        let is_read = chosen
            .iter()
            .any(|chosen| fits(chosen.to_records(), path.to_records()));
        let is_list = !path.within_record().is_empty() || path.depth_of_records == 1;
        is_list && !is_read && !path.is_metadata && path.to_records() != ["images"]
    };
    let (deeper, beside): (Vec<_>, Vec<_>) = seen
        .iter()
        .filter(is_passed_over)
        .map(KeyPath::to_records)
        .unique()
        .partition(|list| list.len() > chosen[0].depth_of_records);
    let mut read = chosen.iter().take(MAX_NAMED_LISTS).map(describe);
    let mut clauses = vec![read.join(" and ")];
    for (words, lists) in [("found no such key in", beside), ("left out", deeper)] {
        if !lists.is_empty() {
            let mut names = lists
                .iter()
                .take(MAX_NAMED_LISTS)
                .map(|keys| keys.join("."));
            clauses.push(format!("{words} “{}”", names.join("”, “")));
        }
    }
    format!("JSON, {}", clauses.join("; "))
}

/// Surveys the first records of each list.
#[derive(Default)]
struct Sampler {
    survey: Survey,
    lists: Vec<SampledList>,
    /// The place in `lists` of the one that is being read.
    current: usize,
    has_list: bool,
    has_items: bool,
}

struct SampledList {
    path: KeyPath,
    records: usize,
    /// The key of its first record.
    first_key: Option<String>,
}

impl Sampler {
    fn path_to(&self, place: Place<'_>) -> KeyPath {
        let mut path = KeyPath::default();
        for (depth, key) in place.keys.iter().enumerate() {
            let is_id = is_record_key(key)
                || self.lists.len() >= MAX_LISTS && self.is_new_key(place, depth);
            path = path.with_key(if is_id { ANY_KEY } else { key });
        }
        let is_repeated = place.is_in_list || path.keys.iter().any(|key| key == ANY_KEY);
        path.is_metadata = !is_repeated
            || place
                .keys
                .first()
                .is_some_and(|key| METADATA.contains(&key.as_str()));
        path.depth_of_records = path.keys.len();
        if place.is_in_list {
            path.with_list()
        } else {
            path
        }
    }

    /// Returns the one path to prose in a document whose outermost keys are ids, as in
    /// `{set: {index: text}}`. The columns that pandas writes look the same, but all have the same rows.
    fn path_through_ids(&self) -> Option<KeyPath> {
        let seen = &self.survey.seen;
        let first = seen.first()?;
        let rest = seen
            .iter()
            .map(|path| path.keys.get(1..))
            .all_equal_value()
            .ok()??;
        let mut rows = self
            .lists
            .iter()
            .map(|list| (list.records, &list.first_key));
        let has_ids = self.lists.len() > MAX_LISTS || rest == [ANY_KEY] && !rows.all_equal();
        let keys = [&[ANY_KEY.to_owned()], rest].concat();
        let merged = KeyPath {
            shown: keys.join("."),
            keys,
            values: seen.iter().flat_map(|path| path.values.clone()).collect(),
            ..first.clone()
        };
        let has_images = seen.iter().any(KeyPath::holds_images);
        (has_ids && !has_images && merged.holds_prose()).then_some(merged)
    }

    fn is_new_key(&self, place: Place<'_>, depth: usize) -> bool {
        !self
            .lists
            .iter()
            .any(|list| list.path.keys.get(depth) == place.keys.get(depth))
    }
}

impl Listener for Sampler {
    fn interest(&mut self, place: Place<'_>) -> Interest {
        self.has_list |= place.is_in_list;
        if self
            .lists
            .get(self.current)
            .is_none_or(|list| list.path.keys != place.keys)
        {
            let path = self.path_to(place);
            let known = self
                .lists
                .iter()
                .position(|list| list.path.keys == path.keys);
            self.current = known.unwrap_or(self.lists.len());
            if known.is_none() {
                self.lists.push(SampledList {
                    path,
                    records: 0,
                    first_key: place.keys.last().cloned(),
                });
            }
        }
        match self.lists[self.current].records {
            ..SAMPLED_RECORDS => Interest::Take,
            // The document is this one list, so no other can follow.
            _ if place.keys.is_empty() => Interest::Stop,
            _ => Interest::Skip,
        }
    }

    fn take(&mut self, place: Place<'_>, json: &str) -> Result<()> {
        let list = &mut self.lists[self.current];
        list.records += 1;
        self.has_items |= place.is_in_list;
        self.survey.add(&list.path, json);
        Ok(())
    }
}

/// Gathers the records of the chosen lists into chunks.
struct Cutter<'a> {
    lists: &'a [ChosenList],
    /// The place in `lists` of the one that the chunk's records are from.
    list: usize,
    number: u64,
    chunk: Chunk,
    send: &'a mut dyn FnMut(JsonChunk) -> Result<()>,
}

impl Cutter<'_> {
    fn list_at(&self, place: Place<'_>) -> Option<usize> {
        self.lists
            .iter()
            .position(|list| fits(&list.keys, place.keys))
    }

    fn flush(&mut self) -> Result<()> {
        if self.chunk.is_empty() {
            return Ok(());
        }
        (self.send)(JsonChunk {
            chunk: std::mem::take(&mut self.chunk),
            selector: Arc::clone(&self.lists[self.list].selector),
        })
    }
}

impl Listener for Cutter<'_> {
    fn interest(&mut self, place: Place<'_>) -> Interest {
        self.list_at(place)
            .map_or(Interest::Skip, |_| Interest::Take)
    }

    fn take(&mut self, place: Place<'_>, json: &str) -> Result<()> {
        let list = self.list_at(place).unwrap_or(self.list);
        if list != self.list || self.chunk.is_full() {
            self.flush()?;
            self.list = list;
        }
        self.number += 1;
        // A number is a row of pandas only below a column's name. Below an id, it leads to no image.
        let is_below_id = self.lists[list]
            .keys
            .first()
            .is_some_and(|key| key == ANY_KEY);
        let names_record = if is_below_id { is_image } else { is_record_key };
        let key = place.keys.iter().rfind(|key| names_record(key));
        self.chunk
            .push(self.number, key.map_or("", String::as_str), json);
        Ok(())
    }
}

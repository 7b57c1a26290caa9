//! Reads the captions at a path in one JSON record.

use std::borrow::Cow;

use itertools::Itertools;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::chat::{self, SPEAKER_KEYS};
use crate::corpus::caption::{Caption, LOOK_UP, Output, ROW, Sink};
use crate::corpus::chunk::RawRecord;
use crate::corpus::path::{self, ANY_KEY, KeyPath, is_image};
use crate::records::fault::Fault;
use crate::records::json::members::{members, text};
use crate::records::json::python::with_nulls;

/// Values that lie deeper than this in a record are not read.
pub const MAX_DEPTH: usize = 32;
/// If an object stands where other records have a text or null, its caption is under one of these.
const ITEM_KEYS: [&str; 5] = ["caption", "text", "raw", "value", "content"];

/// Where the records of one list have their captions and their images.
pub struct Selector {
    keys: Vec<String>,
    image_key: Option<String>,
}

impl Selector {
    pub fn new(chosen: &KeyPath, seen: &[KeyPath]) -> Self {
        let is_beside = |path: &&KeyPath| {
            path.to_records() == chosen.to_records() && path.within_record().len() == 1
        };
        let beside = seen.iter().filter(is_beside).cloned().collect_vec();
        Self {
            keys: chosen.within_record().to_vec(),
            image_key: path::of_images(&beside).map(|path| path.within_record()[0].clone()),
        }
    }

    pub fn image_key(&self) -> Option<&str> {
        self.image_key.as_deref()
    }

    pub fn read(
        &self,
        record: &RawRecord<'_>,
        output: &mut Output<'_, impl Sink>,
    ) -> Result<(), Fault> {
        self.read_json(record.text, record, output)
            .or_else(|fault| match with_nulls(record.text) {
                Cow::Owned(mended) => self.read_json(&mended, record, output),
                Cow::Borrowed(_) => Err(fault),
            })
    }

    fn read_json(
        &self,
        json: &str,
        record: &RawRecord<'_>,
        output: &mut Output<'_, impl Sink>,
    ) -> Result<(), Fault> {
        let mut image = None;
        let mut folder = None;
        // The captions are gathered first, so that a bad record adds none.
        let mut texts = Vec::new();
        gather(
            json.trim_ascii(),
            &self.keys,
            0,
            &mut texts,
            &mut |key, value| {
                if Some(key) == self.image_key.as_deref() {
                    image = first_text(value);
                } else if key == "filepath" {
                    folder = text(value).ok();
                }
            },
        )?;
        let image = match (image, folder) {
            (Some(id), _) if self.image_key.as_deref() == Some("image_id") => {
                [LOOK_UP, &id].concat().into()
            }
            // Karpathy's files give the folder apart.
            (Some(name), Some(folder)) => format!("{folder}/{name}").into(),
            (Some(name), None) => name,
            (None, _) if record.key.is_empty() || is_image(record.key) => record.key.into(),
            (None, _) => format!("{LOOK_UP}{ROW}{}", record.key).into(),
        };
        for (part, text) in (0..).zip(&texts) {
            output.give(&Caption {
                part,
                image: &image,
                json,
                ..output.caption(record.number, text)
            });
        }
        Ok(())
    }
}

/// Reads a text, or the first of a list of them.
fn first_text(value: &str) -> Option<Cow<'_, str>> {
    let mut first = None;
    if value.starts_with('[') {
        members(value, &mut |_, item| first = first.or(Some(item))).ok()?;
    }
    text(first.unwrap_or(value)).ok()
}

/// Adds the texts at the `keys`, going through every list on the way. A conversation at the end is one
/// text. The outermost object's other members are shown to `beside`.
fn gather<'a>(
    json: &'a str,
    keys: &[String],
    depth: usize,
    texts: &mut Vec<Cow<'a, str>>,
    beside: &mut dyn FnMut(&str, &'a str),
) -> Result<(), Fault> {
    if depth > MAX_DEPTH {
        return Err(Fault::Other("its lists are nested too deeply".into()));
    }
    let mut inner = Vec::new();
    let inner_keys = match (json.as_bytes().first(), keys) {
        (Some(b'['), _) => {
            members(json, &mut |_, item| inner.push(item))?;
            if keys.is_empty() && inner.first().is_some_and(|first| is_turn(first)) {
                let said = models_words(serde_json::from_str(json)?);
                texts.push(
                    said.ok_or(Fault::Other("a turn has no speaker or no text".into()))?
                        .into(),
                );
                return Ok(());
            }
            keys
        }
        (Some(b'{'), [wanted, rest @ ..]) => {
            members(json, &mut |key, value| {
                if wanted == ANY_KEY {
                    inner.push(value);
                } else if key == wanted {
                    // Of a key that is written twice, the last counts.
                    inner.clear();
                    inner.push(value);
                } else {
                    beside(key, value);
                }
            })?;
            if inner.is_empty() && wanted != ANY_KEY {
                return Err(Fault::Other(format!("it has no “{wanted}”")));
            }
            rest
        }
        (Some(b'{'), []) => {
            let mut words = json;
            members(json, &mut |key, value| {
                if ITEM_KEYS.contains(&key) {
                    words = value;
                }
            })?;
            texts.push(text(words)?);
            return Ok(());
        }
        (_, [wanted, ..]) if json != "null" || depth == 0 => {
            serde_json::from_str::<&RawValue>(json)?;
            return Err(Fault::Other(format!("it has no “{wanted}”")));
        }
        _ => {
            texts.push(text(json)?);
            return Ok(());
        }
    };
    inner
        .into_iter()
        .try_for_each(|value| gather(value, inner_keys, depth + 1, texts, &mut |_, _| {}))
}

/// Does as [`chat::models_words`], but a turn may also have its words under any key that a caption may.
fn models_words(mut turns: Vec<Value>) -> Option<String> {
    for turn in turns.iter_mut().filter_map(Value::as_object_mut) {
        if let Some(words) = ITEM_KEYS.iter().rev().find_map(|&key| turn.remove(key)) {
            turn.entry("content").or_insert(words);
        }
    }
    chat::models_words(&turns.into())
}

/// Says whether a list's item is a turn of a conversation.
pub fn is_turn(item: &str) -> bool {
    let mut has_speaker = false;
    let mut has_words = false;
    let read = item.starts_with('{')
        && members(item, &mut |key, value| {
            has_speaker |= SPEAKER_KEYS.contains(&key) && value.starts_with('"');
            has_words |= ITEM_KEYS.contains(&key);
        })
        .is_ok();
    read && has_speaker && has_words
}

pub fn is_object(line: &str) -> bool {
    line.starts_with('{') && members(&with_nulls(line), &mut |_, _| {}).is_ok()
}

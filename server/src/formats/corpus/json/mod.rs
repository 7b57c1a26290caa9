//! Records in JSON: a line each, or the items of a document's lists.

mod document;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use anyhow::Result;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;
use tacit_domain::audit::Example;

use super::Sink;
use super::cutter::{Chunk, Cutter};
use super::detect::{self, Candidate};
use super::records::{APART, Fault, Out};
use crate::formats::chat::is_model;

pub use document::{Document, Section};

/// Where a record has its captions and its image. With no caption key, the record is its caption and
/// `image` is the image itself.
#[derive(Debug, Default)]
pub struct Keys {
    pub caption: String,
    image: Option<String>,
}

#[derive(Default)]
pub struct Scratch {
    image: String,
    turns: String,
}

pub fn starts_like(text: &str) -> bool {
    let mut chars = text.chars().filter(|c| !c.is_whitespace());
    matches!(
        (chars.next(), chars.next()),
        (Some('{'), Some('"' | '}')) | (Some('['), Some('{' | '"' | ']'))
    )
}

/// The keys of JSON Lines. `None` if these are the lines of one document.
pub fn line_keys(
    lines: &[&str],
    asked: Option<&str>,
    is_called_lines: bool,
) -> Result<Option<Keys>> {
    let is_object =
        |line: &&str| line.starts_with('{') && members(&with_nulls(line), |_, _| {}).is_ok();
    let objects = lines.iter().filter(|line| is_object(line)).count();
    let candidates = candidates(lines.iter().map(|line| line.as_bytes()));
    let is_one_record = || {
        detect::named_caption(&candidates, asked).is_some()
            && !candidates
                .iter()
                .any(|own| ["annotations", "data", "images"].contains(&own.name.as_str()))
    };
    let is_lines = match lines {
        _ if is_called_lines && objects > 0 => true,
        [_] => objects == 1 && is_one_record(),
        _ => lines.first().is_some_and(|first| {
            first.starts_with('{') && (is_object(first) || 2 * objects > lines.len())
        }),
    };
    is_lines
        .then(|| Ok(Keys::at(&candidates, detect::caption(&candidates, asked)?)))
        .transpose()
}

/// The keys that these records have.
fn candidates<'a>(records: impl Iterator<Item = &'a [u8]>) -> Vec<Candidate> {
    let mut candidates: Vec<Candidate> = Vec::new();
    for record in records {
        let record = String::from_utf8_lossy(record);
        // A bad record still tells of the keys before its fault.
        let _ = members(&with_nulls(&record), |name, value| {
            let first = value.strip_prefix('[').unwrap_or(value);
            let text = String::deserialize(&mut serde_json::Deserializer::from_str(first)).ok();
            match candidates.iter_mut().find(|own| own.name == name) {
                Some(own) => own.values.extend(text),
                None if name.is_empty() && record.starts_with('[') => {}
                None => candidates.push(Candidate {
                    name: name.into(),
                    values: text.into_iter().collect(),
                }),
            }
        });
    }
    candidates
}

impl Keys {
    fn at(candidates: &[Candidate], caption: usize) -> Self {
        Self {
            caption: candidates[caption].name.clone(),
            image: detect::image(candidates).map(|at| candidates[at].name.clone()),
        }
    }

    pub fn read(
        &self,
        record: &str,
        number: u64,
        scratch: &mut Scratch,
        out: &mut Out<'_, impl Sink>,
    ) -> Result<(), Fault> {
        self.read_strictly(record, number, scratch, out)
            .or_else(|fault| match with_nulls(record) {
                Cow::Owned(mended) => self.read_strictly(&mended, number, scratch, out),
                Cow::Borrowed(_) => Err(fault),
            })
    }

    fn read_strictly(
        &self,
        record: &str,
        number: u64,
        Scratch { image, turns }: &mut Scratch,
        out: &mut Out<'_, impl Sink>,
    ) -> Result<(), Fault> {
        let (mut caption, mut named, mut folder) =
            (self.caption.is_empty().then_some(record), None, None);
        if caption.is_none() {
            members(record, |key, value| {
                if key == self.caption {
                    caption = Some(value);
                } else if Some(key) == self.image.as_deref() {
                    named = Some(value);
                } else if key == "filepath" {
                    folder = Some(value);
                }
            })?;
        }
        image.clear();
        match self.image.as_deref() {
            Some(itself) if self.caption.is_empty() => image.push_str(itself),
            Some("image_id") => image.push_str(APART),
            _ => {}
        }
        if let Some(named) = named.and_then(|named| text(named).ok()) {
            // Karpathy's files give the folder apart.
            folder
                .and_then(|folder| text(folder).ok())
                .iter()
                .for_each(|folder| image.extend([folder, "/"]));
            image.push_str(&named);
        }

        let caption =
            caption.ok_or_else(|| Fault::Other(format!("it has no “{}”", self.caption)))?;
        let mut part = 0..;
        let mut give =
            |text: &str| out.caption(text, (number, part.next().unwrap_or(0)), image, record);
        if !caption.starts_with('[') {
            return text(caption).map(|text| give(&text));
        }
        // First without giving, so that a bad record adds no captions.
        each_caption(caption, turns, |_| {})?;
        each_caption(caption, turns, give)
    }
}

/// A list holds captions, or objects with one each, or the turns of one conversation.
fn each_caption(list: &str, turns: &mut String, mut give: impl FnMut(&str)) -> Result<(), Fault> {
    let (mut is_conversation, mut outcome) = (false, Ok(()));
    turns.clear();
    let mut read = |item: &str| {
        let (mut speaker, mut said) = (None, Some(item).filter(|item| !item.starts_with('{')));
        if said.is_none() {
            members(item, |key, value| match key {
                "from" | "role" => speaker = Some(value),
                "value" | "content" | "raw" | "caption" | "text" => said = Some(value),
                _ => {}
            })?;
        }
        let said = said.ok_or(Fault::Other("an item of its list has no text".into()))?;
        is_conversation |= speaker.is_some();
        match speaker {
            None => give(&text(said)?),
            Some(speaker) if is_model(speaker.trim_matches('"')) => add_turn(said, turns)?,
            Some(_) => {}
        }
        Ok(())
    };
    members(list, |_, item| {
        if outcome.is_ok() {
            outcome = read(item);
        }
    })?;
    if is_conversation {
        give(turns.trim_end());
    }
    outcome
}

/// A turn is text, or a list of parts of which some are text.
fn add_turn(said: &str, turns: &mut String) -> Result<(), Fault> {
    #[derive(Deserialize)]
    struct Part {
        text: Option<String>,
    }

    if said.starts_with('[') {
        for text in serde_json::from_str::<Vec<Part>>(said)?
            .into_iter()
            .filter_map(|part| part.text)
        {
            turns.extend([&text, "\n"]);
        }
    } else {
        turns.extend([&text(said)?, "\n"]);
    }
    Ok(())
}

/// Python writes `NaN` and `Infinity`, which JSON does not have.
fn with_nulls(record: &str) -> Cow<'_, str> {
    const WORDS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
    if !WORDS.iter().any(|word| record.contains(word)) {
        return record.into();
    }
    let (mut mended, mut rest) = (String::new(), record);
    let (mut in_string, mut after_backslash) = (false, false);
    while let Some(c) = rest.chars().next() {
        if let Some(after) = WORDS
            .iter()
            .find_map(|word| rest.strip_prefix(word))
            .filter(|_| !in_string)
        {
            mended.push_str("null");
            rest = after;
            continue;
        }
        in_string ^= c == '"' && !after_backslash;
        after_backslash = c == '\\' && !after_backslash;
        mended.push(c);
        rest = &rest[c.len_utf8()..];
    }
    mended.into()
}

/// Borrowed, unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// A number is its digits, as in the answer to a counting question, and null is empty.
fn text(value: &str) -> Result<Cow<'_, str>, Fault> {
    match value.as_bytes().first() {
        Some(b'"') => Ok(serde_json::from_str::<Text<'_>>(value)?.0),
        Some(b'-' | b'0'..=b'9') => Ok(value.into()),
        _ if value == "null" => Ok("".into()),
        _ => Err(Fault::Other("its caption is not text".into())),
    }
}

/// Gives each key and value of an object, or each item of a list with no key, as they are written.
fn members<'a>(json: &'a str, give: impl FnMut(&str, &'a str)) -> Result<(), Fault> {
    struct Members<F>(F);

    impl<'a, F: FnMut(&str, &'a str)> Visitor<'a> for Members<F> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<(), M::Error> {
            while let Some((Text(key), value)) = map.next_entry::<Text<'_>, &RawValue>()? {
                self.0(&key, value.get());
            }
            Ok(())
        }

        fn visit_seq<S: SeqAccess<'a>>(mut self, mut list: S) -> Result<(), S::Error> {
            while let Some(item) = list.next_element::<&RawValue>()? {
                self.0("", item.get());
            }
            Ok(())
        }
    }

    let mut reader = serde_json::Deserializer::from_str(json);
    reader.deserialize_any(Members(give))?;
    Ok(reader.end()?)
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        let message = error.to_string();
        let fault = format!(
            "it is not valid JSON: {}",
            message.split(" at line ").next().unwrap_or_default()
        );
        if error.is_eof() {
            Self::Short(fault)
        } else {
            Self::Other(fault)
        }
    }
}

/// Looks the examples' image ids up in a COCO file's `images`.
pub fn find_images(mut cutter: Cutter, examples: &mut [&mut Example]) -> Result<()> {
    let mut found: HashMap<_, Option<String>> = examples
        .iter()
        .map(|example| (example.image[APART.len()..].to_owned(), None))
        .collect();
    let mut chunk = Chunk::default();
    while let Some(section) = cutter.next_section(&mut chunk)? {
        for (_, place) in chunk.records.iter().filter(|_| section.name == "images") {
            let image: Value =
                serde_json::from_slice(&chunk.bytes[place.clone()]).unwrap_or_default();
            if let Some(wanted) = found.get_mut(image["id"].to_string().trim_matches('"')) {
                // An address ends in the file's name, so it serves for a local copy too.
                *wanted = ["coco_url", "url", "file_name"].iter().find_map(|key| {
                    Some(image[key].as_str()?.to_owned()).filter(|text| !text.is_empty())
                });
            }
        }
    }
    for example in examples {
        if let Some(Some(image)) = found.get(&example.image[APART.len()..]) {
            example.image.clone_from(image);
        }
    }
    Ok(())
}

//! COCO annotation files, as a source of images with their licences and addresses.

use std::collections::HashMap;
use std::fmt;
use std::io::{BufReader, Read};
use std::marker::PhantomData;
use std::sync::Arc;

use serde::de::{IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use tacit_domain::images::comparable_name;
use tacit_domain::limit::{TABLE_ROWS, at_most};
use tacit_domain::parse::Invalid;
use tacit_domain::words;

use crate::text::Decoding;

/// The 100 train2017 photos of the paper's study, in the order of its authors' first published list
/// (github.com/amitakamath/caption-collection).
pub const STUDY_IMAGES: &str = include_str!("coco_study_images.txt");

/// Where COCO serves the photos of train2017, by file name.
pub const TRAIN_2017_URL: &str = "http://images.cocodataset.org/train2017/";

/// A licence is stored with each of its images, so its name and its address must be short.
const MAX_LICENCE_CHARACTERS: usize = 1_000;
const MAX_LICENCES: usize = 100_000;

#[derive(Debug, Default)]
pub struct Entry {
    pub file_name: String,
    pub licence: Option<Arc<Licence>>,
    pub download_url: Option<String>,
    /// Where the photo was first published, or else where COCO serves it.
    pub source: Option<String>,
}

#[derive(Debug)]
pub struct Licence {
    pub id: String,
    pub name: String,
    /// The name, with the licence's address if it has one.
    pub description: Arc<str>,
}

impl Licence {
    fn new(id: String, listed: Option<&License>) -> Result<Self, Invalid> {
        let name = filled(listed.and_then(|license| license.name.clone()))
            .unwrap_or_else(|| format!("licence {id}"));
        let url = filled(listed.and_then(|license| license.url.clone()));
        for text in url.iter().chain([&name]) {
            at_most(
                text.chars().count(),
                MAX_LICENCE_CHARACTERS,
                "characters in a licence’s name or address",
            )?;
        }
        let description = url.map_or_else(|| name.clone(), |url| format!("{name} ({url})"));
        Ok(Self {
            id,
            name,
            description: description.into(),
        })
    }

    pub fn is_called(&self, name_or_id: &str) -> bool {
        self.id == name_or_id
            || comparable_name(&self.name).eq_ignore_ascii_case(&comparable_name(name_or_id))
    }
}

/// The annotations themselves are skipped as they stream past, so the file is never in memory.
#[derive(Deserialize)]
struct File {
    images: CappedList<Image, TABLE_ROWS>,
    licenses: Option<CappedList<License, MAX_LICENCES>>,
}

/// A list that is kept only up to the first item past its limit.
struct CappedList<T, const LIMIT: usize>(Vec<T>);

impl<'de, T: Deserialize<'de>, const LIMIT: usize> Deserialize<'de> for CappedList<T, LIMIT> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(ListVisitor(PhantomData))
    }
}

struct ListVisitor<T, const LIMIT: usize>(PhantomData<T>);

impl<'de, T: Deserialize<'de>, const LIMIT: usize> Visitor<'de> for ListVisitor<T, LIMIT> {
    type Value = CappedList<T, LIMIT>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
            if items.len() > LIMIT {
                while list.next_element::<IgnoredAny>()?.is_some() {}
                break;
            }
        }
        Ok(CappedList(items))
    }
}

#[derive(Deserialize)]
struct Image {
    file_name: String,
    license: Option<Box<RawValue>>,
    coco_url: Option<String>,
    flickr_url: Option<String>,
}

#[derive(Deserialize)]
struct License {
    id: Box<RawValue>,
    name: Option<String>,
    url: Option<String>,
}

pub fn read(file: impl Read, decoding: &Decoding) -> Result<Vec<Entry>, Invalid> {
    let decoded = BufReader::new(decoding.reader(file));
    let File { images, licenses } = serde_json::from_reader(decoded)
        .map_err(|error| Invalid(format!("it is not a COCO annotation file: {error}")))?;
    let licenses = licenses.map(|list| list.0).unwrap_or_default();
    at_most(images.0.len(), TABLE_ROWS, "images")?;
    at_most(licenses.len(), MAX_LICENCES, "licences")?;
    // Of two licences with one id, the first counts.
    let listed: HashMap<_, _> = licenses
        .iter()
        .rev()
        .map(|license| (plain_id(&license.id).to_owned(), license))
        .collect();
    let mut used = HashMap::new();
    let mut licence = |id: Box<RawValue>| {
        let id = plain_id(&id).to_owned();
        if !used.contains_key(&id) {
            at_most(used.len() + 1, MAX_LICENCES, "licences")?;
            let new = Licence::new(id.clone(), listed.get(&id).copied())?;
            used.insert(id.clone(), Arc::new(new));
        }
        Ok::<_, Invalid>(Arc::clone(&used[&id]))
    };
    let entry = |image: Image| {
        let download_url = filled(image.coco_url);
        Ok(Entry {
            file_name: comparable_name(image.file_name.trim()).replace('\\', "/"),
            licence: image.license.map(&mut licence).transpose()?,
            source: filled(image.flickr_url).or_else(|| download_url.clone()),
            download_url,
        })
    };
    images.0.into_iter().map(entry).collect()
}

/// Tools write a whole number as 7, as 7.0 or as "7".
pub(super) fn plain_id(number: &RawValue) -> &str {
    let written = number.get();
    written
        .strip_suffix(".0")
        .unwrap_or(written)
        .trim_matches('"')
        .trim()
}

fn filled(text: Option<String>) -> Option<String> {
    text.map(|text| words::clean(&text))
        .filter(|text| !text.is_empty())
}

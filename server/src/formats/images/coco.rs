//! COCO annotation files, as a source of images with their licences and addresses.

use std::io::{BufReader, Read};

use serde::Deserialize;
use serde_json::Value;
use tacit_domain::images::comparable_name;
use tacit_domain::parse::Invalid;
use tacit_domain::words;

use crate::formats::text::Decoding;

/// The 100 train2017 photos of the paper's study, in the order of its authors' first published list
/// (github.com/amitakamath/caption-collection).
pub const STUDY_IMAGES: &str = include_str!("coco_study_images.txt");

/// Where COCO serves the photos of train2017, by file name.
pub const TRAIN_2017_URL: &str = "http://images.cocodataset.org/train2017/";

#[derive(Debug, Default)]
pub struct Entry {
    pub file_name: String,
    pub licence: Option<Licence>,
    pub download_url: Option<String>,
    /// Where the photo was first published, or else where COCO serves it.
    pub source: Option<String>,
}

#[derive(Debug)]
pub struct Licence {
    pub id: String,
    pub name: String,
    pub url: Option<String>,
}

impl Licence {
    pub fn is_called(&self, name_or_id: &str) -> bool {
        self.id == name_or_id
            || comparable_name(&self.name).eq_ignore_ascii_case(&comparable_name(name_or_id))
    }

    pub fn description(&self) -> String {
        self.url
            .as_ref()
            .map_or_else(|| self.name.clone(), |url| format!("{} ({url})", self.name))
    }
}

/// The annotations themselves are skipped as they stream past, so the file is never in memory.
#[derive(Deserialize)]
struct File {
    images: Vec<Image>,
    licenses: Option<Vec<License>>,
}

#[derive(Deserialize)]
struct Image {
    file_name: String,
    license: Option<Value>,
    coco_url: Option<String>,
    flickr_url: Option<String>,
}

#[derive(Deserialize)]
struct License {
    id: Value,
    name: Option<String>,
    url: Option<String>,
}

pub fn read(file: impl Read, decoding: &Decoding) -> Result<Vec<Entry>, Invalid> {
    let decoded = BufReader::new(decoding.reader(file));
    let File { images, licenses } = serde_json::from_reader(decoded)
        .map_err(|error| Invalid(format!("it is not a COCO annotation file: {error}")))?;
    let licenses = licenses.unwrap_or_default();
    let licence = |id: Value| {
        let id = plain(&id);
        let known = licenses.iter().find(|license| plain(&license.id) == id);
        let name = filled(known.and_then(|license| license.name.clone()));
        let url = filled(known.and_then(|license| license.url.clone()));
        Licence {
            name: name.unwrap_or_else(|| format!("licence {id}")),
            url,
            id,
        }
    };
    let entry = |image: Image| {
        let download_url = filled(image.coco_url);
        Entry {
            file_name: comparable_name(image.file_name.trim()).replace('\\', "/"),
            licence: image.license.map(licence),
            source: filled(image.flickr_url).or_else(|| download_url.clone()),
            download_url,
        }
    };
    Ok(images.into_iter().map(entry).collect())
}

/// Tools write an id as a number or as a string.
fn plain(id: &Value) -> String {
    id.as_str().map_or_else(|| id.to_string(), words::clean)
}

fn filled(text: Option<String>) -> Option<String> {
    text.map(|text| words::clean(&text))
        .filter(|text| !text.is_empty())
}

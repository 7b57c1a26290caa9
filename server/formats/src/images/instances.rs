//! COCO's instances files, as a source of the objects in each photo. One is read as a stream, and of its
//! annotations only the boxes are kept.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::BufRead;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use memchr::memmem::Finder;
use serde::Deserialize;
use serde_json::value::RawValue;
use tacit_domain::limit::{TABLE_ROWS, at_most};
use tacit_domain::objects::{Annotated, AnnotatedPhoto, Outline, Present, Size};
use tacit_domain::words;

use super::coco::plain_id;
use crate::corpus::Input;
use crate::corpus::stream::{self, Interest, Listener, Place};
use crate::text::Decoding;

const MAX_CATEGORIES: usize = 5_000;
const MAX_ANNOTATIONS: usize = 50_000_000;

#[derive(Deserialize)]
struct Image<'a> {
    #[serde(borrow)]
    id: &'a RawValue,
    file_name: String,
    width: f64,
    height: f64,
}

#[derive(Deserialize)]
struct Category<'a> {
    #[serde(borrow)]
    id: &'a RawValue,
    name: String,
}

#[derive(Deserialize)]
struct Annotation<'a> {
    #[serde(borrow)]
    image_id: &'a RawValue,
    category_id: &'a RawValue,
    /// Left, top, width and height, in pixels.
    bbox: [f64; 4],
    iscrowd: Option<&'a RawValue>,
}

/// A photo's boxes of one category.
struct Boxes {
    category: usize,
    count: usize,
    has_crowd: bool,
    largest_area: f64,
}

struct Described {
    name: String,
    width: f64,
    height: f64,
}

#[derive(Default)]
struct Photo {
    described: Option<Described>,
    boxes: Vec<Boxes>,
    /// Each box in pixels, with its category.
    outlines: Vec<(usize, [f32; 4])>,
}

/// Things by their ids, in the order in which those came up. An annotation may come before what it refers to.
#[derive(Default)]
struct ById<T> {
    places: HashMap<String, usize>,
    entries: Vec<(String, T)>,
}

impl<T: Default> ById<T> {
    fn place(&mut self, id: &RawValue) -> usize {
        let id = plain_id(id);
        self.places.get(id).copied().unwrap_or_else(|| {
            self.places.insert(id.into(), self.entries.len());
            self.entries.push((id.into(), T::default()));
            self.entries.len() - 1
        })
    }

    fn get(&mut self, id: &RawValue) -> &mut T {
        let place = self.place(id);
        &mut self.entries[place].1
    }
}

/// Puts a number in place of an annotation's polygons. They are most of a file, and slow to parse even to skip.
fn without_polygons(json: &str) -> Cow<'_, str> {
    static MASK: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("\"segmentation\":"));
    let split = || {
        let (before, value) = json.split_at(MASK.find(json.as_bytes())? + MASK.needle().len());
        let numbers = &value[..memchr::memchr3(b'"', b'{', b'}', value.as_bytes())?];
        let end = numbers
            .rfind(']')
            .filter(|_| numbers.trim_start().starts_with('['))?;
        Some([before, "0", &value[end + 1..]].concat())
    };
    split().map_or(json.into(), Cow::Owned)
}

#[derive(Default)]
struct Instances {
    photos: ById<Photo>,
    categories: ById<Option<String>>,
    annotations: usize,
}

const NOT_INSTANCES: &str = "it is not a COCO instances file, which is a JSON object";

pub fn read(path: &Path, decoding: &Decoding) -> Result<Annotated> {
    match Input::open(path, decoding, Arc::new(drop))? {
        Input::Text(mut text) => read_text(&mut text.reader),
        _ => bail!(NOT_INSTANCES),
    }
}

/// Reads a file that is open already, and has been decoded.
pub fn read_text(text: &mut dyn BufRead) -> Result<Annotated> {
    ensure!(
        text.fill_buf()?.trim_ascii_start().starts_with(b"{"),
        NOT_INSTANCES
    );
    let mut instances = Instances::default();
    stream::read(text, &mut instances)?;
    ensure!(
        instances.annotations > 0,
        "it has no “annotations”, as a COCO instances file does"
    );
    instances.finish()
}

#[expect(clippy::cast_possible_truncation, reason = "a box is only drawn")]
fn approximate(pixels: f64) -> f32 {
    pixels as f32
}

impl Listener for Instances {
    fn interest(&mut self, place: Place<'_>) -> Interest {
        match place.keys {
            [list]
                if place.is_in_list
                    && ["images", "annotations", "categories"].contains(&list.as_str()) =>
            {
                Interest::Take
            }
            _ => Interest::Skip,
        }
    }

    fn take(&mut self, place: Place<'_>, json: &str) -> Result<()> {
        let list = place.keys[0].as_str();
        let added = match list {
            "images" => self.add_image(json),
            "categories" => self.add_category(json),
            _ => self.add_annotation(&without_polygons(json)),
        };
        added.with_context(|| {
            format!(
                "this one of its {list} is not as in a COCO instances file: {}",
                words::truncate(json.trim(), 120)
            )
        })?;
        at_most(self.photos.entries.len(), TABLE_ROWS, "images")?;
        at_most(self.categories.entries.len(), MAX_CATEGORIES, "categories")?;
        Ok(at_most(self.annotations, MAX_ANNOTATIONS, "annotations")?)
    }
}

impl Instances {
    fn add_image(&mut self, json: &str) -> Result<()> {
        let Image {
            id,
            file_name,
            width,
            height,
        } = serde_json::from_str(json)?;
        ensure!(width > 0.0 && height > 0.0, "it has no size");
        let described = Described {
            name: file_name.trim().into(),
            width,
            height,
        };
        ensure!(
            self.photos.get(id).described.replace(described).is_none(),
            "its id stands twice"
        );
        Ok(())
    }

    fn add_category(&mut self, json: &str) -> Result<()> {
        let Category { id, name } = serde_json::from_str(json)?;
        ensure!(name.contains(char::is_alphanumeric), "it has no name");
        ensure!(
            self.categories
                .get(id)
                .replace(words::clean(&name))
                .is_none(),
            "its id stands twice"
        );
        Ok(())
    }

    fn add_annotation(&mut self, json: &str) -> Result<()> {
        let Annotation {
            image_id,
            category_id,
            bbox,
            iscrowd,
        } = serde_json::from_str(json)?;
        self.annotations += 1;
        let category = self.categories.place(category_id);
        let Photo {
            boxes: all,
            outlines,
            ..
        } = self.photos.get(image_id);
        outlines.push((category, bbox.map(approximate)));
        let place = all
            .iter()
            .position(|boxes| boxes.category == category)
            .unwrap_or_else(|| {
                all.push(Boxes {
                    category,
                    count: 0,
                    has_crowd: false,
                    largest_area: 0.0,
                });
                all.len() - 1
            });
        let boxes = &mut all[place];
        boxes.count += 1;
        boxes.has_crowd |= iscrowd.is_some_and(|is| ["1", "true"].contains(&plain_id(is)));
        boxes.largest_area = boxes.largest_area.max(bbox[2] * bbox[3]);
        Ok(())
    }

    fn finish(self) -> Result<Annotated> {
        let name = |(id, name): (String, Option<String>)| {
            name.with_context(|| {
                format!("an annotation is of the category {id}, which it does not list")
            })
        };
        let categories: Vec<_> = self
            .categories
            .entries
            .into_iter()
            .map(name)
            .try_collect()?;
        if let Some(twice) = categories.iter().duplicates().next() {
            bail!("two of its categories are called “{twice}”");
        }
        let mut annotated = Annotated::new(categories);
        for (id, photo) in self.photos.entries {
            let Described {
                name,
                width,
                height,
            } = photo.described.with_context(|| {
                format!("an annotation is of the image {id}, which it does not list")
            })?;
            let present = |boxes: Boxes| Present {
                category: boxes.category,
                count: (!boxes.has_crowd).then_some(boxes.count),
                size: Some(Size::of(boxes.largest_area / (width * height))),
            };
            let whole = [width, height].map(approximate);
            let outline = |(category, pixels): (usize, [f32; 4])| {
                (
                    category,
                    Outline::of([0, 1, 2, 3].map(|side| pixels[side] / whole[side % 2])),
                )
            };
            let photo = AnnotatedPhoto {
                present: photo.boxes.into_iter().map(present).collect(),
                boxes: photo.outlines.into_iter().map(outline).collect(),
                shape: width / height,
            };
            annotated.add_photo(&name, photo)?;
        }
        Ok(annotated)
    }
}

//! The objects that an annotation file says are in each photo.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::parse::Invalid;
use crate::words::composed;

/// COCO's files end in a photo's id with so many digits, whatever their year and split.
const COCO_DIGITS: usize = 12;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Size {
    Small,
    Medium,
    Large,
}

impl Size {
    /// Returns the size of a box that takes this share of its photo.
    pub fn of(share: f64) -> Self {
        match share {
            ..0.01 => Self::Small,
            ..0.1 => Self::Medium,
            _ => Self::Large,
        }
    }
}

/// A box, in ten-thousandths of its photo's width and height.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Outline {
    pub left: u16,
    pub top: u16,
    pub width: u16,
    pub height: u16,
}

impl Outline {
    pub const WHOLE: u16 = 10_000;

    /// Takes its left, top, width and height as shares of the photo's.
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "each is clamped first"
    )]
    pub fn of(shares: [f32; 4]) -> Self {
        let [left, top, width, height] =
            shares.map(|share| (share.clamp(0.0, 1.0) * f32::from(Self::WHOLE) + 0.5) as u16);
        Self {
            left,
            top,
            width,
            height,
        }
    }
}

/// All the objects of one category in one photo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Present {
    /// Its place among the categories.
    pub category: usize,
    /// Absent if one box holds a crowd of them.
    pub count: Option<usize>,
    /// That of the largest. Absent if a model has listed it, which gives no box.
    pub size: Option<Size>,
}

#[derive(Clone, Debug, Default)]
pub struct AnnotatedPhoto {
    pub present: Vec<Present>,
    /// Each with its category's place.
    pub boxes: Vec<(usize, Outline)>,
    /// Its width over its height, in the file of objects.
    pub shape: f64,
}

impl AnnotatedPhoto {
    pub fn boxes_of(&self, category: usize) -> Vec<Outline> {
        self.boxes
            .iter()
            .filter(|(own, _)| *own == category)
            .map(|&(_, outline)| outline)
            .collect()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Annotated {
    pub categories: Vec<String>,
    pub(super) photos: Vec<AnnotatedPhoto>,
    places: HashMap<String, usize>,
}

impl Annotated {
    pub fn new(categories: Vec<String>) -> Self {
        Self {
            categories,
            ..Self::default()
        }
    }

    pub fn add_photo(&mut self, name: &str, photo: AnnotatedPhoto) -> Result<(), Invalid> {
        if self
            .places
            .insert(composed(key(name)).into(), self.photos.len())
            .is_some()
        {
            return Err(Invalid(format!(
                "two of its images are called “{}”, but for their folders and extensions, so a caption could be of either",
                key(name)
            )));
        }
        self.photos.push(photo);
        Ok(())
    }

    /// Finds a photo by its name, its path or its address.
    pub(super) fn place_of(&self, image: &str) -> Option<usize> {
        self.places.get(&*composed(key(image))).copied()
    }

    pub fn photo(&self, image: &str) -> Option<&AnnotatedPhoto> {
        Some(&self.photos[self.place_of(image)?])
    }
}

/// Returns the part of a name that stays the same wherever the photo is kept, and in whichever format.
fn key(image: &str) -> &str {
    // This runs for every caption, and one pass over the bytes is several times as quick as splitting.
    let (mut start, mut dot, mut end) = (0, None, image.len());
    for (place, byte) in image.bytes().enumerate() {
        match byte {
            b'/' | b'\\' => (start, dot) = (place + 1, None),
            b'.' => dot = Some(place),
            b'?' => {
                end = place;
                break;
            }
            _ => {}
        }
    }
    let stem = &image[start..dot.unwrap_or(end)];
    let id = stem
        .strip_prefix("COCO_")
        .and_then(|rest| rest.rsplit_once('_'));
    id.map(|(_, id)| id)
        .filter(|id| id.len() == COCO_DIGITS)
        .unwrap_or(stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_photo_is_found_under_any_of_its_usual_names() {
        let mut annotated = Annotated::default();
        annotated
            .add_photo("000000391895.jpg", AnnotatedPhoto::default())
            .unwrap();
        for name in [
            "val2014/COCO_val2014_000000391895.jpg",
            "http://127.0.0.1/train2017/000000391895.jpg?size=1.5",
            r"C:\coco\000000391895.png",
        ] {
            assert_eq!(annotated.place_of(name), Some(0), "{name}");
        }
        assert_eq!(annotated.place_of("other_000000391895.jpg"), None);
        assert!(
            annotated
                .add_photo("b/000000391895.jpg", AnnotatedPhoto::default())
                .is_err()
        );
    }

    #[test]
    fn a_size_begins_at_its_bound() {
        let sizes = [0.0099, 0.01, 0.0999, 0.1].map(Size::of);
        assert_eq!(
            sizes,
            [Size::Small, Size::Medium, Size::Medium, Size::Large]
        );
    }
}

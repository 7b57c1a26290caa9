//! The objects that an annotation file says are in each photo.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::parse::Invalid;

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

/// All the objects of one category in one photo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Present {
    /// Its place among the categories.
    pub category: usize,
    /// Absent if one box holds a crowd of them.
    pub count: Option<usize>,
    /// That of the largest.
    pub size: Size,
}

#[derive(Clone, Debug, Default)]
pub struct Annotated {
    pub(super) categories: Vec<String>,
    pub(super) photos: Vec<Vec<Present>>,
    places: HashMap<String, usize>,
}

impl Annotated {
    pub fn new(categories: Vec<String>) -> Self {
        Self {
            categories,
            ..Self::default()
        }
    }

    pub fn add_photo(&mut self, name: &str, present: Vec<Present>) -> Result<(), Invalid> {
        if self
            .places
            .insert(key(name).into(), self.photos.len())
            .is_some()
        {
            return Err(Invalid(format!(
                "two of its images are called “{}”, but for their folders and extensions, so a caption could be of either",
                key(name)
            )));
        }
        self.photos.push(present);
        Ok(())
    }

    /// Finds a photo by its name, its path or its address.
    pub(super) fn place_of(&self, image: &str) -> Option<usize> {
        self.places.get(key(image)).copied()
    }
}

/// Returns the part of a name that stays the same wherever the photo is kept, and in whichever format.
fn key(image: &str) -> &str {
    let path = image.split_once('?').map_or(image, |(path, _)| path);
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    match stem.rsplit_once('_') {
        Some((before, id)) if before.starts_with("COCO_") && id.len() == COCO_DIGITS => id,
        _ => stem,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_photo_is_found_under_any_of_its_usual_names() {
        let mut annotated = Annotated::default();
        annotated.add_photo("000000391895.jpg", Vec::new()).unwrap();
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
                .add_photo("b/000000391895.jpg", Vec::new())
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

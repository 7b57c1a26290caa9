//! The objects that are kept with an image set's photos.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Annotated, AnnotatedPhoto, Names, Outline, Present, Size, Tallier};
use crate::id::ImageId;
use crate::images::Digest;
use crate::words::composed;

/// All the objects of one category in one photo.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Object {
    pub category: String,
    /// Absent if one box holds a crowd of them.
    pub count: Option<usize>,
    pub size: Option<Size>,
    pub boxes: Vec<Outline>,
}

/// What is known of one photo.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Seen {
    Annotated(Vec<Object>),
    /// The list is kept as the model wrote it, so that other names can be looked for in it later.
    Listed {
        model: String,
        list: String,
    },
}

impl Seen {
    pub fn in_file(annotated: &Annotated, photo: &AnnotatedPhoto) -> Self {
        let object = |present: &Present| Object {
            category: annotated.categories[present.category].clone(),
            count: present.count,
            size: present.size,
            boxes: photo.boxes_of(present.category),
        };
        Self::Annotated(photo.present.iter().map(object).collect())
    }

    /// A model's list has none until names are looked for in it.
    pub fn categories(&self) -> Vec<&String> {
        match self {
            Self::Annotated(objects) => objects.iter().map(|object| &object.category).collect(),
            Self::Listed { .. } => Vec::new(),
        }
    }

    pub fn model(&self) -> Option<&str> {
        match self {
            Self::Annotated(_) => None,
            Self::Listed { model, .. } => Some(model),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SetObjects {
    pub names: Names,
    /// By the photos' names.
    pub photos: BTreeMap<String, Seen>,
}

impl SetObjects {
    /// Prepares to count the objects that are annotated, or else those that models have listed. The two are
    /// never mixed. It also returns each photo's place for [`Tallier::read`].
    pub(crate) fn tallier(&self, by_model: bool) -> (Tallier, HashMap<&str, usize>) {
        let finder = self.names.finder();
        let objects = |seen: &Seen| match seen {
            Seen::Annotated(objects) => objects.clone(),
            Seen::Listed { list, .. } => {
                let mut mentions = Vec::new();
                let list = composed(list);
                finder.find(&list, &mut mentions);
                // A heading, as in “People: none”, is not a thing that was seen.
                mentions.retain(|mention| {
                    !list[mention.range.end..]
                        .trim_start_matches('*')
                        .starts_with(':')
                });
                let categories = mentions
                    .iter()
                    .filter_map(|mention| self.names.category(mention.line))
                    .unique();
                categories
                    .map(|category| Object {
                        category: category.into(),
                        count: None,
                        size: None,
                        boxes: Vec::new(),
                    })
                    .collect()
            }
        };
        let of_source = self
            .photos
            .iter()
            .filter(|(_, seen)| seen.model().is_some() == by_model);
        let (names, photos): (Vec<&str>, Vec<Vec<Object>>) = of_source
            .map(|(name, seen)| (name.as_str(), objects(seen)))
            .unzip();
        let categories = photos
            .iter()
            .flatten()
            .map(|object| object.category.clone())
            .sorted()
            .dedup()
            .collect_vec();
        let mut annotated = Annotated::new(categories.clone());
        for objects in photos {
            let mut photo = AnnotatedPhoto::default();
            for Object {
                category,
                count,
                size,
                boxes,
            } in objects
            {
                let category = categories.partition_point(|known| *known < category);
                photo.present.push(Present {
                    category,
                    count,
                    size,
                });
                photo
                    .boxes
                    .extend(boxes.into_iter().map(|outline| (category, outline)));
            }
            annotated.photos.push(photo);
        }
        (
            Tallier::new(annotated, self.names.clone()),
            names.into_iter().zip(0..).collect(),
        )
    }
}

/// A photo to show with one category's boxes.
pub struct OutlinedPhoto {
    pub name: String,
    /// An audit may not have found its photo.
    pub digest: Option<Digest>,
    /// Absent in an audit.
    pub image: Option<ImageId>,
    pub boxes: Vec<Outline>,
    pub captions: Vec<OutlinedCaption>,
}

pub struct OutlinedCaption {
    /// Absent in an audit.
    pub condition: Option<String>,
    pub text: String,
    pub is_named: bool,
}

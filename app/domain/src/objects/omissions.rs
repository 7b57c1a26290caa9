//! How often captions name and count what is in their photos, in a form that adds up across parts of a corpus.

use std::collections::BTreeMap;
use std::iter::{Sum, repeat_n};
use std::ops::Add;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Names, Outline, Size};
use crate::audit::{Example, Reservoir};
use crate::parse::Invalid;
use crate::stats::interval::{self, Cluster, Interval};
use crate::stats::real;
use crate::words::plural;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Omissions {
    pub(super) names: Names,
    pub all: Naming,
    pub sizes: BTreeMap<Size, Naming>,
    pub categories: BTreeMap<String, Naming>,
    /// By the number of a category's boxes in the photo.
    pub by_count: BTreeMap<usize, Counting>,
    pub crowds: Counting,
    /// The captions whose photos the annotation file has, and the others.
    pub captions: usize,
    pub captions_without_photo: usize,
    /// By category. Only an audit that draws a sample has any.
    #[serde(default)]
    pub examples: BTreeMap<String, Reservoir<Unnamed>>,
}

/// A caption that does not name a category in its photo.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Unnamed {
    pub caption: Example,
    pub boxes: Vec<Outline>,
}

impl Omissions {
    pub fn merge(&mut self, other: Self) -> Result<(), Invalid> {
        if self.names != other.names {
            return Err(Invalid(
                "its objects were looked for under other names".into(),
            ));
        }
        self.all.merge(other.all);
        for (size, naming) in other.sizes {
            self.sizes.entry(size).or_default().merge(naming);
        }
        for (category, naming) in other.categories {
            self.categories.entry(category).or_default().merge(naming);
        }
        for (count, more) in other.by_count {
            self.add_counting(Some(count), more);
        }
        self.add_counting(None, other.crowds);
        self.add_examples(other.examples);
        self.captions += other.captions;
        self.captions_without_photo += other.captions_without_photo;
        Ok(())
    }

    /// Refuses an audit that has no caption of an annotated photo, and warns of those of other photos.
    pub fn check_coverage(&self) -> Result<Option<String>, Invalid> {
        if self.captions == 0 {
            return Err(Invalid("no caption is of a photo in the file of objects. The corpus must give each caption’s photo by the name that it has there".into()));
        }
        Ok(self.uncovered())
    }

    pub fn uncovered(&self) -> Option<String> {
        (self.captions_without_photo > 0).then(|| {
            format!(
                "The file of objects lacks the photos of {}.",
                plural(self.captions_without_photo, "caption")
            )
        })
    }

    pub(super) fn add_examples(
        &mut self,
        more: impl IntoIterator<Item = (String, Reservoir<Unnamed>)>,
    ) {
        for (category, sample) in more {
            match self.examples.get_mut(&category) {
                Some(known) => known.merge(sample),
                None => drop(self.examples.insert(category, sample)),
            }
        }
    }

    pub(super) fn add_counting(&mut self, count: Option<usize>, more: Counting) {
        let sum = match count {
            Some(count) => self.by_count.entry(count).or_default(),
            None => &mut self.crowds,
        };
        *sum = *sum + more;
    }

    /// Adds up the categories that have two or more boxes. A crowd has no number to agree with, and is left out.
    pub fn two_or_more(&self) -> Counting {
        self.by_count
            .range(2..)
            .map(|(_, &counting)| counting)
            .sum()
    }
}

/// The chances that captions had to name something, and how many they took. A chance is one caption and one
/// category in its photo. It keeps the number of photos by their chances and then by those taken, since
/// captions of one photo are alike.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Naming {
    photos: BTreeMap<usize, BTreeMap<usize, usize>>,
    /// Each worker's chances, and those that they took. A corpus names no workers.
    #[serde(skip)]
    workers: Vec<(usize, usize)>,
}

struct AlikePhotos {
    present: usize,
    named: usize,
    photos: usize,
}

impl Naming {
    pub(super) fn add_photos(&mut self, present: usize, named: usize, photos: usize) {
        if present > 0 {
            *self
                .photos
                .entry(present)
                .or_default()
                .entry(named)
                .or_default() += photos;
        }
    }

    pub(super) fn add_worker(&mut self, present: usize, named: usize) {
        if present > 0 {
            self.workers.push((present, named));
        }
    }

    fn merge(&mut self, other: Self) {
        for (present, by_named) in other.photos {
            for (named, photos) in by_named {
                self.add_photos(present, named, photos);
            }
        }
    }

    fn alike(&self) -> impl Iterator<Item = AlikePhotos> {
        self.photos.iter().flat_map(|(&present, by_named)| {
            by_named.iter().map(move |(&named, &photos)| AlikePhotos {
                present,
                named,
                photos,
            })
        })
    }

    pub fn photos(&self) -> usize {
        self.alike().map(|alike| alike.photos).sum()
    }

    pub fn present(&self) -> usize {
        self.alike().map(|alike| alike.present * alike.photos).sum()
    }

    pub fn named(&self) -> usize {
        self.alike().map(|alike| alike.named * alike.photos).sum()
    }

    pub fn share(&self) -> Option<f64> {
        (self.present() > 0).then(|| real(self.named()) / real(self.present()))
    }

    /// Returns the 95% interval that holds both the one by photo and the one by worker. One photo says nothing of how photos differ.
    pub fn interval(&self) -> Option<Interval> {
        let clusters = self
            .alike()
            .flat_map(|alike| {
                repeat_n(
                    Cluster::of_trues(alike.present, real(alike.named)),
                    alike.photos,
                )
            })
            .collect_vec();
        let of =
            |clusters: &[Cluster]| (clusters.len() > 1).then(|| interval::clustered(clusters, 1.0));
        let by_photo = of(&clusters)?;
        let workers = self
            .workers
            .iter()
            .map(|&(present, named)| Cluster::of_trues(present, real(named)));
        let by_worker = of(&workers.collect_vec()).unwrap_or(by_photo);
        Some(Interval {
            low: by_photo.low.min(by_worker.low),
            high: by_photo.high.max(by_worker.high),
        })
    }
}

/// How the captions of some photos count one category in each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counting {
    /// A photo stands here once for each such category.
    pub in_photos: usize,
    /// The captions of those photos, those that put a number to the category, and those whose number is that of its boxes.
    pub present: usize,
    pub counted: usize,
    pub agreeing: usize,
}

impl Add for Counting {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            in_photos: self.in_photos + other.in_photos,
            present: self.present + other.present,
            counted: self.counted + other.counted,
            agreeing: self.agreeing + other.agreeing,
        }
    }
}

impl Sum for Counting {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Add::add)
    }
}

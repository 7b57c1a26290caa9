//! Compares two conditions on the photos that both have captions of. This serves where their workers
//! cannot be permuted: one of them has a single author, or they are from different studies.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use itertools::Itertools;

use super::rate::{HitCounts, TypeResult, WorkerHits, true_interval};
use crate::author::Author;
use crate::stats::mover::{self, Estimate};
use crate::stats::permutation::{self, Stratum};

/// One caption of a photo.
#[derive(Clone, Debug)]
pub struct PhotoCaption {
    pub author: Author,
    /// This holds its hit of each type, or none, in the lexicon's order.
    pub types: Vec<HitCounts>,
}

/// A condition's captions, by something that tells one photo from another.
pub type CaptionsByPhoto = BTreeMap<String, Vec<PhotoCaption>>;

/// One of the two conditions.
#[derive(Clone, Debug)]
pub struct Side {
    pub captions: CaptionsByPhoto,
    /// It is not the work of workers, but of a model or of a file that names no more than one author.
    pub has_single_author: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum PhotoTest {
    /// Captions are permuted within photos.
    Permutation,
    /// Each side has its own interval, and the two are combined.
    Mover,
}

/// Two conditions' captions of the same photos.
#[derive(Clone, Debug)]
pub struct SharedPhotos {
    condition: Side,
    baseline: Side,
}

pub(super) struct Outcome {
    /// This is the condition's true rate less the baseline's.
    pub difference: f64,
    pub is_estimate: bool,
    /// This is `None` if a side has workers, and only one of them captioned these photos.
    pub p: Option<f64>,
}

impl SharedPhotos {
    /// Keeps the photos that both sides have, and gives each of them the same weight.
    pub fn new(mut condition: Side, mut baseline: Side) -> Self {
        condition
            .captions
            .retain(|photo, _| baseline.captions.contains_key(photo));
        baseline
            .captions
            .retain(|photo, _| condition.captions.contains_key(photo));
        condition.even_out();
        baseline.even_out();
        Self {
            condition,
            baseline,
        }
    }

    pub fn count(&self) -> usize {
        self.condition.captions.len()
    }

    pub(super) fn test(&self) -> PhotoTest {
        if self.condition.has_single_author && self.baseline.has_single_author {
            PhotoTest::Permutation
        } else {
            PhotoTest::Mover
        }
    }

    /// Returns `None` if a side has no rate on these photos.
    pub(super) fn compare(&self, type_index: usize, seed: u64) -> Option<Outcome> {
        let clusters = self.condition.clusters(type_index);
        let base_clusters = self.baseline.clusters(type_index);
        let rate = TypeResult::new(&clusters).true_rate?;
        let base_rate = TypeResult::new(&base_clusters).true_rate?;
        let can_test = (self.condition.has_single_author || clusters.len() > 1)
            && (self.baseline.has_single_author || base_clusters.len() > 1);
        let p = match self.test() {
            PhotoTest::Permutation => permutation::p_value(self.strata(type_index), seed),
            PhotoTest::Mover => can_test.then(|| {
                mover::p_value(
                    Estimate {
                        share: rate.share,
                        interval_at: &|alpha| true_interval(&clusters, alpha),
                    },
                    Estimate {
                        share: base_rate.share,
                        interval_at: &|alpha| true_interval(&base_clusters, alpha),
                    },
                )
            }),
        };
        Some(Outcome {
            difference: rate.share - base_rate.share,
            is_estimate: rate.is_estimate || base_rate.is_estimate,
            p,
        })
    }

    /// Makes a stratum of each photo. Single captions change sides, since five captions together
    /// vary less than one, and could not stand in its place.
    fn strata(&self, type_index: usize) -> Vec<Stratum> {
        let sums = |captions: &[PhotoCaption]| {
            captions
                .iter()
                .map(|caption| hits_of([caption], type_index).sums())
                .collect_vec()
        };
        self.condition
            .captions
            .values()
            .zip(self.baseline.captions.values())
            .map(|(first, second)| Stratum::new(&sums(first), &sums(second)))
            .collect()
    }
}

impl Side {
    /// Keeps equally many captions of each photo. Otherwise a side with more captions of the photos
    /// that invite a type would seem to differ. Keeping the first ones is blind to what they say.
    fn even_out(&mut self) {
        let fewest = self.captions.values().map(Vec::len).min().unwrap_or(0);
        for captions in self.captions.values_mut() {
            captions.truncate(fewest);
        }
    }

    /// Groups the captions that are not independent: those of one worker, or a single author's of one photo.
    fn clusters(&self, type_index: usize) -> Vec<WorkerHits> {
        let all = self.captions.values().flatten();
        if !self.has_single_author {
            let by_author = all
                .sorted_by_key(|caption| caption.author)
                .chunk_by(|caption| caption.author);
            by_author
                .into_iter()
                .map(|(_, captions)| hits_of(captions, type_index))
                .collect()
        } else if self.captions.values().all(|captions| captions.len() == 1) {
            vec![hits_of(all, type_index)]
        } else {
            self.captions
                .values()
                .map(|captions| hits_of(captions, type_index))
                .collect()
        }
    }
}

fn hits_of<'a>(
    captions: impl IntoIterator<Item = &'a PhotoCaption>,
    type_index: usize,
) -> WorkerHits {
    let counts = captions
        .into_iter()
        .map(|caption| caption.types[type_index])
        .collect_vec();
    WorkerHits {
        captions: counts.len(),
        counts: counts.into_iter().sum(),
    }
}

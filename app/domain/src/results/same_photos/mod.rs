//! Compares two conditions on the photos that both have captions of. This serves where their workers
//! cannot be permuted: one of them has a single author, or they are from different studies.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use itertools::Itertools;

use super::hit_counts::HitCounts;
use super::measure::Measure;
use super::outcome::Outcome;
use super::tally::{Tally, Undecided};
use crate::author::Author;
use crate::stats::interval::{Interval, USUAL_ALPHA};
use crate::stats::mover::{self, Estimate};
use crate::stats::permutation::{Stratum, Test};
use crate::stats::real;

/// One caption of a photo.
#[derive(Clone, Debug)]
pub struct PhotoCaption {
    pub author: Author,
    /// This holds its hit of each type, or none, in the lexicon's order.
    pub types: Vec<HitCounts>,
    /// The same, with a hit counted once for each of its keywords' occurrences.
    pub occurrences: Vec<HitCounts>,
    pub words: usize,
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

impl SharedPhotos {
    /// Keeps the photos that both sides have.
    pub fn new(mut condition: Side, mut baseline: Side) -> Self {
        condition
            .captions
            .retain(|photo, _| baseline.captions.contains_key(photo));
        baseline
            .captions
            .retain(|photo, _| condition.captions.contains_key(photo));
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

    /// Returns `None` if the labels on these photos tell too little.
    pub(super) fn compare(&self, measure: Measure, seed: u64) -> Option<Outcome> {
        let sides = self.sides();
        let clusters = sides.map(|side| side.clusters(measure));
        let contrast = measure.contrast([&clusters[0], &clusters[1]])?;
        let assumed = contrast.difference.assumed;
        if self.test() == PhotoTest::Permutation {
            return Some(Outcome::by_permutation(
                contrast,
                measure,
                self.strata(measure, assumed),
                seed,
            ));
        }
        let can_test = (0..2).all(|side| sides[side].has_single_author || clusters[side].len() > 1);
        let [first, second] = [0, 1].map(|side| {
            clusters[side]
                .iter()
                .map(|cluster| cluster.assuming(assumed[side]))
                .collect_vec()
        });
        Some(Outcome {
            test: can_test
                .then(|| mover_test(measure, &first, &second))
                .flatten(),
            ..Outcome::untested(contrast)
        })
    }

    pub(super) fn sides(&self) -> [&Side; 2] {
        [&self.condition, &self.baseline]
    }

    /// Makes a stratum of each photo. Single captions change sides, since five captions together
    /// vary less than one, and could not stand in its place.
    fn strata(&self, measure: Measure, assumed: [Undecided; 2]) -> Vec<Stratum> {
        let sums = |captions: &[PhotoCaption], assumed: Undecided| {
            captions
                .iter()
                .map(|caption| measure.of_caption(caption).assuming(assumed).sums())
                .collect_vec()
        };
        let photos = self.condition.weighted().zip(self.baseline.weighted());
        photos
            .map(|((first, first_weight), (second, second_weight))| {
                Stratum::new(&sums(first, assumed[0]), &sums(second, assumed[1]))
                    .weighted([first_weight, second_weight])
            })
            .collect()
    }
}

fn mover_test(measure: Measure, first: &[Tally], second: &[Tally]) -> Option<Test> {
    let share = |clusters: &[Tally]| clusters.iter().copied().sum::<Tally>().share();
    // Whether a side has an interval does not depend on its level.
    measure
        .interval(first, USUAL_ALPHA)
        .and(measure.interval(second, USUAL_ALPHA))?;
    let interval = |clusters, alpha| {
        measure.interval(clusters, alpha).unwrap_or(Interval {
            low: 0.0,
            high: f64::INFINITY,
        })
    };
    let p = mover::p_value(
        Estimate {
            share: share(first)?,
            interval_at: &|alpha| interval(first, alpha),
        },
        Estimate {
            share: share(second)?,
            interval_at: &|alpha| interval(second, alpha),
        },
    );
    Some(Test::with_p(p))
}

/// Captions that are not independent of each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ClusterKey<'a> {
    Worker(Author),
    /// A single author's captions of one photo.
    Photo(&'a str),
}

impl Side {
    /// Gives each photo's captions, with the weight of one of them. Every photo weighs the same, or a
    /// side with more captions of the photos that invite a type would seem to differ. The weights add
    /// up to the number of equal captions that would be as informative.
    fn weighted(&self) -> impl Iterator<Item = (&[PhotoCaption], f64)> {
        let by_photo = self.captions.values();
        let inverses: f64 = by_photo
            .clone()
            .map(|captions| 1.0 / real(captions.len()))
            .sum();
        let of_photo = real(self.captions.len()) / inverses;
        by_photo.map(move |captions| (captions.as_slice(), of_photo / real(captions.len())))
    }

    pub(super) fn keyed_clusters(&self, measure: Measure) -> BTreeMap<ClusterKey<'_>, Tally> {
        let mut clusters: BTreeMap<_, Tally> = BTreeMap::new();
        for (photo, (captions, weight)) in self.captions.keys().zip(self.weighted()) {
            for caption in captions {
                let key = if self.has_single_author {
                    ClusterKey::Photo(photo)
                } else {
                    ClusterKey::Worker(caption.author)
                };
                let sum = clusters.entry(key).or_default();
                *sum = [*sum, measure.of_caption(caption).times(weight)]
                    .into_iter()
                    .sum();
            }
        }
        clusters
    }

    /// A single author's captions of different photos are independent, and their share has the plain interval.
    pub(super) fn clusters(&self, measure: Measure) -> Vec<Tally> {
        let clusters = self.keyed_clusters(measure).into_values();
        let is_plain = measure.is_share()
            && self.has_single_author
            && self.captions.values().all(|captions| captions.len() == 1);
        if is_plain {
            vec![clusters.sum()]
        } else {
            clusters.collect()
        }
    }
}

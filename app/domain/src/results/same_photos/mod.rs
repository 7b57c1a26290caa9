//! Compares two conditions on the photos that both have captions of. This serves where their workers
//! cannot be permuted: one of them has a single author, or they are from different studies.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use itertools::Itertools;

use super::hit_counts::HitCounts;
use super::outcome::Outcome;
use super::tally::{Difference, Tally, Undecided, true_interval};
use crate::author::Author;
use crate::stats::mover::{self, Estimate};
use crate::stats::permutation::{Stratum, Test};
use crate::stats::real;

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
    pub(super) fn compare(&self, type_index: usize, seed: u64) -> Option<Outcome> {
        let sides = [&self.condition, &self.baseline];
        let clusters = sides.map(|side| side.clusters(type_index));
        let difference =
            Difference::between([0, 1].map(|side| clusters[side].iter().copied().sum()))?;
        if self.test() == PhotoTest::Permutation {
            let strata = self.strata(type_index, difference.assumed);
            return Some(Outcome::by_permutation(difference, strata, seed));
        }
        let can_test = (0..2).all(|side| sides[side].has_single_author || clusters[side].len() > 1);
        let [first, second] = [0, 1].map(|side| {
            let assumed = |cluster: &Tally| cluster.assuming(difference.assumed[side]);
            clusters[side].iter().map(assumed).collect_vec()
        });
        Some(Outcome {
            test: can_test.then(|| mover_test(&first, &second)).flatten(),
            ..Outcome::untested(difference)
        })
    }

    /// Makes a stratum of each photo. Single captions change sides, since five captions together
    /// vary less than one, and could not stand in its place.
    fn strata(&self, type_index: usize, assumed: [Undecided; 2]) -> Vec<Stratum> {
        let sums = |captions: &[PhotoCaption], assumed: Undecided| {
            captions
                .iter()
                .map(|caption| caption.tally(type_index).assuming(assumed).sums())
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

fn mover_test(first: &[Tally], second: &[Tally]) -> Option<Test> {
    let share = |clusters: &[Tally]| clusters.iter().copied().sum::<Tally>().share();
    let p = mover::p_value(
        Estimate {
            share: share(first)?,
            interval_at: &|alpha| true_interval(first, alpha),
        },
        Estimate {
            share: share(second)?,
            interval_at: &|alpha| true_interval(second, alpha),
        },
    );
    Some(Test::with_p(p))
}

impl PhotoCaption {
    fn tally(&self, type_index: usize) -> Tally {
        Tally::new(1, self.types[type_index])
    }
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

    /// Groups the captions that are not independent: those of one worker, or a single author's of one photo.
    fn clusters(&self, type_index: usize) -> Vec<Tally> {
        let weighted = |caption: &PhotoCaption, weight| caption.tally(type_index).times(weight);
        if !self.has_single_author {
            let mut by_author: BTreeMap<Author, Vec<Tally>> = BTreeMap::new();
            for (captions, weight) in self.weighted() {
                for caption in captions {
                    by_author
                        .entry(caption.author)
                        .or_default()
                        .push(weighted(caption, weight));
                }
            }
            return by_author
                .into_values()
                .map(|tallies| tallies.into_iter().sum())
                .collect();
        }
        let by_photo = self.weighted().map(|(captions, weight)| {
            captions
                .iter()
                .map(|caption| weighted(caption, weight))
                .sum::<Tally>()
        });
        if self.captions.values().all(|captions| captions.len() == 1) {
            vec![by_photo.sum()]
        } else {
            by_photo.collect()
        }
    }
}

//! Which captions change sides together when two conditions' texts are compared.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{TextCaption, TextEvidence};
use crate::author::Author;
use crate::results::Results;
use crate::results::pair::exchangeable_groups;
use crate::stats::permutation::{self, SIGNIFICANCE, Sums};

/// For each side, its units, each with its captions' places.
pub(super) type Stratum = [Vec<Vec<usize>>; 2];

impl TextEvidence {
    /// Lists each condition that has captions with the baseline, if that is the study's own and has some too.
    pub(super) fn pairs(&self, results: &Results) -> Vec<[usize; 2]> {
        let with_captions = self
            .conditions
            .iter()
            .positions(|captions| !captions.is_empty())
            .collect_vec();
        let baseline = results
            .baseline
            .filter(|baseline| with_captions.contains(baseline));
        itertools::iproduct!(with_captions, baseline)
            .filter(|(index, baseline)| index != baseline)
            .map(Into::into)
            .collect()
    }
}

/// Returns the strata that have both sides. There are none if a side with workers has only one.
pub(super) fn arrange(
    results: &Results,
    pair: [usize; 2],
    captions: [&[&TextCaption]; 2],
) -> Vec<Stratum> {
    let sides = pair.map(|index| &results.conditions[index]);
    let is_single = sides.map(|side| side.counts.has_single_author());
    let by_author = captions.map(|side| places_by(side, |caption| caption.author));
    if (0..2).any(|side| !is_single[side] && by_author[side].len() < 2) {
        return Vec::new();
    }
    let mut strata: Vec<Stratum> = if is_single == [false; 2] {
        let groups = exchangeable_groups(sides).into_iter();
        groups
            .map(|group| {
                [0, 1].map(|side| {
                    group[side]
                        .iter()
                        .filter_map(|worker| by_author[side].get(&worker.author).cloned())
                        .collect()
                })
            })
            .collect()
    } else {
        let [first, second] =
            captions.map(|side| places_by(side, |caption| caption.photo.as_str()));
        let shared = first
            .iter()
            .filter_map(|(photo, own)| Some([own.as_slice(), second.get(photo)?.as_slice()]));
        match is_single.iter().position(|is_single| !is_single) {
            None => shared
                .map(|photo| photo.map(|places| places.iter().map(|&place| vec![place]).collect()))
                .collect(),
            Some(workers) => by_worker(shared, workers, captions[workers]),
        }
    };
    strata.retain(|stratum| stratum.iter().all(|side| !side.is_empty()));
    strata
}

/// Sets each worker against the single author's captions of the same photos. A photo stands with only one of
/// its workers, taken in turn, or the single author's caption would count several times.
fn by_worker<'a>(
    photos: impl Iterator<Item = [&'a [usize]; 2]>,
    side: usize,
    captions: &[&TextCaption],
) -> Vec<Stratum> {
    let mut pairs: BTreeMap<Author, [Vec<usize>; 2]> = BTreeMap::new();
    for (turn, photo) in photos.enumerate() {
        let chosen = photo[side][turn % photo[side].len()];
        let pair = pairs.entry(captions[chosen].author).or_default();
        pair[side].push(chosen);
        pair[1 - side].extend(photo[1 - side]);
    }
    pairs
        .into_values()
        .map(|pair| pair.map(|unit| vec![unit]))
        .collect()
}

fn places_by<'a, K: Ord>(
    captions: &[&'a TextCaption],
    key: impl Fn(&'a TextCaption) -> K,
) -> BTreeMap<K, Vec<usize>> {
    let mut places: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (place, caption) in captions.iter().enumerate() {
        places.entry(key(caption)).or_default().push(place);
    }
    places
}

/// Replaces each unit's places by what `unit` makes of them and of the side that they are on.
pub(super) fn map_units<T>(
    strata: &[Stratum],
    unit: impl Fn(usize, &[usize]) -> T,
) -> Vec<[Vec<T>; 2]> {
    strata
        .iter()
        .map(|stratum| {
            [0, 1].map(|side| {
                stratum[side]
                    .iter()
                    .map(|places| unit(side, places))
                    .collect()
            })
        })
        .collect()
}

/// Tells whether there are enough arrangements for even the most extreme to be a finding.
pub(super) fn can_find_anything(strata: &[Stratum]) -> bool {
    let blank = map_units(strata, |_, _| Sums::default());
    let strata = blank
        .iter()
        .map(|[first, second]| permutation::Stratum::new(first, second));
    permutation::smallest_p(&strata.collect_vec()) < SIGNIFICANCE
}

//! The results for each kind of photo, and whether a condition's effect differs between the kinds.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::measure::Measure;
use super::same_photos::{CaptionsByPhoto, ClusterKey, SharedPhotos, Side};
use super::tally::Tally;
use super::{Certainty, Results, TypeResult, WorkerHits};
use crate::parse::Invalid;
use crate::stats::interval::Interval;
use crate::stats::permutation::holm;
use crate::stats::real;
use crate::tags::TagName;
use crate::words::{composed, grouped};

const MAX_VALUES: usize = 30;
/// The value of the photos that lack the tag.
const NO_VALUE: &str = "(none)";

/// The study's own conditions' captions, and their photos' values of one tag.
pub struct Tagged {
    tag: TagName,
    /// By the photos' names.
    values: HashMap<String, String>,
    conditions: Vec<CaptionsByPhoto>,
}

#[derive(Clone, Debug)]
pub struct TagResults {
    pub tag: TagName,
    pub cells: Vec<TagCell>,
    pub effects: Vec<TagEffect>,
}

/// One type in one condition, on the photos with one value.
#[derive(Clone, Debug)]
pub struct TagCell {
    pub value: String,
    pub condition: usize,
    pub reasoning_type: usize,
    pub captions: usize,
    pub result: TypeResult,
    /// From the baseline, on those of the photos that both have.
    pub difference: Option<f64>,
    pub interval: Option<Interval>,
}

/// The test of whether one comparison's difference is the same for every value.
#[derive(Clone, Debug)]
pub struct TagEffect {
    pub condition: usize,
    pub reasoning_type: usize,
    /// The value whose difference stands out most from that of the other photos.
    pub value: String,
    pub p: f64,
    pub p_adjusted: f64,
}

/// A condition and the baseline, on the photos with one value and on the others.
struct Split<'a> {
    value: &'a str,
    with: SharedPhotos,
    without: SharedPhotos,
}

impl Tagged {
    pub fn new(
        tag: TagName,
        values: HashMap<String, String>,
        conditions: Vec<CaptionsByPhoto>,
    ) -> Result<Self, Invalid> {
        let tagged = Self {
            tag,
            values,
            conditions,
        };
        match tagged.values_in_use().len() {
            count if count > MAX_VALUES => Err(Invalid(format!(
                "the study’s photos have {} values of “{}”, and results are given for at most {MAX_VALUES}",
                grouped(count),
                tagged.tag
            ))),
            _ => Ok(tagged),
        }
    }

    fn value_of(&self, photo: &str) -> &str {
        self.values
            .get(&*composed(photo))
            .map_or(NO_VALUE, String::as_str)
    }

    fn values_in_use(&self) -> BTreeSet<&str> {
        self.conditions
            .iter()
            .flat_map(BTreeMap::keys)
            .map(|photo| self.value_of(photo))
            .collect()
    }

    fn split<'a>(&self, results: &Results, sides: [usize; 2], value: &'a str) -> Split<'a> {
        let [with, without] = [true, false].map(|has_value| {
            let [condition, baseline] = sides.map(|index| {
                let photos = self.conditions[index]
                    .iter()
                    .filter(|(photo, _)| (self.value_of(photo) == value) == has_value);
                Side {
                    captions: photos
                        .map(|(photo, captions)| (photo.clone(), captions.clone()))
                        .collect(),
                    has_single_author: results.conditions[index].counts.has_single_author(),
                }
            });
            SharedPhotos::new(condition, baseline)
        });
        Split {
            value,
            with,
            without,
        }
    }

    pub(super) fn results(&self, results: &Results) -> TagResults {
        let types = 0..results.type_names.len();
        let mut cells = Vec::new();
        let mut effects = Vec::new();
        for (index, captions) in self
            .conditions
            .iter()
            .enumerate()
            .filter(|(_, captions)| !captions.is_empty())
        {
            let baseline = results
                .baseline
                .filter(|&baseline| baseline != index && baseline < self.conditions.len());
            let mut tests = vec![Vec::new(); types.len()];
            for value in self.values_in_use() {
                let split = baseline.map(|baseline| self.split(results, [index, baseline], value));
                for of_type in types.clone() {
                    cells.push(self.cell(captions, value, index, of_type, split.as_ref()));
                    tests[of_type].extend(
                        split
                            .as_ref()
                            .and_then(|split| Some((split.value, split.p_value(of_type)?))),
                    );
                }
            }
            effects.extend(
                tests
                    .iter()
                    .enumerate()
                    .filter_map(|(of_type, tests)| self.effect(index, of_type, tests)),
            );
        }
        let adjusted = holm(&effects.iter().map(|effect| effect.p).collect_vec());
        for (effect, p) in effects.iter_mut().zip(adjusted) {
            effect.p_adjusted = p;
        }
        cells.sort_by(|a, b| (a.reasoning_type, &a.value).cmp(&(b.reasoning_type, &b.value)));
        TagResults {
            tag: self.tag.clone(),
            cells,
            effects,
        }
    }

    fn cell(
        &self,
        captions: &CaptionsByPhoto,
        value: &str,
        condition: usize,
        of_type: usize,
        split: Option<&Split<'_>>,
    ) -> TagCell {
        let with_value = captions
            .iter()
            .filter(|(photo, _)| self.value_of(photo) == value)
            .flat_map(|(_, captions)| captions);
        let by_author = with_value
            .sorted_by_key(|caption| caption.author)
            .collect_vec();
        let workers = by_author
            .chunk_by(|a, b| a.author == b.author)
            .map(|captions| WorkerHits {
                captions: captions.len(),
                counts: captions.iter().map(|caption| caption.types[of_type]).sum(),
            });
        let measure = Measure::Occurrence(of_type);
        let contrast = split.and_then(|split| {
            let [first, second] = split.with.sides().map(|side| side.clusters(measure));
            measure
                .contrast([&first, &second])
                .filter(|contrast| contrast.difference.certainty != Certainty::AtLeast)
        });
        TagCell {
            value: value.into(),
            condition,
            reasoning_type: of_type,
            captions: by_author.len(),
            result: TypeResult::new(&workers.collect_vec()),
            difference: contrast.map(|contrast| contrast.difference.share),
            interval: contrast.and_then(|contrast| contrast.interval),
        }
    }

    /// Takes the smallest p of any value against the rest, with Bonferroni's correction.
    fn effect(&self, condition: usize, of_type: usize, tests: &[(&str, f64)]) -> Option<TagEffect> {
        let &(value, smallest) = tests.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
        // Two values give the same test twice.
        let different_tests = if self.values_in_use().len() == 2 {
            1
        } else {
            tests.len()
        };
        let p = (smallest * real(different_tests)).min(1.0);
        Some(TagEffect {
            condition,
            reasoning_type: of_type,
            value: value.into(),
            p,
            p_adjusted: p,
        })
    }
}

impl Split<'_> {
    /// Tests whether the difference between the sides is the same with the value and without it.
    fn p_value(&self, of_type: usize) -> Option<f64> {
        let measure = Measure::Occurrence(of_type);
        let [first, second] = [0, 1].map(|side| {
            Shift::new(
                &[&self.with, &self.without]
                    .map(|photos| photos.sides()[side].keyed_clusters(measure)),
            )
        });
        let (first, second) = (first?, second?);
        let variance = first.variance + second.variance;
        // These are Welch and Satterthwaite's degrees of freedom.
        let freedom = variance.powi(2)
            / (first.variance.powi(2) / first.freedom + second.variance.powi(2) / second.freedom);
        Some(
            2.0 * StudentsT::new(0.0, 1.0, freedom)
                .ok()?
                .sf((first.size - second.size).abs() / variance.sqrt()),
        )
    }
}

/// How much higher one side's rate is on the photos with a value than on the others.
struct Shift {
    size: f64,
    variance: f64,
    freedom: f64,
}

impl Shift {
    /// A worker may have photos of both kinds, so the jackknife leaves each out of both at once.
    fn new(kinds: &[BTreeMap<ClusterKey<'_>, Tally>; 2]) -> Option<Self> {
        let fewest = kinds[0].len().min(kinds[1].len());
        if fewest < 2 {
            return None;
        }
        let totals = [0, 1].map(|kind| kinds[kind].values().copied().sum::<Tally>());
        let shares = [totals[0].share()?, totals[1].share()?];
        let size = shares[0] - shares[1];
        let keys: BTreeSet<_> = kinds.iter().flat_map(BTreeMap::keys).collect();
        let moved = |key| {
            let [with, without] = [0, 1].map(|kind| {
                totals[kind]
                    .less(kinds[kind].get(key).copied().unwrap_or_default())
                    .share()
            });
            Some((with? - without? - size).powi(2))
        };
        let jackknife = keys.iter().copied().map(moved).sum::<Option<f64>>()?
            * real(keys.len() - 1)
            / real(keys.len());
        // The jackknife finds no variance where nobody wrote the type, so it is never below that of independent captions.
        let independent = |kind: usize| {
            let captions = totals[kind].size() * totals[kind].examined();
            let share = (shares[kind] * captions + 1.0) / (captions + 2.0);
            share * (1.0 - share) / captions
        };
        Some(Self {
            size,
            variance: jackknife.max(independent(0) + independent(1)),
            freedom: real(fewest - 1),
        })
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::author::{Author, AuthorKind};
    use crate::id::AuthorId;
    use crate::results::HitCounts;
    use crate::results::same_photos::PhotoCaption;
    use crate::stats::permutation::SIGNIFICANCE;

    /// Returns the share of studies of 20 workers a side that find the effect to differ between two kinds of photo.
    fn share_found(effects: [f64; 2], kind_of: fn(i64) -> usize) -> f64 {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(5);
        let finds_it = |_: &usize| {
            let mut kinds: [[CaptionsByPhoto; 2]; 2] = Default::default();
            for (side, number) in iproduct!(0..2, 0..20) {
                let own_rate = rng.random_range(0.05..0.45);
                for photo in 10 * number..10 * number + 10 {
                    let kind = kind_of(photo);
                    let is_true =
                        rng.random_bool(own_rate + if side == 0 { effects[kind] } else { 0.0 });
                    let author = Author {
                        kind: AuthorKind::Imported,
                        number,
                        id: AuthorId(number),
                    };
                    let types = vec![HitCounts {
                        true_hits: is_true.into(),
                        ..HitCounts::default()
                    }];
                    kinds[kind][side].insert(
                        photo.to_string(),
                        vec![PhotoCaption {
                            author,
                            types,
                            occurrences: Vec::new(),
                            words: 0,
                        }],
                    );
                }
            }
            let [with, without] = kinds.map(|sides| {
                let [condition, baseline] = sides.map(|captions| Side {
                    captions,
                    has_single_author: false,
                });
                SharedPhotos::new(condition, baseline)
            });
            Split {
                value: "",
                with,
                without,
            }
            .p_value(0)
            .unwrap()
                < SIGNIFICANCE
        };
        real((0..300).filter(finds_it).count()) / 300.0
    }

    #[test]
    fn an_effect_is_found_to_differ_only_where_it_does() {
        let mixed: fn(i64) -> usize = |photo| usize::from(photo % 2 == 0);
        let whole_batches: fn(i64) -> usize = |photo| usize::from(photo < 100);
        for kind_of in [mixed, whole_batches] {
            let [same, different] =
                [[0.3, 0.3], [0.0, 0.5]].map(|effects| share_found(effects, kind_of));
            assert!(same <= 0.06 && different >= 0.85, "{same} and {different}");
        }
    }
}

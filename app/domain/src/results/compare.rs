//! Compares each condition with the baseline.

use std::collections::BTreeMap;

use itertools::{Itertools, iproduct, izip};

use super::correction::{self, Adjusted, Uncorrected};
use super::measure::Measure;
use super::pair::Pair;
use super::same_photos::{PhotoTest, SharedPhotos};
use super::{Certainty, Results};
use crate::stats::interval::Interval;
use crate::stats::mover::{self, Measured};
use crate::stats::permutation::{SIGNIFICANCE, Test};

/// One condition against the baseline, for one type.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// This is an index into the results' conditions.
    pub condition: usize,
    /// This is an index into the results' types.
    pub reasoning_type: usize,
    /// This is the condition's true rate less the baseline's.
    pub difference: f64,
    pub certainty: Certainty,
    pub basis: Basis,
    /// These are `None` if a side has too few workers to test.
    pub p: Option<PValues>,
    pub interval: Option<Interval>,
    pub role: Role,
    /// In keywords of true hits for each 100 words.
    pub density: Option<Gap>,
    /// In cents of pay for each true caption. Absent unless both sides were paid and have a true caption.
    pub cost: Option<Gap>,
}

/// What a comparison may claim, which decides the others that it is corrected for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    /// The plan names it. These are corrected among themselves alone.
    Primary,
    /// These are corrected for each other and for the primary ones, as if there were no plan.
    Other,
    /// Its type was chosen from these captions, so its p proves nothing. It changes no other's.
    Exploratory,
}

/// A difference from the baseline in anything but true occurrence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    /// The condition's figure, and the baseline's.
    pub sides: [f64; 2],
    pub interval: Option<Interval>,
    pub p_adjusted: Option<f64>,
}

impl Gap {
    pub fn difference(self) -> f64 {
        self.sides[0] - self.sides[1]
    }

    pub fn is_significant(self) -> bool {
        self.p_adjusted.is_some_and(|p| p < SIGNIFICANCE)
    }
}

/// How much one condition's workers wrote and how long they took, against the baseline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effort {
    pub condition: usize,
    pub words: Option<Gap>,
    /// For each batch.
    pub seconds: Option<Gap>,
}

/// What a comparison rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    Workers,
    SharedPhotos {
        photos: usize,
        test: PhotoTest,
    },
    /// It would be on the same photos, but the sides share none, or none whose hits are judged. The
    /// difference is then between all their captions, and has no p.
    NoSharedPhotos,
}

impl Basis {
    /// Names the unit. The comparisons of each unit are corrected together.
    pub fn unit(self) -> &'static str {
        if self == Self::Workers {
            "worker"
        } else {
            "photo"
        }
    }

    pub fn shared_photos(self) -> Option<usize> {
        match self {
            Self::SharedPhotos { photos, .. } => Some(photos),
            Self::Workers | Self::NoSharedPhotos => None,
        }
    }
}

impl Comparison {
    /// Tells whether p is under 0.05 once it is adjusted.
    pub fn is_significant(&self) -> bool {
        self.p.is_some_and(|p| p.adjusted < SIGNIFICANCE)
    }

    /// Tells whether it was tested on too few workers for any result to be significant.
    pub(super) fn could_never_be_significant(&self) -> bool {
        self.p.is_some_and(|p| p.smallest_adjusted >= SIGNIFICANCE)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PValues {
    pub uncorrected: f64,
    /// After the step-down across types, and times the conditions that are compared by the same unit.
    pub adjusted: f64,
    /// After Holm's correction for all the tests of the same unit.
    pub holm: f64,
    /// What `adjusted` could be at the least, whatever these workers had written.
    smallest_adjusted: f64,
}

/// Makes the comparisons of a study's results.
pub(super) struct Comparer<'a> {
    results: &'a Results,
    pairs: Vec<Pair<'a>>,
}

/// Gaps by their conditions, and their types if they have any.
type Gaps = BTreeMap<(usize, Option<usize>), Gap>;

impl<'a> Comparer<'a> {
    /// The conditions whose indices are in `by_photo` are compared with the baseline on those photos.
    pub fn new(results: &'a Results, by_photo: &'a BTreeMap<usize, SharedPhotos>) -> Self {
        let conditions = &results.conditions;
        let others = iproduct!(results.baseline, 0..conditions.len())
            .filter(|(baseline, index)| baseline != index);
        let pair = |(baseline, index): (usize, usize)| {
            Pair::new(
                index,
                &conditions[index],
                &conditions[baseline],
                by_photo.get(&index),
            )
        };
        Self {
            results,
            pairs: others.map(pair).collect(),
        }
    }

    /// Compares every other condition with the baseline, for each type of which the labels tell enough.
    pub fn comparisons(&self) -> Vec<Comparison> {
        let all = self.for_each_type(Measure::Occurrence);
        let role = |one: &Uncorrected| self.role(one);
        let planned_conditions = self
            .results
            .plan
            .primary
            .iter()
            .unique_by(|planned| planned.condition.to_lowercase())
            .count();
        // A primary comparison that has no test yet keeps its share of the 5%.
        let tested = all
            .iter()
            .filter(|one| role(one) == Role::Primary && one.outcome.test.is_some())
            .count();
        let planned_conditions =
            planned_conditions + self.results.plan.primary.len().saturating_sub(tested);
        let primary = correction::step_down(
            &all,
            |one| role(one) == Role::Primary,
            Some(planned_conditions),
        );
        let adjusted = primary
            .into_iter()
            .zip(self.adjusted_without_plan(&all))
            .map(|(primary, other)| primary.or(other));
        let densities = self.gaps(&self.for_each_type(Measure::Density), |one| {
            times(one, 100.0)
        });
        let terms = self.results.terms;
        let costs = self.gaps(
            &self.for_each_type(|of_type| Measure::TruesPerPay(of_type, terms)),
            inverse,
        );
        let comparison = |(one, adjusted, holm): (&Uncorrected, Option<Adjusted>, Option<f64>)| {
            let contrast = one.outcome.contrast;
            let p = |test: &Test| {
                Some(PValues {
                    uncorrected: test.p,
                    adjusted: adjusted?.p,
                    holm: holm?,
                    smallest_adjusted: adjusted?.smallest,
                })
            };
            let key = (one.condition, one.reasoning_type);
            Some(Comparison {
                condition: one.condition,
                reasoning_type: one.reasoning_type?,
                difference: contrast.difference.share,
                certainty: contrast.difference.certainty,
                basis: one.basis,
                p: one.outcome.test.as_ref().and_then(p),
                interval: contrast.interval,
                role: role(one),
                density: densities.get(&key).copied(),
                cost: costs.get(&key).copied(),
            })
        };
        izip!(&all, adjusted, correction::holm(&all))
            .filter_map(comparison)
            .collect()
    }

    pub fn efforts(&self) -> Vec<Effort> {
        let [words, seconds] = [Measure::Length, Measure::Time].map(|measure| {
            let all = self
                .pairs
                .iter()
                .filter_map(|pair| self.compare(pair, measure, None));
            self.gaps(&all.collect_vec(), |one| times(one, 1.0))
        });
        let effort = |pair: &Pair<'_>| {
            let [words, seconds] =
                [&words, &seconds].map(|gaps| gaps.get(&(pair.condition, None)).copied());
            words.or(seconds).map(|_| Effort {
                condition: pair.condition,
                words,
                seconds,
            })
        };
        self.pairs.iter().filter_map(effort).collect()
    }

    fn compare(
        &self,
        pair: &Pair<'_>,
        measure: Measure,
        reasoning_type: Option<usize>,
    ) -> Option<Uncorrected> {
        let (basis, outcome) = pair.compare(measure, self.results.choices.seed)?;
        Some(Uncorrected {
            condition: pair.condition,
            reasoning_type,
            basis,
            outcome,
        })
    }

    fn for_each_type(&self, measure: impl Fn(usize) -> Measure) -> Vec<Uncorrected> {
        let all = iproduct!(&self.pairs, 0..self.results.type_names.len());
        all.filter_map(|(pair, of_type)| self.compare(pair, measure(of_type), Some(of_type)))
            .collect()
    }

    fn role(&self, one: &Uncorrected) -> Role {
        one.reasoning_type.map_or(Role::Other, |of_type| {
            self.results.role(one.condition, of_type)
        })
    }

    fn adjusted_without_plan(&self, all: &[Uncorrected]) -> Vec<Option<Adjusted>> {
        let [usual, exploratory] = [false, true].map(|wanted| {
            correction::step_down(
                all,
                |one| (self.role(one) == Role::Exploratory) == wanted,
                None,
            )
        });
        usual
            .into_iter()
            .zip(exploratory)
            .map(|(usual, exploratory)| usual.or(exploratory))
            .collect()
    }

    /// Corrects one measure's tests, and has `gap` put each in its unit. A side with only bounds gives none.
    fn gaps(&self, all: &[Uncorrected], gap: impl Fn(&Uncorrected) -> Option<Gap>) -> Gaps {
        let known = all.iter().zip(self.adjusted_without_plan(all));
        let known = known
            .filter(|(one, _)| one.outcome.contrast.difference.certainty != Certainty::AtLeast);
        let entry = |(one, adjusted): (&Uncorrected, Option<Adjusted>)| {
            Some((
                (one.condition, one.reasoning_type),
                Gap {
                    p_adjusted: adjusted.map(|adjusted| adjusted.p),
                    ..gap(one)?
                },
            ))
        };
        known.filter_map(entry).collect()
    }
}

fn times(one: &Uncorrected, factor: f64) -> Option<Gap> {
    let contrast = one.outcome.contrast;
    let sides = contrast.difference.sides.map(|side| factor * side);
    let gap = Gap {
        sides,
        interval: contrast.interval.map(|interval| interval.times(factor)),
        p_adjusted: None,
    };
    sides.iter().all(|side| side.is_finite()).then_some(gap)
}

/// Turns true captions for each cent into cents for each true caption.
fn inverse(one: &Uncorrected) -> Option<Gap> {
    let contrast = one.outcome.contrast;
    let sides = contrast.difference.sides.map(f64::recip);
    let [first, second] = [0, 1].map(|side| {
        let interval = contrast.side_intervals[side].filter(|interval| interval.low > 0.0)?;
        Some(Measured {
            value: sides[side],
            interval: Interval {
                low: interval.high.recip(),
                high: interval.low.recip(),
            },
        })
    });
    let interval = first
        .zip(second)
        .map(|(first, second)| mover::difference(first, second));
    sides.iter().all(|side| side.is_finite()).then_some(Gap {
        sides,
        interval,
        p_adjusted: None,
    })
}

//! True occurrence from people's labels, made more precise by a model's predictions.
//!
//! The predictions only sort the hits into strata, and the labels say what each stratum is worth. So
//! a poor judge costs precision, and cannot bias the figure. `docs/models.md` gives the method.

mod full_labelling;
mod label_error;
#[cfg(test)]
mod tests;

use self::full_labelling::FullLabelling;
use self::label_error::LabelError;
use super::hit_counts::HitCounts;
use super::rate::TrueRate;
use super::tally::{Tally, widest_interval};
use crate::stats::interval::{self, Cluster, Interval};
use crate::stats::real;

/// A stratum with fewer labels than this is pooled with another.
const MIN_LABELS: usize = 5;

/// One author's captions, and their hits of one type by what people's labels come to.
#[derive(Clone, Copy, Debug, Default)]
pub struct JudgedHits {
    pub captions: usize,
    pub all: HitCounts,
    /// These two are parts of `all`, in which only the random sample has labels.
    pub predicted_true: HitCounts,
    pub predicted_false: HitCounts,
}

impl JudgedHits {
    /// Returns the hits that were predicted true, those predicted false, and the rest.
    fn by_prediction(&self) -> [HitCounts; 3] {
        let all = self.all.by_sample();
        let rest = |part: fn(&HitCounts) -> usize| {
            part(&all).saturating_sub(part(&self.predicted_true) + part(&self.predicted_false))
        };
        let unpredicted = HitCounts {
            true_hits: rest(|counts| counts.true_hits),
            false_hits: rest(|counts| counts.false_hits),
            unsure: rest(|counts| counts.unsure),
            unlabelled: rest(|counts| counts.unlabelled),
            ..HitCounts::default()
        };
        [self.predicted_true, self.predicted_false, unpredicted]
    }
}

/// The figures for one type, in one condition or one audit's sample.
#[derive(Clone, Debug)]
pub struct Assisted {
    pub counts: HitCounts,
    /// This many hits have a prediction that could be read.
    pub predicted: usize,
    /// This is `None` while there are hits, and people have decided none.
    pub rate: Option<TrueRate>,
    /// This many predicted hits have been decided by people, of which `agreeing` in the same way.
    pub compared: usize,
    pub agreeing: usize,
    label_error: LabelError,
    full_labelling: FullLabelling,
}

/// What it would take to bring an interval's half-width down to a margin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelsNeeded {
    About(usize),
    /// The last of the hits may or may not do it.
    PerhapsAll(usize),
    /// Even with every hit labelled, there would be too few captions or authors.
    MoreCaptions,
}

/// The hits with one or more kinds of prediction.
struct Stratum {
    /// These are places in the list that [`JudgedHits::by_prediction`] returns.
    kinds: Vec<usize>,
    counts: HitCounts,
}

impl Stratum {
    /// Returns the author's hits that are in it.
    fn part_of(&self, author: &JudgedHits) -> HitCounts {
        let by_prediction = author.by_prediction();
        self.kinds.iter().map(|&kind| by_prediction[kind]).sum()
    }

    /// Returns the values of a true hit, a false hit, and one that people have not decided.
    fn values(&self) -> [f64; 3] {
        let decided = real(self.counts.decided().max(1));
        let share = real(self.counts.true_hits) / decided;
        let weight = real(self.counts.hits()) / decided;
        [
            share + (1.0 - share) * weight,
            share - share * weight,
            share,
        ]
    }
}

impl Assisted {
    pub fn new(authors: &[JudgedHits]) -> Self {
        let by_prediction: [HitCounts; 3] = std::array::from_fn(|kind| {
            authors
                .iter()
                .map(|author| author.by_prediction()[kind])
                .sum()
        });
        let [predicted_true, predicted_false, _] = by_prediction;
        let counts: HitCounts = by_prediction.into_iter().sum();
        let captions = real(authors.iter().map(|author| author.captions).sum());
        let strata = pooled(by_prediction);
        let has_rate = captions > 0.0 && (counts.decided() > 0 || counts.hits() == 0);
        let trues: f64 = strata
            .iter()
            .map(|stratum| real(stratum.counts.hits()) * stratum.values()[2])
            .sum();
        let share = trues / captions;
        let label_error = LabelError::new(
            strata.iter().map(|stratum| stratum.counts).collect(),
            captions,
        );
        let by_author = has_rate.then(|| interval_of(authors, &strata));
        let caption_error = by_author.map_or([0.0; 2], |interval| {
            label_error.taken_from([share - interval.low, interval.high - share])
        });
        let [below, above] = added(caption_error, label_error.now());
        let rate = by_author.map(|by_author| TrueRate {
            share,
            interval: Interval {
                low: (share - below).clamp(0.0, by_author.low),
                high: (share + above).max(by_author.high).min(1.0),
            },
            is_estimate: counts.decided() < counts.hits(),
        });
        let all: HitCounts = authors.iter().map(|author| author.all).sum();
        Self {
            counts: all,
            predicted: predicted_true.hits() + predicted_false.hits(),
            rate: rate.map(|rate| within_bounds(rate, authors)),
            compared: predicted_true.decided() + predicted_false.decided(),
            agreeing: predicted_true.true_hits + predicted_false.false_hits,
            label_error,
            full_labelling: FullLabelling::new(authors, &strata),
        }
    }

    /// Returns the share of the compared hits on which the model agrees with people.
    pub fn agreement(&self) -> Option<f64> {
        (self.compared > 0).then(|| real(self.agreeing) / real(self.compared))
    }

    /// Estimates how many more of these hits people must label for a half-width of `margin`, a share.
    pub fn labels_needed(&self, margin: f64) -> Option<LabelsNeeded> {
        let interval = self.rate?.interval;
        if interval.high - interval.low <= 2.0 * margin {
            return Some(LabelsNeeded::About(0));
        }
        let unlabelled = self.counts.unlabelled;
        if unlabelled == 0 {
            return Some(LabelsNeeded::MoreCaptions);
        }
        let outlook = self.full_labelling.outlook();
        if outlook.narrowest_width > 2.0 * margin {
            return Some(LabelsNeeded::MoreCaptions);
        }
        let is_enough = |&more: &usize| {
            let [below, above] = added(outlook.likely_error, self.label_error.after(more));
            below + above <= 2.0 * margin
        };
        let more = (1..=unlabelled).find(is_enough);
        Some(more.map_or(LabelsNeeded::PerhapsAll(unlabelled), LabelsNeeded::About))
    }
}

/// Keeps an estimate from the sample within what the labels outside it leave room for.
fn within_bounds(rate: TrueRate, authors: &[JudgedHits]) -> TrueRate {
    let tallies: Vec<_> = authors
        .iter()
        .map(|author| Tally::new(author.captions, author.all))
        .collect();
    let has_others = authors
        .iter()
        .any(|author| author.all.outside_sample.hits() > 0);
    let Some(bounds) = tallies
        .iter()
        .copied()
        .sum::<Tally>()
        .bounds()
        .filter(|_| has_others)
    else {
        return rate;
    };
    let share = rate.share.clamp(bounds.low, bounds.high);
    let widest = widest_interval(&tallies, interval::USUAL_ALPHA);
    let moved = share - rate.share;
    TrueRate {
        share,
        interval: Interval {
            low: (rate.interval.low + moved).max(widest.low),
            high: (rate.interval.high + moved).min(widest.high),
        },
        ..rate
    }
}

/// Combines two independent errors, each as far as it reaches below and above an estimate.
fn added(one: [f64; 2], other: [f64; 2]) -> [f64; 2] {
    [one[0].hypot(other[0]), one[1].hypot(other[1])]
}

/// Makes a stratum of each kind of prediction, and pools those that have too few labels.
fn pooled(by_prediction: [HitCounts; 3]) -> Vec<Stratum> {
    let with_hits = by_prediction
        .into_iter()
        .enumerate()
        .filter(|(_, counts)| counts.hits() > 0);
    let mut strata: Vec<_> = with_hits
        .map(|(kind, counts)| Stratum {
            kinds: vec![kind],
            counts,
        })
        .collect();
    loop {
        strata.sort_by_key(|stratum| stratum.counts.decided());
        if strata.len() < 2 || strata[0].counts.decided() >= MIN_LABELS {
            return strata;
        }
        let smallest = strata.remove(0);
        strata[0].kinds.extend(smallest.kinds);
        strata[0].counts = [strata[0].counts, smallest.counts].into_iter().sum();
    }
}

/// Returns the usual interval by author, on the hits' values. With one author, each caption stands
/// for an author.
fn interval_of(authors: &[JudgedHits], strata: &[Stratum]) -> Interval {
    // Taking each sum for its sum of squares makes the design effect relative to captions that are
    // 0 or 1, as Wilson's interval needs. The labels' weights then widen it.
    let cluster = Cluster::of_trues;
    let clusters: Vec<_> = if let [author] = authors {
        let of_hits =
            values_of(author, strata).flat_map(|(value, hits)| std::iter::repeat_n(value, hits));
        let of_captions = of_hits.chain(std::iter::repeat(0.0)).take(author.captions);
        of_captions.map(|value| cluster(1, value)).collect()
    } else {
        let sum = |author| {
            values_of(author, strata)
                .map(|(value, hits)| value * real(hits))
                .sum()
        };
        authors
            .iter()
            .map(|author| cluster(author.captions, sum(author)))
            .collect()
    };
    interval::clustered(&clusters, 1.0)
}

/// Gives each value that the author's hits have, with the number of hits that have it.
fn values_of(author: &JudgedHits, strata: &[Stratum]) -> impl Iterator<Item = (f64, usize)> {
    strata.iter().flat_map(move |stratum| {
        let counts = stratum.part_of(author);
        stratum.values().into_iter().zip([
            counts.true_hits,
            counts.false_hits,
            counts.hits() - counts.decided(),
        ])
    })
}

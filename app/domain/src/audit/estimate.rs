//! One type's occurrence and estimated true occurrence in a corpus, or in a mix of corpora.

use crate::report::Figure;
use crate::results::{HitCounts, TrueRate};
use crate::stats::interval::Interval;
use crate::stats::real;

/// A part of a mix, with its weight.
#[derive(Clone, Copy, Debug)]
pub struct Weighted {
    pub weight: f64,
    pub estimate: Estimate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// This share of the captions holds a keyword.
    pub occurrence: f64,
    /// This is `None` until a random sample of the hits has been judged.
    pub rate: Option<TrueRate>,
    /// This spans the rates if every unsure hit were false and if every one were true.
    pub unsure_range: Option<Interval>,
    /// For one corpus, this many of its sampled hits were judged true or false.
    pub judged: Option<usize>,
    /// Some hits are true or false, though perhaps no random sample of them.
    pub has_labels: bool,
}

impl Estimate {
    /// Estimates the true occurrence from the labels of a sample of the `hits`. The occurrence is
    /// counted, so only the true-positive rate is uncertain.
    pub fn from_sample(occurrence: f64, hits: usize, labelled: HitCounts) -> Self {
        let sample = labelled.by_sample();
        let exact = |share| TrueRate {
            share,
            interval: Interval {
                low: share,
                high: share,
            },
            is_estimate: false,
        };
        let rate = match TrueRate::of_decided([sample].into_iter()) {
            _ if hits == 0 => Some(exact(0.0)),
            Some(rate) if sample.decided() == hits => Some(exact(occurrence * rate.share)),
            rate => rate.map(|rate| rate.times(occurrence)),
        };
        let share = |trues| occurrence * real(trues) / real(sample.labelled());
        let unsure_range = (sample.unsure > 0).then(|| Interval {
            low: share(sample.true_hits),
            high: share(sample.true_hits + sample.unsure),
        });
        Self {
            occurrence,
            rate,
            unsure_range,
            judged: Some(sample.decided()),
            has_labels: labelled.decided() > 0,
        }
    }

    /// Returns the weighted mean of the parts, whose weights must add up to one.
    pub fn of_mix(parts: &[Weighted]) -> Self {
        Self {
            occurrence: parts
                .iter()
                .map(|part| part.weight * part.estimate.occurrence)
                .sum(),
            rate: mixed_rate(parts),
            unsure_range: mixed_unsure_range(parts),
            judged: None,
            has_labels: parts.iter().all(|part| part.estimate.has_labels),
        }
    }

    /// Writes both percentages with two decimals, since a corpus's rates are small.
    pub fn figure(self) -> Figure {
        let percent = |share: f64| format!("{:.2}", 100.0 * share);
        let span =
            |interval: Interval| format!("{}–{}", percent(interval.low), percent(interval.high));
        let rate = match self.rate {
            Some(rate) => percent(rate.share),
            None if self.has_labels => "no random sample judged".into(),
            None => "not judged".into(),
        };
        let interval = self
            .rate
            .map(|rate| rate.interval)
            .filter(|interval| interval.low < interval.high);
        let judged = self
            .judged
            .filter(|&judged| judged > 0)
            .map(|judged| format!("{judged} judged"));
        let unsure = self
            .unsure_range
            .map(|range| format!("unsure all false or all true: {}", span(range)));
        Figure::of(format!("{} / {rate}", percent(self.occurrence)))
            .with(interval.map(span))
            .with(judged)
            .with(unsure)
    }
}

/// Returns `None` unless every part has a rate. The interval reaches as far on each side as the
/// root of the sum of the squares of the parts' distances to their ends.
fn mixed_rate(parts: &[Weighted]) -> Option<TrueRate> {
    let mut share = 0.0;
    let mut squares_below = 0.0;
    let mut squares_above = 0.0;
    let mut is_estimate = false;
    for part in parts {
        let rate = part.estimate.rate?.times(part.weight);
        share += rate.share;
        squares_below += (rate.interval.low - rate.share).powi(2);
        squares_above += (rate.interval.high - rate.share).powi(2);
        is_estimate |= rate.is_estimate;
    }
    let interval = Interval {
        low: share - squares_below.sqrt(),
        high: share + squares_above.sqrt(),
    };
    Some(TrueRate {
        share,
        interval,
        is_estimate,
    })
}

/// Returns `None` if no part has an unsure hit. A part without one adds its rate to both ends.
fn mixed_unsure_range(parts: &[Weighted]) -> Option<Interval> {
    if parts
        .iter()
        .all(|part| part.estimate.unsure_range.is_none())
    {
        return None;
    }
    let mut mixed = Interval {
        low: 0.0,
        high: 0.0,
    };
    for Weighted { weight, estimate } in parts {
        if let Some(range) = estimate.unsure_range {
            mixed.low += weight * range.low;
            mixed.high += weight * range.high;
        } else {
            let share = weight * estimate.rate?.share;
            mixed.low += share;
            mixed.high += share;
        }
    }
    Some(mixed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(true_hits: usize, false_hits: usize) -> HitCounts {
        HitCounts {
            true_hits,
            false_hits,
            ..HitCounts::default()
        }
    }

    #[test]
    fn an_estimate_scales_wilsons_interval_and_a_full_count_has_none() {
        let figure = |hits, sample| {
            Estimate::from_sample(0.1, hits, sample)
                .figure()
                .to_string()
        };
        // Wilson's interval for 20 in 100 is 13.34–28.88%.
        assert_eq!(
            figure(5_000, judged(20, 80)),
            "10.00 / 2.00 (1.33–2.89; 100 judged)"
        );
        assert_eq!(figure(100, judged(20, 80)), "10.00 / 2.00 (100 judged)");
        assert_eq!(figure(100, judged(0, 0)), "10.00 / not judged");
    }

    #[test]
    fn a_mix_of_two_equal_corpora_is_surer_than_either_by_the_root_of_two() {
        let part = |weight, estimate| Weighted { weight, estimate };
        let figure = |parts: [Weighted; 2]| Estimate::of_mix(&parts).figure().to_string();
        let estimate = Estimate::from_sample(0.1, 5_000, judged(20, 80));
        assert_eq!(
            figure([part(0.5, estimate), part(0.5, estimate)]),
            "10.00 / 2.00 (1.53–2.63)"
        );
        let unjudged = Estimate::from_sample(0.3, 5_000, judged(0, 0));
        assert_eq!(
            figure([part(0.75, estimate), part(0.25, unjudged)]),
            "15.00 / not judged"
        );
    }
}

//! For one condition and type, the share of captions with a true occurrence.

use super::hit_counts::HitCounts;
use super::tally::{Tally, true_interval};
use crate::stats::interval::{self, Cluster, Interval};
use crate::stats::real;

/// One worker's number of captions, and their hits of one type.
#[derive(Clone, Copy, Debug)]
pub struct WorkerHits {
    pub captions: usize,
    pub counts: HitCounts,
}

impl WorkerHits {
    pub(super) fn tally(self) -> Tally {
        Tally::new(self.captions, self.counts)
    }
}

/// The share of captions with a true occurrence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrueRate {
    pub share: f64,
    pub interval: Interval,
    /// Not every hit is decided, so this is occurrence × true-positive rate.
    pub is_estimate: bool,
}

impl TrueRate {
    /// Estimates the share of hits that are true, taking each worker's decided hits in the random
    /// sample as a sample of more.
    pub fn of_decided(workers: impl Iterator<Item = HitCounts> + Clone) -> Option<Self> {
        let workers = workers.map(HitCounts::by_sample);
        let all: HitCounts = workers.clone().sum();
        let clusters: Vec<_> = workers
            .filter(|counts| counts.decided() > 0)
            .map(|counts| Cluster::of_trues(counts.decided(), real(counts.true_hits)))
            .collect();
        (all.decided() > 0).then(|| Self {
            share: real(all.true_hits) / real(all.decided()),
            interval: interval::clustered(&clusters, 1.0),
            is_estimate: true,
        })
    }

    pub fn times(self, factor: f64) -> Self {
        Self {
            share: self.share * factor,
            interval: self.interval.times(factor),
            ..self
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TypeResult {
    pub counts: HitCounts,
    /// This share of the captions holds a keyword. It is `None` without captions.
    pub occurrence: Option<f64>,
    /// `None` while hits are undecided, unless a random sample speaks for them.
    pub true_rate: Option<TrueRate>,
    /// The least and the most that the true share can be, while hits are undecided.
    pub bounds: Option<Interval>,
    /// This spans the shares if every unsure hit were false and if every one were true. They are
    /// the hard cases, not a random sample, so the estimate alone could mislead.
    pub unsure_range: Option<Interval>,
}

impl TypeResult {
    /// Tells whether hits have been judged, but none that can speak for the rest.
    pub fn has_only_bounds(&self) -> bool {
        self.true_rate.is_none() && self.counts.decided() > 0
    }

    /// Works out the figures for one type in one condition.
    pub fn new(workers: &[WorkerHits]) -> Self {
        let captions = real(workers.iter().map(|worker| worker.captions).sum());
        let counts: HitCounts = workers.iter().map(|worker| worker.counts).sum();
        let tallies: Vec<_> = workers.iter().map(|worker| worker.tally()).collect();
        let total: Tally = tallies.iter().copied().sum();
        let bounds = total.bounds().filter(|_| total.has_undecided());
        let sample = counts.by_sample();
        // Returns the share of true captions if this many of the sample's hits are true.
        let share_if =
            |trues: usize| real(counts.hits() * trues) / real(sample.labelled()) / captions;
        Self {
            counts,
            occurrence: (captions > 0.0).then(|| real(counts.hits()) / captions),
            true_rate: total.share().map(|share| TrueRate {
                share,
                interval: true_interval(&tallies, interval::USUAL_ALPHA),
                is_estimate: total.has_undecided(),
            }),
            bounds,
            unsure_range: bounds.filter(|_| sample.unsure > 0).map(|bounds| Interval {
                low: share_if(sample.true_hits).clamp(bounds.low, bounds.high),
                high: share_if(sample.true_hits + sample.unsure).clamp(bounds.low, bounds.high),
            }),
        }
    }
}

/// Writes a share as a percentage with one decimal.
pub fn percent(share: f64) -> String {
    format!("{:.1}", 100.0 * share)
}

impl Interval {
    /// Writes both ends as percentages, as in "38.1–65.6".
    pub fn in_percent(self) -> String {
        format!("{}–{}", percent(self.low), percent(self.high))
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::review::label::Verdict;

    fn result(true_hits: usize, false_hits: usize, unsure: usize, unlabelled: usize) -> TypeResult {
        TypeResult::new(&[WorkerHits {
            captions: 100,
            counts: HitCounts {
                true_hits,
                false_hits,
                unsure,
                unlabelled,
                ..HitCounts::default()
            },
        }])
    }

    #[test]
    fn unlabelled_hits_never_pass_for_false_ones() {
        assert_eq!(result(0, 0, 0, 60).true_rate, None);

        let partial = result(15, 5, 0, 40).true_rate.unwrap();
        let whole = result(45, 15, 0, 0).true_rate.unwrap();
        assert_eq!(
            (percent(partial.share), partial.is_estimate),
            ("45.0".into(), true)
        );
        assert_eq!(
            (percent(whole.share), whole.is_estimate),
            ("45.0".into(), false)
        );
        assert!(partial.interval.low < whole.interval.low);
        assert!(partial.interval.high > whole.interval.high);
    }

    #[test]
    fn an_estimate_reaches_no_higher_than_if_every_hit_were_true() {
        let high = |result: TypeResult| percent(result.true_rate.unwrap().interval.high);
        assert_eq!(high(result(1, 0, 0, 54)), high(result(55, 0, 0, 0)));
    }

    #[test]
    fn labels_outside_the_sample_speak_for_their_own_hits_alone() {
        let with_chosen_trues = |sample_trues: usize, sample_falses: usize| {
            let mut counts = HitCounts::default();
            counts.add(Some(Verdict::True), 20 + sample_trues);
            counts.add(Some(Verdict::False), sample_falses);
            counts.add(None, 80 - sample_trues - sample_falses);
            counts.outside_sample.add(Some(Verdict::True), 20);
            TypeResult::new(&[WorkerHits {
                captions: 100,
                counts,
            }])
        };
        let chosen = with_chosen_trues(0, 0);
        assert_eq!(chosen.true_rate, None);
        assert_eq!(chosen.bounds.unwrap().in_percent(), "20.0–100.0");
        let share = |result: TypeResult| percent(result.true_rate.unwrap().share);
        assert_eq!(share(with_chosen_trues(10, 10)), "50.0");
        assert_eq!(share(with_chosen_trues(1, 19)), "21.0");
    }

    #[test]
    fn no_hits_is_a_result_and_no_captions_is_none() {
        assert_eq!(percent(result(0, 0, 0, 0).true_rate.unwrap().share), "0.0");
        let empty = TypeResult::new(&[]);
        assert_eq!((empty.occurrence, empty.true_rate), (None, None));
    }

    #[test]
    fn unsure_hits_give_a_range() {
        assert_eq!(
            result(10, 6, 4, 0).unsure_range.unwrap().in_percent(),
            "10.0–14.0"
        );
        assert_eq!(result(10, 6, 0, 0).unsure_range, None);
    }

    /// Returns how often the interval holds the true rate, for ten workers of ten captions. A worker's chance
    /// of a hit is a uniform number to this power: the higher, the fewer workers write most hits.
    fn coverage(power: i32, labelled_share: f64) -> f64 {
        const POSITIVE_RATE: f64 = 0.8;
        let mut rng = StdRng::seed_from_u64(5);
        let mut worker = || {
            let chance = rng.random::<f64>().powi(power);
            let mut counts = HitCounts::default();
            for _ in 0..10 {
                let is_true = rng.random_bool(POSITIVE_RATE);
                let verdict = if is_true {
                    Verdict::True
                } else {
                    Verdict::False
                };
                let label = rng.random_bool(labelled_share).then_some(verdict);
                counts.add(label, rng.random_bool(chance).into());
            }
            WorkerHits {
                captions: 10,
                counts,
            }
        };
        let rates: Vec<_> = (0..2_000)
            .filter_map(|_| TypeResult::new(&[(); 10].map(|()| worker())).true_rate)
            .collect();
        let truth = POSITIVE_RATE / f64::from(power + 1);
        let holds = |rate: &&TrueRate| (rate.interval.low..=rate.interval.high).contains(&truth);
        real(rates.iter().filter(holds).count()) / real(rates.len())
    }

    #[test]
    fn the_interval_holds_the_true_rate_when_workers_differ() {
        for (power, labelled_share) in [(1, 1.0), (3, 1.0), (1, 0.3), (3, 0.5)] {
            let coverage = coverage(power, labelled_share);
            assert!(
                coverage >= 0.92,
                "{coverage} at power {power}, {labelled_share} labelled"
            );
        }
    }

    /// Ten workers often include none of the few who write a rare type, and then nothing in the sample
    /// shows how much workers differ.
    #[test]
    fn it_also_holds_a_rare_type_that_few_workers_write() {
        for labelled_share in [1.0, 0.5] {
            let coverage = coverage(8, labelled_share);
            assert!(
                coverage >= 0.92,
                "{coverage} with {labelled_share} labelled"
            );
        }
    }
}

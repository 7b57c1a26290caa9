//! For one condition and type, the share of captions with a true occurrence.

use crate::review::label::Verdict;
use crate::stats::interval::{self, Cluster, Interval};
use crate::stats::permutation::Sums;
use crate::stats::real;

/// Hits of one type, by what their labels come to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HitCounts {
    pub true_hits: usize,
    pub false_hits: usize,
    /// These are labelled unsure, or disputed.
    pub unsure: usize,
    pub unlabelled: usize,
}

impl HitCounts {
    /// Counts this many more hits with this verdict, or with none.
    pub fn add(&mut self, verdict: Option<Verdict>, hits: usize) {
        match verdict {
            Some(Verdict::True) => self.true_hits += hits,
            Some(Verdict::False) => self.false_hits += hits,
            Some(Verdict::Unsure) => self.unsure += hits,
            None => self.unlabelled += hits,
        }
    }

    pub fn hits(&self) -> usize {
        self.labelled() + self.unlabelled
    }

    pub fn labelled(&self) -> usize {
        self.decided() + self.unsure
    }

    /// Returns how many hits are true or false.
    pub fn decided(&self) -> usize {
        self.true_hits + self.false_hits
    }

    /// Scores each caption: 1 if true, `undecided` for a hit that is neither true nor false.
    fn scored(self, captions: usize, undecided: f64) -> Cluster {
        let trues = real(self.true_hits);
        let open = real(self.hits() - self.decided());
        Cluster {
            size: captions,
            sum: trues + open * undecided,
            sum_of_squares: trues + open * undecided.powi(2),
        }
    }
}

impl std::iter::Sum for HitCounts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |sum, more| Self {
            true_hits: sum.true_hits + more.true_hits,
            false_hits: sum.false_hits + more.false_hits,
            unsure: sum.unsure + more.unsure,
            unlabelled: sum.unlabelled + more.unlabelled,
        })
    }
}

/// One worker's number of captions, and their hits of one type.
#[derive(Clone, Copy, Debug)]
pub struct WorkerHits {
    pub captions: usize,
    pub counts: HitCounts,
}

impl WorkerHits {
    pub(super) fn sums(self) -> Sums {
        Sums {
            captions: real(self.captions),
            hits: real(self.counts.hits()),
            decided: real(self.counts.decided()),
            trues: real(self.counts.true_hits),
        }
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
    /// Estimates the share of hits that are true, taking each worker's decided hits as a sample of
    /// more.
    pub fn of_decided(workers: impl Iterator<Item = HitCounts> + Clone) -> Option<Self> {
        let all: HitCounts = workers.clone().sum();
        let judged = workers.filter(|counts| counts.decided() > 0);
        let clusters: Vec<_> = judged
            .map(|counts| counts.scored(counts.decided(), 0.0))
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
    /// This is `None` while there are hits and none is decided, so that unlabelled hits never pass
    /// for false ones.
    pub true_rate: Option<TrueRate>,
    /// This spans the shares if every unsure hit were false and if every one were true. They are
    /// the hard cases, not a random sample, so the estimate alone could mislead.
    pub unsure_range: Option<Interval>,
}

impl TypeResult {
    /// Works out the figures for one type in one condition.
    pub fn new(workers: &[WorkerHits]) -> Self {
        let captions = real(workers.iter().map(|worker| worker.captions).sum());
        let counts: HitCounts = workers.iter().map(|worker| worker.counts).sum();
        let hits = counts.hits();
        let decided = counts.decided();
        // This is the share of true captions if `trues` in every `judged` hits are true.
        let share_if =
            |trues: usize, judged: usize| real(hits * trues) / real(judged.max(1)) / captions;
        let has_rate = captions > 0.0 && (decided > 0 || hits == 0);
        Self {
            counts,
            occurrence: (captions > 0.0).then(|| real(hits) / captions),
            true_rate: has_rate.then(|| TrueRate {
                share: share_if(counts.true_hits, decided),
                interval: true_interval(workers, interval::USUAL_ALPHA),
                is_estimate: decided < hits,
            }),
            unsure_range: (counts.unsure > 0).then(|| Interval {
                low: share_if(counts.true_hits, counts.labelled()),
                high: share_if(counts.true_hits + counts.unsure, counts.labelled()),
            }),
        }
    }
}

/// Returns the interval of the true occurrence that misses it with the chance `alpha`.
pub(super) fn true_interval(workers: &[WorkerHits], alpha: f64) -> Interval {
    let total: HitCounts = workers.iter().map(|worker| worker.counts).sum();
    let hits = total.hits();
    let decided = total.decided();
    let positive_rate = real(total.true_hits) / real(decided.max(1));
    let examined = if hits == 0 {
        1.0
    } else {
        real(decided) / real(hits)
    };
    let clusters: Vec<_> = workers
        .iter()
        .map(|worker| worker.counts.scored(worker.captions, positive_rate))
        .collect();
    let mut interval = interval::clustered_at(&clusters, examined, alpha);
    if decided < hits {
        interval.high = interval.high.min(occurrence_interval(workers, alpha).high);
    }
    interval
}

/// Returns the interval if every hit were true. However few hits are judged, true occurrence cannot
/// lie above it.
fn occurrence_interval(workers: &[WorkerHits], alpha: f64) -> Interval {
    let cluster = |worker: &WorkerHits| {
        let all_true = HitCounts {
            true_hits: worker.counts.hits(),
            ..HitCounts::default()
        };
        all_true.scored(worker.captions, 0.0)
    };
    interval::clustered_at(&workers.iter().map(cluster).collect::<Vec<_>>(), 1.0, alpha)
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

    fn result(true_hits: usize, false_hits: usize, unsure: usize, unlabelled: usize) -> TypeResult {
        TypeResult::new(&[WorkerHits {
            captions: 100,
            counts: HitCounts {
                true_hits,
                false_hits,
                unsure,
                unlabelled,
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

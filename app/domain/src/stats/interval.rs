//! 95% intervals for a share of captions.
//!
//! One worker writes many captions in one style, so captions are not independent, and a plain
//! interval is too narrow. The interval here is Wilson's on the effective sample size.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::real;

/// A 95% interval misses the truth this often.
pub const USUAL_ALPHA: f64 = 0.05;
const UPPER_TAIL: f64 = 1.0 - USUAL_ALPHA / 2.0;

/// Until the workers show otherwise, one worker's captions are taken to be this alike. The more that
/// a few workers have written, the closer to twice this is assumed.
const PRIOR_CORRELATION: f64 = 0.2;
/// That assumption weighs as much as this many workers.
const PRIOR_WORKERS: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub fn times(self, factor: f64) -> Self {
        Self {
            low: self.low * factor,
            high: self.high * factor,
        }
    }
}

/// One worker's captions, each scored from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cluster {
    pub size: f64,
    pub sum: f64,
    pub sum_of_squares: f64,
}

impl Cluster {
    /// Stands for captions that are each 0 or 1, of which `trues` are 1.
    pub fn of_trues(size: usize, trues: f64) -> Self {
        Self {
            size: real(size),
            sum: trues,
            sum_of_squares: trues,
        }
    }
}

/// Returns how many standard errors a 95% interval reaches on each side, if the error is known.
pub fn normal_quantile() -> f64 {
    Normal::standard().inverse_cdf(UPPER_TAIL)
}

/// Does as [`normal_quantile`] for an error that is estimated, which takes a degree of freedom.
pub fn t_quantile(degrees_of_freedom: usize) -> Option<f64> {
    let distribution = StudentsT::new(0.0, 1.0, real(degrees_of_freedom)).ok()?;
    Some(distribution.inverse_cdf(UPPER_TAIL))
}

/// Returns the interval around the mean score. `examined` is the share of the evidence that has
/// been judged. Counting only that share of the captions widens the interval by at least the
/// uncertainty of the rest.
pub fn clustered(clusters: &[Cluster], examined: f64) -> Interval {
    clustered_at(clusters, examined, USUAL_ALPHA)
}

/// Does as [`clustered`], for an interval that misses the truth with the chance `alpha`.
pub fn clustered_at(clusters: &[Cluster], examined: f64, alpha: f64) -> Interval {
    let size: f64 = clusters.iter().map(|cluster| cluster.size).sum();
    // Sums of weighted labels can round to just outside the range of a share.
    let mean = (clusters.iter().map(|cluster| cluster.sum).sum::<f64>() / size).clamp(0.0, 1.0);
    let upper_tail = 1.0 - alpha / 2.0;
    let squares: f64 = clusters.iter().map(|cluster| cluster.size.powi(2)).sum();
    // A few workers who wrote most of the captions are worth no more than this many equal ones.
    let effective_workers = size * size / squares;
    match StudentsT::new(0.0, 1.0, (effective_workers - 1.0).max(1.0)) {
        Ok(t) if clusters.len() > 1 => {
            let estimate = design_effect(clusters, size, mean);
            let effect = raised_towards_prior(estimate, clusters, size, effective_workers);
            wilson(mean, size * examined / effect, t.inverse_cdf(upper_tail))
        }
        // One worker leaves no degree of freedom, and gets the plain interval.
        _ => wilson(
            mean,
            size * examined,
            Normal::standard().inverse_cdf(upper_tail),
        ),
    }
}

/// Raises an estimated design effect towards the assumed one. The estimate is too small just when it
/// matters, which is when few workers wrote the type at all.
fn raised_towards_prior(
    estimate: f64,
    clusters: &[Cluster],
    size: f64,
    effective_workers: f64,
) -> f64 {
    let evenness = effective_workers / real(clusters.len());
    let correlation = PRIOR_CORRELATION * (2.0 - evenness);
    let assumed = 1.0 + correlation * (size / effective_workers - 1.0);
    let with_true = clusters.iter().filter(|cluster| cluster.sum > 0.0).count();
    let with_other = clusters
        .iter()
        .filter(|cluster| cluster.sum < cluster.size)
        .count();
    let evidence = evenness * real(with_true.min(with_other).saturating_sub(1));
    estimate.max((PRIOR_WORKERS * assumed + evidence * estimate) / (PRIOR_WORKERS + evidence))
}

/// Returns how many times larger the mean's variance is than if captions were independent. It is at
/// least 1, and 1 where it is undefined.
fn design_effect(clusters: &[Cluster], size: f64, mean: f64) -> f64 {
    let squares: f64 = clusters.iter().map(|cluster| cluster.sum_of_squares).sum();
    let independent = squares - size * mean * mean;
    if independent < 1e-9 {
        return 1.0;
    }
    let workers = real(clusters.len());
    // A large worker draws the mean towards their own rate, which the jackknife undoes.
    let left_out =
        |cluster: &Cluster| (cluster.sum - mean * cluster.size) / (1.0 - cluster.size / size);
    let between: f64 = clusters
        .iter()
        .map(|cluster| left_out(cluster).powi(2))
        .sum();
    ((workers - 1.0) / workers * between / independent).max(1.0)
}

/// Returns Wilson's score interval for a share of `size` independent trials.
pub fn wilson(share: f64, size: f64, quantile: f64) -> Interval {
    let weight = quantile * quantile / size;
    let centre = (share + weight / 2.0) / (1.0 + weight);
    let radius = (weight * share * (1.0 - share) + weight * weight / 4.0).sqrt() / (1.0 + weight);
    Interval {
        low: (centre - radius).clamp(0.0, share),
        high: (centre + radius).clamp(share, 1.0),
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};
    use statrs::distribution::Beta;

    use super::*;

    fn workers(size: usize, trues: &[u8]) -> Vec<Cluster> {
        let cluster = |&sum: &u8| Cluster::of_trues(size, sum.into());
        trues.iter().map(cluster).collect()
    }

    fn assert_near(interval: Interval, low: f64, high: f64) {
        let error = (interval.low - low).abs().max((interval.high - high).abs());
        assert!(error < 1e-6, "{interval:?} is not [{low}, {high}]");
    }

    // The expected values are from statsmodels' `proportion_confint(method="wilson")`, with the
    // variance of a cluster-robust regression on a constant and SciPy's t quantile.

    #[test]
    fn one_worker_gets_the_plain_wilson_interval() {
        assert_near(clustered(&workers(100, &[52]), 1.0), 0.423_166, 0.615_354);
    }

    #[test]
    fn workers_who_differ_widen_it() {
        let differing = workers(10, &[0, 1, 2, 4, 5, 6, 7, 8, 9, 10]);
        assert_near(clustered(&differing, 1.0), 0.296_087, 0.736_157);
    }

    #[test]
    fn no_occurrence_still_leaves_room_above_zero() {
        // With no true caption to go by, the design effect is the assumed 2.8.
        assert_near(clustered(&workers(10, &[0; 10]), 1.0), 0.0, 0.125_328);
    }

    /// Lists evenly spaced quantiles of workers' rates, which follow a beta distribution with this
    /// mean and intraclass correlation.
    fn worker_rates(rate: f64, correlation: f64) -> Vec<f64> {
        const QUANTILES: u16 = 500;
        let weight = 1.0 / correlation - 1.0;
        if correlation == 0.0 {
            return vec![rate];
        }
        let beta = Beta::new(rate * weight, (1.0 - rate) * weight).unwrap();
        let quantile =
            |index: u16| beta.inverse_cdf((f64::from(index) + 0.5) / f64::from(QUANTILES));
        (0..QUANTILES).map(quantile).collect()
    }

    #[test]
    fn it_holds_the_true_rate_in_every_cell_of_the_grid() {
        const STUDIES: usize = 2_000;
        let designs = [(10, 10), (5, 10), (20, 5), (40, 10), (10, 30)];
        let mut rng = StdRng::seed_from_u64(11);
        for (rate, correlation) in
            itertools::iproduct!([0.02, 0.05, 0.09, 0.2, 0.4], [0.0, 0.05, 0.15, 0.37])
        {
            let rates = worker_rates(rate, correlation);
            for (authors, captions) in designs {
                let mut author = || {
                    let chance = rates[rng.random_range(0..rates.len())];
                    let sum = real((0..captions).filter(|_| rng.random_bool(chance)).count());
                    Cluster::of_trues(captions, sum)
                };
                let intervals = (0..STUDIES)
                    .map(|_| clustered(&(0..authors).map(|_| author()).collect::<Vec<_>>(), 1.0));
                let covered = intervals
                    .filter(|interval| (interval.low..=interval.high).contains(&rate))
                    .count();
                let coverage = real(covered) / real(STUDIES);
                assert!(
                    coverage >= 0.91,
                    "{coverage} for {authors}×{captions} at {rate}, correlation {correlation}"
                );
            }
        }
    }
}

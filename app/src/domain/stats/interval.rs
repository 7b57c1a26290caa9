//! 95% intervals for a share of captions.
//!
//! One worker writes many captions in one style, so captions are not independent, and a plain
//! interval is too narrow. The interval here is Wilson's on the effective sample size.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::real;

const UPPER_TAIL: f64 = 0.975;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub fn times(self, factor: f64) -> Self {
        Self { low: self.low * factor, high: self.high * factor }
    }
}

/// One worker's captions, each scored from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cluster {
    pub size: usize,
    pub sum: f64,
    pub sum_of_squares: f64,
}

/// The interval around the mean score.
///
/// `examined` is the share of the evidence that has been judged. Counting only that share of the
/// captions widens the interval by at least the uncertainty of the rest.
pub fn clustered(clusters: &[Cluster], examined: f64) -> Interval {
    let size = real(clusters.iter().map(|cluster| cluster.size).sum());
    let mean = clusters.iter().map(|cluster| cluster.sum).sum::<f64>() / size;
    let quantile = match StudentsT::new(0.0, 1.0, real(clusters.len().saturating_sub(1))) {
        Ok(t) => t.inverse_cdf(UPPER_TAIL),
        // One worker leaves no degree of freedom, and gets the plain interval.
        Err(_) => Normal::standard().inverse_cdf(UPPER_TAIL),
    };
    wilson(mean, size * examined / design_effect(clusters, size, mean), quantile)
}

/// How many times larger the mean's variance is than if captions were independent: at least 1, and
/// 1 where it is undefined.
fn design_effect(clusters: &[Cluster], size: f64, mean: f64) -> f64 {
    let squares: f64 = clusters.iter().map(|cluster| cluster.sum_of_squares).sum();
    let independent = squares - size * mean * mean;
    if clusters.len() < 2 || independent < 1e-9 {
        return 1.0;
    }
    let workers = real(clusters.len());
    let between: f64 = clusters.iter().map(|c| (c.sum - mean * real(c.size)).powi(2)).sum();
    (workers / (workers - 1.0) * between / independent).max(1.0)
}

fn wilson(share: f64, size: f64, quantile: f64) -> Interval {
    let weight = quantile * quantile / size;
    let centre = (share + weight / 2.0) / (1.0 + weight);
    let radius = (weight * share * (1.0 - share) + weight * weight / 4.0).sqrt() / (1.0 + weight);
    Interval { low: (centre - radius).clamp(0.0, share), high: (centre + radius).clamp(share, 1.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn workers(size: usize, trues: &[u8]) -> Vec<Cluster> {
        let cluster = |&sum: &u8| Cluster { size, sum: sum.into(), sum_of_squares: sum.into() };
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
        assert_near(clustered(&workers(10, &[0; 10]), 1.0), 0.0, 0.048_682);
    }
}

//! A power law, fitted by least squares on the logarithms of both axes.

use itertools::Itertools;

use super::interval::{Interval, t_quantile};
use super::real;
use crate::report::Point;

/// Two points always lie on a line, and leave nothing to estimate its error from.
pub const FEWEST_POINTS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PowerLaw {
    pub exponent: f64,
    /// This is the exponent's 95% interval.
    pub interval: Interval,
    /// This is `None` if every point has the same `y`.
    pub r_squared: Option<f64>,
    log_y_at_one: f64,
    mean_log_x: f64,
    /// Half the width of the line's 95% band, at the mean of the logarithms.
    radius_at_mean: f64,
}

impl PowerLaw {
    /// Returns `None` if there are too few points, or if all have the same `x`.
    pub fn fit(points: &[Point]) -> Option<Self> {
        if points.len() < FEWEST_POINTS || points.iter().map(|point| point.x).all_equal() {
            return None;
        }
        let logs = points
            .iter()
            .map(|point| Point {
                x: point.x.ln(),
                y: point.y.ln(),
            })
            .collect_vec();
        let sum = |term: &dyn Fn(&Point) -> f64| logs.iter().map(term).sum::<f64>();
        let is_level = points.iter().map(|point| point.y).all_equal();
        let mean_x = sum(&|log| log.x) / real(logs.len());
        // Rounding in the mean of equal numbers would give a level line a slope.
        let mean_y = if is_level {
            logs[0].y
        } else {
            sum(&|log| log.y) / real(logs.len())
        };

        let spread_x = sum(&|log| (log.x - mean_x).powi(2));
        let spread_y = sum(&|log| (log.y - mean_y).powi(2));
        let exponent = sum(&|log| (log.x - mean_x) * (log.y - mean_y)) / spread_x;
        let residual = sum(&|log| (log.y - mean_y - exponent * (log.x - mean_x)).powi(2));
        let freedom = logs.len() - 2;
        let scatter = t_quantile(freedom)? * (residual / real(freedom)).sqrt();
        let radius = scatter / spread_x.sqrt();
        Some(Self {
            exponent,
            interval: Interval {
                low: exponent - radius,
                high: exponent + radius,
            },
            r_squared: (!is_level).then(|| 1.0 - residual / spread_y),
            log_y_at_one: mean_y - exponent * mean_x,
            mean_log_x: mean_x,
            radius_at_mean: scatter / real(logs.len()).sqrt(),
        })
    }

    /// Tells whether the whole interval of the exponent is below zero.
    pub fn is_falling(&self) -> bool {
        self.interval.high < 0.0
    }

    pub fn at(&self, x: f64) -> Point {
        Point {
            x,
            y: (self.log_y_at_one + self.exponent * x.ln()).exp(),
        }
    }

    /// Returns the `x` at which the law comes to `y`. It is infinite if no number is that large.
    pub fn x_for(&self, y: f64) -> f64 {
        ((y.ln() - self.log_y_at_one) / self.exponent).exp()
    }

    /// Returns Fieller's 95% interval for [`Self::x_for`]: the stretch in which the line's band holds
    /// `y`. It has two ends only if the law is falling.
    pub fn interval_for(&self, y: f64) -> Option<Interval> {
        let rise = y.ln() - self.log_y_at_one - self.exponent * self.mean_log_x;
        let radius = self.interval.high - self.exponent;
        let steepness = self.exponent.powi(2) - radius.powi(2);
        let reach = ((rise * radius).powi(2) + steepness * self.radius_at_mean.powi(2)).sqrt();
        let end = |reach: f64| (self.mean_log_x + (self.exponent * rise + reach) / steepness).exp();
        self.is_falling().then(|| Interval {
            low: end(-reach),
            high: end(reach),
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn fit(points: &[(f64, f64)]) -> Option<PowerLaw> {
        PowerLaw::fit(&points.iter().map(|&(x, y)| Point { x, y }).collect_vec())
    }

    #[test]
    fn the_fit_is_that_of_scipys_linregress() {
        let law = fit(&[
            (1e9, 61.0),
            (4e9, 49.5),
            (3e10, 47.0),
            (2e11, 33.2),
            (9e11, 31.9),
        ])
        .unwrap();
        let found = [
            law.exponent,
            law.interval.low,
            law.interval.high,
            law.r_squared.unwrap(),
        ];
        for (found, expected) in found.into_iter().zip([
            -9.673_483_299_85e-2,
            -1.409_317_013_57e-1,
            -5.253_796_463_98e-2,
            9.417_681_854_64e-1,
        ]) {
            assert!((found - expected).abs() < 1e-7, "{found} for {expected}");
        }
        assert!(law.is_falling());
        assert!((law.at(law.x_for(10.0)).y - 10.0).abs() < 1e-9);
    }

    #[test]
    fn the_interval_for_an_x_far_away_holds_the_true_one_95_times_in_100() {
        let mut rng = StdRng::seed_from_u64(1);
        let error_at = |x: f64| 80.0 * x.powf(-0.1);
        let mut covers = || {
            let point = |power| {
                let noise: f64 = (0..12).map(|_| rng.random::<f64>() - 0.5).sum();
                let x = 10_f64.powi(power);
                (x, error_at(x) * (0.05 * noise).exp())
            };
            let law = fit(&(0..6).map(point).collect_vec()).unwrap();
            let Interval { low, high } = law.interval_for(error_at(1e12)).unwrap();
            (low..high).contains(&1e12)
        };
        let covered = (0..4_000).filter(|_| covers()).count();
        assert!((3_750..=3_850).contains(&covered), "{covered}");
    }

    #[test]
    fn level_or_scattered_points_are_not_falling() {
        let level = fit(&[(1.0, 73.3), (7.0, 73.3), (100.0, 73.3)]).unwrap();
        assert!(!level.is_falling() && level.r_squared.is_none());
        let scattered = fit(&[(1.0, 75.0), (10.0, 70.0), (100.0, 76.0), (1000.0, 69.0)]).unwrap();
        assert!(scattered.exponent < 0.0 && !scattered.is_falling());
    }

    #[test]
    fn two_points_or_one_compute_give_no_fit() {
        assert_eq!(fit(&[(1.0, 50.0), (2.0, 40.0)]), None);
        assert_eq!(fit(&[(3.0, 50.0), (3.0, 40.0), (3.0, 30.0)]), None);
    }
}

//! How small a difference between two conditions a design can detect.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::real;

/// One worker's captions are taken to be this alike, as an intraclass correlation.
pub const ASSUMED_CORRELATION: f64 = 0.1;

/// Returns the difference between two shares near one half, where it is largest, that a two-sided
/// test at 5% finds 80% of the time. The counts are of one condition. Returns `None` if no
/// difference would do.
pub fn detectable_difference(workers: usize, captions: usize) -> Option<f64> {
    let t = StudentsT::new(0.0, 1.0, real(2 * workers.checked_sub(1)?)).ok()?;
    let design_effect = 1.0 + (real(captions) / real(workers) - 1.0) * ASSUMED_CORRELATION;
    let standard_error = (2.0 * 0.25 * design_effect / real(captions)).sqrt();
    let difference = (t.inverse_cdf(0.975) + t.inverse_cdf(0.8)) * standard_error;
    // With fewer than four workers a side, even the most extreme permutation is not rare enough.
    (workers >= 4 && difference < 1.0).then_some(difference)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_matches_statsmodels_and_has_no_answer_for_too_few_workers() {
        // The expected values are
        // TTestIndPower().solve_power(nobs1=workers, alpha=0.05, power=0.8) × a worker's deviation.
        for (workers, expected) in [(10, 0.2888), (100, 0.0868)] {
            let difference = detectable_difference(workers, 10 * workers).unwrap();
            assert!((difference - expected).abs() < 0.001, "{difference}");
        }
        assert_eq!(
            [0, 1, 3].map(|workers| detectable_difference(workers, 30)),
            [None; 3]
        );
    }
}

//! The p-value among many workers, from the mean and the variance over all arrangements.
//!
//! Near its mean the difference is linear in the first condition's counts. Within a stratum those are
//! a sample without replacement, whose variance is known.

use statrs::distribution::{ContinuousCDF, Normal};

use crate::real;
use crate::stratum::Stratum;
use crate::sums::{Sides, Sums};

/// If no more workers than this account for its variance, the difference moves in visible jumps.
const FEW_WORKERS: f64 = 100.0;

/// How far the difference is taken to move from one arrangement to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Step {
    /// This keeps p from being too small, even where a few workers account for the variance.
    Cautious,
    /// This comes closest to trying the arrangements, if the workers have equally many captions.
    OneCaption,
}

pub(crate) fn p_value(strata: &[Stratum], step: Step, observed: f64) -> Option<f64> {
    let Sides { first, second } = strata.iter().map(Stratum::expected).sum();
    let mean = first.rate()? - second.rate()?;

    let mut variance = 0.0;
    let mut squared_jumps = 0.0;
    for stratum in strata.iter().filter(|stratum| stratum.workers.len() > 1) {
        // A worker who joins the first condition also leaves the second.
        let slopes =
            first.slopes().times(stratum.weights[0]) + second.slopes().times(stratum.weights[1]);
        let size = real(stratum.workers.len());
        let share = stratum.share_in_first();
        let weight = share * (1.0 - share) * size / (size - 1.0);
        let average = stratum.workers.iter().sum::<Sums>().weighted_by(slopes) / size;
        for worker in &stratum.workers {
            let effect = worker.weighted_by(slopes) - average;
            // The difference moves this far when the worker changes places with another.
            let jump = effect * size / (size - 1.0);
            variance += weight * effect.powi(2);
            squared_jumps += weight * effect.powi(2) * jump.powi(2);
        }
    }
    if variance < f64::EPSILON.powi(2) {
        return Some(1.0);
    }
    // The correction for continuity is half a step. A step is one true caption, unless so few workers
    // account for the variance that each of them is a step.
    let typical_jump = (squared_jumps / variance).sqrt();
    let is_few = step == Step::Cautious && 4.0 * variance / typical_jump.powi(2) <= FEW_WORKERS;
    let one_caption = 1.0 / first.captions + 1.0 / second.captions;
    let step = if is_few {
        typical_jump.max(one_caption)
    } else {
        one_caption
    };
    let reach = (observed - step / 2.0).max(0.0);
    let differences = Normal::new(mean, variance.sqrt()).ok()?;
    Some((differences.sf(reach) + differences.cdf(-reach)).min(1.0))
}

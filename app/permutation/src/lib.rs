//! Compares two conditions by permuting their workers. `docs/statistics.md` gives the method.
//!
//! It is a crate of its own so that debug builds can optimise it.

mod correction;
pub mod features;
mod normal;
pub mod power;
mod stratum;
mod sums;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

pub use self::correction::{holm, step_down};
use self::normal::Step;
pub use self::stratum::Stratum;
use self::sums::Sides;
pub use self::sums::Sums;

/// A difference is a finding if its adjusted p is below this.
pub const SIGNIFICANCE: f64 = 0.05;
/// With more workers than this in both conditions, the difference is taken to be normal.
pub const MANY_WORKERS: usize = 200;
/// With no more arrangements than this, all are tried. With more, this many are drawn.
const RESAMPLES: usize = 9_999;
/// Two differences that are closer than this differ only by rounding.
const ROUNDING: f64 = 1e-12;

/// The test of one type's difference.
#[derive(Clone, Debug)]
pub struct Test {
    /// The two-sided p-value.
    pub p: f64,
    /// Absent if no arrangements were tried.
    differences: Option<Standardised>,
}

/// Sizes of differences, in standard deviations over the arrangements.
#[derive(Clone, Debug)]
struct Standardised {
    observed: f64,
    /// Types that are tested on the same workers with the same seed have the same arrangements.
    by_arrangement: Vec<f64>,
}

impl Test {
    /// Stands for a test that was made without trying arrangements.
    pub fn with_p(p: f64) -> Self {
        Self {
            p,
            differences: None,
        }
    }

    fn from_gaps(observed: f64, gaps: &[Option<f64>]) -> Self {
        // An arrangement that leaves a side with no decided hit counts against the finding.
        let as_large = gaps
            .iter()
            .filter(|gap| gap.is_none_or(|gap| gap >= observed - ROUNDING));
        let known = gaps.iter().flatten();
        let squares: f64 = known.clone().map(|gap| gap * gap).sum();
        let deviation = (squares / real(known.count())).sqrt();
        let standardised = |gap: f64| if gap > ROUNDING { gap / deviation } else { 0.0 };
        Self {
            p: real(as_large.count()) / real(gaps.len()),
            differences: Some(Standardised {
                observed: standardised(observed),
                by_arrangement: gaps
                    .iter()
                    .map(|gap| gap.map_or(0.0, standardised))
                    .collect(),
            }),
        }
    }
}

/// What is compared between the arrangements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistic {
    Difference,
    /// A rate of few words varies more than one of many. Where one condition has longer captions, an
    /// arrangement that mixes them would hide that, so its difference is scaled up.
    ScaledBySize,
}

impl Statistic {
    /// Returns what an arrangement's difference is multiplied by, to stand beside the `observed` one.
    fn factor(self, arrangement: Sides, observed: Sides) -> f64 {
        match self {
            Self::Difference => 1.0,
            Self::ScaledBySize => (arrangement.precision() / observed.precision())
                .powi(2)
                .max(1.0),
        }
    }
}

/// Tests the difference in true rate. Returns `None` if a rate is not known.
pub fn test(strata: Vec<Stratum>, seed: u64) -> Option<Test> {
    test_by(Statistic::Difference, strata, seed)
}

pub fn test_by(statistic: Statistic, strata: Vec<Stratum>, seed: u64) -> Option<Test> {
    test_with(statistic, strata, seed, RESAMPLES)
}

fn test_with(
    statistic: Statistic,
    mut strata: Vec<Stratum>,
    seed: u64,
    resamples: usize,
) -> Option<Test> {
    let observed: Sides = strata.iter().map(Stratum::observed).sum();
    let gap = observed.gap()?;
    let among = |arrangements: &[Sides]| {
        let scaled = |&sides: &Sides| Some(sides.gap()? * statistic.factor(sides, observed));
        Test::from_gaps(gap, &arrangements.iter().map(scaled).collect_vec())
    };
    if arrangements(&strata) <= real(resamples) {
        return Some(among(&all_arrangements(&strata)));
    }
    let in_first: usize = strata.iter().map(Stratum::in_first).sum();
    let in_second: usize = strata.iter().map(Stratum::in_second).sum();
    if in_first.min(in_second) > MANY_WORKERS {
        let expected = strata.iter().map(Stratum::expected).sum();
        return normal::p_value(
            &strata,
            Step::Cautious,
            gap / statistic.factor(expected, observed),
        )
        .map(Test::with_p);
    }
    // A draw takes as long as the first condition is large.
    if in_first > 2 * MANY_WORKERS {
        strata.iter_mut().for_each(Stratum::swap_sides);
    }
    let mut draws = drawn_arrangements(strata, seed, resamples);
    draws.push(observed);
    Some(among(&draws))
}

/// Returns the p that the most extreme result would get from these workers.
pub fn smallest_p(strata: &[Stratum]) -> f64 {
    // With equal sides, the opposite of the most extreme arrangement is just as extreme.
    let has_equal_sides = strata
        .iter()
        .filter(|stratum| stratum.arrangements() > 1.0)
        .all(|stratum| stratum.in_first() == stratum.in_second());
    let most_extreme = if has_equal_sides { 2.0 } else { 1.0 };
    (most_extreme / arrangements(strata)).clamp(1.0 / real(RESAMPLES + 1), 1.0)
}

fn arrangements(strata: &[Stratum]) -> f64 {
    strata.iter().map(Stratum::arrangements).product()
}

fn all_arrangements(strata: &[Stratum]) -> Vec<Sides> {
    strata
        .iter()
        .fold(vec![Sides::default()], |so_far, stratum| {
            let of_stratum = stratum.all_sides();
            let pairs = so_far.iter().cartesian_product(&of_stratum);
            pairs.map(|(&earlier, &added)| earlier + added).collect()
        })
}

fn drawn_arrangements(strata: Vec<Stratum>, seed: u64, resamples: usize) -> Vec<Sides> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut draws = vec![Sides::default(); resamples];
    for stratum in strata {
        stratum.draw_into(&mut draws, &mut rng);
    }
    draws
}

#[expect(clippy::cast_precision_loss, reason = "counts are far below 2^53")]
fn real(count: usize) -> f64 {
    count as f64
}

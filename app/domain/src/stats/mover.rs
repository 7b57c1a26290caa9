//! Compares two rates by their own intervals: Zou and Donner's method of variance estimates recovery.

use super::interval::Interval;

/// A smaller p is given as this.
pub const SMALLEST_P: f64 = 1e-6;
/// This many halvings find p to five digits.
const HALVINGS: usize = 22;

/// A rate, and its interval for any chance of missing the truth.
#[derive(Clone, Copy)]
pub struct Estimate<'a> {
    pub share: f64,
    pub interval_at: &'a dyn Fn(f64) -> Interval,
}

/// A figure with its interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measured {
    pub value: f64,
    pub interval: Interval,
}

/// Returns the interval of the first figure less the second.
pub fn difference(first: Measured, second: Measured) -> Interval {
    let down = |side: Measured| side.value - side.interval.low;
    let up = |side: Measured| side.interval.high - side.value;
    let difference = first.value - second.value;
    Interval {
        low: difference - down(first).hypot(up(second)),
        high: difference + up(first).hypot(down(second)),
    }
}

/// Returns the level at which the interval of the difference just excludes zero.
pub fn p_value<'a>(first: Estimate<'a>, second: Estimate<'a>) -> f64 {
    let (higher, lower) = if first.share >= second.share {
        (first, second)
    } else {
        (second, first)
    };
    let excludes_zero = |alpha: f64| {
        let [higher, lower] = [higher, lower].map(|side| Measured {
            value: side.share,
            interval: (side.interval_at)(alpha),
        });
        difference(higher, lower).low > 0.0
    };
    let mut too_strict = SMALLEST_P;
    let mut p = 1.0_f64;
    for _ in 0..HALVINGS {
        let middle = (too_strict * p).sqrt();
        if excludes_zero(middle) {
            p = middle;
        } else {
            too_strict = middle;
        }
    }
    p
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::stats::interval::{Cluster, clustered_at};
    use crate::stats::real;

    /// Compares two sides, each of which is a list of clusters.
    fn p_of(first: &[Cluster], second: &[Cluster]) -> f64 {
        let share = |side: &[Cluster]| {
            side.iter().map(|cluster| cluster.sum).sum::<f64>()
                / side.iter().map(|cluster| cluster.size).sum::<f64>()
        };
        p_value(
            Estimate {
                share: share(first),
                interval_at: &|alpha| clustered_at(first, 1.0, alpha),
            },
            Estimate {
                share: share(second),
                interval_at: &|alpha| clustered_at(second, 1.0, alpha),
            },
        )
    }

    fn cluster(trues: usize, size: usize) -> Cluster {
        Cluster::of_trues(size, real(trues))
    }

    /// The reference is the level at which statsmodels' `confint_proportions_2indep`, by Newcombe's method, ends at zero.
    #[test]
    fn two_plain_rates_get_newcombes_p() {
        let p = p_of(&[cluster(56, 70)], &[cluster(48, 80)]);
        assert!((p - 0.008_133_1).abs() < 1e-6, "{p}");
        assert!(p_of(&[cluster(0, 70)], &[cluster(0, 80)]) > 0.9999);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_wider_gap_never_gives_a_larger_p(workers in 2..3_000_usize, trues in 30..99_usize) {
            let side = vec![cluster(3, 10); workers];
            let p = p_of(&side, &[cluster(trues, 100)]);
            prop_assert!((SMALLEST_P..=1.0).contains(&p));
            prop_assert!(p_of(&side, &[cluster(trues + 1, 100)]) <= p);
        }
    }
}

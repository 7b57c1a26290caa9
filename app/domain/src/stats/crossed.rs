//! The interval of a share whose answers depend on two things that cross, such as items and those who answer them.

use super::interval::{Cluster, Interval, clustered, normal_quantile, wilson};

/// Widens the interval that allows for the first thing by what the `second` adds to `size` independent answers.
/// That is the two-way variance of Cameron, Gelbach and Miller, taken on each side of the share.
pub fn widened(share: f64, first: Interval, second: &[Cluster], size: f64) -> Interval {
    // Nothing tells how far one person is from the others.
    if second.len() == 1 {
        return Interval {
            low: 0.0,
            high: 1.0,
        };
    }
    let second = clustered(second, 1.0);
    let independent = wilson(share, size, normal_quantile());
    let reach = |end: fn(Interval) -> f64| {
        let squared = |interval| (end(interval) - share).powi(2);
        (squared(first) + (squared(second) - squared(independent)).max(0.0)).sqrt()
    };
    Interval {
        low: (share - reach(|interval| interval.low)).max(0.0),
        high: (share + reach(|interval| interval.high)).min(1.0),
    }
}

//! Intervals for a ratio that is no share of captions, such as words for each caption.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::interval::{Interval, USUAL_ALPHA};
use super::real;

/// What one worker adds above the line, and below it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Part {
    pub sum: f64,
    pub size: f64,
}

struct Spread {
    ratio: f64,
    size: f64,
    /// By the jackknife.
    variance: f64,
    quantile: f64,
}

impl Spread {
    /// One part says nothing of how parts differ.
    fn of(parts: &[Part], alpha: f64) -> Option<Self> {
        let size: f64 = parts.iter().map(|part| part.size).sum();
        let count = parts.iter().filter(|part| part.size > 0.0).count();
        if count < 2 {
            return None;
        }
        let ratio = parts.iter().map(|part| part.sum).sum::<f64>() / size;
        let shift = |part: &Part| (part.sum - ratio * part.size) / (size - part.size);
        let squares: f64 = parts.iter().map(|part| shift(part).powi(2)).sum();
        let effective = size * size / parts.iter().map(|part| part.size.powi(2)).sum::<f64>();
        Some(Self {
            ratio,
            size,
            variance: squares * real(count - 1) / real(count),
            quantile: t_quantile(effective - 1.0, alpha)?,
        })
    }
}

/// Returns how many standard errors an interval reaches that misses with the chance `alpha`.
fn t_quantile(degrees_of_freedom: f64, alpha: f64) -> Option<f64> {
    Some(
        StudentsT::new(0.0, 1.0, degrees_of_freedom.max(1.0))
            .ok()?
            .inverse_cdf(1.0 - alpha / 2.0),
    )
}

/// Returns the t interval of a mean, such as of lengths or times.
pub fn of_amounts(parts: &[Part], alpha: f64) -> Option<Interval> {
    let Spread {
        ratio,
        variance,
        quantile,
        ..
    } = Spread::of(parts, alpha)?;
    let radius = quantile * variance.sqrt();
    Some(Interval {
        low: (ratio - radius).max(0.0),
        high: ratio + radius,
    })
}

/// Returns Poisson's score interval for a rate of events, widened as far as the parts differ. So it has a
/// width even if there was no event. `examined` is the share of the evidence that has been judged.
pub fn of_events(parts: &[Part], examined: f64, alpha: f64) -> Option<Interval> {
    let Spread {
        ratio,
        size,
        variance,
        quantile,
    } = Spread::of(parts, alpha)?;
    let dispersion = if ratio > 0.0 {
        (variance * size / ratio).max(1.0)
    } else {
        1.0
    };
    let weight = quantile * quantile * dispersion / (size * examined);
    let radius = (weight * ratio + weight * weight / 4.0).sqrt();
    Some(Interval {
        low: (ratio + weight / 2.0 - radius).max(0.0),
        high: ratio + weight / 2.0 + radius,
    })
}

/// Returns how far the 95% interval of the difference between two sides' shares reaches, from independent
/// groups that each have both sides. What a group's sides have in common then adds nothing to it.
pub fn paired_radius(groups: &[[Part; 2]]) -> Option<f64> {
    const FEWEST_GROUPS: usize = 5;
    const LARGEST_SHARE: f64 = 1.0 / 3.0;

    let total =
        |side: usize, of: fn(Part) -> f64| groups.iter().map(|group| of(group[side])).sum::<f64>();
    let [sums, sizes] = [|part: Part| part.sum, |part: Part| part.size]
        .map(|of: fn(Part) -> f64| [total(0, of), total(1, of)]);
    let count = groups
        .iter()
        .filter(|group| group.iter().any(|part| part.size > 0.0))
        .count();
    let is_large =
        |group: &[Part; 2]| (0..2).any(|side| group[side].size >= LARGEST_SHARE * sizes[side]);
    if count < FEWEST_GROUPS || groups.iter().any(is_large) {
        return None;
    }
    let moved = |group: &[Part; 2]| {
        let [first, second] = [0, 1].map(|side| {
            (group[side].sum - group[side].size * sums[side] / sizes[side])
                / (sizes[side] - group[side].size)
        });
        (first - second).powi(2)
    };
    let jackknife = groups.iter().map(moved).sum::<f64>() * real(count - 1) / real(count);
    // One more disagreement each way gives a width even where all the groups agree.
    let variance = jackknife + sizes.iter().map(|size| size.powi(-2)).sum::<f64>();
    Some(t_quantile(real(count - 1), USUAL_ALPHA)? * variance.sqrt())
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn equal_parts_give_the_usual_t_interval() {
        let parts = [8.0, 10.0, 12.0, 14.0].map(|sum| Part { sum, size: 1.0 });
        let interval = of_amounts(&parts, 0.05).unwrap();
        // The mean is 11, its standard error 1.29099, and t for three degrees of freedom 3.18245.
        assert!((interval.low - 6.8915).abs() < 1e-3 && (interval.high - 15.1085).abs() < 1e-3);
        assert_eq!(of_amounts(&parts[..1], 0.05), None);
    }

    #[test]
    fn a_paired_difference_is_covered_though_groups_and_workers_differ() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(4);
        for (scale, size) in [(1.0, 20), (0.1, 20), (0.5, 2)] {
            let covers = |_: &usize| {
                let group = |_| {
                    let of_photos = rng.random_range(0.0..0.5);
                    [0.2, 0.0].map(|effect| {
                        let rate = scale * (of_photos + effect + rng.random_range(0.0..0.2));
                        Part {
                            sum: real((0..size).filter(|_| rng.random_bool(rate)).count()),
                            size: real(size),
                        }
                    })
                };
                let groups: Vec<_> = (0..10).map(group).collect();
                let found = groups
                    .iter()
                    .map(|[first, second]| first.sum - second.sum)
                    .sum::<f64>()
                    / real(10 * size);
                (found - 0.2 * scale).abs() <= paired_radius(&groups).unwrap()
            };
            let covered = (0..400).filter(covers).count();
            assert!(covered >= 372, "{covered} of 400 at {scale}");
        }
    }

    #[test]
    fn a_rate_of_events_is_covered_though_workers_differ() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
        for rate in [0.002, 0.03] {
            let covers = |_: &usize| {
                let part = |_| {
                    let own = rate * rng.random_range(0.0..2.0);
                    let words = rng.random_range(80..200);
                    Part {
                        sum: real((0..words).filter(|_| rng.random_bool(own)).count()),
                        size: real(words),
                    }
                };
                let interval =
                    of_events(&(0..10).map(part).collect::<Vec<_>>(), 1.0, 0.05).unwrap();
                (interval.low..=interval.high).contains(&rate)
            };
            let covered = (0..400).filter(covers).count();
            assert!(covered >= 372, "{covered} of 400 at {rate}");
        }
    }
}

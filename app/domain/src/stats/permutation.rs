//! Comparing two conditions by permuting their workers, and correcting for many comparisons.

use std::ops::{Add, Mul, Sub};

use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt, SeedableRng};
use statrs::distribution::{ContinuousCDF, Normal};

use super::real;

/// With no more arrangements than this, all are tried. With more, this many are drawn.
const RESAMPLES: usize = 9_999;
/// With more workers than this in both conditions, the difference is taken to be normal.
pub const MANY_WORKERS: usize = 200;
/// If no more workers than this account for its variance, the difference moves in visible jumps.
const FEW_WORKERS: f64 = 100.0;

/// The counts of one worker or of several.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums {
    pub captions: f64,
    pub hits: f64,
    /// This counts the hits that are true or false.
    pub decided: f64,
    pub trues: f64,
}

impl Sums {
    /// Returns the share of captions that are true, if it is known. It is estimated afresh for each
    /// arrangement, so that the test allows for unlabelled hits.
    fn rate(self) -> Option<f64> {
        let is_known = self.captions > 0.0 && (self.decided > 0.0 || self.hits == 0.0);
        is_known.then(|| self.hits / self.captions * self.trues / self.decided.max(1.0))
    }

    /// Returns how much the rate rises with one more of each count.
    fn slopes(self) -> Self {
        let per_true = self.hits / self.captions / self.decided.max(1.0);
        let rate = per_true * self.trues;
        Self {
            captions: -rate / self.captions,
            hits: rate / self.hits.max(1.0),
            decided: -rate / self.decided.max(1.0),
            trues: per_true,
        }
    }

    fn times(self, factor: f64) -> Self {
        Self {
            captions: factor * self.captions,
            hits: factor * self.hits,
            decided: factor * self.decided,
            trues: factor * self.trues,
        }
    }

    /// Multiplies each count by its weight, and adds them up.
    fn weighted_by(self, weights: Self) -> f64 {
        let terms = self.combine(weights, Mul::mul);
        terms.captions + terms.hits + terms.decided + terms.trues
    }

    /// Applies an operation to each count and its counterpart in `other`.
    fn combine(self, other: Self, by: fn(f64, f64) -> f64) -> Self {
        Self {
            captions: by(self.captions, other.captions),
            hits: by(self.hits, other.hits),
            decided: by(self.decided, other.decided),
            trues: by(self.trues, other.trues),
        }
    }
}

fn sum<'a>(workers: impl IntoIterator<Item = &'a Sums>) -> Sums {
    workers.into_iter().fold(Sums::default(), |sum, worker| {
        sum.combine(*worker, Add::add)
    })
}

/// Workers who could have had each other's condition.
#[derive(Clone, Debug)]
pub struct Stratum {
    workers: Vec<Sums>,
    /// This many workers, from the first on, are in the first condition.
    in_first: usize,
}

impl Stratum {
    pub fn new(first: &[Sums], second: &[Sums]) -> Self {
        Self {
            workers: [first, second].concat(),
            in_first: first.len(),
        }
    }

    /// Returns the first condition's counts under each arrangement.
    fn all_first_sides(&self) -> Vec<Sums> {
        self.workers
            .iter()
            .combinations(self.in_first)
            .map(sum)
            .collect()
    }

    /// Adds the first condition's counts under a random arrangement to each of the `draws`.
    fn draw_into(&mut self, draws: &mut [Sums], rng: &mut impl Rng) {
        // With few arrangements, it is quicker to list them once and choose among them.
        let listed = (self.arrangements() < real(draws.len())).then(|| self.all_first_sides());
        for draw in draws {
            let first = match &listed {
                Some(sides) => sides[rng.random_range(0..sides.len())],
                None => sum(&*self.workers.partial_shuffle(rng, self.in_first).0),
            };
            *draw = draw.combine(first, Add::add);
        }
    }

    /// Makes the second condition the first. The test is two-sided, so its result stays the same.
    fn swap_sides(&mut self) {
        self.workers.rotate_left(self.in_first);
        self.in_first = self.workers.len() - self.in_first;
    }

    /// Returns the chance that any one of its workers is in the first condition.
    fn share_in_first(&self) -> f64 {
        real(self.in_first) / real(self.workers.len().max(1))
    }

    /// Returns in how many ways its workers can be divided between the conditions.
    fn arrangements(&self) -> f64 {
        statrs::function::factorial::binomial(self.workers.len() as u64, self.in_first as u64)
    }
}

/// Returns the two-sided p-value of the difference in true rate, or `None` if a rate is not known.
pub fn p_value(mut strata: Vec<Stratum>, seed: u64) -> Option<f64> {
    let all = sum(strata.iter().flat_map(|stratum| &stratum.workers));
    let gap = |first: Sums| Some((first.rate()? - all.combine(first, Sub::sub).rate()?).abs());
    let first_workers = strata
        .iter()
        .flat_map(|stratum| &stratum.workers[..stratum.in_first]);
    let observed = gap(sum(first_workers))?;
    // An arrangement that leaves a side with no decided hit counts against the finding.
    let is_as_large = |first: &Sums| gap(*first).is_none_or(|gap| gap >= observed - 1e-12);

    if strata.iter().map(Stratum::arrangements).product::<f64>() <= real(RESAMPLES) {
        let firsts = strata
            .iter()
            .map(Stratum::all_first_sides)
            .multi_cartesian_product()
            .map(|parts| sum(&parts))
            .collect_vec();
        let as_large = firsts.iter().filter(|first| is_as_large(first)).count();
        return Some(real(as_large) / real(firsts.len()));
    }

    let workers: usize = strata.iter().map(|stratum| stratum.workers.len()).sum();
    let in_first: usize = strata.iter().map(|stratum| stratum.in_first).sum();
    if in_first.min(workers - in_first) > MANY_WORKERS {
        return normal_p_value(&strata, all, observed);
    }
    // A draw takes as long as the first condition is large.
    if in_first > 2 * MANY_WORKERS {
        strata.iter_mut().for_each(Stratum::swap_sides);
    }
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut draws = vec![Sums::default(); RESAMPLES];
    for stratum in &mut strata {
        stratum.draw_into(&mut draws, &mut rng);
    }
    // The observed arrangement counts as one more draw.
    let as_large = draws.into_iter().filter(is_as_large).count();
    Some(real(as_large + 1) / real(RESAMPLES + 1))
}

/// Works out the mean and the variance of the difference over all arrangements, with nothing drawn.
///
/// Near its mean the difference is linear in the first condition's counts. Within a stratum those are
/// a sample without replacement, whose variance is known.
fn normal_p_value(strata: &[Stratum], all: Sums, observed: f64) -> Option<f64> {
    let expected = strata
        .iter()
        .map(|stratum| sum(&stratum.workers).times(stratum.share_in_first()));
    let first = sum(&expected.collect_vec());
    let second = all.combine(first, Sub::sub);
    let mean = first.rate()? - second.rate()?;
    // A worker who joins the first condition also leaves the second.
    let slopes = first.slopes().combine(second.slopes(), Add::add);

    let mut variance = 0.0;
    let mut squared_jumps = 0.0;
    for stratum in strata.iter().filter(|stratum| stratum.workers.len() > 1) {
        let size = real(stratum.workers.len());
        let share = stratum.share_in_first();
        let weight = share * (1.0 - share) * size / (size - 1.0);
        let average = sum(&stratum.workers).weighted_by(slopes) / size;
        for worker in &stratum.workers {
            let effect = worker.weighted_by(slopes) - average;
            // This is how far the difference moves when the worker changes places with another.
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
    let is_few = 4.0 * variance / typical_jump.powi(2) <= FEW_WORKERS;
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

/// Returns Holm's adjusted p-values, in the order given.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut smallest_first: Vec<_> = (0..p_values.len()).collect();
    smallest_first.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = vec![0.0; p_values.len()];
    let mut highest = 0.0f64;
    for (rank, index) in smallest_first.into_iter().enumerate() {
        highest = highest.max(p_values[index] * real(p_values.len() - rank));
        adjusted[index] = highest.min(1.0);
    }
    adjusted
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: [u8; 10] = [5, 7, 3, 6, 8, 2, 5, 4, 9, 3];
    const SECOND: [u8; 10] = [3, 4, 4, 2, 6, 1, 5, 5, 3, 2];

    /// Makes workers with ten captions each, of which these many are true.
    fn workers(trues: &[u8]) -> Vec<Sums> {
        let worker = |trues: f64| Sums {
            captions: 10.0,
            hits: trues,
            decided: trues,
            trues,
        };
        trues.iter().map(|&trues| worker(trues.into())).collect()
    }

    /// The expected values are from SciPy's `permutation_test` on the difference of means, with every arrangement.
    #[test]
    fn it_matches_scipy_within_batches_and_without() {
        let first = workers(&FIRST);
        let second = workers(&SECOND);
        let pairs = first
            .chunks(1)
            .zip(second.chunks(1))
            .map(|(a, b)| Stratum::new(a, b));
        assert_eq!(p_value(pairs.collect(), 0), Some(52.0 / 1024.0));

        let drawn = |seed| p_value(vec![Stratum::new(&first, &second)], seed).unwrap();
        assert!((drawn(1) - 0.0897).abs() < 0.01, "{}", drawn(1));
        assert_eq!(drawn(1).to_bits(), drawn(1).to_bits());
        assert_ne!(drawn(1).to_bits(), drawn(2).to_bits());
    }

    /// The expected value is from SciPy, with 200,000 resamples.
    #[test]
    fn with_many_workers_it_stays_close_to_scipy() {
        let first = workers(&[&FIRST.repeat(25)[..], &SECOND.repeat(5)].concat());
        for seed in 0..5 {
            let p = p_value(
                vec![Stratum::new(&first, &workers(&FIRST.repeat(30)))],
                seed,
            )
            .unwrap();
            assert!((p - 0.117).abs() < 0.003, "{p}");
        }
    }

    /// All of them are in the first condition, so the exact p is 2 in 2 to the power of their number.
    #[test]
    fn a_few_workers_who_write_a_rare_type_are_no_finding_among_many() {
        let pair = |trues| Stratum::new(&workers(&[trues]), &workers(&[0]));
        for (writers, trues, exact) in [(3, 1, 0.25), (4, 10, 0.125), (7, 5, 0.016)] {
            let strata = (0..300).map(|place| pair(if place < writers { trues } else { 0 }));
            let p = p_value(strata.collect(), 0).unwrap();
            assert!((p - exact).abs() < 0.01, "{p} is not {exact}");
        }
    }

    #[test]
    fn with_many_workers_and_few_labels_it_agrees_with_drawing() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(4);
        for labelled_share in [1.0, 0.3, 0.1] {
            let mut strata = Vec::new();
            for _ in 0..100 {
                let all = [(); 5].map(|()| partly_labelled(&mut rng, labelled_share));
                strata.push(Stratum::new(&all[..2], &all[2..]));
                strata.push(Stratum::new(
                    &[partly_labelled(&mut rng, labelled_share)],
                    &[],
                ));
            }
            let p = p_value(strata.clone(), 0).unwrap();
            let all = sum(strata.iter().flat_map(|stratum| &stratum.workers));
            let gap = |first: Sums| {
                (first.rate().unwrap() - all.combine(first, Sub::sub).rate().unwrap()).abs()
            };
            let observed = gap(sum(strata
                .iter()
                .flat_map(|stratum| &stratum.workers[..stratum.in_first])));
            let mut draws = vec![Sums::default(); RESAMPLES];
            for stratum in &mut strata {
                stratum.draw_into(&mut draws, &mut rng);
            }
            let by_drawing = real(
                draws
                    .into_iter()
                    .filter(|first| gap(*first) >= observed)
                    .count(),
            ) / real(RESAMPLES);
            assert!(
                (p - by_drawing).abs() < 0.03,
                "{p} is not {by_drawing} with {labelled_share} labelled"
            );
        }
    }

    fn partly_labelled(rng: &mut impl Rng, labelled_share: f64) -> Sums {
        let hits = rng.random_range(0..=10u8);
        let decided = (0..hits)
            .filter(|_| rng.random_bool(labelled_share))
            .count();
        let trues = (0..decided).filter(|_| rng.random_bool(0.6)).count();
        Sums {
            captions: 10.0,
            hits: hits.into(),
            decided: real(decided),
            trues: real(trues),
        }
    }

    #[test]
    fn equal_conditions_rarely_differ_though_workers_do_and_few_hits_are_labelled() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
        let mut worker = || [partly_labelled(&mut rng, 0.3)];
        let mut study = || {
            p_value(
                (0..7).map(|_| Stratum::new(&worker(), &worker())).collect(),
                0,
            )
        };
        let findings = (0..1_000)
            .filter_map(|_| study())
            .filter(|&p| p <= 0.05)
            .count();
        assert!((20..=65).contains(&findings), "{findings}");
    }

    /// The expected values are from statsmodels' `multipletests`.
    #[test]
    fn holm_matches_statsmodels() {
        let adjusted = holm(&[0.04, 0.001, 0.03, 0.6, 0.012]);
        assert_eq!(
            format!("{adjusted:.3?}"),
            "[0.090, 0.005, 0.090, 0.600, 0.048]"
        );
    }
}

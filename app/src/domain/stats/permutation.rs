//! Comparing two conditions by permuting their workers, and correcting for many comparisons.

use std::ops::{Add, Sub};

use itertools::Itertools;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt, SeedableRng};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::real;

/// With no more arrangements than this, all are tried. With more, this many are drawn.
const RESAMPLES: usize = 9_999;
/// Past this many workers the differences are normal, and a few draws give their spread.
const MANY_WORKERS: usize = 400;
const DRAWS_FOR_SPREAD: usize = 100;

/// The counts of one worker or of several.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums {
    pub captions: f64,
    pub hits: f64,
    /// The hits that are true or false.
    pub decided: f64,
    pub trues: f64,
}

impl Sums {
    /// It is estimated afresh for each arrangement, so that the test allows for unlabelled hits.
    fn rate(self) -> Option<f64> {
        let is_known = self.captions > 0.0 && (self.decided > 0.0 || self.hits == 0.0);
        is_known.then(|| self.hits / self.captions * self.trues / self.decided.max(1.0))
    }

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
    workers.into_iter().fold(Sums::default(), |sum, own| sum.combine(*own, Add::add))
}

/// Workers who could have had each other's condition.
#[derive(Clone, Debug)]
pub struct Stratum {
    workers: Vec<Sums>,
    /// So many, from the first on, are in the first condition.
    in_first: usize,
}

impl Stratum {
    pub fn new(first: &[Sums], second: &[Sums]) -> Self {
        Self { workers: [first, second].concat(), in_first: first.len() }
    }

    /// The first condition's counts under each arrangement.
    fn first_sides(&self) -> Vec<Sums> {
        self.workers.iter().combinations(self.in_first).map(sum).collect()
    }

    /// Adds the first condition's counts under a random arrangement to each of the `draws`.
    fn draw_into(&mut self, draws: &mut [Sums], rng: &mut impl Rng) {
        let few = (self.arrangements() < real(draws.len())).then(|| self.first_sides());
        for draw in draws {
            let first = match &few {
                Some(sides) => sides[rng.random_range(0..sides.len())],
                None => sum(&*self.workers.partial_shuffle(rng, self.in_first).0),
            };
            *draw = draw.combine(first, Add::add);
        }
    }

    fn arrangements(&self) -> f64 {
        statrs::function::factorial::binomial(self.workers.len() as u64, self.in_first as u64)
    }
}

/// The two-sided p-value of the difference in true rate. `None` if a rate is not known.
pub fn p_value(mut strata: Vec<Stratum>, seed: u64) -> Option<f64> {
    let all = sum(strata.iter().flat_map(|stratum| &stratum.workers));
    let gap = |first: Sums| Some((first.rate()? - all.combine(first, Sub::sub).rate()?).abs());
    let observed =
        gap(sum(strata.iter().flat_map(|stratum| &stratum.workers[..stratum.in_first])))?;
    // An arrangement that leaves a side with no decided hit counts against the finding.
    let is_as_large = |first: &Sums| gap(*first).is_none_or(|gap| gap >= observed - 1e-12);

    if strata.iter().map(Stratum::arrangements).product::<f64>() <= real(RESAMPLES) {
        let firsts = strata
            .iter()
            .map(Stratum::first_sides)
            .multi_cartesian_product()
            .map(|parts| sum(&parts))
            .collect_vec();
        return Some(
            real(firsts.iter().filter(|first| is_as_large(first)).count()) / real(firsts.len()),
        );
    }

    let workers: usize = strata.iter().map(|stratum| stratum.workers.len()).sum();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut draw = |times| {
        let mut draws = vec![Sums::default(); times];
        for stratum in &mut strata {
            stratum.draw_into(&mut draws, &mut rng);
        }
        draws.into_iter()
    };
    if workers <= MANY_WORKERS {
        return Some(real(draw(RESAMPLES).filter(is_as_large).count() + 1) / real(RESAMPLES + 1));
    }
    let squares: f64 =
        draw(DRAWS_FOR_SPREAD).map(|first| gap(first).unwrap_or(observed).powi(2)).sum();
    let spread = (squares / real(DRAWS_FOR_SPREAD)).sqrt().max(f64::MIN_POSITIVE);
    Some(2.0 * StudentsT::new(0.0, 1.0, real(DRAWS_FOR_SPREAD)).ok()?.sf(observed / spread))
}

/// Holm's adjusted p-values, in the order given.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut adjusted = vec![0.0; p_values.len()];
    let mut highest = 0.0f64;
    for (rank, (at, p)) in
        p_values.iter().enumerate().sorted_by(|a, b| a.1.total_cmp(b.1)).enumerate()
    {
        highest = highest.max(p * real(p_values.len() - rank));
        adjusted[at] = highest.min(1.0);
    }
    adjusted
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: [u8; 10] = [5, 7, 3, 6, 8, 2, 5, 4, 9, 3];
    const SECOND: [u8; 10] = [3, 4, 4, 2, 6, 1, 5, 5, 3, 2];

    /// Each has ten captions, so many of them true.
    fn workers(trues: &[u8]) -> Vec<Sums> {
        let worker = |trues: f64| Sums { captions: 10.0, hits: trues, decided: trues, trues };
        trues.iter().map(|&trues| worker(trues.into())).collect()
    }

    /// By SciPy's `permutation_test` on the difference of means, with every arrangement.
    #[test]
    fn it_matches_scipy_within_batches_and_without() {
        let (first, second) = (workers(&FIRST), workers(&SECOND));
        let pairs = first.chunks(1).zip(second.chunks(1)).map(|(a, b)| Stratum::new(a, b));
        assert_eq!(p_value(pairs.collect(), 0), Some(52.0 / 1024.0));

        let drawn = |seed| p_value(vec![Stratum::new(&first, &second)], seed).unwrap();
        assert!((drawn(1) - 0.0897).abs() < 0.01, "{}", drawn(1));
        assert_eq!(drawn(1).to_bits(), drawn(1).to_bits());
        assert_ne!(drawn(1).to_bits(), drawn(2).to_bits());
    }

    /// By SciPy, with 200,000 resamples.
    #[test]
    fn with_many_workers_it_stays_close_to_scipy() {
        let first = workers(&[&FIRST.repeat(25)[..], &SECOND.repeat(5)].concat());
        let p = p_value(vec![Stratum::new(&first, &workers(&FIRST.repeat(30)))], 0).unwrap();
        assert!((p - 0.117).abs() < 0.05, "{p}");
    }

    #[test]
    fn equal_conditions_rarely_differ_though_workers_do_and_few_hits_are_labelled() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
        let mut worker = || {
            let hits = rng.random_range(0..=10u8);
            let decided = (0..hits).filter(|_| rng.random_bool(0.3)).count();
            let trues = (0..decided).filter(|_| rng.random_bool(0.6)).count();
            [Sums { captions: 10.0, hits: hits.into(), decided: real(decided), trues: real(trues) }]
        };
        let mut study = || p_value((0..7).map(|_| Stratum::new(&worker(), &worker())).collect(), 0);
        let findings = (0..1_000).filter_map(|_| study()).filter(|&p| p <= 0.05).count();
        assert!((20..=65).contains(&findings), "{findings}");
    }

    /// By statsmodels' `multipletests`.
    #[test]
    fn holm_matches_statsmodels() {
        let adjusted = holm(&[0.04, 0.001, 0.03, 0.6, 0.012]);
        assert_eq!(format!("{adjusted:.3?}"), "[0.090, 0.005, 0.090, 0.600, 0.048]");
    }
}

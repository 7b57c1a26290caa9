//! Tests very many features at once, such as words, of which each worker has only a few.
//!
//! A feature's statistic is how far the first side's sum lies from what its size leads one to expect, in
//! standard deviations over all arrangements.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use crate::real;
use crate::sums::precision;

pub const DRAWS: usize = 1_999;
/// Statistics that are closer than this are tied, and a smaller variance is none.
const ROUNDING: f64 = 1e-9;

/// What changes sides as a whole, such as all that one worker wrote.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// How many chances it had, such as its number of words.
    pub size: f64,
    /// By the features' numbers. Those that it lacks are zero.
    pub values: Vec<(usize, f64)>,
}

/// Units that could have had each other's side.
pub type Stratum = [Vec<Unit>; 2];

/// Returns each feature's p, adjusted for the others by Westfall and Young's step-down.
pub fn adjusted_p_values(strata: &[Stratum], features: usize, seed: u64) -> Vec<f64> {
    let mut arrangement = Arrangement::observed(strata);
    let moments = Moments::new(&arrangement, features);
    let mut observed = vec![0.0; features];
    moments.statistics(&arrangement, &mut observed);
    let smallest_first = (0..features)
        .sorted_by(|&a, &b| observed[a].total_cmp(&observed[b]))
        .collect_vec();

    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut drawn = vec![0.0; features];
    // The observed arrangement counts as one.
    let mut as_large = vec![1; features];
    for _ in 0..DRAWS {
        for stratum in &mut arrangement.strata {
            stratum.units.shuffle(&mut rng);
        }
        moments.statistics(&arrangement, &mut drawn);
        let mut largest = 0.0f64;
        for &feature in &smallest_first {
            largest = largest.max(drawn[feature]);
            as_large[feature] += usize::from(largest >= observed[feature] - ROUNDING);
        }
    }
    let mut highest = 0;
    for &feature in smallest_first.iter().rev() {
        highest = highest.max(as_large[feature]);
        as_large[feature] = highest;
    }
    as_large
        .into_iter()
        .map(|count| real(count) / real(DRAWS + 1))
        .collect()
}

struct Arrangement<'a> {
    strata: Vec<ArrangedStratum<'a>>,
}

struct ArrangedStratum<'a> {
    /// Those of the first side come first.
    units: Vec<&'a Unit>,
    in_first: usize,
}

impl<'a> Arrangement<'a> {
    /// A stratum with only one side says nothing of the difference, and is left out.
    fn observed(strata: &'a [Stratum]) -> Self {
        let with_both = strata
            .iter()
            .filter(|sides| sides.iter().all(|side| !side.is_empty()));
        let arranged = |[first, second]: &'a Stratum| ArrangedStratum {
            units: first.iter().chain(second).collect(),
            in_first: first.len(),
        };
        Self {
            strata: with_both.map(arranged).collect(),
        }
    }
}

/// The means and deviations over all arrangements. Within a stratum the first side is a sample without
/// replacement, so they need no draws.
struct Moments {
    features: Vec<FeatureMoments>,
    total_size: f64,
    expected_size: f64,
}

#[derive(Clone, Copy, Default)]
struct FeatureMoments {
    total: f64,
    expected: f64,
    variance: f64,
    covariance_with_size: f64,
    /// That of its sum less the share of its total that the side's size accounts for.
    residual_deviation: f64,
}

#[derive(Clone, Copy, Default)]
struct StratumSums {
    values: f64,
    squares: f64,
    times_size: f64,
}

impl Moments {
    fn new(arrangement: &Arrangement<'_>, features: usize) -> Self {
        let mut moments = Self {
            features: vec![FeatureMoments::default(); features],
            total_size: 0.0,
            expected_size: 0.0,
        };
        let size_variance: f64 = arrangement
            .strata
            .iter()
            .map(|stratum| moments.add(stratum))
            .sum();
        let share = moments.expected_size / moments.total_size;
        for feature in &mut moments.features {
            let rate = feature.total / moments.total_size;
            let variance = feature.variance - 2.0 * rate * feature.covariance_with_size
                + rate * rate * size_variance;
            // Where both sides use a word equally often for each photo it seems not to vary, and then any
            // difference in size would pass for a large one in the word. So it varies at least as chance makes it.
            let variance = variance.max(feature.total * share * (1.0 - share));
            feature.residual_deviation = if variance > ROUNDING * feature.variance.max(1.0) {
                variance.sqrt()
            } else {
                0.0
            };
        }
        moments
    }

    /// Adds a stratum, and returns its part of the variance of the first side's size.
    fn add(&mut self, stratum: &ArrangedStratum<'_>) -> f64 {
        let units = real(stratum.units.len());
        let share = real(stratum.in_first) / units;
        let weight = share * (1.0 - share) * units / (units - 1.0);
        let size: f64 = stratum.units.iter().map(|unit| unit.size).sum();
        let mut by_feature: BTreeMap<usize, StratumSums> = BTreeMap::new();
        for unit in &stratum.units {
            for &(feature, value) in &unit.values {
                let sums = by_feature.entry(feature).or_default();
                sums.values += value;
                sums.squares += value * value;
                sums.times_size += value * unit.size;
            }
        }
        for (feature, sums) in by_feature {
            let moments = &mut self.features[feature];
            moments.total += sums.values;
            moments.expected += share * sums.values;
            moments.variance += weight * (sums.squares - sums.values * sums.values / units);
            moments.covariance_with_size += weight * (sums.times_size - sums.values * size / units);
        }
        self.total_size += size;
        self.expected_size += share * size;
        let squares: f64 = stratum.units.iter().map(|unit| unit.size * unit.size).sum();
        weight * (squares - size * size / units)
    }

    /// Fills `statistics` with the size of each feature's.
    fn statistics(&self, arrangement: &Arrangement<'_>, statistics: &mut [f64]) {
        statistics.fill(0.0);
        let mut size = 0.0;
        for unit in arrangement
            .strata
            .iter()
            .flat_map(|stratum| &stratum.units[..stratum.in_first])
        {
            size += unit.size;
            for &(feature, value) in &unit.values {
                statistics[feature] += value;
            }
        }
        // Sides of more even size than usual vary more. Less even ones get no credit, since their rare features are skewed.
        let [usual, own] =
            [self.expected_size, size].map(|first| precision(first, self.total_size - first));
        let scale = (usual / own).min(1.0);
        let excess_size = (size - self.expected_size) / self.total_size;
        for (statistic, feature) in statistics.iter_mut().zip(&self.features) {
            let residual = *statistic - feature.expected - feature.total * excess_size;
            *statistic = if feature.residual_deviation > 0.0 {
                scale * residual.abs() / feature.residual_deviation
            } else {
                0.0
            };
        }
    }
}

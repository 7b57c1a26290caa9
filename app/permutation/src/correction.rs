//! Corrections of p-values for the number of tests.

use itertools::Itertools;

use crate::{Standardised, Test, real};

/// Standardised differences that are closer than this are tied.
const TIE: f64 = 1e-9;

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

/// Adjusts the tests of one condition's types for each other, by Westfall and Young's step-down,
/// and then for the number of `conditions` that are compared. Tests that tried no arrangements have
/// continuous p-values, which lose little by Holm's step-down.
pub fn step_down(tests: &[&Test], conditions: usize) -> Vec<f64> {
    let differences: Option<Vec<_>> = tests.iter().map(|test| test.differences.as_ref()).collect();
    let across_types = match differences {
        Some(differences) => by_largest_difference(&differences),
        None => holm(&tests.iter().map(|test| test.p).collect_vec()),
    };
    let adjusted = |(p, test): (f64, &&Test)| (p.max(test.p) * real(conditions)).min(1.0);
    across_types.into_iter().zip(tests).map(adjusted).collect()
}

/// Gives each type the share of arrangements in which it, or a type that differs less, differs as much.
fn by_largest_difference(types: &[&Standardised]) -> Vec<f64> {
    let smallest_first = (0..types.len())
        .sorted_by(|&a, &b| types[a].observed.total_cmp(&types[b].observed))
        .collect_vec();
    let arrangements = types.first().map_or(0, |first| first.by_arrangement.len());
    let mut largest = vec![0.0f64; arrangements];
    let mut adjusted = vec![0.0; types.len()];
    for &index in &smallest_first {
        for (largest, &difference) in largest.iter_mut().zip(&types[index].by_arrangement) {
            *largest = largest.max(difference);
        }
        let as_large = largest
            .iter()
            .filter(|&&difference| difference >= types[index].observed - TIE);
        adjusted[index] = real(as_large.count()) / real(arrangements);
    }
    let mut highest = 0.0f64;
    for &index in smallest_first.iter().rev() {
        highest = highest.max(adjusted[index]);
        adjusted[index] = highest;
    }
    adjusted
}

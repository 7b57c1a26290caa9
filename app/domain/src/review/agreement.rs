//! How well reviewers agree. The three verdicts on a hit, or on a whole caption, are unordered categories.

use std::collections::BTreeMap;

use itertools::{Itertools, iproduct};

use super::label::Verdict;
use crate::stats::real;

/// If this many second labels all agree, they may have been copied.
pub const SUSPICIOUS_AGREEMENTS: usize = 20;

/// How often one reviewer said each verdict while the other said each.
type Confusion = [[f64; 3]; 3];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Agreement {
    /// This many hits have two labels or more.
    pub hits: usize,
    /// This is Cohen's kappa. With more than two reviewers it is the mean over their pairs,
    /// weighted by the hits that each pair shares.
    pub kappa: Option<f64>,
    /// This is Krippendorff's alpha.
    pub alpha: Option<f64>,
}

impl From<Verdict> for usize {
    fn from(verdict: Verdict) -> Self {
        verdict as Self
    }
}

impl Agreement {
    /// Takes each hit's labels, by reviewer. A figure is undefined where nobody ever differs from
    /// one verdict.
    pub fn of<'a, V: Copy + Into<usize> + 'a>(
        hits: impl IntoIterator<Item = &'a BTreeMap<String, V>>,
    ) -> Self {
        let mut by_pair: BTreeMap<_, Confusion> = BTreeMap::new();
        let mut coincidences = Confusion::default();
        let mut double_labelled = 0;
        for labels in hits.into_iter().filter(|labels| labels.len() > 1) {
            double_labelled += 1;
            let weight = 1.0 / real(labels.len() - 1);
            for [(first, &row), (second, &column)] in labels.iter().array_combinations() {
                let row: usize = row.into();
                let column: usize = column.into();
                by_pair.entry([first, second]).or_default()[row][column] += 1.0;
                coincidences[row][column] += weight;
                coincidences[column][row] += weight;
            }
        }
        let mut weighted_kappas = 0.0;
        let mut shared_hits = 0.0;
        for pair in by_pair.values() {
            if let Some(kappa) = beyond_chance(pair, 0.0) {
                weighted_kappas += kappa * total(pair);
                shared_hits += total(pair);
            }
        }
        Self {
            hits: double_labelled,
            kappa: (shared_hits > 0.0).then(|| weighted_kappas / shared_hits),
            alpha: beyond_chance(&coincidences, 1.0),
        }
    }
}

fn total(table: &Confusion) -> f64 {
    table.as_flattened().iter().sum()
}

/// Returns one minus the observed over the expected disagreement. Alpha's expectation draws without
/// replacement, so for it one label has been `drawn` already.
fn beyond_chance(table: &Confusion, drawn: f64) -> Option<f64> {
    let mut observed = 0.0;
    let mut expected = 0.0;
    for (row, column) in iproduct!(0..3, 0..3).filter(|(row, column)| row != column) {
        let row_total: f64 = table[row].iter().sum();
        let column_total: f64 = table.iter().map(|cells| cells[column]).sum();
        observed += table[row][column];
        expected += row_total * column_total;
    }
    (expected > 0.0).then(|| 1.0 - observed * (total(table) - drawn) / expected)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each reviewer's verdicts on the same hits, with a dot where they gave none.
    fn agreement(reviewers: &[&str]) -> Agreement {
        let mut hits = vec![BTreeMap::new(); reviewers[0].len()];
        for (name, verdicts) in reviewers.iter().enumerate() {
            for (hit, letter) in hits.iter_mut().zip(verdicts.chars()) {
                let verdict = "tfu"
                    .find(letter)
                    .map(|at| [Verdict::True, Verdict::False, Verdict::Unsure][at]);
                hit.extend(verdict.map(|verdict| (name.to_string(), verdict)));
            }
        }
        Agreement::of(&hits)
    }

    fn figures(agreement: Agreement) -> String {
        format!(
            "{} {:.6} {:.6}",
            agreement.hits,
            agreement.kappa.unwrap(),
            agreement.alpha.unwrap()
        )
    }

    /// By scikit-learn's `cohen_kappa_score` and the `krippendorff` package.
    #[test]
    fn it_matches_the_reference_implementations() {
        assert_eq!(
            figures(agreement(&["ttttffftutt.", "tttfffttuftt"])),
            "11 0.500000 0.519084"
        );
        assert_eq!(
            figures(agreement(&["ttttffftutt.", "tttfffttuftt", "t.t..ffu.tf."])),
            "11 0.360000 0.411765"
        );
    }

    #[test]
    fn it_is_undefined_with_nothing_shared_or_nothing_but_one_verdict() {
        assert_eq!(agreement(&["t.", ".f"]), Agreement::default());
        assert_eq!(
            agreement(&["tt", "tt"]),
            Agreement {
                hits: 2,
                kappa: None,
                alpha: None
            }
        );
    }
}

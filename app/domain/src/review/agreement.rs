//! How well reviewers agree. True, false and unsure are three unordered categories.

use std::collections::BTreeMap;

use super::label::Verdict;
use crate::stats::real;

/// How often one reviewer said each verdict while the other said each.
type Confusion = [[f64; 3]; 3];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Agreement {
    /// Those with two labels or more.
    pub hits: usize,
    /// Cohen's. With more than two reviewers, the mean over pairs, weighted by the hits they share.
    pub kappa: Option<f64>,
    /// Krippendorff's.
    pub alpha: Option<f64>,
}

impl Agreement {
    /// Takes each hit's labels, by reviewer. A figure is undefined where nobody ever differs from
    /// one verdict.
    pub fn of<'a>(hits: impl IntoIterator<Item = &'a BTreeMap<String, Verdict>>) -> Self {
        let mut pairs: BTreeMap<_, Confusion> = BTreeMap::new();
        let (mut coincidences, mut doubled) = (Confusion::default(), 0);
        for labels in hits.into_iter().filter(|labels| labels.len() > 1) {
            doubled += 1;
            for (at, (first, &a)) in labels.iter().enumerate() {
                for (second, &b) in labels.iter().skip(at + 1) {
                    let (a, b) = (a as usize, b as usize);
                    pairs.entry((first, second)).or_default()[a][b] += 1.0;
                    coincidences[a][b] += 1.0 / real(labels.len() - 1);
                    coincidences[b][a] += 1.0 / real(labels.len() - 1);
                }
            }
        }
        let kappas = pairs
            .values()
            .filter_map(|pair| Some((beyond_chance(pair, 0.0)?, total(pair))));
        let (sum, weight) = kappas.fold((0.0, 0.0), |(sum, weight), (kappa, n)| {
            (sum + kappa * n, weight + n)
        });
        Self {
            hits: doubled,
            kappa: (weight > 0.0).then(|| sum / weight),
            alpha: beyond_chance(&coincidences, 1.0),
        }
    }
}

fn total(table: &Confusion) -> f64 {
    table.as_flattened().iter().sum()
}

/// One minus observed over expected disagreement. Alpha expects as if drawing without replacement,
/// and so has one fewer to `drawn` from.
fn beyond_chance(table: &Confusion, drawn: f64) -> Option<f64> {
    let row = |a: usize| table[a].iter().sum::<f64>();
    let column = |b: usize| table.iter().map(|row| row[b]).sum::<f64>();
    let differing = (0..3)
        .flat_map(|a| (0..3).map(move |b| (a, b)))
        .filter(|(a, b)| a != b);
    let (observed, expected) = differing.fold((0.0, 0.0), |(observed, expected), (a, b)| {
        (observed + table[a][b], expected + row(a) * column(b))
    });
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

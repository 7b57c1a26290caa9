//! How wide an interval would be once every hit had a label, by filling in the missing ones at random.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};
use statrs::distribution::{Beta, ContinuousCDF};

use super::{JudgedHits, Stratum};
use crate::results::HitCounts;
use crate::stats::interval::{self, Cluster};
use crate::stats::real;

/// The labels are filled in this many times.
const COMPLETIONS: usize = 21;

#[derive(Clone, Debug)]
pub(super) struct FullLabelling {
    /// The hits of each stratum.
    strata: Vec<HitCounts>,
    authors: Vec<AuthorLabels>,
}

/// What a completion needs of one author.
#[derive(Clone, Debug)]
struct AuthorLabels {
    captions: usize,
    trues: usize,
    /// The hits that people have not decided, in each of the strata, of which there are up to three.
    undecided: [usize; 3],
}

pub(super) struct Outlook {
    /// How far the interval is likely to reach below the rate, and above it.
    pub likely_error: [f64; 2],
    pub narrowest_width: f64,
}

impl FullLabelling {
    pub fn new(authors: &[JudgedHits], strata: &[Stratum]) -> Self {
        let labels_of = |author: &JudgedHits| {
            let mut labels = AuthorLabels {
                captions: author.captions,
                trues: 0,
                undecided: [0; 3],
            };
            for (stratum, undecided) in strata.iter().zip(&mut labels.undecided) {
                let counts = stratum.part_of(author);
                labels.trues += counts.true_hits;
                *undecided = counts.hits() - counts.decided();
            }
            labels
        };
        Self {
            strata: strata.iter().map(|stratum| stratum.counts).collect(),
            authors: authors.iter().map(labels_of).collect(),
        }
    }

    pub fn outlook(&self) -> Outlook {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut errors: [[f64; 2]; COMPLETIONS] = std::array::from_fn(|completion| {
            let quantile = (real(completion) + 0.5) / real(COMPLETIONS);
            self.error_with(&self.true_shares(quantile), &mut rng)
        });
        let width = |[below, above]: &[f64; 2]| below + above;
        errors.sort_by(|a, b| width(a).total_cmp(&width(b)));
        Outlook {
            likely_error: errors[COMPLETIONS / 2],
            narrowest_width: width(&errors[0]),
        }
    }

    /// Returns this quantile of what each stratum's labels suggest for its true share.
    fn true_shares(&self, quantile: f64) -> Vec<f64> {
        let of_stratum = |counts: &HitCounts| {
            Beta::new(real(counts.true_hits) + 0.5, real(counts.false_hits) + 0.5)
                .map_or(quantile, |belief| belief.inverse_cdf(quantile))
        };
        self.strata.iter().map(of_stratum).collect()
    }

    fn error_with(&self, true_shares: &[f64], rng: &mut impl Rng) -> [f64; 2] {
        let mut clusters = Vec::new();
        for author in &self.authors {
            let mut trues = author.trues;
            for (&undecided, &share) in author.undecided.iter().zip(true_shares) {
                trues += (0..undecided).filter(|_| rng.random_bool(share)).count();
            }
            clusters.push(Cluster::of_trues(author.captions, real(trues)));
        }
        let share = clusters.iter().map(|cluster| cluster.sum).sum::<f64>()
            / clusters.iter().map(|cluster| cluster.size).sum::<f64>();
        let interval = interval::clustered(&clusters, 1.0);
        [share - interval.low, interval.high - share]
    }
}

//! Workers who could have had each other's condition, and the ways to divide them.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use crate::real;
use crate::sums::{Sides, Sums};

#[derive(Clone, Debug)]
pub struct Stratum {
    /// Those of the first condition come first.
    pub(crate) workers: Vec<Sums>,
    in_first: usize,
    total: Sums,
    /// What a worker counts for in the first condition, and in the second.
    pub(crate) weights: [f64; 2],
}

impl Stratum {
    pub fn new(first: &[Sums], second: &[Sums]) -> Self {
        let workers = [first, second].concat();
        Self {
            total: workers.iter().sum(),
            workers,
            in_first: first.len(),
            weights: [1.0; 2],
        }
    }

    /// Gives each condition's share of this stratum a weight.
    pub fn weighted(self, weights: [f64; 2]) -> Self {
        Self { weights, ..self }
    }

    pub(crate) fn in_first(&self) -> usize {
        self.in_first
    }

    pub(crate) fn in_second(&self) -> usize {
        self.workers.len() - self.in_first
    }

    /// Returns the chance that any one of its workers is in the first condition.
    pub(crate) fn share_in_first(&self) -> f64 {
        real(self.in_first) / real(self.workers.len().max(1))
    }

    /// Returns in how many ways its workers can be divided between the conditions.
    pub(crate) fn arrangements(&self) -> f64 {
        statrs::function::factorial::binomial(self.workers.len() as u64, self.in_first as u64)
    }

    pub(crate) fn observed(&self) -> Sides {
        self.sides_with(self.workers[..self.in_first].iter().sum())
    }

    /// Returns the mean of both conditions' counts over all arrangements.
    pub(crate) fn expected(&self) -> Sides {
        self.sides_with(self.total.times(self.share_in_first()))
    }

    pub(crate) fn all_sides(&self) -> Vec<Sides> {
        let firsts = self.workers.iter().combinations(self.in_first);
        firsts
            .map(|first| self.sides_with(first.into_iter().sum()))
            .collect()
    }

    /// Adds a random arrangement to each of the `draws`.
    pub(crate) fn draw_into(mut self, draws: &mut [Sides], rng: &mut impl Rng) {
        // With few arrangements, it is quicker to list them once and choose among them.
        let listed = (self.arrangements() < real(draws.len())).then(|| self.all_sides());
        for draw in draws {
            let sides = if let Some(all) = &listed {
                all[rng.random_range(0..all.len())]
            } else {
                let (first, _) = self.workers.partial_shuffle(rng, self.in_first);
                let first = first.iter().sum();
                self.sides_with(first)
            };
            *draw = *draw + sides;
        }
    }

    /// Makes the second condition the first. The test is two-sided, so its result stays the same.
    pub(crate) fn swap_sides(&mut self) {
        self.workers.rotate_left(self.in_first);
        self.in_first = self.in_second();
        self.weights.reverse();
    }

    fn sides_with(&self, first: Sums) -> Sides {
        Sides {
            first: first.times(self.weights[0]),
            second: (self.total - first).times(self.weights[1]),
        }
    }
}

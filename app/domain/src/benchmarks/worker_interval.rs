//! The part of the human estimate's uncertainty that comes from which workers happened to answer.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Accuracy, Item, Person, PersonAnswer};
use crate::stats::interval::{Cluster, Interval};
use crate::stats::{crossed, real};

/// Adds to an interval over the items what the differences between workers add to one over
/// independent answers. Staff are no sample of a crowd, so their answers count as independent.
pub(super) fn widened_by_workers(
    by_item: Accuracy,
    answers: &[PersonAnswer],
    items: &[Item],
) -> Interval {
    let answers_to = answers.iter().map(|answer| answer.item).counts();
    let weight = |answer: &PersonAnswer| 1.0 / real(answers_to[&answer.item]);
    let squared_weights: f64 = answers.iter().map(|answer| weight(answer).powi(2)).sum();
    // Scaled by this, the weights add up to the number of equal answers that they are worth.
    let scale = real(answers_to.len()) / squared_weights;

    let mut workers: BTreeMap<_, Cluster> = BTreeMap::new();
    let mut clusters = Vec::new();
    for answer in answers {
        let size = scale * weight(answer);
        let sum = size * real((answer.choice == items[answer.item].gold).into());
        if let Person::Worker(author) = answer.person {
            let cluster = workers.entry(author).or_default();
            cluster.size += size;
            cluster.sum += sum;
            cluster.sum_of_squares += sum;
        } else {
            clusters.push(Cluster {
                size,
                sum,
                sum_of_squares: sum,
            });
        }
    }
    if workers.is_empty() {
        return by_item.interval;
    }
    clusters.extend(workers.into_values());
    crossed::widened(
        by_item.share,
        by_item.interval,
        &clusters,
        scale * real(answers_to.len()),
    )
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::benchmarks::options::tests::options;
    use crate::id::AuthorId;
    use crate::images::Photo;

    fn items(count: usize) -> Vec<Item> {
        let item = |position: usize| Item {
            position,
            image: position.to_string(),
            photo: Photo {
                digest: "0".repeat(64).parse().unwrap(),
                width: 1,
                height: 1,
            },
            options: options(&["right", "wrong"]),
            gold: 0,
        };
        (0..count).map(item).collect()
    }

    /// Returns the interval over the items, and the widened one, for a crowd that is right 70% of
    /// the time. A quarter of the workers guess, and a fifth of the items are hard for all.
    fn simulate(items: &[Item], batch: usize, rounds: usize, rng: &mut StdRng) -> [Interval; 2] {
        let is_hard = items.iter().map(|_| rng.random_bool(0.2)).collect_vec();
        let mut answers = Vec::new();
        let batches = (0..rounds).flat_map(|_| items.chunks(batch));
        for (worker, batch) in (0..).zip(batches) {
            let guesses = rng.random_bool(0.25);
            for item in batch {
                let chance = match (guesses, is_hard[item.position]) {
                    (true, _) => 0.4,
                    (false, true) => 0.2,
                    (false, false) => 0.95,
                };
                answers.push(PersonAnswer {
                    person: Person::Worker(AuthorId(worker)),
                    item: item.position,
                    choice: usize::from(!rng.random_bool(chance)),
                });
            }
        }
        let mut credits = vec![0.0; items.len()];
        for answer in answers.iter().filter(|answer| answer.choice == 0) {
            credits[answer.item] += 1.0 / real(rounds);
        }
        let by_item = Accuracy::of(items.iter().zip(credits)).unwrap();
        [
            by_item.interval,
            widened_by_workers(by_item, &answers, items),
        ]
    }

    #[test]
    fn it_holds_the_crowds_accuracy_where_the_interval_over_items_does_not() {
        const STUDIES: usize = 400;
        let mut rng = StdRng::seed_from_u64(1);
        let mut least_over_items = STUDIES;
        for (count, batch, rounds) in [(100, 10, 1), (300, 30, 1), (100, 20, 3), (20, 20, 10)] {
            let items = items(count);
            let mut held = [0, 0];
            for _ in 0..STUDIES {
                let intervals = simulate(&items, batch, rounds, &mut rng);
                for (held, interval) in held.iter_mut().zip(intervals) {
                    *held += usize::from((interval.low..=interval.high).contains(&0.7));
                }
            }
            assert!(100 * held[1] >= 93 * STUDIES, "{count} {batch}: {held:?}");
            least_over_items = least_over_items.min(held[0]);
        }
        assert!(100 * least_over_items < 80 * STUDIES, "{least_over_items}");
    }
}

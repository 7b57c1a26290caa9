//! Which labelled hits are a random sample of all, and so can speak for those without a label.
//!
//! The queue's order is random, so its front is such a sample once it is labelled. Labels further
//! back may have been chosen, or be those that a change of keywords has spared.

use std::collections::HashMap;

use itertools::Itertools;
use statrs::distribution::{Binomial, DiscreteCDF};

use super::hit_counts::HitCounts;
use crate::id::{AuthorId, ConditionId};
use crate::review::label::Verdict;
use crate::stats::real;
use crate::type_name::TypeName;

/// Places are drawn up to this one. A hit gets a later one by being skipped.
pub const LAST_DRAWN_PLACE: i64 = u32::MAX as i64;
/// Skipping is a way to choose, so a sample has at least this many labels for each skip but the first.
const LABELS_PER_SKIP: usize = 10;
/// A front counts only if labels as dense as those behind it would fill it less often than this.
const CHANCE_OF_LUCK: f64 = 0.002;
/// How dense the labels are just behind a front is measured on at least this many hits.
const SHORTEST_STRETCH: usize = 10;

/// The hits that one figure is estimated from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HitGroup {
    /// Absent in an audit.
    pub condition: Option<ConditionId>,
    pub type_name: TypeName,
    /// False for the captions that were sampled because they have none.
    pub has_keyword: bool,
}

#[derive(Clone, Debug)]
pub struct QueuedHit {
    pub group: HitGroup,
    /// Absent in an audit.
    pub author: Option<AuthorId>,
    pub place: i64,
    pub verdict: Option<Verdict>,
    /// How many occurrences of its keywords follow the first.
    pub repeats: usize,
    /// It waits for a label or a ruling again, because the one that it had was for other keywords.
    pub has_lapsed: bool,
}

impl QueuedHit {
    fn is_labelled(&self) -> bool {
        self.verdict.is_some() && !self.has_lapsed
    }
}

/// Where the samples end. In a group with no undecided hit, every hit is in the sample.
#[derive(Clone, Debug, Default)]
pub struct Samples {
    /// The last place in each other group's sample, or `None` if it has no sample.
    last_places: HashMap<HitGroup, Option<i64>>,
    labelled_outside: Vec<QueuedHit>,
}

impl Samples {
    /// Tells whether the queue's `first` hits reach so far past each group's labelled front that no
    /// later hit matters, unless it has a label or was skipped.
    pub fn are_decided_by(groups: &HashMap<HitGroup, HitCounts>, first: &[QueuedHit]) -> bool {
        let by_group = first.iter().into_group_map_by(|hit| &hit.group);
        let mut open = groups.iter().filter(|(_, counts)| counts.needs_sample());
        open.all(|(group, counts)| {
            let hits = by_group.get(group).map_or(&[][..], Vec::as_slice);
            let labelled = hits.iter().filter(|hit| hit.is_labelled()).count();
            // The stretch behind a front is as long as the front.
            let longest_front = real(labelled) + most_harmless_gaps(counts.labelled());
            hits.len() == counts.hits()
                || real(hits.len()) >= 2.0 * longest_front + real(SHORTEST_STRETCH)
        })
    }

    /// Finds the samples of these groups. `hits` must hold all that have a label or were skipped, and
    /// the queue's first as far as the last label, or else as far as [`Self::are_decided_by`] asks.
    pub fn new(groups: &HashMap<HitGroup, HitCounts>, hits: Vec<QueuedHit>) -> Self {
        let mut by_group = hits.into_iter().into_group_map_by(|hit| hit.group.clone());
        let queues = groups
            .iter()
            .filter(|(_, counts)| counts.needs_sample())
            .map(|(group, &counts)| {
                let hits = by_group.remove(group).unwrap_or_default();
                (group, GroupQueue::new(hits, counts))
            })
            .collect_vec();
        // A small group alone cannot show that labels were chosen, but all of them together can.
        let overall_density = share(
            queues
                .iter()
                .map(|(_, queue)| queue.labelled_behind())
                .sum(),
            queues.iter().map(|(_, queue)| queue.hits_behind()).sum(),
        );
        let mut samples = Self::default();
        for (group, mut queue) in queues {
            let is_sample = queue.is_front_a_sample(overall_density);
            let outside = queue
                .hits
                .split_off(if is_sample { queue.front } else { 0 });
            let last_place = queue.hits.last().map(|hit| hit.place);
            samples.last_places.insert(group.clone(), last_place);
            let labelled = outside.into_iter().filter(|hit| hit.verdict.is_some());
            samples.labelled_outside.extend(labelled);
        }
        samples
    }

    pub fn contains(&self, group: &HitGroup, place: i64) -> bool {
        let last_place = self.last_places.get(group);
        last_place.is_none_or(|&last| Some(place) <= last)
    }

    /// Lists the labelled hits that speak for themselves alone.
    pub fn labelled_outside(&self) -> &[QueuedHit] {
        &self.labelled_outside
    }
}

/// One group's hits in the order of the queue.
struct GroupQueue {
    hits: Vec<QueuedHit>,
    counts: HitCounts,
    /// How many hits the labelled front has, and how many of those are labelled.
    front: usize,
    labelled_in_front: usize,
}

impl GroupQueue {
    fn new(mut hits: Vec<QueuedHit>, counts: HitCounts) -> Self {
        hits.sort_by_key(|hit| (hit.place, !hit.is_labelled()));
        let labelled_at = hits.iter().positions(QueuedHit::is_labelled);
        let (front, labelled_in_front) = labelled_at
            .zip(1..)
            .map(|(index, labelled)| (index + 1, labelled))
            .filter(|&(length, labelled)| are_gaps_harmless(length - labelled, labelled))
            .last()
            .unwrap_or_default();
        Self {
            hits,
            counts,
            front,
            labelled_in_front,
        }
    }

    fn hits_behind(&self) -> usize {
        self.counts.hits().saturating_sub(self.front)
    }

    fn labelled_behind(&self) -> usize {
        let behind = &self.hits[self.front..];
        behind.iter().filter(|hit| hit.is_labelled()).count()
    }

    fn is_front_a_sample(&self, overall_density: f64) -> bool {
        if self.hits_behind() == 0 {
            return true;
        }
        let behind = &self.hits[self.front..];
        // Which labels lapse depends on their verdicts, so a front that ends at one is a biased sample.
        let ends_at_lapse = behind.first().is_some_and(|next| next.has_lapsed)
            && !are_gaps_harmless(
                self.front - self.labelled_in_front + 1,
                self.labelled_in_front,
            );
        let skipped = behind
            .iter()
            .filter(|hit| hit.place > LAST_DRAWN_PLACE && hit.verdict.is_none());
        let has_many_skips = skipped.count() > 1 + self.labelled_in_front / LABELS_PER_SKIP;
        if self.front == 0 || ends_at_lapse || has_many_skips {
            return false;
        }
        let stretch = self.front.max(SHORTEST_STRETCH).min(self.hits_behind());
        let labelled_next = behind.iter().take(stretch).filter(|hit| hit.is_labelled());
        let density = share(labelled_next.count(), stretch)
            .max(share(self.labelled_behind(), self.hits_behind()))
            .max(overall_density);
        density == 0.0
            || Binomial::new(density, self.front as u64)
                .is_ok_and(|by_luck| by_luck.sf(self.labelled_in_front as u64 - 1) < CHANCE_OF_LUCK)
    }
}

/// Colleagues leave a few gaps. So few cannot move a share by more than half its largest standard error.
fn are_gaps_harmless(gaps: usize, labelled: usize) -> bool {
    real(gaps) <= most_harmless_gaps(labelled)
}

fn most_harmless_gaps(labelled: usize) -> f64 {
    real(labelled).sqrt() / 4.0
}

fn share(part: usize, whole: usize) -> f64 {
    real(part) / real(whole.max(1))
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// Makes one group's queue, in which `x` is labelled and `l` has lapsed.
    fn queue_of(queue: &str) -> (HashMap<HitGroup, HitCounts>, Vec<QueuedHit>) {
        let group = HitGroup {
            condition: None,
            type_name: "counting".into(),
            has_keyword: true,
        };
        let mut counts = HitCounts::default();
        let hit = |(letter, place): (char, i64)| {
            let verdict = (letter == 'x').then_some(Verdict::True);
            counts.add(verdict, 1);
            QueuedHit {
                group: group.clone(),
                author: None,
                repeats: 0,
                place,
                verdict,
                has_lapsed: letter == 'l',
            }
        };
        let hits = queue.chars().zip(0..).map(hit).collect_vec();
        (HashMap::from([(group, counts)]), hits)
    }

    /// Returns how many labels are in the sample.
    fn sample_size(queue: &str) -> usize {
        let (groups, hits) = queue_of(queue);
        let samples = Samples::new(&groups, hits.clone());
        let labelled = hits.iter().filter(|hit| hit.verdict.is_some());
        let size = labelled
            .clone()
            .filter(|hit| samples.contains(&hit.group, hit.place))
            .count();
        assert_eq!(size + samples.labelled_outside().len(), labelled.count());
        size
    }

    #[test]
    fn the_hits_that_decide_the_samples_give_the_same_as_the_whole_queue() {
        let mut rng = StdRng::seed_from_u64(2);
        let mut shortened = 0;
        for _ in 0..300 {
            let mut queue = String::new();
            for (most, density) in [
                (40, 0.98),
                (40, rng.random()),
                (200, rng.random::<f64>() / 4.0),
            ] {
                let letter = |chance: f64| match chance {
                    _ if chance < density => 'x',
                    0.99.. => 'l',
                    _ => '.',
                };
                let length = rng.random_range(1..most);
                queue.extend((0..length).map(|_| letter(rng.random())));
            }
            let (groups, all) = queue_of(&queue);
            let is_enough = |&first: &usize| Samples::are_decided_by(&groups, &all[..first]);
            let first = (0..=all.len()).find(is_enough).unwrap();
            let later = all[first..].iter().filter(|hit| hit.verdict.is_some());
            let read = all[..first].iter().chain(later).cloned().collect_vec();
            shortened += usize::from(read.len() < all.len());
            let [of_read, of_all] = [read, all].map(|hits| Samples::new(&groups, hits));
            assert_eq!(of_read.last_places, of_all.last_places, "{queue}");
            assert_eq!(
                of_read.labelled_outside.len(),
                of_all.labelled_outside.len()
            );
        }
        assert!(shortened > 150, "{shortened}");
    }

    #[test]
    fn the_labelled_front_is_the_sample() {
        let rest = ".".repeat(50);
        assert_eq!(sample_size(&format!("x{rest}")), 1);
        assert_eq!(sample_size(&format!("xxxxxxxx....x{rest}x")), 8);
        assert_eq!(sample_size(&format!("x.{}{rest}", "x".repeat(20))), 21);
        assert_eq!(sample_size("xxxx"), 4);
        assert_eq!(sample_size(&format!(".xxxx{rest}")), 0);
    }

    #[test]
    fn what_a_change_of_keywords_spares_is_no_sample() {
        let rest = ".".repeat(50);
        assert_eq!(sample_size(&format!("xxll{rest}")), 0);
        assert_eq!(sample_size(&format!("xxx.lxlxxll{rest}")), 0);
        assert_eq!(sample_size(&format!("{}l{rest}", "x".repeat(40))), 40);
    }

    #[test]
    fn chosen_labels_next_to_never_pass_for_a_sample() {
        let mut rng = StdRng::seed_from_u64(1);
        for chosen in [0.1, 0.2, 0.5, 0.8] {
            let passes = |_: &usize| {
                let letter = |_| if rng.random_bool(chosen) { 'x' } else { '.' };
                sample_size(&(0..100).map(letter).collect::<String>()) > 0
            };
            let passing = (0..1_000).filter(passes).count();
            println!("{chosen} chosen: {passing} of 1,000 pass");
            assert!(passing <= 10, "{passing} at {chosen}");
        }
    }
}

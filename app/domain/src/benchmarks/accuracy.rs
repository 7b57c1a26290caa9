//! A share of right answers, with its interval.

use std::collections::BTreeMap;

use super::{Answer, Item};
use crate::report::Figure;
use crate::results::percent;
use crate::stats::interval::{Cluster, Interval, clustered, normal_quantile, wilson};
use crate::stats::real;
use crate::words::{grouped, plural};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    pub share: f64,
    pub interval: Interval,
    /// It rests on this many items.
    pub answered: usize,
}

impl Accuracy {
    /// Takes each answered item with its credit, from 0 to 1. Returns `None` if there is none.
    pub(super) fn of<'a>(credits: impl Iterator<Item = (&'a Item, f64)>) -> Option<Self> {
        let mut by_image: BTreeMap<&str, Cluster> = BTreeMap::new();
        let mut answered = 0;
        for (item, credit) in credits {
            let cluster = by_image.entry(&item.image).or_default();
            cluster.size += 1.0;
            answered += 1;
            cluster.sum += credit;
            cluster.sum_of_squares += credit * credit;
        }
        let images: Vec<_> = by_image.into_values().collect();
        if answered == 0 {
            return None;
        }
        let share = images.iter().map(|image| image.sum).sum::<f64>() / real(answered);
        let interval = if images.len() == answered {
            wilson(share, real(answered), normal_quantile())
        } else {
            clustered(&images, 1.0)
        };
        Some(Self {
            share,
            interval,
            answered,
        })
    }

    /// Says the same as [`Self::figure`] in words, to stand in a sentence.
    pub fn in_words(self, items: usize) -> String {
        let basis = if self.answered < items {
            format!(
                "only {} of the {}",
                grouped(self.answered),
                plural(items, "item")
            )
        } else {
            plural(items, "item")
        };
        format!(
            "{}% right (95% interval {}) on {basis}",
            percent(self.share),
            self.interval.in_percent()
        )
    }

    /// Writes the percentage with its interval, and marks it if it rests on fewer than all `items`.
    pub fn figure(self, items: usize) -> Figure {
        let is_partial = self.answered < items;
        let mark = if is_partial { "partial: " } else { "" };
        Figure::of(format!("{mark}{}", percent(self.share)))
            .with(self.interval.in_percent())
            .with(
                is_partial
                    .then(|| format!("{} of {} items", grouped(self.answered), grouped(items))),
            )
    }
}

/// How one model did on some items.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    pub accuracy: Accuracy,
    pub correct: usize,
    pub unreadable: usize,
    /// The items that the model refused, or on which its endpoint failed. The accuracy leaves them out.
    pub unscored: usize,
    pub corrected: usize,
}

impl Score {
    /// Returns `None` if there are no answers.
    pub(super) fn of(items: &[Item], answers: &[Answer]) -> Option<Self> {
        let credit = |answer: &Answer| (&items[answer.item], real(answer.is_right(items).into()));
        Some(Self {
            accuracy: Accuracy::of(answers.iter().map(credit))?,
            correct: answers
                .iter()
                .filter(|answer| answer.is_right(items))
                .count(),
            unreadable: answers
                .iter()
                .filter(|answer| answer.choice.is_none())
                .count(),
            unscored: 0,
            corrected: 0,
        })
    }

    /// Returns the accuracy on all items that were asked, if each that has no choice were wrong, and
    /// if each were right.
    pub fn possible(self) -> Interval {
        let asked = real(self.accuracy.answered + self.unscored);
        Interval {
            low: real(self.correct) / asked,
            high: real(self.correct + self.unreadable + self.unscored) / asked,
        }
    }

    /// Says how far the items that have no choice could move the accuracy, if there are any.
    pub fn doubt_in_words(self) -> Option<String> {
        let Interval { low, high } = self.possible();
        (self.unreadable + self.unscored > 0).then(|| {
            format!(
                "Unreadable, and counted as wrong: {}. Refused or failed, and left out: {}. With all of them wrong the accuracy is {}%, and with all of them right {}%.",
                grouped(self.unreadable),
                grouped(self.unscored),
                percent(low),
                percent(high)
            )
        })
    }

    pub fn figure(self, items: usize) -> Figure {
        let counted =
            |count: usize, what: &str| (count > 0).then(|| format!("{} {what}", grouped(count)));
        let possible = (self.unreadable + self.unscored > 0)
            .then(|| format!("could be {}", self.possible().in_percent()));
        self.accuracy
            .figure(items)
            .with(counted(self.unreadable, "unreadable"))
            .with(counted(self.unscored, "refused or failed"))
            .with(possible)
            .with(counted(self.corrected, "corrected by hand"))
    }
}

impl Answer {
    pub(super) fn is_right(self, items: &[Item]) -> bool {
        self.choice == Some(items[self.item].gold)
    }
}

//! How far a study has come.

use std::time::Duration;

use super::submission::Filter;
use crate::review::console::Queue;
use crate::study::Condition;

/// One condition's submissions, by where they stand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub batches: usize,
    pub counted: usize,
    pub working: usize,
    pub abandoned: usize,
    pub pending: usize,
    pub surplus: usize,
    /// Erased ones too.
    pub excluded: usize,
    /// Returned or rejected on Prolific.
    pub withdrawn: usize,
    /// The captions of the counted submissions.
    pub captions: usize,
    /// Captions from elsewhere.
    pub imported: usize,
}

impl Tally {
    pub fn is_full(&self) -> bool {
        self.batches > 0 && self.counted == self.batches
    }

    pub fn assigned(&self) -> usize {
        self.counted
            + self.working
            + self.abandoned
            + self.pending
            + self.surplus
            + self.excluded
            + self.withdrawn
    }
}

#[derive(Clone, Debug)]
pub struct ConditionProgress {
    pub condition: Condition,
    pub tally: Tally,
    pub median_time: Option<Duration>,
}

#[derive(Clone, Debug)]
pub struct Progress {
    pub conditions: Vec<ConditionProgress>,
    /// Everyone who has used up a place on Prolific.
    pub finishers: usize,
    /// The batches that accepting a submission's gaps would make done.
    pub pending_batches: usize,
    /// The submissions with quality signals, with reported photos and with comments.
    pub to_look_at: Vec<(Filter, usize)>,
}

impl Progress {
    pub fn total(&self) -> Tally {
        let sum = |part: fn(&Tally) -> usize| self.conditions.iter().map(|c| part(&c.tally)).sum();
        Tally {
            batches: sum(|tally| tally.batches),
            counted: sum(|tally| tally.counted),
            working: sum(|tally| tally.working),
            abandoned: sum(|tally| tally.abandoned),
            pending: sum(|tally| tally.pending),
            surplus: sum(|tally| tally.surplus),
            excluded: sum(|tally| tally.excluded),
            withdrawn: sum(|tally| tally.withdrawn),
            captions: sum(|tally| tally.captions),
            imported: sum(|tally| tally.imported),
        }
    }

    /// Returns how many places Prolific should have in all.
    pub fn places(&self) -> usize {
        self.total().batches + self.places_to_add()
    }

    /// The places to add on Prolific, beyond one for each batch, to make up for surplus and
    /// excluded finishers. None once the study is full.
    pub fn places_to_add(&self) -> usize {
        let total = self.total();
        if total.is_full() {
            0
        } else {
            self.finishers
                .saturating_sub(total.counted + self.pending_batches)
        }
    }
}

/// A study's hits, and its sampled captions, by what they wait for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueueCounts {
    /// All that are in counted captions.
    pub counted: usize,
    /// Those of them that have a label.
    pub labelled: usize,
    /// Those that this reviewer could label.
    pub open: usize,
    /// Those that have this reviewer's label, and need another's.
    pub for_others: usize,
    pub disputed: usize,
    /// The hits of other finishers, and those of them that this reviewer could label.
    pub uncounted: usize,
    pub uncounted_open: usize,
}

impl QueueCounts {
    pub fn waiting(&self, queue: Queue) -> usize {
        match queue {
            Queue::Counted => self.open,
            Queue::Disputed => self.disputed,
            Queue::Uncounted => self.uncounted_open,
        }
    }

    /// How many need nothing more of this reviewer, and how many there are.
    pub fn progress(&self, queue: Queue) -> (usize, usize) {
        let total = match queue {
            Queue::Counted => self.counted,
            Queue::Disputed => self.disputed,
            Queue::Uncounted => self.uncounted,
        };
        (total - self.waiting(queue), total)
    }
}

//! How far a study has come.

use std::time::Duration;

use super::study::Condition;
use super::submission::Filter;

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
    /// The captions of the counted submissions.
    pub captions: usize,
}

impl Tally {
    pub fn is_full(&self) -> bool {
        self.batches > 0 && self.counted == self.batches
    }

    pub fn assigned(&self) -> usize {
        self.counted + self.working + self.abandoned + self.pending + self.surplus + self.excluded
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
    /// Everyone who has a completion code, and so has used up a place on Prolific.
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
            captions: sum(|tally| tally.captions),
        }
    }

    /// The places to add on Prolific, beyond one for each batch, to make up for surplus and
    /// excluded finishers. None once the study is full.
    pub fn places_to_add(&self) -> usize {
        let total = self.total();
        if total.is_full() { 0 } else { self.finishers - total.counted - self.pending_batches }
    }
}

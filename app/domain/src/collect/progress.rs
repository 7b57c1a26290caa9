//! How far a study has come.

use std::time::Duration;

use super::submission::Filter;
use crate::review::console::Queue;
use crate::study::Condition;

/// One condition's submissions, by where they stand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SubmissionCounts {
    pub batches: usize,
    pub counted: usize,
    pub working: usize,
    pub abandoned: usize,
    pub pending: usize,
    pub surplus: usize,
    /// This includes the erased submissions.
    pub excluded: usize,
    /// These were returned or rejected on Prolific.
    pub withdrawn: usize,
    pub failed_questions: usize,
    pub screened_out: usize,
    /// This counts the captions of the counted submissions.
    pub captions: usize,
    /// This counts the imported captions.
    pub imported: usize,
    /// This counts the captions that models wrote.
    pub by_models: usize,
}

impl SubmissionCounts {
    /// Returns whether every batch has a counted submission.
    pub fn is_full(&self) -> bool {
        self.batches > 0 && self.counted == self.batches
    }

    /// Counts the captions that are in the results, whoever wrote them.
    pub fn all_captions(&self) -> usize {
        self.captions + self.imported + self.by_models
    }

    /// Returns how many submissions there are, whatever became of them.
    pub fn assigned(&self) -> usize {
        self.counted
            + self.working
            + self.abandoned
            + self.pending
            + self.surplus
            + self.excluded
            + self.withdrawn
            + self.failed_questions
            + self.screened_out
    }
}

#[derive(Clone, Debug)]
pub struct ConditionProgress {
    pub condition: Condition,
    pub submission_counts: SubmissionCounts,
    pub median_time: Option<Duration>,
}

#[derive(Clone, Debug)]
pub struct Progress {
    pub conditions: Vec<ConditionProgress>,
    /// This many workers have used up a place on Prolific.
    pub finishers: usize,
    /// This many batches would be done if their submissions' gaps were accepted.
    pub pending_batches: usize,
    /// The photos of done batches that were reported, or whose captions are set aside, and that are not collected again.
    pub missing_responses: usize,
    /// This many spoken captions are still to be transcribed.
    pub awaited_captions: usize,
    /// Another study is still collecting what its workers are to get.
    pub expects_more: bool,
    /// This counts the submissions with quality signals, with reported photos and with comments.
    pub to_look_at: Vec<FilterCount>,
}

/// How many submissions a filtered list holds.
#[derive(Clone, Copy, Debug)]
pub struct FilterCount {
    pub filter: Filter,
    pub count: usize,
}

impl Progress {
    /// Adds up the counts of all the conditions.
    pub fn total(&self) -> SubmissionCounts {
        let sum = |part: fn(&SubmissionCounts) -> usize| {
            self.conditions
                .iter()
                .map(|condition| part(&condition.submission_counts))
                .sum()
        };
        SubmissionCounts {
            batches: sum(|submission_counts| submission_counts.batches),
            counted: sum(|submission_counts| submission_counts.counted),
            working: sum(|submission_counts| submission_counts.working),
            abandoned: sum(|submission_counts| submission_counts.abandoned),
            pending: sum(|submission_counts| submission_counts.pending),
            surplus: sum(|submission_counts| submission_counts.surplus),
            excluded: sum(|submission_counts| submission_counts.excluded),
            withdrawn: sum(|submission_counts| submission_counts.withdrawn),
            failed_questions: sum(|submission_counts| submission_counts.failed_questions),
            screened_out: sum(|submission_counts| submission_counts.screened_out),
            captions: sum(|submission_counts| submission_counts.captions),
            by_models: sum(|submission_counts| submission_counts.by_models),
            imported: sum(|submission_counts| submission_counts.imported),
        }
    }

    /// Returns how many places Prolific should have in all.
    pub fn places(&self) -> usize {
        self.total().batches + self.places_to_add()
    }

    /// Returns the places to add on Prolific, beyond one for each batch, to make up for surplus and
    /// excluded finishers. It is zero once the study is full.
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
    /// This many are in counted captions.
    pub counted: usize,
    /// This many of the counted ones have a label.
    pub labelled: usize,
    /// This reviewer could label this many of the counted ones.
    pub open: usize,
    /// This many have this reviewer's label, and need another's.
    pub for_others: usize,
    pub disputed: usize,
    /// This many are in the captions of other finishers.
    pub uncounted: usize,
    /// This reviewer could label this many of the uncounted ones.
    pub uncounted_open: usize,
}

impl QueueCounts {
    /// Returns how many hits in the queue wait for this reviewer.
    pub fn waiting(&self, queue: Queue) -> usize {
        match queue {
            Queue::Counted => self.open,
            Queue::Disputed => self.disputed,
            Queue::Uncounted => self.uncounted_open,
        }
    }

    /// Returns how many hits the queue has, with those that need nothing more.
    pub fn total(&self, queue: Queue) -> usize {
        match queue {
            Queue::Counted => self.counted,
            Queue::Disputed => self.disputed,
            Queue::Uncounted => self.uncounted,
        }
    }
}

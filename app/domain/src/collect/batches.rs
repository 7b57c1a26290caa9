//! How images are cut into batches, which batch a newcomer gets, and whose work on it counts.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::question_answers::SurveyStage;
use super::submission::Status;
use super::visitor::QuestionState;
use crate::Timestamp;
use crate::id::{AuthorId, BatchId, ConditionId, SubmissionId};
use crate::prolific::ProlificStatus;

/// A condition that has a free batch: one with no counted finisher and no live holder.
#[derive(Clone, Copy, Debug)]
pub struct Opening {
    pub condition: ConditionId,
    pub batch: BatchId,
    /// The condition's live submissions, and its finished ones that are not excluded.
    pub load: usize,
    /// Someone has finished the batch with gaps, and a researcher may yet accept that.
    pub is_pending: bool,
}

/// A batch with no counted finisher, on which somebody is working.
#[derive(Clone, Copy, Debug)]
pub struct Held {
    pub condition: ConditionId,
    pub batch: BatchId,
    pub image_group: i64,
    pub live_holders: usize,
    pub last_heard_at: Timestamp,
}

/// Applies the first rule: it chooses a free batch in the least loaded condition, ties broken at random. A batch that
/// may need no further worker comes last.
pub fn choose_free<'a>(openings: &'a [Opening], rng: &mut impl Rng) -> Option<&'a Opening> {
    let rank = |opening: &Opening| (opening.is_pending, opening.load);
    let best = openings.iter().map(rank).min()?;
    let tied: Vec<_> = openings
        .iter()
        .filter(|opening| rank(opening) == best)
        .collect();
    tied.choose(rng).copied()
}

/// Applies the second rule, for when nothing is free: it chooses the batch likeliest to have been left. Prolific sends a
/// replacement the moment someone returns their place, long before their silence shows it here.
pub fn choose_shared(held: &[Held]) -> Option<&Held> {
    held.iter()
        .min_by_key(|held| (held.live_holders, held.last_heard_at, held.batch))
}

/// One of the submissions on a batch.
#[derive(Clone, Copy, Debug)]
pub struct Holder {
    pub id: SubmissionId,
    pub author: AuthorId,
    pub consented_at: Timestamp,
    pub is_finished: bool,
    pub is_excluded: bool,
    pub questions: QuestionState,
    /// It has gaps that no researcher has accepted.
    pub awaits_acceptance: bool,
    pub on_prolific: Option<ProlificStatus>,
}

impl Holder {
    /// Tells whether another submission of the same worker stands for their work on the batch.
    fn is_superseded(&self, holders: &[Self]) -> bool {
        holders
            .iter()
            .any(|other| other.author == self.author && (other.is_finished || other.id > self.id))
    }

    /// Returns its status unless it is the one that counts.
    fn status_otherwise(&self) -> Status {
        match self {
            // They are asked to return the study, which must not hide why they left.
            _ if self.questions.has_failed() => Status::FailedQuestions,
            _ if self.questions.survey == SurveyStage::ScreenedOut => Status::ScreenedOut,
            Self {
                on_prolific: Some(ProlificStatus::Returned),
                ..
            } => Status::Returned,
            Self {
                on_prolific: Some(status),
                ..
            } if status.is_withdrawn() => Status::Rejected,
            Self {
                is_excluded: true, ..
            } => Status::Excluded,
            Self {
                is_finished: false, ..
            } => Status::Unfinished,
            Self {
                awaits_acceptance: true,
                ..
            } => Status::Pending,
            _ => Status::Surplus,
        }
    }
}

/// Returns the submission that counts. Of those that could, the first to consent does. Counting the first to finish would favour
/// short captions, which is the very thing being measured.
fn counted(holders: &[Holder]) -> Option<SubmissionId> {
    let could_count = holders
        .iter()
        .filter(|holder| holder.status_otherwise() == Status::Surplus);
    could_count
        .min_by_key(|holder| (holder.consented_at, holder.id))
        .map(|holder| holder.id)
}

/// Where each of a batch's submissions stands.
pub fn statuses(holders: &[Holder]) -> Vec<(SubmissionId, Status)> {
    let first = counted(holders);
    let status = |holder: &Holder| match holder.status_otherwise() {
        _ if Some(holder.id) == first => Status::Counted,
        // A change of device must not pass for a dropout.
        Status::Unfinished if holder.is_superseded(holders) => Status::Restarted,
        status => status,
    };
    holders
        .iter()
        .map(|holder| (holder.id, status(holder)))
        .collect()
}

/// The counted submission that would become surplus if the `chosen` one were restored or, unless it
/// is excluded, if its gaps were accepted.
pub fn displaced_by(chosen: SubmissionId, holders: &[Holder]) -> Option<SubmissionId> {
    let decide = |holder: &Holder| Holder {
        is_excluded: holder.is_excluded && holder.id != chosen,
        awaits_acceptance: holder.awaits_acceptance && (holder.id != chosen || holder.is_excluded),
        ..*holder
    };
    let decided: Vec<_> = holders.iter().map(decide).collect();
    counted(holders).filter(|&now| counted(&decided) != Some(now))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::SeedableRng;
    use rand::rngs::StdRng;

    use super::*;

    #[test]
    fn ties_between_the_least_loaded_conditions_go_either_way() {
        let opening = |n, load| Opening {
            condition: ConditionId(n),
            batch: BatchId(n),
            load,
            is_pending: false,
        };
        let openings = [opening(1, 2), opening(2, 3), opening(3, 2)];
        let mut rng = StdRng::seed_from_u64(1);
        let chosen: BTreeSet<_> = (0..50)
            .map(|_| choose_free(&openings, &mut rng).unwrap().batch.0)
            .collect();
        assert_eq!(chosen, BTreeSet::from([1, 3]));
    }

    #[test]
    fn sharing_prefers_few_holders_and_then_long_silence() {
        let held = |n, live_holders, second| Held {
            condition: ConditionId(1),
            batch: BatchId(n),
            image_group: n,
            live_holders,
            last_heard_at: Timestamp::from_timestamp(second, 0).unwrap(),
        };
        let batches = [held(1, 2, 0), held(2, 1, 50), held(3, 1, 20)];
        assert_eq!(choose_shared(&batches).unwrap().batch, BatchId(3));
    }
}

//! Tells researchers of the finished work that is on no list to approve or to pay, or is doubtful.

use super::payroll::Payroll;
use crate::collect::pay_hold::PayHold;
use crate::collect::submission::Submission;
use crate::prolific::ProlificStatus;
use crate::words::listed;

const MAX_NAMED: usize = 10;

impl Submission {
    /// Returns its hold, unless its worker has withdrawn it, which leaves nothing to decide.
    pub fn hold_in_force(&self) -> Option<PayHold> {
        self.pay
            .hold
            .filter(|_| !self.prolific.reported.is_withdrawn())
    }

    pub(super) fn is_approved_despite_refusal(&self) -> bool {
        self.hold_in_force() == Some(PayHold::Refused) && self.is_decided_on_prolific()
    }

    fn is_decided_on_prolific(&self) -> bool {
        self.prolific
            .reported
            .status
            .is_some_and(ProlificStatus::is_decided)
    }

    /// Returns the hold that is left once a researcher allows its pay. `visits` are all of its
    /// worker's submissions. Paying twice for one batch takes a decision that is told of that.
    pub fn hold_after_allowing(&self, visits: &[Self]) -> Option<PayHold> {
        let is_repeat = visits.iter().any(|other| {
            other.id != self.id
                && other.batch == self.batch
                && other.times.finished_at.is_some()
                && other.pay.hold.is_none()
        });
        let is_news = self.pay.hold.is_some_and(|hold| !hold.is_repeat());
        (is_repeat && is_news).then_some(PayHold::Repeated)
    }
}

impl Payroll {
    /// Names the submissions that wait for a decision on their pay.
    pub fn held_warning(&self) -> Option<String> {
        let names = self.name_held(|_, hold| hold.awaits_decision())?;
        Some(format!(
            "Nothing is approved or paid for {names} until you decide on that work."
        ))
    }

    /// Names the refused submissions that are still open on Prolific, where Tacit rejects nothing.
    pub fn refused_warning(&self) -> Option<String> {
        let names = self.name_held(|submission, hold| {
            hold == PayHold::Refused
                && submission.prolific.submission_id.is_some()
                && !submission.is_decided_on_prolific()
        })?;
        Some(format!(
            "You decided against paying {names}. On Prolific, ask them to return the study, or reject the work: it approves whatever is left open for long enough."
        ))
    }

    /// Names the finishers on the list to approve whose ids Prolific does not know.
    pub fn unlisted_warning(&self) -> Option<String> {
        let unlisted = self.to_approve().filter(|finisher| {
            finisher.prolific.was_unlisted && finisher.prolific.reported.status.is_none()
        });
        let names = self.names(unlisted)?;
        Some(format!(
            "Prolific does not list {names}, so their ids may be made up. Look at that work before you use it."
        ))
    }

    /// Returns a name that cannot be taken for all of its worker's submissions.
    fn full_name(&self, submission: &Submission) -> String {
        let has_others = |other: &Submission| {
            other.identity.author == submission.identity.author && other.identity.visit > 1
        };
        if self.submissions.iter().any(has_others) {
            format!(
                "{}/{}",
                submission.identity.worker, submission.identity.visit
            )
        } else {
            submission.name()
        }
    }

    fn name_held(&self, is_wanted: impl Fn(&Submission, PayHold) -> bool) -> Option<String> {
        let held = self.submissions.iter().filter(|submission| {
            submission
                .hold_in_force()
                .is_some_and(|hold| is_wanted(submission, hold))
        });
        self.names(held)
    }

    fn names<'a>(&self, mut chosen: impl Iterator<Item = &'a Submission>) -> Option<String> {
        let mut names: Vec<_> = chosen
            .by_ref()
            .take(MAX_NAMED)
            .map(|submission| self.full_name(submission))
            .collect();
        if let more @ 1.. = chosen.count() {
            names.push(format!("{more} more"));
        }
        (!names.is_empty()).then(|| listed(names))
    }
}

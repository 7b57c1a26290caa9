//! Tells researchers of the finished work that is on no list to approve or to pay.

use super::payroll::Payroll;
use crate::collect::pay_hold::PayHold;
use crate::collect::submission::Submission;
use crate::words::listed;

const MAX_NAMED: usize = 10;

impl Submission {
    /// Returns its hold, unless its worker has withdrawn it, which leaves nothing to decide.
    pub fn hold_in_force(&self) -> Option<PayHold> {
        self.pay_hold.filter(|_| !self.on_prolific.is_withdrawn())
    }
}

impl Payroll {
    /// Names the submissions that wait for a decision on their pay.
    pub fn held_warning(&self) -> Option<String> {
        let names = self.name_held(PayHold::awaits_decision)?;
        Some(format!(
            "Nothing is approved or paid for {names} until you decide on that work."
        ))
    }

    /// Names the refused submissions that are still open on Prolific, where Tacit rejects nothing.
    pub fn refused_warning(&self) -> Option<String> {
        self.undecided().next()?;
        let names = self.name_held(|hold| hold == PayHold::Refused)?;
        Some(format!(
            "You decided against paying {names}. On Prolific, ask them to return the study, or reject the work: it approves whatever is left open for long enough."
        ))
    }

    fn name_held(&self, is_wanted: impl Fn(PayHold) -> bool) -> Option<String> {
        let mut held = self
            .submissions
            .iter()
            .filter(|submission| submission.hold_in_force().is_some_and(&is_wanted));
        let mut names: Vec<_> = held
            .by_ref()
            .take(MAX_NAMED)
            .map(Submission::name)
            .collect();
        if let more @ 1.. = held.count() {
            names.push(format!("{more} more"));
        }
        (!names.is_empty()).then(|| listed(names))
    }
}

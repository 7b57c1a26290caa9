//! Where Prolific's record of a submission and ours disagree.

use std::collections::HashSet;

use super::ledger::PaymentState;
pub use super::mismatch_kind::{Cleared, MismatchKind};
use super::payroll::{Payroll, SHOWN_WITHIN};
use crate::collect::submission::{Status, Submission};
use crate::id::SubmissionId;
use crate::money::Money;
use crate::prolific::ProlificStatus;

#[derive(Clone, Debug)]
pub struct Mismatch<'a> {
    /// This is the submission's id on Prolific, or its pseudonym after a purge.
    pub id: String,
    /// This is `None` for someone who never consented here.
    pub submission: Option<&'a Submission>,
    pub kind: MismatchKind,
    /// This is the sum in question. It is zero where only statuses differ.
    pub amount: Money,
    /// A researcher has dealt with it.
    pub is_cleared: bool,
}

/// A mismatch of one submission, before it is known whether it has been cleared.
#[derive(Clone, Copy)]
struct Finding {
    kind: MismatchKind,
    amount: Money,
}

impl Finding {
    /// Returns a finding about this sum, unless the sum is zero.
    fn of_sum(kind: MismatchKind, amount: Money) -> Option<Self> {
        (amount > Money::ZERO).then_some(Self { kind, amount })
    }
}

impl Payroll {
    /// Lists every mismatch, the cleared ones too.
    pub fn mismatches(&self) -> Vec<Mismatch<'_>> {
        let not_shown = self.with_bonus_not_shown();
        let mut mismatches = Vec::new();
        for submission in &self.submissions {
            let mut findings = Vec::new();
            if let Some(kind) = self.status_mismatch(submission) {
                findings.push(Finding {
                    kind,
                    amount: Money::ZERO,
                });
            }
            findings.extend(bonus_mismatches(submission));
            if not_shown.contains(&submission.id) && !has_foreign_bonus(submission) {
                let balance = submission.balance();
                findings.extend(Finding::of_sum(
                    MismatchKind::NotShown,
                    balance.recorded.less(balance.seen),
                ));
            }
            findings.extend(self.shortfall_mismatch(submission));
            for Finding { kind, amount } in findings {
                let id = submission.prolific.submission_id.as_ref();
                mismatches.push(Mismatch {
                    id: id.map_or_else(|| submission.name(), ToString::to_string),
                    submission: Some(submission),
                    kind,
                    amount,
                    is_cleared: self.cleared.contains(&Cleared {
                        submission: submission.id,
                        kind,
                        amount,
                    }),
                });
            }
        }
        mismatches.extend(self.unknown.iter().map(|unknown| Mismatch {
            id: unknown.id.to_string(),
            submission: None,
            kind: MismatchKind::Unknown,
            amount: Money::ZERO,
            is_cleared: unknown.is_cleared,
        }));
        mismatches
    }

    /// Returns how Prolific's status of the submission disagrees with ours, if it does.
    fn status_mismatch(&self, submission: &Submission) -> Option<MismatchKind> {
        use ProlificStatus::{Active, AwaitingReview, Reserved, TimedOut};
        let Some(status) = submission.prolific.reported.status else {
            return submission
                .prolific
                .was_unlisted
                .then_some(MismatchKind::Unlisted);
        };
        let theirs = submission.prolific.reported.code.as_ref();
        let has_wrong_code = theirs.is_some_and(|theirs| {
            // Someone who reported most photos was told to enter this.
            let was_asked_for =
                submission.review.reported_photos > 0 && theirs.eq_ignore_ascii_case("NOCODE");
            let mut ours = self.completion_codes.iter();
            !was_asked_for && !ours.any(|code| code.eq_ignore_ascii_case(theirs))
        });
        let is_overdue =
            submission.prolific.approval_asked_at.is_some() && !self.is_being_approved(submission);
        match (submission.times.finished_at, status) {
            (Some(_), TimedOut) => Some(MismatchKind::TimedOut),
            (Some(_), Active | Reserved) => Some(MismatchKind::StillActive),
            (Some(_), AwaitingReview) if is_overdue => Some(MismatchKind::NotApproved),
            (Some(_), AwaitingReview) if has_wrong_code => Some(MismatchKind::WrongCode),
            (None, AwaitingReview) if submission.status == Status::ScreenedOut => {
                Some(MismatchKind::ScreenedOut)
            }
            (None, AwaitingReview) => Some(MismatchKind::Unfinished),
            _ => None,
        }
    }

    /// Checks that the bonus makes up for a reward below the base, and does so only once.
    fn shortfall_mismatch(&self, submission: &Submission) -> Option<Finding> {
        let shortfall = submission.shortfall();
        if let Some(grant) = submission.grant_in_force().filter(|grant| grant.is_whole) {
            let missing = submission.earned_bonus().less(grant.amount).min(shortfall);
            return Finding::of_sum(MismatchKind::GrantHidesShortfall, missing);
        }
        let is_decided = submission
            .prolific
            .reported
            .status
            .is_some_and(ProlificStatus::is_decided);
        if !is_decided || submission.balance().due() == Money::ZERO {
            return None;
        }
        let listing = self.listing(submission.prolific.study_id.as_ref())?;
        let rise = listing.reward.less(submission.base()).min(shortfall);
        Finding::of_sum(MismatchKind::RewardRaised, rise)
    }

    /// Finds the submissions with a bonus that was paid long before the last sync, and is not in it.
    fn with_bonus_not_shown(&self) -> HashSet<SubmissionId> {
        let old_payments = self.payments.iter().filter(|payment| {
            payment.state() == PaymentState::Paid
                && self.link.synced_at > Some(payment.last().at + SHOWN_WITHIN)
        });
        old_payments
            .flat_map(|payment| &payment.lines)
            .filter(|line| !line.is_within(self.balance(line).seen))
            .map(|line| line.submission)
            .collect()
    }
}

fn has_foreign_bonus(submission: &Submission) -> bool {
    submission.prolific.is_in_other_currency && submission.prolific.reported.bonus > Money::ZERO
}

/// Compares the bonus that is owed with the ledger and with what Prolific has paid.
fn bonus_mismatches(submission: &Submission) -> Vec<Finding> {
    let balance = submission.balance();
    let in_ledger = balance.recorded + balance.held;
    let unrecorded = balance.seen.less(in_ledger);
    let overpaid = balance.seen.max(in_ledger).less(balance.owed);
    let mut findings = Vec::new();
    findings.extend(Finding::of_sum(MismatchKind::Unrecorded, unrecorded));
    findings.extend(Finding::of_sum(MismatchKind::Overpaid, overpaid));
    if has_foreign_bonus(submission) && (in_ledger == Money::ZERO || balance.due() > Money::ZERO) {
        findings.push(Finding {
            kind: MismatchKind::ForeignBonus,
            amount: balance.due(),
        });
    }
    if submission.pay.grant.is_some() && submission.prolific.reported.is_withdrawn() {
        findings.extend(Finding::of_sum(MismatchKind::GrantStands, balance.due()));
    }
    findings
}

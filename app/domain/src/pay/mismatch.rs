//! Where Prolific's record of a submission and ours disagree.

use std::collections::HashSet;

use super::ledger::{IdKind, PaymentState};
use super::payroll::{Payroll, SHOWN_WITHIN};
use crate::collect::submission::Submission;
use crate::id::SubmissionId;
use crate::money::Money;
use crate::prolific::ProlificStatus;
use crate::study::Settings;

/// It displays as its name in the database and in forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum MismatchKind {
    TimedOut,
    StillActive,
    WrongCode,
    Unfinished,
    Unknown,
    NotApproved,
    Unrecorded,
    Overpaid,
    NotShown,
    GrantStands,
    GrantHidesShortfall,
    RewardRaised,
}

impl MismatchKind {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::TimedOut => {
                "Finished here, but timed out on Prolific. Decide there whether to approve it."
            }
            Self::StillActive => {
                "Finished here, but still active on Prolific. Its approval is left for later."
            }
            Self::WrongCode => {
                "Finished here, but Prolific has NOCODE or another code. That is no ground for rejection."
            }
            Self::Unfinished => {
                "Awaiting review on Prolific, but unfinished here. It is not in the list to approve."
            }
            Self::Unknown => {
                "Awaiting review on Prolific, but unknown here. It is not in the list to approve."
            }
            Self::NotApproved => {
                "Prolific was asked to approve it, and has not. It is in the list to approve again."
            }
            Self::Unrecorded => {
                "Prolific has paid more bonus than the ledger holds. The difference counts as paid."
            }
            Self::Overpaid => "More bonus has been paid or set aside than is now owed.",
            Self::NotShown => {
                "The ledger holds a bonus that Prolific still does not show. If it was never paid, make its payment due again."
            }
            Self::GrantStands => {
                "Returned or rejected, but the bonus that a researcher set is still due."
            }
            Self::GrantHidesShortfall => {
                "Prolific’s reward is below the promised base, and the bonus that a researcher set may not make up for it. Look at that bonus again."
            }
            Self::RewardRaised => {
                "Prolific’s reward has risen, perhaps before this was approved. The bonus still makes up for the lower one; lower it if Prolific paid the higher."
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Mismatch<'a> {
    /// The submission's id on Prolific, or its pseudonym after a purge.
    pub id: String,
    /// It is absent for someone who never consented here.
    pub submission: Option<&'a Submission>,
    pub kind: MismatchKind,
    /// The sum in question. It is zero where only statuses differ.
    pub amount: Money,
    /// A researcher has dealt with it.
    pub is_cleared: bool,
}

/// Names a mismatch that a researcher has dealt with. One over another sum is a new mismatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cleared {
    pub submission: SubmissionId,
    pub kind: MismatchKind,
    pub amount: Money,
}

impl Payroll {
    /// Lists every mismatch, the cleared ones too.
    pub fn mismatches(&self, settings: &Settings) -> Vec<Mismatch<'_>> {
        let not_shown = self.with_bonus_not_shown();
        let mut mismatches = Vec::new();
        for submission in &self.submissions {
            let of_status = self
                .status_mismatch(submission, settings)
                .map(|kind| (kind, Money::ZERO));
            let of_money = money_mismatches(submission, not_shown.contains(&submission.id));
            for (kind, amount) in of_status
                .into_iter()
                .chain(of_money)
                .chain(self.shortfall_mismatch(submission))
            {
                let id = submission.prolific_id(IdKind::Submission);
                mismatches.push(Mismatch {
                    id: id.map_or_else(|| submission.id.pseudonym(), ToString::to_string),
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

    fn status_mismatch(
        &self,
        submission: &Submission,
        settings: &Settings,
    ) -> Option<MismatchKind> {
        use ProlificStatus::{Active, AwaitingReview, Reserved, TimedOut};
        let ours = settings
            .completion_code
            .as_ref()
            .map(ToString::to_string)
            .unwrap_or_default();
        let theirs = submission.on_prolific.code.as_ref();
        let has_wrong_code = theirs.is_some_and(|theirs| !theirs.eq_ignore_ascii_case(&ours));
        let is_overdue =
            submission.approval_asked_at.is_some() && !self.is_being_approved(submission);
        match (submission.finished_at, submission.on_prolific.status?) {
            (Some(_), TimedOut) => Some(MismatchKind::TimedOut),
            (Some(_), Active | Reserved) => Some(MismatchKind::StillActive),
            (Some(_), AwaitingReview) if is_overdue => Some(MismatchKind::NotApproved),
            (Some(_), AwaitingReview) if has_wrong_code => Some(MismatchKind::WrongCode),
            (None, AwaitingReview) => Some(MismatchKind::Unfinished),
            _ => None,
        }
    }

    fn shortfall_mismatch(&self, submission: &Submission) -> Option<(MismatchKind, Money)> {
        let shortfall = Some(submission.shortfall()).filter(|&sum| sum > Money::ZERO)?;
        if let Some(grant) = submission.grant_in_force() {
            let missing = submission.earned_bonus().less(grant.amount).min(shortfall);
            return (missing > Money::ZERO).then_some((MismatchKind::GrantHidesShortfall, missing));
        }
        let listing = self.listing(submission.prolific_study_id.as_ref())?;
        let rise = listing.reward.less(submission.base()).min(shortfall);
        let is_approved = submission
            .on_prolific
            .status
            .is_some_and(ProlificStatus::is_decided);
        (is_approved && rise > Money::ZERO && submission.balance().due() > Money::ZERO)
            .then_some((MismatchKind::RewardRaised, rise))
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

/// Gives each kind that applies, with the sum in question.
fn money_mismatches(
    submission: &Submission,
    is_not_shown: bool,
) -> impl Iterator<Item = (MismatchKind, Money)> + use<> {
    let balance = submission.balance();
    let in_ledger = balance.recorded + balance.held;
    let grant_stands = submission.grant.is_some() && submission.on_prolific.is_withdrawn();
    let sums = [
        (MismatchKind::Unrecorded, Some(balance.seen.less(in_ledger))),
        (
            MismatchKind::Overpaid,
            Some(balance.seen.max(in_ledger).less(balance.owed)),
        ),
        (
            MismatchKind::GrantStands,
            grant_stands.then(|| balance.due()),
        ),
        (
            MismatchKind::NotShown,
            is_not_shown.then(|| balance.recorded.less(balance.seen)),
        ),
    ];
    sums.into_iter()
        .filter_map(|(kind, sum)| Some((kind, sum.filter(|&sum| sum > Money::ZERO)?)))
}

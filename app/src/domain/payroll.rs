//! A study's pay as a whole: totals, hourly rates, whom to approve, and where Prolific disagrees.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use super::Timestamp;
use super::id::SubmissionId;
use super::ledger::{Balance, IdKind, Line, Payment, PaymentState, bonus_lines};
use super::money::Money;
use super::prolific::{ProlificId, ProlificStatus};
use super::study::Settings;
use super::submission::Submission;

/// How long Prolific may take to show a bonus.
const SHOWN_WITHIN: Duration = Duration::from_mins(30);

#[derive(Clone, Debug)]
pub struct Payroll {
    /// Oldest first.
    pub submissions: Vec<Submission>,
    /// Newest first.
    pub payments: Vec<Payment>,
    /// Those that await review on Prolific, and that never consented here.
    pub unknown: Vec<ProlificId>,
    pub link: Link,
}

/// What ties a study to Prolific's API.
#[derive(Clone, Debug, Default)]
pub struct Link {
    /// The draft that Tacit made there.
    pub draft: Option<ProlificId>,
    pub synced_at: Option<Timestamp>,
    /// Why the last sync failed, if it did.
    pub failure: Option<String>,
}

/// Where Prolific's record of a submission and ours disagree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Mismatch {
    #[error("Finished here, but timed out on Prolific. Decide there whether to approve it.")]
    TimedOut,
    #[error("Finished here, but still active on Prolific. Its approval is left for later.")]
    StillActive,
    #[error(
        "Finished here, but Prolific has NOCODE or another code. That is no ground for rejection."
    )]
    WrongCode,
    #[error("Awaiting review on Prolific, but unfinished here. It is not in the list to approve.")]
    Unfinished,
    #[error("Awaiting review on Prolific, but unknown here. It is not in the list to approve.")]
    Unknown,
    #[error("Prolific has paid more bonus than the ledger holds. The difference counts as paid.")]
    Unrecorded,
    #[error("More bonus has been paid or set aside than is now owed.")]
    Overpaid,
    #[error(
        "The ledger holds a bonus that Prolific still does not show. If it was never paid, make its payment due again."
    )]
    NotShown,
    #[error("Returned or rejected, but the bonus that a researcher set is still due.")]
    GrantStands,
}

/// Medians over finished work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HourlyRates {
    pub workers: usize,
    /// The base over the whole time, as Prolific judges its minimum.
    pub base: Money,
    /// The base and the bonus over the credited time.
    pub with_bonus: Money,
}

impl Payroll {
    pub fn total(&self, part: impl Fn(Balance) -> Money) -> Money {
        self.submissions.iter().map(|submission| part(submission.balance())).sum()
    }

    pub fn total_base(&self) -> Money {
        self.submissions.iter().map(Submission::base).sum()
    }

    pub fn due(&self) -> impl Iterator<Item = (&Submission, Money)> {
        let due =
            self.submissions.iter().map(|submission| (submission, submission.balance().due()));
        due.filter(|(submission, due)| *due > Money::ZERO && submission.participant_id.is_some())
    }

    pub fn due_lines(&self, kind: IdKind) -> String {
        bonus_lines(
            self.due().filter_map(|(submission, due)| Some((submission.prolific_id(kind)?, due))),
        )
    }

    pub fn lines_of(&self, payment: &Payment, kind: IdKind) -> String {
        let line = |line: &Line| Some((self.get(line.submission)?.prolific_id(kind)?, line.amount));
        bonus_lines(payment.lines.iter().filter_map(line))
    }

    pub fn get(&self, id: SubmissionId) -> Option<&Submission> {
        self.submissions
            .get(self.submissions.binary_search_by_key(&id, |submission| submission.id).ok()?)
    }

    pub fn balance(&self, line: &Line) -> Balance {
        self.get(line.submission).map(Submission::balance).unwrap_or_default()
    }

    /// Whether some of an open payment is no longer due.
    pub fn is_overtaken(&self, payment: &Payment) -> bool {
        payment.lines.iter().any(|line| self.balance(line).holds_too_much())
    }

    /// The submissions with a bonus that was paid long before the last sync, and is not in it.
    fn not_shown(&self) -> HashSet<SubmissionId> {
        let is_old = |payment: &&Payment| {
            payment.state() == PaymentState::Paid
                && self.link.synced_at > Some(payment.last().at + SHOWN_WITHIN)
        };
        let lines = self.payments.iter().filter(is_old).flat_map(|payment| &payment.lines);
        lines
            .filter(|line| !line.is_within(self.balance(line).seen))
            .map(|line| line.submission)
            .collect()
    }

    /// Whoever finished and awaits review, or has no status yet. Surplus and excluded work is paid too.
    pub fn to_approve(&self) -> impl Iterator<Item = &Submission> {
        self.submissions.iter().filter(|submission| {
            let awaits = submission
                .on_prolific
                .status
                .is_none_or(|status| status == ProlificStatus::AwaitingReview);
            awaits && submission.finished_at.is_some() && submission.participant_id.is_some()
        })
    }

    pub fn approval_lines(&self, kind: IdKind) -> String {
        self.to_approve()
            .filter_map(|submission| submission.prolific_id(kind))
            .flat_map(|id| [id.as_str(), "\n"])
            .collect()
    }

    /// Each with its submission id, and the submission if there is one here.
    pub fn mismatches<'a>(
        &'a self,
        settings: &'a Settings,
    ) -> impl Iterator<Item = (String, Option<&'a Submission>, Mismatch)> {
        let not_shown = self.not_shown();
        let known = self.submissions.iter().flat_map(move |submission| {
            let id = || {
                submission
                    .prolific_id(IdKind::Submission)
                    .map_or_else(|| submission.id.pseudonym(), ToString::to_string)
            };
            mismatches(submission, settings)
                .chain(not_shown.contains(&submission.id).then_some(Mismatch::NotShown))
                .map(move |mismatch| (id(), Some(submission), mismatch))
        });
        known.chain(self.unknown.iter().map(|id| (id.to_string(), None, Mismatch::Unknown)))
    }

    /// For each condition in which someone finished, and then for all, which has no name.
    pub fn hourly_rates(&self) -> Vec<(Option<&str>, HourlyRates)> {
        let paid = || self.submissions.iter().filter(|submission| submission.base() > Money::ZERO);
        let names = paid()
            .map(|submission| (submission.condition_id, submission.condition.as_str()))
            .collect::<BTreeSet<_>>();
        let of = |name: Option<&str>| {
            let own =
                paid().filter(|submission| name.is_none_or(|name| submission.condition == name));
            let rates = own.filter_map(|submission| {
                let whole = submission.on_prolific.time.or(submission.elapsed())?;
                Some((
                    submission.base().hourly(whole),
                    (submission.base() + submission.bonus()).hourly(submission.credit?.time),
                ))
            });
            let (base, with_bonus): (Vec<_>, Vec<_>) = rates.unzip();
            Some(HourlyRates {
                workers: base.len(),
                base: Money::median(base)?,
                with_bonus: Money::median(with_bonus)?,
            })
        };
        names
            .into_iter()
            .map(|(_, name)| Some(name))
            .chain([None])
            .filter_map(|name| Some((name, of(name)?)))
            .collect()
    }
}

fn mismatches(
    submission: &Submission,
    settings: &Settings,
) -> impl Iterator<Item = Mismatch> + use<> {
    use ProlificStatus::{Active, AwaitingReview, Reserved, TimedOut};
    let (there, balance) = (&submission.on_prolific, submission.balance());
    let code = settings.completion_code.as_ref().map(ToString::to_string);
    let has_code = there
        .code
        .as_ref()
        .zip(code)
        .is_some_and(|(theirs, ours)| theirs.eq_ignore_ascii_case(&ours));
    let status = match (submission.finished_at, there.status) {
        (Some(_), Some(TimedOut)) => Some(Mismatch::TimedOut),
        (Some(_), Some(Active | Reserved)) => Some(Mismatch::StillActive),
        (Some(_), Some(AwaitingReview)) if there.code.is_some() && !has_code => {
            Some(Mismatch::WrongCode)
        }
        (None, Some(AwaitingReview)) => Some(Mismatch::Unfinished),
        _ => None,
    };
    let is_granted = submission.grant.is_some() && balance.due() > Money::ZERO;
    let money = [
        (balance.seen > balance.recorded + balance.held, Mismatch::Unrecorded),
        (balance.seen.max(balance.recorded + balance.held) > balance.owed, Mismatch::Overpaid),
        (is_granted && there.is_withdrawn(), Mismatch::GrantStands),
    ];
    status
        .into_iter()
        .chain(money.into_iter().filter_map(|(applies, mismatch)| applies.then_some(mismatch)))
}

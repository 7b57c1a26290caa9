//! A study's pay as a whole: totals, hourly rates, and whom to approve.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

use itertools::Itertools;

use super::ledger::{Balance, IdKind, Line, Payment, payment_lines};
use super::mismatch_kind::Cleared;
use crate::Timestamp;
use crate::collect::submission::Submission;
use crate::id::SubmissionId;
use crate::money::{Currency, Money};
use crate::participant::Pseudonym;
use crate::prolific::{ProlificId, ProlificStatus};
use crate::study::listing::{Difference, Listing};
use crate::words::plural;

/// Prolific may take this long to show a bonus or an approval.
pub(super) const SHOWN_WITHIN: Duration = Duration::from_mins(30);

#[derive(Clone, Debug)]
pub struct Payroll {
    pub currency: Currency,
    /// The oldest comes first.
    pub submissions: Vec<Submission>,
    /// The newest comes first.
    pub payments: Vec<Payment>,
    pub unknown: Vec<UnknownSubmission>,
    pub cleared: HashSet<Cleared>,
    pub link: Link,
    pub listings: Vec<Listing>,
    /// Every code that the study's finishers have been given.
    pub completion_codes: Vec<String>,
}

/// A submission that awaits review on Prolific, and whose worker never consented here.
#[derive(Clone, Debug)]
pub struct UnknownSubmission {
    pub id: ProlificId,
    /// A researcher has dealt with it.
    pub is_cleared: bool,
}

/// What ties a study to Prolific's API.
#[derive(Clone, Debug, Default)]
pub struct Link {
    /// Tacit made this draft on Prolific.
    pub draft: Option<ProlificId>,
    /// Prolific was last asked to make the draft at this time. It is `None` if it is known that it
    /// did not.
    pub draft_asked_at: Option<Timestamp>,
    /// These terms were last sent to the draft, in the client's own form.
    pub draft_terms: Option<String>,
    pub synced_at: Option<Timestamp>,
    /// This says why the last sync failed, if it did.
    pub failure: Option<String>,
}

/// The finishers whose base pay is not yet decided, by what they wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ApprovalCounts {
    pub to_approve: usize,
    /// Prolific has been asked to approve these, and does not show it yet.
    pub queued: usize,
    /// These are still active on Prolific, or have timed out there.
    pub not_open: usize,
}

/// Medians over finished work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HourlyRates {
    /// This is `None` for the rates over all conditions.
    pub condition: Option<String>,
    pub submissions: usize,
    /// This is the base over the whole time, as Prolific judges its minimum.
    pub base: Money,
    /// This is the base and the bonus over the credited time.
    pub with_bonus: Money,
}

impl HourlyRates {
    /// Returns `None` if none of the submissions has been finished.
    fn of<'a>(
        condition: Option<&str>,
        submissions: impl IntoIterator<Item = &'a Submission>,
    ) -> Option<Self> {
        let mut base = Vec::new();
        let mut with_bonus = Vec::new();
        for submission in submissions {
            if let Some(whole_time) = submission.prolific.reported.time.or(submission.elapsed())
                && let Some(credit) = submission.times.credit
            {
                base.push(
                    submission
                        .base()
                        .hourly(crate::duration::whole_seconds(whole_time)),
                );
                with_bonus.push((submission.base() + submission.bonus()).hourly(credit.time));
            }
        }
        Some(Self {
            condition: condition.map(String::from),
            submissions: base.len(),
            base: Money::median(base)?,
            with_bonus: Money::median(with_bonus)?,
        })
    }
}

impl Payroll {
    /// Adds up one part of every submission's balance.
    pub fn total(&self, part: impl Fn(Balance) -> Money) -> Money {
        self.submissions
            .iter()
            .map(|submission| part(submission.balance()))
            .sum()
    }

    pub fn total_base(&self) -> Money {
        self.submissions.iter().map(Submission::base).sum()
    }

    /// Lists the submissions that can be paid now, each with its amount.
    pub fn due(&self) -> impl Iterator<Item = (&Submission, Money)> {
        let due = self
            .submissions
            .iter()
            .map(|submission| (submission, submission.balance().due()));
        due.filter(|(submission, due)| *due > Money::ZERO && submission.has_payee())
    }

    /// Counts the people to whom something is due.
    pub fn count_due(&self) -> usize {
        self.due()
            .map(|(submission, _)| submission.identity.worker)
            .unique()
            .count()
    }

    pub fn is_any_bonus_due(&self) -> bool {
        self.due()
            .any(|(submission, _)| submission.bonus() > submission.bonus_paid())
    }

    /// Counts the people that a payment goes to.
    pub fn count_payees(&self, lines: &[Line]) -> usize {
        lines
            .iter()
            .map(|line| {
                self.get(line.submission)
                    .map(|submission| submission.identity.worker)
            })
            .unique()
            .count()
    }

    /// Groups the submissions by person, in the order in which the people first came.
    pub fn by_person(&self) -> BTreeMap<Pseudonym, Vec<&Submission>> {
        let mut people: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for submission in &self.submissions {
            people
                .entry(submission.identity.worker)
                .or_default()
                .push(submission);
        }
        people
    }

    /// Writes the lines that would pay all that is due.
    pub fn due_lines(&self, kind: IdKind) -> String {
        payment_lines(
            self.due()
                .filter_map(|(submission, due)| Some((submission.payee(kind)?, due))),
            self.currency,
        )
    }

    /// Writes a payment's lines, for whoever pays them.
    pub fn lines_of(&self, lines: &[Line], kind: IdKind) -> String {
        let line = |line: &Line| Some((self.get(line.submission)?.payee(kind)?, line.amount));
        payment_lines(lines.iter().filter_map(line), self.currency)
    }

    pub fn get(&self, id: SubmissionId) -> Option<&Submission> {
        let index = self
            .submissions
            .binary_search_by_key(&id, |submission| submission.id)
            .ok()?;
        Some(&self.submissions[index])
    }

    /// Returns the balance of the line's submission.
    pub fn balance(&self, line: &Line) -> Balance {
        self.get(line.submission)
            .map(Submission::balance)
            .unwrap_or_default()
    }

    /// Returns whether some of an open payment is no longer due.
    pub fn is_overtaken(&self, payment: &Payment) -> bool {
        payment
            .lines
            .iter()
            .any(|line| self.balance(line).holds_too_much())
    }

    /// Says why no money may go through the API, if Prolific would take it for another currency.
    pub fn other_currency(&self, ours: Currency) -> Option<Difference> {
        self.listings_in_use()
            .find_map(|listing| listing.other_currency(ours))
    }

    /// Asks for a check, unless Prolific has given the currency of each study that workers came from.
    pub fn unchecked_currency(&self, ours: Currency) -> Option<String> {
        let is_known = self.listings_in_use().next().is_some()
            && self
                .listings_in_use()
                .all(|listing| listing.currency.is_some());
        (!is_known).then(|| {
            format!("Prolific has not said which currency your workspace uses. Make sure that it is {ours}.")
        })
    }

    /// Says for how many finishers a sync could not find the reward that Prolific pays.
    pub fn unchecked_rewards(&self) -> Option<String> {
        let is_unchecked = |finisher: &&Submission| {
            finisher.prolific.reward.is_none()
                && self.link.synced_at >= Some(finisher.times.consented_at)
                && self.listing(finisher.prolific.study_id.as_ref()).is_none()
        };
        let count = self.undecided().filter(is_unchecked).count();
        (count > 0).then(|| {
            format!(
                "Prolific has not said what reward it pays to {}. Make sure there that it is the base shown here.",
                plural(count, "finisher")
            )
        })
    }

    pub fn listing(&self, id: Option<&ProlificId>) -> Option<&Listing> {
        self.listings.iter().find(|listing| Some(&listing.id) == id)
    }

    /// Lists the studies on Prolific that workers came from, which leaves out an unused draft.
    fn listings_in_use(&self) -> impl Iterator<Item = &Listing> {
        self.listings.iter().filter(|listing| {
            self.submissions
                .iter()
                .any(|submission| submission.prolific.study_id.as_ref() == Some(&listing.id))
        })
    }

    pub fn approval_counts(&self) -> ApprovalCounts {
        let to_approve = self.to_approve().count();
        let queued = self
            .undecided()
            .filter(|finisher| self.is_being_approved(finisher))
            .count();
        let not_held = self
            .undecided()
            .filter(|finisher| finisher.pay.hold.is_none());
        ApprovalCounts {
            to_approve,
            queued,
            not_open: not_held.count() - to_approve - queued,
        }
    }

    /// Lists the finishers whom Prolific is not known to have approved, rejected or seen return.
    pub fn undecided(&self) -> impl Iterator<Item = &Submission> {
        self.submissions.iter().filter(|submission| {
            submission.times.finished_at.is_some()
                && submission.prolific.submission_id.is_some()
                && !submission
                    .prolific
                    .reported
                    .status
                    .is_some_and(ProlificStatus::is_decided)
        })
    }

    /// Lists whoever finished and awaits review, or has no status yet. Surplus and excluded work is
    /// paid too, and held work is not.
    pub fn to_approve(&self) -> impl Iterator<Item = &Submission> {
        self.undecided().filter(|submission| {
            let status = submission.prolific.reported.status;
            status.is_none_or(|status| status == ProlificStatus::AwaitingReview)
                && submission.pay.hold.is_none()
                && !self.is_being_approved(submission)
        })
    }

    /// Returns whether an approval was asked for a short while ago. Prolific only queues one, so it
    /// gets some time before anyone may ask again.
    pub fn is_being_approved(&self, submission: &Submission) -> bool {
        let asked_at = submission.prolific.approval_asked_at;
        asked_at.is_some_and(|asked_at| self.link.synced_at <= Some(asked_at + SHOWN_WITHIN))
    }

    /// Writes the ids to paste into Prolific's bulk approval box.
    pub fn approval_lines(&self, kind: IdKind) -> String {
        self.to_approve()
            .filter_map(|submission| submission.payee(kind))
            .unique()
            .map(|id| id + "\n")
            .collect()
    }

    /// Returns the rates for each condition in which someone finished, and then for all.
    pub fn hourly_rates(&self) -> Vec<HourlyRates> {
        let paid: Vec<_> = self
            .submissions
            .iter()
            .filter(|submission| submission.base() > Money::ZERO)
            .collect();
        let conditions: BTreeSet<_> = paid
            .iter()
            .map(|submission| (submission.condition_id, submission.condition.as_str()))
            .collect();
        let mut rows = Vec::new();
        for (_, name) in conditions {
            let in_condition = paid
                .iter()
                .copied()
                .filter(|submission| submission.condition == name);
            rows.extend(HourlyRates::of(Some(name), in_condition));
        }
        rows.extend(HourlyRates::of(None, paid));
        rows
    }
}

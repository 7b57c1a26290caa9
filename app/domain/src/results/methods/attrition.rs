//! What became of the submissions.

use itertools::Itertools;

use super::{Block, Methods, paragraph};
use crate::collect::progress::SubmissionCounts;
use crate::collect::submission::Status;
use crate::results::ConditionResult;
use crate::words::{grouped, listed, plural};

impl Methods<'_> {
    /// Adds up one count of submissions over the conditions.
    fn total(&self, count: fn(&SubmissionCounts) -> usize) -> usize {
        self.results
            .own_conditions()
            .map(|condition| count(&condition.counts.submission_counts))
            .sum()
    }

    fn with_status(&self, status: Status) -> usize {
        let submissions = self.payroll.submissions.iter();
        submissions
            .filter(|submission| submission.status == status)
            .count()
    }

    pub(super) fn attrition(&self) -> Vec<Block> {
        let assigned = self.total(SubmissionCounts::assigned);
        if assigned == 0 {
            return Vec::new();
        }
        let conditions = || self.results.own_conditions();
        let analysed = conditions().map(analysed_submissions).sum();
        let by_condition = conditions().filter_map(|condition| {
            let assigned = condition.counts.submission_counts.assigned();
            let analysed = grouped(analysed_submissions(condition));
            (assigned > 0).then(|| {
                format!(
                    "{analysed} of {} in “{}”",
                    grouped(assigned),
                    condition.label()
                )
            })
        });
        let losses = self.losses(analysed);
        let counted = self
            .payroll
            .submissions
            .iter()
            .filter(|submission| submission.status == Status::Counted);
        let reported_photos = counted
            .map(|submission| submission.review.reported_photos)
            .sum();
        let set_aside = conditions()
            .map(|condition| condition.counts.set_aside)
            .sum();
        let is_any_refused =
            self.with_status(Status::Excluded) + self.with_status(Status::Rejected) > 0;
        vec![paragraph([
            Some(format!("Of {}, we analysed {}: {}.", plural(assigned, "submission"), grouped(analysed), listed(by_condition))),
            (!losses.is_empty()).then(|| format!("The others were: {losses}. A batch with no accepted submission was offered again, for as long as its condition took workers.")),
            is_any_refused.then(|| "Every exclusion or rejection was a researcher’s decision. [Give your criteria.]".into()),
            (reported_photos > 0).then(|| format!("In the accepted submissions, workers reported {} and wrote no caption there.", plural(reported_photos, "photo"))),
            (set_aside > 0).then(|| format!("Left out: {} that a researcher set aside.", plural(set_aside, "caption"))),
        ])]
    }

    fn losses(&self, analysed: usize) -> String {
        let losses = [
            ("abandoned", self.total(|counts| counts.abandoned)),
            ("returned", self.with_status(Status::Returned)),
            ("rejected on Prolific", self.with_status(Status::Rejected)),
            (
                "failed the comprehension questions",
                self.total(|counts| counts.failed_questions),
            ),
            (
                "screened out by the survey",
                self.total(|counts| counts.screened_out),
            ),
            ("excluded", self.with_status(Status::Excluded)),
            ("erased", self.with_status(Status::Erased)),
            (
                "finished a batch for which an earlier submission counted",
                self.total(|counts| counts.surplus),
            ),
            (
                "reported a photo, and await a decision",
                self.total(|counts| counts.pending),
            ),
            (
                "accepted, but with no caption to analyse",
                self.total(|counts| counts.counted).saturating_sub(analysed),
            ),
            ("still at work", self.total(|counts| counts.working)),
        ];
        losses
            .iter()
            .filter(|(_, count)| *count > 0)
            .map(|(what, count)| format!("{what} ({})", grouped(*count)))
            .join("; ")
    }
}

/// Counts the submissions with a caption in the results, which are those whose time is.
pub(super) fn analysed_submissions(condition: &ConditionResult) -> usize {
    condition.counts.seconds.count()
}

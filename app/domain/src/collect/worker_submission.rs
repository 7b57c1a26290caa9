//! A submission as its worker's requests need it, and the time that it is credited.

use std::time::Duration;

use uuid::Uuid;

use super::activity::{Span, Timeline};
use super::pay_hold::PayHold;
use super::signals::Signal;
use super::submission::{CreditedTime, TimeSource};
use super::untimed::{NewText, Pace};
use super::visitor::QuestionState;
use crate::id::{AuthorId, BatchId, ConditionId, StudyId, SubmissionId};
use crate::{Timestamp, duration};

#[derive(Clone, Debug)]
pub struct WorkerSubmission {
    pub id: SubmissionId,
    /// The secret in the worker's own address.
    pub token: Uuid,
    pub study: StudyId,
    pub condition: ConditionId,
    /// Absent for a preview, as the author is.
    pub batch: Option<BatchId>,
    pub author: Option<AuthorId>,
    pub questions: QuestionState,
    pub estimate: Duration,
    pub idle_after: Duration,
    pub consented_at: Timestamp,
    pub last_seen_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    pub timeline: Timeline,
    /// Some of the timeline comes from the server's clock.
    pub has_untimed_work: bool,
    pub signals: Vec<Signal>,
    pub pay_hold: Option<PayHold>,
    pub comment: Option<String>,
}

impl WorkerSubmission {
    pub fn is_preview(&self) -> bool {
        self.batch.is_none()
    }

    /// Returns the milliseconds since consent, in which the timeline counts.
    pub fn millis_at(&self, moment: Timestamp) -> u32 {
        duration::millis(duration::between(self.consented_at, moment))
    }

    pub fn pace(&self, boxes: usize) -> Pace {
        let boxes = u32::try_from(boxes).unwrap_or(u32::MAX).max(1);
        Pace {
            idle_after_millis: duration::millis(self.idle_after),
            estimate_per_box_millis: duration::millis(self.estimate / boxes),
        }
    }

    /// Credits the work on a form that no script has timed. It began when its page was sent, or
    /// else at the last request: the time before a page was loaded is not work on that page.
    pub fn credit_untimed_work(
        &mut self,
        text: NewText,
        boxes: usize,
        page_sent_at: Option<u32>,
        now: Timestamp,
    ) {
        let start = page_sent_at.unwrap_or(self.millis_at(self.last_seen_at));
        let end = self.millis_at(now);
        self.timeline
            .add(&[self.pace(boxes).credited(text, start, end)], end);
        self.has_untimed_work = true;
    }

    /// Credits the time spent on the questions, whose page has no script. As on the task page, time
    /// stops counting `idle_after` a sign of life.
    pub fn credit_answering(&mut self, now: Timestamp) {
        let start = self.millis_at(self.last_seen_at);
        let span = Span {
            start,
            end: start.saturating_add(duration::millis(self.idle_after)),
            position: None,
        };
        self.timeline.add(&[span], self.millis_at(now));
        self.last_seen_at = self.last_seen_at.max(now);
    }

    /// Returns the time that a finish earns, once its own work is in the timeline.
    pub fn credit(&self, is_timed_by_script: bool, now: Timestamp) -> CreditedTime {
        let active = self.timeline.total_millis().min(self.millis_at(now));
        CreditedTime {
            time: duration::whole_seconds(Duration::from_millis(active.into())),
            source: match (is_timed_by_script, self.has_untimed_work) {
                (true, false) => TimeSource::Browser,
                (true, true) => TimeSource::Mixed,
                (false, _) => TimeSource::Server,
            },
        }
    }
}

//! A locked submission with its drafts. Changes gather here, and any number of them are then stored
//! with the same few statements.

use std::collections::HashMap;

use tacit_domain::collect::activity::Report;
use tacit_domain::collect::draft::{Decision, Draft, Edit, SaveRequest, SaveResponse};
use tacit_domain::collect::submission::{Slot, Work};
use tacit_domain::words::MAX_DRAFT_CHARS;
use tacit_domain::{Timestamp, duration};
use uuid::Uuid;

use crate::service::Result;
use crate::service::save_queue::Posted;
use crate::store::Tx;
use crate::store::collect::captions::{self, Earlier};
use crate::store::collect::task::{self, IfLocked};

pub(super) struct LockedSubmission {
    pub work: Work,
    pub slots: Vec<Slot>,
    changed: Vec<bool>,
    /// This text is not the caption, and is not to be lost.
    earlier: Vec<Earlier>,
}

impl LockedSubmission {
    /// Locks the submissions that have these tokens, and returns those that were found.
    pub async fn lock(
        tx: &mut Tx,
        tokens: &[Uuid],
        if_locked: IfLocked,
    ) -> Result<HashMap<Uuid, Self>> {
        let works = task::lock(tx, tokens, if_locked).await?;
        let mut slots =
            captions::slots_of(tx, &works.iter().map(|work| work.id).collect::<Vec<_>>()).await?;
        let submission = |work: Work| {
            let slots = slots.remove(&work.id).unwrap_or_default();
            (
                work.token,
                Self {
                    work,
                    changed: vec![false; slots.len()],
                    slots,
                    earlier: Vec::new(),
                },
            )
        };
        Ok(works.into_iter().map(submission).collect())
    }

    pub async fn store(tx: &mut Tx, submissions: &[&Self]) -> Result<()> {
        let changed = submissions
            .iter()
            .flat_map(|submission| submission.slots.iter().zip(&submission.changed));
        captions::save(
            tx,
            changed
                .filter_map(|(slot, &is_changed)| is_changed.then_some(slot))
                .collect(),
        )
        .await?;
        captions::keep_earlier(
            tx,
            submissions
                .iter()
                .flat_map(|submission| &submission.earlier)
                .collect(),
        )
        .await?;
        let at_work = submissions
            .iter()
            .filter(|submission| !submission.is_finished());
        Ok(task::heard_from(tx, at_work.map(|submission| &submission.work).collect()).await?)
    }

    pub fn is_finished(&self) -> bool {
        self.work.finished_at.is_some()
    }

    /// Applies a background save. It never overwrites text that its sender had not seen.
    pub fn save(&mut self, request: &SaveRequest, now: Timestamp) -> SaveResponse {
        for edit in &request.edits {
            self.edit(edit);
        }
        self.record_activity(Some(&request.report), now);
        let drafts = self.slots.iter().map(|slot| &slot.stored).filter(|stored| {
            request.seen.get(stored.position) != Some(&stored.revision)
                || request
                    .edits
                    .iter()
                    .any(|edit| edit.position == stored.position)
        });
        SaveResponse {
            drafts: drafts.cloned().collect(),
            finished: self.is_finished(),
        }
    }

    /// Applies a plain form, which always wins, however old its page. What it replaces is kept.
    pub fn post(&mut self, posted: &Posted, now: Timestamp) {
        let mut has_news = false;
        for (position, draft) in posted.drafts.iter().enumerate().take(self.slots.len()) {
            if let Some(draft) = draft.as_ref().map(Draft::cleaned) {
                has_news |= draft != self.slots[position].stored.draft;
                self.overwrite(position, draft);
            }
        }
        if has_news && posted.report.is_none() {
            self.work.credit_untimed_work(now);
        }
        self.record_activity(posted.report.as_ref(), now);
    }

    fn edit(&mut self, edit: &Edit) {
        let edit = Edit {
            draft: edit.draft.cleaned(),
            ..edit.clone()
        };
        let Some(slot) = self.slots.get_mut(edit.position) else {
            return;
        };
        match slot.stored.decide(&edit) {
            Decision::Ignore => {}
            Decision::Write if self.work.finished_at.is_none() => {
                let replaced = slot.stored.write(edit.draft, Some(edit.stamp));
                self.changed[edit.position] = true;
                if edit.overrules {
                    self.keep_earlier_text(edit.position, replaced.text, None);
                }
            }
            Decision::Write | Decision::SetAside => {
                self.keep_earlier_text(edit.position, edit.draft.text.clone(), Some(edit));
            }
        }
    }

    fn overwrite(&mut self, position: usize, draft: Draft) {
        if self.is_finished() {
            return self.keep_earlier_text(position, draft.text, None);
        }
        // A background save of the old text may still be on its way, so a form that changes nothing
        // must end that tab's turn too.
        let stored = &mut self.slots[position].stored;
        if stored.draft != draft || stored.stamp.is_some() {
            let replaced = stored.write(draft, None);
            self.changed[position] = true;
            self.keep_earlier_text(position, replaced.text, None);
        }
    }

    /// Keeps a text that is not the caption, unless the caption holds all of it anyway.
    fn keep_earlier_text(&mut self, position: usize, text: String, edit: Option<Edit>) {
        let slot = &self.slots[position];
        if !slot.stored.draft.text.contains(&text) {
            self.earlier.push(Earlier {
                caption: slot.id,
                text,
                edit,
            });
        }
    }

    /// Records that the worker is still there, with their time and their pasting so far.
    fn record_activity(&mut self, report: Option<&Report>, now: Timestamp) {
        self.work.last_seen_at = self.work.last_seen_at.max(now);
        let Some(report) = report.filter(|_| !self.is_finished()) else {
            return;
        };
        let mut spans = report.spans.clone();
        spans.retain(|span| {
            span.position
                .is_none_or(|position| position < self.slots.len())
        });
        self.work
            .timeline
            .add(&spans, duration::millis(self.work.elapsed(now)));
        for ((slot, is_changed), &reported) in self
            .slots
            .iter_mut()
            .zip(&mut self.changed)
            .zip(&report.pasted)
        {
            let pasted = reported.min(MAX_DRAFT_CHARS).max(slot.pasted);
            *is_changed |= std::mem::replace(&mut slot.pasted, pasted) != pasted;
        }
    }
}

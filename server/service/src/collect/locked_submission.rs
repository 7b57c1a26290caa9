//! A locked submission with its drafts. Changes gather here, and any number of them are then stored
//! with the same few statements.

use std::collections::HashMap;

use tacit_domain::Timestamp;
use tacit_domain::collect::activity::Report;
use tacit_domain::collect::draft::{Decision, Draft, Edit, SaveRequest, SaveResponse};
use tacit_domain::collect::submission::CaptionEntry;
use tacit_domain::collect::untimed::NewText;
use tacit_domain::collect::worker_submission::WorkerSubmission;
use tacit_domain::words::MAX_DRAFT_CHARS;
use tacit_store::Tx;
use tacit_store::collect::captions::{self, Earlier};
use tacit_store::collect::task::{self, IfLocked};
use uuid::Uuid;

use crate::Result;
use crate::posted::{BoxAge, Posted};

pub(super) struct LockedSubmission {
    pub submission: WorkerSubmission,
    pub entries: Vec<CaptionEntry>,
    changed: Vec<bool>,
    /// This text is not the caption, and is not to be lost.
    earlier: Vec<Earlier>,
}

/// What came of a plain form.
pub(super) struct AppliedForm {
    /// A script has timed the work.
    pub is_timed: bool,
    /// A stored text has words that its box had not, and that the worker may have meant to delete.
    pub has_kept_longer_text: bool,
}

impl LockedSubmission {
    /// Locks the submissions that have these tokens, and returns those that were found.
    pub async fn lock(
        tx: &mut Tx,
        tokens: &[Uuid],
        if_locked: IfLocked,
    ) -> Result<HashMap<Uuid, Self>> {
        let submissions = task::lock(tx, tokens, if_locked).await?;
        let ids: Vec<_> = submissions.iter().map(|submission| submission.id).collect();
        let mut entries_by_id = captions::entries_of(tx, &ids).await?;
        let mut by_token = HashMap::new();
        for submission in submissions {
            let entries = entries_by_id.remove(&submission.id).unwrap_or_default();
            let locked = Self {
                submission,
                changed: vec![false; entries.len()],
                entries,
                earlier: Vec::new(),
            };
            by_token.insert(locked.submission.token, locked);
        }
        Ok(by_token)
    }

    /// Writes the changes of all these submissions, with one statement for each table.
    pub async fn store(tx: &mut Tx, all_locked: &[&Self]) -> Result<()> {
        let entries = all_locked
            .iter()
            .flat_map(|locked| locked.entries.iter().zip(&locked.changed));
        let changed = entries.filter_map(|(entry, &is_changed)| is_changed.then_some(entry));
        captions::save(tx, changed.collect()).await?;
        let earlier = all_locked.iter().flat_map(|locked| &locked.earlier);
        captions::keep_earlier(tx, earlier.collect()).await?;
        let at_work = all_locked.iter().filter(|locked| !locked.is_finished());
        Ok(task::heard_from(tx, at_work.map(|locked| &locked.submission).collect()).await?)
    }

    pub fn is_finished(&self) -> bool {
        self.submission.finished_at.is_some()
    }

    /// Applies a background save. It never overwrites text that its sender had not seen.
    pub fn save(&mut self, request: &SaveRequest, now: Timestamp) -> SaveResponse {
        for edit in &request.edits {
            self.edit(edit);
        }
        self.record_activity(Some(&request.report), now);
        let drafts = self
            .entries
            .iter()
            .map(|entry| &entry.stored)
            .filter(|stored| {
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

    /// Applies a plain form. What was typed on it wins, however old its page, and what that replaces
    /// is kept.
    pub fn post(&mut self, posted: &Posted, now: Timestamp) -> AppliedForm {
        let mut new_text = NewText::default();
        let mut has_kept_longer_text = false;
        for (position, draft) in posted.drafts.iter().enumerate().take(self.entries.len()) {
            let stored = &self.entries[position].stored.draft;
            let Some(draft) = draft.as_ref().map(Draft::cleaned) else {
                continue;
            };
            match posted.age_of(position, &draft, stored) {
                BoxAge::Current => {
                    new_text.add(&stored.text, &draft.text);
                    self.overwrite(position, draft);
                }
                BoxAge::Untouched => {}
                BoxAge::Shorter => has_kept_longer_text = true,
            }
        }
        let is_timed = posted.report.as_ref().is_some_and(|report| {
            !report.spans.is_empty() || !self.submission.timeline.spans().is_empty()
        });
        if !is_timed {
            let boxes = self.entries.len();
            self.submission
                .credit_untimed_work(new_text, boxes, posted.page_sent_at, now);
        }
        self.record_activity(posted.report.as_ref(), now);
        AppliedForm {
            is_timed,
            has_kept_longer_text,
        }
    }

    fn edit(&mut self, edit: &Edit) {
        let edit = Edit {
            draft: edit.draft.cleaned(),
            ..edit.clone()
        };
        let Some(entry) = self.entries.get_mut(edit.position) else {
            return;
        };
        match entry.stored.decide(&edit) {
            Decision::Ignore => {}
            Decision::Write if self.submission.finished_at.is_none() => {
                let replaced = entry.stored.write(edit.draft, Some(edit.stamp));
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
        let stored = &mut self.entries[position].stored;
        if stored.draft != draft || stored.stamp.is_some() {
            let replaced = stored.write(draft, None);
            self.changed[position] = true;
            self.keep_earlier_text(position, replaced.text, None);
        }
    }

    /// Keeps a text that is not the caption, unless the caption holds all of it anyway.
    fn keep_earlier_text(&mut self, position: usize, text: String, edit: Option<Edit>) {
        let entry = &self.entries[position];
        if !entry.stored.draft.text.contains(&text) {
            self.earlier.push(Earlier {
                caption: entry.id,
                text,
                edit,
            });
        }
    }

    /// Records that the worker is still there, with their time and their pasting so far.
    fn record_activity(&mut self, report: Option<&Report>, now: Timestamp) {
        self.submission.last_seen_at = self.submission.last_seen_at.max(now);
        let Some(report) = report.filter(|_| !self.is_finished()) else {
            return;
        };
        let mut spans = report.spans.clone();
        spans.retain(|span| {
            span.position
                .is_none_or(|position| position < self.entries.len())
        });
        self.submission
            .timeline
            .add(&spans, self.submission.millis_at(now));
        for ((entry, is_changed), &reported) in self
            .entries
            .iter_mut()
            .zip(&mut self.changed)
            .zip(&report.pasted)
        {
            let pasted = reported.min(MAX_DRAFT_CHARS).max(entry.pasted);
            *is_changed |= std::mem::replace(&mut entry.pasted, pasted) != pasted;
        }
        for &position in &report.begun_after_leaving {
            if let Some(entry) = self.entries.get_mut(position) {
                self.changed[position] |=
                    !std::mem::replace(&mut entry.was_begun_after_leaving, true);
            }
        }
    }
}

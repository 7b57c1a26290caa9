//! A locked submission with its drafts. Changes gather here, and any number of them are then stored
//! with the same few statements.

use std::collections::HashMap;

use tacit_domain::Timestamp;
use tacit_domain::collect::activity::Report;
use tacit_domain::collect::draft::{Decision, Draft, Edit, SaveRequest, SaveResponse};
use tacit_domain::collect::item::Item;
use tacit_domain::collect::untimed::NewText;
use tacit_domain::collect::worker_submission::WorkerSubmission;
use tacit_store::Tx;
use tacit_store::collect::earlier_texts::{self, Earlier};
use tacit_store::collect::items;
use tacit_store::collect::task::{self, IfLocked};
use uuid::Uuid;

use crate::Result;
use crate::posted::{BoxAge, Posted};

pub(super) struct LockedSubmission {
    pub submission: WorkerSubmission,
    pub items: Vec<Item>,
    changed: Vec<bool>,
    /// Text that is not a draft, and is not to be lost.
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
        let mut items_by_id = items::of_submissions(tx, &ids).await?;
        let mut by_token = HashMap::new();
        for submission in submissions {
            let items = items_by_id.remove(&submission.id).unwrap_or_default();
            let locked = Self {
                submission,
                changed: vec![false; items.len()],
                items,
                earlier: Vec::new(),
            };
            by_token.insert(locked.submission.token, locked);
        }
        Ok(by_token)
    }

    /// Writes the changes of all these submissions, with one statement for each table.
    pub async fn store(tx: &mut Tx, all_locked: &[&Self]) -> Result<()> {
        let items = all_locked
            .iter()
            .flat_map(|locked| locked.items.iter().zip(&locked.changed));
        let changed = items.filter_map(|(item, &is_changed)| is_changed.then_some(item));
        items::save(tx, changed.collect()).await?;
        let earlier = all_locked.iter().flat_map(|locked| &locked.earlier);
        earlier_texts::keep(tx, earlier.collect()).await?;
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
        let drafts = self.items.iter().map(|item| &item.stored).filter(|stored| {
            request.seen.get(stored.position) != Some(&stored.revision)
                || request
                    .edits
                    .iter()
                    .any(|edit| edit.position == stored.position)
        });
        SaveResponse {
            drafts: drafts.cloned().collect(),
            finished: self.is_finished(),
            withdrawn: self.items.iter().filter(|item| item.is_withdrawn).count(),
        }
    }

    /// Applies a plain form. What was typed on it wins, however old its page, and what that replaces
    /// is kept.
    pub fn post(&mut self, posted: &Posted, now: Timestamp) -> AppliedForm {
        let mut new_text = NewText::default();
        let mut has_kept_longer_text = false;
        for position in 0..self.items.len() {
            if self.items[position].is_withdrawn {
                continue;
            }
            let stored = &self.items[position].stored.draft;
            let Some(draft) = posted.draft(position, stored).as_ref().map(Draft::cleaned) else {
                continue;
            };
            match posted.age_of(position, &draft, stored) {
                BoxAge::Current => {
                    new_text.add(stored, &draft);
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
            let boxes = self.items.len();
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
        let Some(item) = self
            .items
            .get_mut(edit.position)
            .filter(|item| !item.is_withdrawn)
        else {
            return;
        };
        match item.stored.decide(&edit) {
            Decision::Ignore => {}
            Decision::Write if self.submission.finished_at.is_none() => {
                let replaced = item.stored.write(edit.draft, Some(edit.stamp));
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
        let stored = &mut self.items[position].stored;
        if stored.draft != draft || stored.stamp.is_some() {
            let replaced = stored.write(draft, None);
            self.changed[position] = true;
            self.keep_earlier_text(position, replaced.text, None);
        }
    }

    /// Keeps a text that is not the draft, unless the draft holds all of it anyway.
    fn keep_earlier_text(&mut self, position: usize, text: String, edit: Option<Edit>) {
        let item = &self.items[position];
        if !item.stored.draft.text.contains(&text) {
            self.earlier.push(Earlier {
                item: item.id,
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
                .is_none_or(|position| position < self.items.len())
        });
        self.submission
            .timeline
            .add(&spans, self.submission.millis_at(now));
        for (item, is_changed) in self.items.iter_mut().zip(&mut self.changed) {
            let inserted = item
                .inserted
                .at_least(report.inserted_at(item.stored.position));
            *is_changed |= std::mem::replace(&mut item.inserted, inserted) != inserted;
        }
        for &position in &report.begun_after_leaving {
            if let Some(item) = self.items.get_mut(position) {
                self.changed[position] |=
                    !std::mem::replace(&mut item.was_begun_after_leaving, true);
            }
        }
    }
}

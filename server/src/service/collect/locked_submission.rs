//! A locked submission with its drafts. Changes gather here, and any number of sheets are then stored
//! with the same few statements.

use std::collections::HashMap;

use tacit_domain::collect::activity::Report;
use tacit_domain::collect::draft::{Decision, Draft, Edit, SaveRequest, SaveResponse};
use tacit_domain::collect::submission::{Slot, Work};
use tacit_domain::words::MAX_DRAFT_CHARS;
use tacit_domain::{Timestamp, duration};
use uuid::Uuid;

use super::task::Posted;
use crate::service::Result;
use crate::store::Tx;
use crate::store::collect::captions::{self, Earlier};
use crate::store::collect::task::{self, IfLocked};

pub(super) struct Sheet {
    pub work: Work,
    pub slots: Vec<Slot>,
    changed: Vec<bool>,
    /// Text that is not the caption, and is not to be lost.
    earlier: Vec<Earlier>,
}

impl Sheet {
    /// Those that were found, by token.
    pub async fn lock(
        tx: &mut Tx,
        tokens: &[Uuid],
        if_locked: IfLocked,
    ) -> Result<HashMap<Uuid, Self>> {
        let works = task::lock(tx, tokens, if_locked).await?;
        let mut slots =
            captions::slots_of(tx, &works.iter().map(|work| work.id).collect::<Vec<_>>()).await?;
        let sheet = |work: Work| {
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
        Ok(works.into_iter().map(sheet).collect())
    }

    pub async fn store(tx: &mut Tx, sheets: &[&Self]) -> Result<()> {
        let changed = sheets
            .iter()
            .flat_map(|sheet| sheet.slots.iter().zip(&sheet.changed));
        captions::save(
            tx,
            changed
                .filter_map(|(slot, &is_changed)| is_changed.then_some(slot))
                .collect(),
        )
        .await?;
        captions::keep_earlier(tx, sheets.iter().flat_map(|sheet| &sheet.earlier).collect())
            .await?;
        let at_work = sheets.iter().filter(|sheet| !sheet.is_finished());
        Ok(task::heard_from(tx, at_work.map(|sheet| &sheet.work).collect()).await?)
    }

    pub fn is_finished(&self) -> bool {
        self.work.finished_at.is_some()
    }

    /// A background save. It never overwrites text that its sender had not seen.
    pub fn save(&mut self, request: &SaveRequest, now: Timestamp) -> SaveResponse {
        for edit in &request.edits {
            self.edit(edit);
        }
        self.hear(Some(&request.report), now);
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

    /// A plain form always wins, however old its page. What it replaces is kept.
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
        self.hear(posted.report.as_ref(), now);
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
                    self.keep(edit.position, replaced.text, None);
                }
            }
            Decision::Write | Decision::SetAside => {
                self.keep(edit.position, edit.draft.text.clone(), Some(edit));
            }
        }
    }

    fn overwrite(&mut self, position: usize, draft: Draft) {
        if self.is_finished() {
            return self.keep(position, draft.text, None);
        }
        // A background save of the old text may still be on its way, so a form that changes nothing
        // must end that tab's turn too.
        let stored = &mut self.slots[position].stored;
        if stored.draft != draft || stored.stamp.is_some() {
            let replaced = stored.write(draft, None);
            self.changed[position] = true;
            self.keep(position, replaced.text, None);
        }
    }

    /// Unless the caption holds all of it anyway.
    fn keep(&mut self, position: usize, text: String, edit: Option<Edit>) {
        let slot = &self.slots[position];
        if !slot.stored.draft.text.contains(&text) {
            self.earlier.push(Earlier {
                caption: slot.id,
                text,
                edit,
            });
        }
    }

    /// The worker is still there, and this is their time so far.
    fn hear(&mut self, report: Option<&Report>, now: Timestamp) {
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

//! One tab's side of saving: what it has yet to send, and what to do with the server's answer.

use serde::{Deserialize, Serialize};

use super::activity::{Inserted, Report, Span, Timeline};
use super::draft::{Decision, Draft, Edit, SaveRequest, SaveResponse, Stamp, Stored};

/// Work that the server has not confirmed. The browser keeps it across reloads.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unsent {
    pub edits: Vec<Edit>,
    pub report: Report,
}

/// One item as the page came with it.
#[derive(Clone, Debug)]
pub struct InitialItem {
    pub stored: Stored,
    pub inserted: Inserted,
}

/// One item of the page.
#[derive(Debug, Default)]
struct Entry {
    /// This is the newest text that the server is known to have.
    stored: Stored,
    /// The box holds this in place of `stored`, until the server confirms it.
    edit: Option<Edit>,
    /// The server has `edit`, though only set aside.
    set_aside: bool,
    /// `stored` is different text, which was saved elsewhere while `edit` was typed.
    in_conflict: bool,
    inserted: Inserted,
    was_begun_after_leaving: bool,
}

#[derive(Debug)]
pub struct Editor {
    tab: u32,
    entries: Vec<Entry>,
    /// No box shows these edits of other tabs, but they are still delivered.
    hidden_edits: Vec<Edit>,
    spans: Timeline,
    /// This is the time in the last stamp. Stamps only rise, even if the device's clock is set
    /// back.
    last_typed_at: i64,
    /// The worker has left the page since they last typed.
    has_left: bool,
}

impl Editor {
    /// Starts the editor of the tab with this random number.
    pub fn new(tab: u32, items: impl IntoIterator<Item = InitialItem>) -> Self {
        let entry = |InitialItem { stored, inserted }| Entry {
            stored: Stored {
                draft: stored.draft.cleaned(),
                ..stored
            },
            inserted,
            ..Entry::default()
        };
        let entries = items.into_iter().map(entry).collect();
        Self {
            tab,
            entries,
            hidden_edits: Vec::new(),
            spans: Timeline::default(),
            last_typed_at: 0,
            has_left: false,
        }
    }

    /// Returns what the box at this position should show.
    pub fn draft(&self, position: usize) -> &Draft {
        let entry = &self.entries[position];
        entry
            .edit
            .as_ref()
            .map_or(&entry.stored.draft, |edit| &edit.draft)
    }

    /// Returns the text that was saved elsewhere, while it conflicts with the text in this box.
    pub fn rival(&self, position: usize) -> Option<&Draft> {
        let entry = &self.entries[position];
        entry.in_conflict.then_some(&entry.stored.draft)
    }

    pub fn first_conflict(&self) -> Option<usize> {
        self.entries.iter().position(|entry| entry.in_conflict)
    }

    /// Takes what a box now holds, and makes an edit of it if it has changed.
    pub fn set_draft(&mut self, position: usize, draft: &Draft, now: i64) {
        let draft = draft.cleaned();
        if *self.draft(position) != draft {
            let is_begun = self.draft(position).is_blank() && !draft.is_blank();
            self.entries[position].was_begun_after_leaving |=
                std::mem::take(&mut self.has_left) && is_begun;
            self.restamp_edit(position, now).draft = draft;
        }
    }

    /// Notes that the worker has gone to another tab or window.
    pub fn leave(&mut self) {
        self.has_left = true;
    }

    pub fn add_pasted(&mut self, position: usize, characters: usize) {
        self.entries[position].inserted.pasted += characters;
    }

    /// Counts what a box has gained, before [`Self::set_draft`] takes a text that no person has entered.
    pub fn add_untyped(&mut self, position: usize, draft: &Draft) {
        let before = self.draft(position).text.chars().count();
        let gained = draft.cleaned().text.chars().count().saturating_sub(before);
        self.entries[position].inserted.untyped += gained;
    }

    pub fn add_active_time(&mut self, spans: &[Span]) {
        self.spans.add(spans, u32::MAX);
    }

    /// Takes over what another page left unsent. That page may still be open.
    pub fn recover(&mut self, unsent: Unsent) {
        let Unsent { edits, report } = unsent;
        self.add_active_time(&report.spans);
        for (position, entry) in self.entries.iter_mut().enumerate() {
            entry.inserted = entry.inserted.at_least(report.inserted_at(position));
            entry.was_begun_after_leaving |= report.begun_after_leaving.contains(&position);
        }
        for edit in edits {
            match self.entries.get_mut(edit.position) {
                Some(entry) if entry.stored.decide(&edit) == Decision::Ignore => {}
                Some(entry) if entry.edit.is_none() => entry.edit = Some(edit),
                Some(_) => self.hidden_edits.push(edit),
                None => {}
            }
        }
    }

    /// Settles a conflict for this tab's text.
    pub fn keep_this_tab(&mut self, position: usize, now: i64) {
        if std::mem::take(&mut self.entries[position].in_conflict) {
            let revision = self.entries[position].stored.revision;
            let edit = self.restamp_edit(position, now);
            edit.base = revision;
            edit.overrules = true;
        }
    }

    /// Settles a conflict for the text that was saved elsewhere.
    pub fn take_rival(&mut self, position: usize) {
        if self.entries[position].in_conflict {
            self.entries[position].drop_edit();
        }
    }

    pub fn has_unsent_text(&self) -> bool {
        self.edits_to_send().next().is_some()
    }

    pub fn has_saved_text(&self) -> bool {
        self.entries.iter().any(|entry| entry.stored.revision > 0)
    }

    pub fn has_unsent_time(&self) -> bool {
        !self.spans.spans().is_empty()
    }

    /// Returns all the unconfirmed work, for local storage.
    pub fn unsent(&self) -> Unsent {
        let shown = self.entries.iter().filter_map(|entry| entry.edit.as_ref());
        Unsent {
            edits: shown.chain(&self.hidden_edits).cloned().collect(),
            report: self.report(),
        }
    }

    pub fn report(&self) -> Report {
        let inserted = || self.entries.iter().map(|entry| entry.inserted);
        Report {
            spans: self.spans.spans().to_vec(),
            pasted: inserted().map(|counts| counts.pasted).collect(),
            untyped: inserted().map(|counts| counts.untyped).collect(),
            begun_after_leaving: (0..self.entries.len())
                .filter(|&position| self.entries[position].was_begun_after_leaving)
                .collect(),
        }
    }

    /// Returns the next save to send.
    pub fn request(&self) -> SaveRequest {
        SaveRequest {
            edits: self.edits_to_send().cloned().collect(),
            seen: self
                .entries
                .iter()
                .map(|entry| entry.stored.revision)
                .collect(),
            report: self.report(),
        }
    }

    /// Takes the answer to `request`. The worker may have typed on since it was sent.
    pub fn receive(&mut self, request: &SaveRequest, response: SaveResponse) {
        self.spans.remove(&request.report.spans);
        self.hidden_edits
            .retain(|hidden| !request.edits.contains(hidden));
        for stored in response.drafts {
            if let Some(entry) = self.entries.get_mut(stored.position) {
                entry.receive(stored, &request.edits);
            }
        }
    }

    fn edits_to_send(&self) -> impl Iterator<Item = &Edit> {
        let waiting = self.entries.iter().filter(|entry| !entry.set_aside);
        self.hidden_edits
            .iter()
            .chain(waiting.filter_map(|entry| entry.edit.as_ref()))
    }

    /// Returns the box's edit, newly stamped in this tab's name. No two tabs ever type under one
    /// name, or the server would take a stale one's text for the other's next keystroke.
    fn restamp_edit(&mut self, position: usize, now: i64) -> &mut Edit {
        self.last_typed_at = now.max(self.last_typed_at + 1);
        let stamp = Stamp {
            tab: self.tab,
            typed_at: self.last_typed_at,
        };
        let entry = &mut self.entries[position];
        entry.set_aside = false;
        let base = entry.stored.revision;
        let edit = entry.edit.get_or_insert(Edit {
            position,
            base,
            stamp,
            ..Edit::default()
        });
        let last = std::mem::replace(&mut edit.stamp, stamp);
        if last.tab != stamp.tab {
            edit.ancestors.push(last);
        }
        edit
    }
}

impl Entry {
    /// Takes what the server had after it was sent these edits.
    fn receive(&mut self, stored: Stored, sent: &[Edit]) {
        // Answers can overtake each other.
        if stored.revision < self.stored.revision {
            return;
        }
        self.stored = stored;
        let Some(edit) = &mut self.edit else { return };
        let is_confirmed = |earlier: &Edit| {
            earlier.position == edit.position
                && earlier.draft == self.stored.draft
                && edit.descends_from(earlier.stamp)
        };
        match self.stored.decide(edit) {
            Decision::Ignore => self.drop_edit(),
            Decision::SetAside if !sent.iter().any(is_confirmed) => {
                self.set_aside |= sent.contains(edit);
                self.in_conflict = true;
            }
            Decision::Write | Decision::SetAside => {
                edit.overrules &= edit.base == self.stored.revision;
                edit.base = self.stored.revision;
                self.set_aside = false;
                self.in_conflict = false;
            }
        }
    }

    fn drop_edit(&mut self) {
        self.edit = None;
        self.set_aside = false;
        self.in_conflict = false;
    }
}

#[cfg(test)]
mod tests;

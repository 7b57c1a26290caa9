//! What the task page knows while it is open, and how that is shown and stored.

use leptos::prelude::window;
use tacit_domain::collect::activity::Tracker;
use tacit_domain::collect::editor::{Editor, InitialItem};
use tacit_domain::collect::untimed::NewText;
use tacit_domain::wording::Phrase;

use super::controls;
use super::form::{Item, Task, ids};
use super::status::{ItemStatus, Progress, SaveState};
use crate::components::html::escaped;
use crate::islands::browser::{self, LocalStorage};

/// Two saves of text are at least this far apart.
const TEXT_PAUSE_MILLIS: u32 = 1_000;

/// Time alone is reported this often. That also tells the server that the worker is still there.
const TIME_PAUSE_MILLIS: u32 = 10_000;

const LONGEST_RETRY_MILLIS: u32 = 5_000;

/// What has become of the last press of Save or Finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Press {
    None,
    /// It waits for what other tabs have saved.
    CatchingUp,
    /// It is being repeated, and will now go through.
    CaughtUp,
    /// The form has been posted, or the page is being replaced.
    Leaving,
    Unreachable,
}

pub struct PageState {
    pub task: Task,
    pub editor: Editor,
    pub tracker: Tracker,
    pub press: Press,
    pub is_sending: bool,
    /// The last save ended this many milliseconds after consent.
    pub sent_at: u32,
    /// This many saves have failed in a row.
    pub failures: u32,
    /// A person has entered something since the boxes were last read, by any means.
    pub has_input: bool,
    /// The text of the box from which the worker last cut or copied.
    pub copied_from: Option<String>,
    /// The position of the box into which a paste has just been blocked.
    pub blocked_paste: Option<usize>,
    /// This is `None` once nothing may be kept in local storage.
    storage_key: Option<String>,
    /// The unsent work is safe in local storage.
    is_stored_locally: bool,
}

impl PageState {
    /// Takes in what the form holds and what earlier pages left unsent, and starts timing.
    pub fn start(task: Task) -> Self {
        let tab = browser::random();
        let started_at = task.elapsed_millis;
        let items = task.items.iter().map(|item| InitialItem {
            stored: item.stored.clone(),
            inserted: item.inserted,
        });
        let mut state = Self {
            editor: Editor::new(tab, items),
            tracker: Tracker::new(task.pace.idle_after_millis),
            press: Press::None,
            is_sending: false,
            sent_at: started_at,
            failures: 0,
            // Nothing has watched the page until now.
            has_input: true,
            copied_from: None,
            blocked_paste: None,
            storage_key: Some(format!("{}#{tab}", task.url)),
            is_stored_locally: false,
            task,
        };
        // The island waits for an idle browser, and the worker may have begun before that.
        state.read_boxes();
        if state.editor.has_unsent_text() {
            // They were at work while nothing timed them.
            let span = state
                .task
                .pace
                .credited(state.new_text(), started_at, state.now());
            state.editor.add_active_time(&[span]);
        } else if let Some(position) = controls::position_in_focus() {
            // `autofocus` brings the box into view, but not all of its photo.
            controls::focus(position);
        }
        let storage = LocalStorage::open();
        for (key, unsent) in storage.entries_with_prefix(&state.task.url) {
            state.editor.recover(unsent);
            storage.remove(&key);
        }
        if browser::is_visible() {
            state.tracker.act(started_at);
            state
                .tracker
                .focus(controls::position_in_focus(), started_at);
        }
        state.store_locally();
        state.show();
        state
    }

    /// Returns what the boxes have gained since the page was sent.
    fn new_text(&self) -> NewText {
        let mut text = NewText::default();
        for (position, item) in self.task.items.iter().enumerate() {
            text.add(&item.stored.draft, self.editor.draft(position));
        }
        text
    }

    /// Returns the milliseconds since consent.
    pub fn now(&self) -> u32 {
        self.task
            .elapsed_millis
            .saturating_add(browser::millis_since_arrival())
    }

    /// Hands what each box holds to the editor.
    pub fn read_boxes(&mut self) {
        let has_input = std::mem::take(&mut self.has_input);
        for position in 0..self.task.items.len() {
            if let Some(sound) = controls::sound(position) {
                self.task.items[position].form.sound = Some(sound);
            }
            if let Some(draft) = controls::read(position) {
                if !has_input {
                    self.editor.add_untyped(position, &draft);
                }
                self.editor
                    .set_draft(position, &draft, browser::unix_millis());
            }
        }
    }

    /// Brings the boxes, their notes and the bar into line with this state.
    pub fn show(&self) {
        let wording = &self.task.wording;
        for (position, Item { form, .. }) in self.task.items.iter().enumerate() {
            let draft = self.editor.draft(position);
            let mut status = ItemStatus::new(draft, form, &self.task);
            if self.blocked_paste == Some(position) {
                status.note_blocked_paste(wording);
            }
            let rival = (self.editor.rival(position)).map(|rival| form.in_words(rival));
            controls::show_draft(position, draft);
            controls::show_status(position, &status, rival.as_deref(), wording);
        }
        let progress = self.progress();
        let warning = match self.press {
            Press::Unreachable => escaped(&wording.get(Phrase::Unreachable)),
            _ => progress.warning_html(&self.task),
        };
        browser::show_html(ids::WARNING, &warning);
        browser::show_html(ids::PROGRESS, &progress.html(wording));
        controls::show_save_state(self.save_state(), wording);
    }

    pub fn progress(&self) -> Progress {
        Progress::new(&self.task, |position| self.editor.draft(position))
    }

    fn save_state(&self) -> SaveState {
        let has_unsent_text = self.editor.has_unsent_text();
        if !matches!(self.press, Press::None | Press::Unreachable) {
            SaveState::Submitting
        } else if has_unsent_text && self.failures > 0 {
            SaveState::Retrying
        } else if self.editor.first_conflict().is_some() {
            SaveState::Conflict
        } else if has_unsent_text {
            SaveState::Saving
        } else if self.editor.has_saved_text() {
            SaveState::Saved
        } else {
            SaveState::Untouched
        }
    }

    /// Returns whether closing the page would lose text.
    pub fn has_text_at_risk(&self) -> bool {
        self.editor.has_unsent_text() && !self.is_stored_locally && self.press != Press::Leaving
    }

    /// Moves the active time from the tracker to the editor, which sends it.
    pub fn collect_time(&mut self) {
        let spans = self.tracker.take(self.now());
        if !spans.is_empty() {
            self.editor.add_active_time(&spans);
            self.store_locally();
        }
    }

    pub fn is_save_due(&self) -> bool {
        let pause = if self.failures > 0 {
            (self.failures.saturating_mul(TEXT_PAUSE_MILLIS)).min(LONGEST_RETRY_MILLIS)
        } else if self.editor.has_unsent_text() {
            TEXT_PAUSE_MILLIS
        } else if self.editor.has_unsent_time() {
            TIME_PAUSE_MILLIS
        } else {
            return false;
        };
        self.now().saturating_sub(self.sent_at) >= pause
    }

    /// Copies the unsent work to local storage, so that it survives a reload.
    pub fn store_locally(&mut self) {
        if let Some(key) = &self.storage_key {
            self.is_stored_locally = LocalStorage::open().put(key, &self.editor.unsent());
        }
    }

    /// Removes this tab's work from local storage for good. Work that has been erased must not live
    /// on there.
    pub fn clear_local_storage(&mut self) {
        if let Some(key) = self.storage_key.take() {
            LocalStorage::open().remove(&key);
        }
    }

    /// Loads the page again, unless it is already leaving. The server's page says what has become
    /// of the work.
    pub fn load_page_again(&mut self) {
        if std::mem::replace(&mut self.press, Press::Leaving) != Press::Leaving {
            window().location().replace(&self.task.url).ok();
        }
    }
}

//! Joins the page's events to the [`Editor`] and the [`Tracker`], and carries their work to the
//! browser's storage at once and to the server soon after.

use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::{DataTransfer, HtmlElement};

use super::Task;
use super::state::{Form, SaveState};
use crate::domain::activity::{Span, Tracker};
use crate::domain::draft::SaveResponse;
use crate::domain::editor::Editor;
use crate::islands::browser::{self, Shelf};

const TICK: Duration = Duration::from_millis(500);
/// The least time between two saves of text.
const TEXT_PAUSE_MILLIS: u32 = 1_000;
/// How often time alone is reported. It also tells the server that the worker is still there.
const TIME_PAUSE_MILLIS: u32 = 10_000;
const LONGEST_RETRY_MILLIS: u32 = 5_000;

/// How long a pressed button waits for a save.
const PRESS_PATIENCE: Duration = Duration::from_secs(3);

const SIGNS_OF_LIFE: [&str; 6] =
    ["keydown", "input", "pointerdown", "pointermove", "wheel", "scroll"];

#[derive(Clone, Copy)]
pub struct Saver {
    form: Form,
    task: StoredValue<Task>,
    /// Absent on the server, and until the island has started.
    running: StoredValue<Option<Running>>,
}

#[expect(clippy::struct_excessive_bools, reason = "they are independent of each other")]
struct Running {
    editor: Editor,
    tracker: Tracker,
    shelf_key: String,
    /// The unsent work is safe in the browser's storage.
    is_shelved: bool,
    is_sending: bool,
    is_submitting: bool,
    has_caught_up: bool,
    sent_at: u32,
    /// Saves that have failed in a row.
    failures: u32,
}

impl Saver {
    pub fn new(form: Form, task: &Task) -> Self {
        Self { form, task: StoredValue::new(task.clone()), running: StoredValue::new(None) }
    }

    pub fn start(self) {
        let task = self.task.get_value();
        let tab = browser::random();
        let mut editor = Editor::new(tab, task.items.iter().map(|i| (i.stored.clone(), i.pasted)));
        // Hydration waits for an idle browser, and the worker may not have.
        for position in 0..self.form.len() {
            editor.typed(position, &self.form.at(position).read(), browser::unix_millis());
        }
        if editor.has_unsent_text() {
            // They were at work while nothing timed them.
            editor.was_active(&[Span {
                start: task.elapsed_millis,
                end: self.now(),
                position: None,
            }]);
        } else if let Some(position) = self.position_in_focus() {
            // `autofocus` brings the box into view, but not all of its photo.
            self.form.focus(position);
        }
        let storage = Shelf::open();
        for (key, unsent) in storage.under(&task.url) {
            editor.recover(unsent);
            storage.remove(&key);
        }
        let mut tracker = Tracker::new(task.idle_after_millis);
        if browser::is_visible() {
            tracker.act(task.elapsed_millis);
            tracker.focus(self.position_in_focus(), task.elapsed_millis);
        }
        self.running.set_value(Some(Running {
            editor,
            tracker,
            shelf_key: format!("{}#{tab}", task.url),
            is_shelved: false,
            is_sending: false,
            is_submitting: false,
            has_caught_up: false,

            sent_at: task.elapsed_millis,
            failures: 0,
        }));
        self.change(|_| {});
        self.listen();
    }

    pub fn typed(self, position: usize) {
        let draft = self.form.at(position).read();
        self.change(|running| {
            running.editor.typed(position, &draft, browser::unix_millis());
            running.is_submitting = false;
        });
    }

    pub fn pasted(self, position: usize, data: Option<DataTransfer>) {
        let text = data.and_then(|data| data.get_data("text/plain").ok()).unwrap_or_default();
        self.with(|running| running.editor.pasted(position, text.chars().count()));
    }

    pub fn focused(self, position: Option<usize>) {
        self.with(|running| running.tracker.focus(position, self.now()));
    }

    pub fn keep_own(self, position: usize) {
        self.change(|running| running.editor.keep_own(position, browser::unix_millis()));
        self.form.focus(position);
    }

    pub fn take_rival(self, position: usize) {
        self.change(|running| running.editor.take_rival(position));
        self.form.focus(position);
    }

    /// Lets the form go as a plain POST, which always wins. So it first learns what other tabs have
    /// saved, and makes sure that the POST will not end on the browser's error page.
    pub fn submit(self, event: &ev::SubmitEvent) {
        let button = event.submitter();
        let action = button.as_ref().and_then(|button| button.get_attribute("value"));
        let first_unfinished = untrack(|| self.form.first_unfinished());
        if let Some(position) = self.with(|running| running.editor.first_conflict()).flatten() {
            event.prevent_default();
            self.form.focus_conflict(position);
        } else if let (Some("finish"), Some(position)) = (action.as_deref(), first_unfinished) {
            event.prevent_default();
            self.form.refused.set(true);
            self.form.focus(position);
        } else if let (Some(button), Some(false)) = (button, self.with(|r| r.has_caught_up)) {
            event.prevent_default();
            spawn_local(self.catch_up_and_press(button));
        } else {
            self.collect_time();
            self.with(|running| running.is_submitting = true);
            let report = self.with(|running| serde_json::to_string(&running.editor.report()));
            if let (Some(field), Some(Ok(report))) = (self.form.report.get_untracked(), report) {
                field.set_value(&report);
            }
        }
    }

    /// A save that hangs, or that a proxy turns away, must not keep a worker from finishing.
    async fn catch_up_and_press(self, button: HtmlElement) {
        let page = self.task.with_value(|task| task.url.clone());
        let is_reachable = self.send(PRESS_PATIENCE).await || browser::can_reach(&page).await;
        self.form.unreachable.set(!is_reachable);
        if is_reachable {
            // So that a conflict which has just come to light is on the page.
            leptos::task::tick().await;
            self.with(|running| running.has_caught_up = true);
            button.click();
            self.with(|running| running.has_caught_up = false);
        }
    }

    fn listen(self) {
        for event in SIGNS_OF_LIFE {
            window_event_listener_untyped(event, move |_| self.act());
        }
        window_event_listener_untyped("visibilitychange", move |_| {
            if browser::is_visible() {
                self.act();
                self.catch_up();
            } else {
                self.leave();
            }
        });
        window_event_listener_untyped("pagehide", move |_| self.leave());
        window_event_listener_untyped("online", move |_| self.catch_up());
        window_event_listener(ev::beforeunload, move |event| {
            let at_risk =
                |r: &mut Running| r.editor.has_unsent_text() && !r.is_shelved && !r.is_submitting;
            if self.with(at_risk) == Some(true) {
                event.prevent_default();
            }
        });
        set_interval(move || self.tick(), TICK);
    }

    fn act(self) {
        if browser::is_visible() {
            self.with(|running| running.tracker.act(self.now()));
        }
    }

    /// The page may never be seen again.
    fn leave(self) {
        self.with(|running| running.tracker.hide(self.now()));
        self.collect_time();
        if let Some(request) = self.with(|running| running.editor.request()) {
            browser::post_in_passing(&self.save_url(), &request);
        }
    }

    fn tick(self) {
        self.collect_time();
        if self.with(|running| running.is_due(self.now())) == Some(true) {
            self.catch_up();
        }
    }

    /// Sends what is unsent, and learns what other tabs and devices have saved.
    fn catch_up(self) {
        if self.with(|running| running.is_sending) == Some(false) {
            spawn_local(async move {
                self.send(browser::PATIENCE).await;
            });
        }
    }

    /// Whether the server answered.
    async fn send(self, patience: Duration) -> bool {
        let request = self.with(|running| {
            running.is_sending = true;
            running.editor.request()
        });
        let Some(request) = request else { return false };
        let response: Option<SaveResponse> =
            browser::post(&self.save_url(), &request, patience).await;
        let answered = response.is_some();
        self.change(|running| {
            running.is_sending = false;
            running.sent_at = self.now();
            running.failures = if answered { 0 } else { running.failures + 1 };
            match response {
                Some(response) if response.finished && !running.is_submitting => {
                    window()
                        .location()
                        .replace(&self.task.with_value(|task| task.url.clone()))
                        .ok();
                }
                Some(response) => running.editor.receive(&request, response),
                None => {}
            }
        });
        if answered {
            self.form.unreachable.set(false);
        }
        answered
    }

    fn collect_time(self) {
        self.with(|running| {
            let spans = running.tracker.take(self.now());
            if !spans.is_empty() {
                running.editor.was_active(&spans);
                running.shelve();
            }
        });
    }

    /// Makes a change, and brings the browser's storage and the page into line with it.
    fn change(self, change: impl FnOnce(&mut Running)) {
        self.with(|running| {
            change(running);
            running.shelve();

            for position in 0..self.form.len() {
                let controls = self.form.at(position);
                controls.show(running.editor.draft(position));
                set_if_changed(
                    controls.rival,
                    running.editor.rival(position).map(|d| d.text.clone()),
                );
            }
            set_if_changed(self.form.saving, running.state());
        });
    }

    fn with<T>(self, action: impl FnOnce(&mut Running) -> T) -> Option<T> {
        self.running.try_update_value(|running| running.as_mut().map(action)).flatten()
    }

    /// Milliseconds since consent.
    fn now(self) -> u32 {
        self.task
            .with_value(|task| task.elapsed_millis)
            .saturating_add(browser::millis_since_arrival())
    }

    fn save_url(self) -> String {
        self.task.with_value(|task| task.save_url.clone())
    }

    fn position_in_focus(self) -> Option<usize> {
        let focused = document().active_element()?.dyn_into().ok();
        (0..self.form.len())
            .find(|&position| self.form.at(position).text.get_untracked() == focused)
    }
}

impl Running {
    fn is_due(&self, now: u32) -> bool {
        let pause = if self.failures > 0 {
            (self.failures.saturating_mul(TEXT_PAUSE_MILLIS)).min(LONGEST_RETRY_MILLIS)
        } else if self.editor.has_unsent_text() {
            TEXT_PAUSE_MILLIS
        } else if self.editor.has_unsent_time() {
            TIME_PAUSE_MILLIS
        } else {
            return false;
        };
        now.saturating_sub(self.sent_at) >= pause
    }

    fn shelve(&mut self) {
        self.is_shelved = Shelf::open().put(&self.shelf_key, &self.editor.unsent());
    }

    fn state(&self) -> SaveState {
        match (self.editor.has_unsent_text(), self.failures) {
            (true, 1..) => SaveState::Retrying,
            _ if self.editor.first_conflict().is_some() => SaveState::Conflict,
            (true, 0) => SaveState::Saving,
            (false, _) if self.editor.has_saved_text() => SaveState::Saved,
            (false, _) => SaveState::Untouched,
        }
    }
}

/// Setting a signal redraws what reads it, which would take the focus from a button inside.
fn set_if_changed<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.with_untracked(|current| *current != value) {
        signal.set(value);
    }
}

//! Joins the page's events to the [`Editor`] and the [`Tracker`], and carries their work to the
//! browser's storage at once and to the server soon after.

use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use tacit_domain::collect::activity::{Span, Tracker};
use tacit_domain::collect::draft::SaveResponse;
use tacit_domain::collect::editor::Editor;
use web_sys::{DataTransfer, Event, HtmlElement};

use super::status::{BoxStatus, KEEP_OWN, Progress, SaveState, TAKE_RIVAL};
use super::{Task, WORK_IS_GONE, controls, ids};
use crate::islands::browser::{self, Answer, Shelf};

const TICK: Duration = Duration::from_millis(500);
/// The least time between two saves of text.
const TEXT_PAUSE_MILLIS: u32 = 1_000;
/// How often time alone is reported. It also tells the server that the worker is still there.
const TIME_PAUSE_MILLIS: u32 = 10_000;
const LONGEST_RETRY_MILLIS: u32 = 5_000;

/// How long a pressed button waits for a save.
const PRESS_PATIENCE: Duration = Duration::from_secs(3);

const SIGNS_OF_LIFE: [&str; 6] = [
    "keydown",
    "input",
    "pointerdown",
    "pointermove",
    "wheel",
    "scroll",
];

const UNREACHABLE: &str =
    "The study cannot be reached. Check your connection and try again. Your text is still here.";

#[derive(Clone, Copy)]
pub struct Saver(StoredValue<Running>);

/// What has become of the last press of Save or Finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Press {
    None,
    /// It waits for what other tabs have saved.
    CatchingUp,
    /// It is being repeated, and will now go through.
    CaughtUp,
    /// The form has been posted, or the page is being replaced.
    Leaving,
    Unreachable,
}

struct Running {
    task: Task,
    editor: Editor,
    tracker: Tracker,
    /// It is absent once nothing may be kept in the browser's storage.
    shelf_key: Option<String>,
    /// The unsent work is safe in the browser's storage.
    is_shelved: bool,
    is_sending: bool,
    press: Press,
    sent_at: u32,
    /// Saves that have failed in a row.
    failures: u32,
}

impl Saver {
    pub fn start(task: Task) {
        let tab = browser::random();
        let started_at = task.elapsed_millis;
        let mut running = Running {
            editor: Editor::new(
                tab,
                task.items
                    .iter()
                    .map(|item| (item.stored.clone(), item.pasted)),
            ),
            tracker: Tracker::new(task.idle_after_millis),
            shelf_key: Some(format!("{}#{tab}", task.url)),
            is_shelved: false,
            is_sending: false,
            press: Press::None,
            sent_at: started_at,
            failures: 0,
            task,
        };
        // The island waits for an idle browser, and the worker may not have.
        running.read_boxes();
        if running.editor.has_unsent_text() {
            // They were at work while nothing timed them.
            running.editor.was_active(&[Span {
                start: started_at,
                end: running.now(),
                position: None,
            }]);
        } else if let Some(position) = controls::position_in_focus() {
            // `autofocus` brings the box into view, but not all of its photo.
            controls::focus(position);
        }
        let storage = Shelf::open();
        for (key, unsent) in storage.under(&running.task.url) {
            running.editor.recover(unsent);
            storage.remove(&key);
        }
        if browser::is_visible() {
            running.tracker.act(started_at);
            running
                .tracker
                .focus(controls::position_in_focus(), started_at);
        }
        running.shelve();
        running.show();
        let saver = Self(StoredValue::new(running));
        saver.listen_to_form();
        saver.listen_to_page();
    }

    fn listen_to_form(self) {
        for name in ["input", "change"] {
            window_event_listener_untyped(name, move |_| {
                self.change(|running| running.press = Press::None);
            });
        }
        window_event_listener(ev::paste, move |event| {
            self.pasted(&event, event.clipboard_data())
        });
        window_event_listener(ev::drop, move |event| {
            self.pasted(&event, event.data_transfer())
        });
        window_event_listener(ev::focusin, move |_| {
            self.focused(controls::position_in_focus())
        });
        window_event_listener(ev::focusout, move |_| self.focused(None));
        window_event_listener(ev::click, move |event| self.clicked(&event));
        window_event_listener(ev::submit, move |event| self.submit(&event));
    }

    fn listen_to_page(self) {
        for name in SIGNS_OF_LIFE {
            window_event_listener_untyped(name, move |_| self.act());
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
            if self.with(|running| running.has_text_at_risk()) == Some(true) {
                event.prevent_default();
            }
        });
        set_interval(move || self.tick(), TICK);
    }

    fn pasted(self, event: &Event, data: Option<DataTransfer>) {
        let position =
            controls::target(event, "textarea").and_then(|text| controls::position_of(&text));
        let text = data.and_then(|data| data.get_data("text/plain").ok());
        if let Some((position, text)) = position.zip(text) {
            self.with(|running| running.editor.pasted(position, text.chars().count()));
        }
    }

    fn focused(self, position: Option<usize>) {
        self.with(|running| running.tracker.focus(position, running.now()));
    }

    fn clicked(self, click: &Event) {
        if controls::target(click, "a.jump").is_some()
            && let Some(Some(position)) = self.with(|running| running.progress().first_unfinished())
        {
            click.prevent_default();
            controls::focus(position);
        } else if let Some(button) = controls::target(click, ".conflict button")
            && let Some(position) = controls::position_of(&button)
        {
            self.change(|running| match button.get_attribute("value").as_deref() {
                Some(TAKE_RIVAL) => running.editor.take_rival(position),
                Some(KEEP_OWN) => running.editor.keep_own(position, browser::unix_millis()),
                _ => {}
            });
            controls::focus(position);
        }
    }

    /// Lets the form go as a plain POST, which always wins. So it first learns what other tabs have
    /// saved, and makes sure that the POST will not end on the browser's error page.
    fn submit(self, event: &ev::SubmitEvent) {
        let button = event.submitter();
        let is_finish = button
            .as_ref()
            .and_then(|button| button.get_attribute("value"))
            .as_deref()
            == Some("finish");
        let found = self.change(|running| {
            let press = std::mem::replace(&mut running.press, Press::None);
            (
                running.editor.first_conflict(),
                running.progress().first_unfinished(),
                press,
            )
        });
        let Some((conflict, unfinished, press)) = found else {
            return;
        };
        if let Some(position) = conflict {
            event.prevent_default();
            controls::focus_conflict(position);
        } else if let Some(position) = unfinished.filter(|_| is_finish) {
            self.change(|running| running.task.refused = true);
            event.prevent_default();
            controls::focus(position);
        } else if let Some(button) = button.filter(|_| press != Press::CaughtUp) {
            self.change(|running| running.press = Press::CatchingUp);
            event.prevent_default();
            spawn_local(self.catch_up_and_press(button));
        } else {
            self.change(|running| {
                running.collect_time();
                running.press = Press::Leaving;
                controls::set_report(
                    &serde_json::to_string(&running.editor.report()).unwrap_or_default(),
                );
            });
        }
    }

    /// A save that hangs, or that a proxy turns away, must not keep a worker from finishing.
    async fn catch_up_and_press(self, button: HtmlElement) {
        let Some(page) = self.with(|running| running.task.url.clone()) else {
            return;
        };
        let is_reachable = self.send(PRESS_PATIENCE).await || browser::can_reach(&page).await;
        if self.with(|running| running.press) == Some(Press::Leaving) {
            return;
        }
        self.change(|running| {
            running.press = if is_reachable {
                Press::CaughtUp
            } else {
                Press::Unreachable
            }
        });
        if is_reachable {
            button.click();
        }
    }

    fn act(self) {
        if browser::is_visible() {
            self.with(|running| running.tracker.act(running.now()));
        }
    }

    /// The page may never be seen again.
    fn leave(self) {
        self.change(|running| {
            running.tracker.hide(running.now());
            running.collect_time();
            browser::post_in_passing(&running.task.save_url, &running.editor.request());
        });
    }

    fn tick(self) {
        let is_due = self.with(|running| {
            running.collect_time();
            running.is_due()
        });
        if is_due == Some(true) {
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

    /// Returns whether the server answered.
    async fn send(self, patience: Duration) -> bool {
        let prepared = self.with(|running| {
            running.is_sending = true;
            (running.task.save_url.clone(), running.editor.request())
        });
        let Some((url, request)) = prepared else {
            return false;
        };
        let answer: Answer<SaveResponse> = browser::ask(&url, &request, patience).await;
        let has_answered = matches!(answer, Answer::Json(_));
        self.change(|running| {
            running.is_sending = false;
            running.sent_at = running.now();
            running.failures = if has_answered {
                0
            } else {
                running.failures + 1
            };
            if has_answered && running.press == Press::Unreachable {
                running.press = Press::None;
            }
            match answer {
                Answer::Json(response) if response.finished => running.load_page_again(),
                Answer::Json(response) => running.editor.receive(&request, response),
                Answer::Refusal(text) if text == WORK_IS_GONE => {
                    running.forget();
                    running.load_page_again();
                }
                Answer::Refusal(_) | Answer::None => {}
            }
        });
        has_answered
    }

    /// Takes in what the boxes hold, makes a change, and brings the browser's storage and the page
    /// into line with it.
    fn change<T>(self, change: impl FnOnce(&mut Running) -> T) -> Option<T> {
        self.with(|running| {
            running.read_boxes();
            let outcome = change(running);
            running.shelve();
            running.show();
            outcome
        })
    }

    /// Does nothing once the bundle has failed, because its state may be out of date.
    fn with<T>(self, action: impl FnOnce(&mut Running) -> T) -> Option<T> {
        if browser::has_failed() {
            None
        } else {
            self.0.try_update_value(action)
        }
    }
}

impl Running {
    /// Returns the milliseconds since consent.
    fn now(&self) -> u32 {
        self.task
            .elapsed_millis
            .saturating_add(browser::millis_since_arrival())
    }

    fn read_boxes(&mut self) {
        for position in 0..self.task.items.len() {
            if let Some(draft) = controls::read(position) {
                self.editor.typed(position, &draft, browser::unix_millis());
            }
        }
    }

    fn show(&self) {
        for position in 0..self.task.items.len() {
            let draft = self.editor.draft(position);
            let status = BoxStatus::new(draft, self.task.rule, self.task.refused);
            controls::show_draft(position, draft);
            controls::show_status(position, &status, self.editor.rival(position));
        }
        let progress = self.progress();
        let warning = match self.press {
            Press::Unreachable => UNREACHABLE.into(),
            _ => progress.warning(self.task.refused),
        };
        browser::show_html(ids::WARNING, &warning);
        browser::show_html(ids::PROGRESS, &progress.html());
        controls::show_save_state(self.save_state());
    }

    fn progress(&self) -> Progress {
        let drafts = (0..self.task.items.len()).map(|position| self.editor.draft(position));
        Progress::new(drafts, self.task.rule)
    }

    fn save_state(&self) -> SaveState {
        match (self.editor.has_unsent_text(), self.failures) {
            _ if !matches!(self.press, Press::None | Press::Unreachable) => SaveState::Submitting,
            (true, 1..) => SaveState::Retrying,
            _ if self.editor.first_conflict().is_some() => SaveState::Conflict,
            (true, 0) => SaveState::Saving,
            (false, _) if self.editor.has_saved_text() => SaveState::Saved,
            (false, _) => SaveState::Untouched,
        }
    }

    fn has_text_at_risk(&self) -> bool {
        self.editor.has_unsent_text() && !self.is_shelved && self.press != Press::Leaving
    }

    fn collect_time(&mut self) {
        let spans = self.tracker.take(self.now());
        if !spans.is_empty() {
            self.editor.was_active(&spans);
            self.shelve();
        }
    }

    fn is_due(&self) -> bool {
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

    fn shelve(&mut self) {
        if let Some(key) = &self.shelf_key {
            self.is_shelved = Shelf::open().put(key, &self.editor.unsent());
        }
    }

    /// Work that has been erased must not live on in the browser's storage.
    fn forget(&mut self) {
        if let Some(key) = self.shelf_key.take() {
            Shelf::open().remove(&key);
        }
    }

    /// The server's page says what has become of the work.
    fn load_page_again(&mut self) {
        if std::mem::replace(&mut self.press, Press::Leaving) != Press::Leaving {
            window().location().replace(&self.task.url).ok();
        }
    }
}

//! Joins the page's events to its [`PageState`], and carries the work to local storage at once and
//! to the server soon after.

use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;

use tacit_domain::collect::draft::SaveResponse;
use tacit_domain::collect::form::{EDITED, UNCHANGED};

use web_sys::{DataTransfer, Event, HtmlElement};

use super::controls;
use super::form::{Task, WORK_IS_GONE};
use super::state::{PageState, Press};
use super::status::{KEEP_THIS_TAB, TAKE_RIVAL};
use crate::islands::browser::{self, Answer};

const TICK: Duration = Duration::from_millis(500);

/// A pressed button waits this long for a save.
const PRESS_TIMEOUT: Duration = Duration::from_secs(3);

const ACTIVITY_EVENTS: [&str; 6] = [
    "keydown",
    "input",
    "pointerdown",
    "pointermove",
    "wheel",
    "scroll",
];

/// A handle on the page's state, which each event listener holds a copy of.
#[derive(Clone, Copy)]
pub struct Saver(StoredValue<PageState>);

impl Saver {
    /// Takes over the form, and starts to save it and to time the worker.
    pub fn start(task: Task) {
        let saver = Self(StoredValue::new(PageState::start(task)));
        saver.listen_to_form();
        saver.listen_to_page();
    }

    fn listen_to_form(self) {
        // An extension may keep `input` from coming this far, and seldom knows of the event before it.
        window_event_listener_untyped("beforeinput", move |event| self.note_input(&event));
        for name in ["input", "change"] {
            window_event_listener_untyped(name, move |event| self.on_input(&event));
        }
        for name in ["cut", "copy"] {
            window_event_listener_untyped(name, move |event| {
                let position = controls::box_of(&event);
                let text = position.and_then(controls::read).map(|draft| draft.text);
                self.with(|state| state.copied_from = text);
            });
        }
        window_event_listener(ev::paste, move |event| {
            self.on_paste(&event, event.clipboard_data());
        });
        window_event_listener(ev::drop, move |event| {
            self.on_paste(&event, event.data_transfer());
        });
        window_event_listener(ev::focusin, move |_| {
            self.on_focus(controls::position_in_focus());
        });
        window_event_listener(ev::focusout, move |_| self.on_focus(None));
        window_event_listener(ev::click, move |event| self.on_click(&event));
        window_event_listener(ev::submit, move |event| self.on_submit(&event));
    }

    fn listen_to_page(self) {
        for name in ACTIVITY_EVENTS {
            window_event_listener_untyped(name, move |_| self.on_activity());
        }
        window_event_listener_untyped("visibilitychange", move |_| {
            if browser::is_visible() {
                self.on_activity();
                self.catch_up();
            } else {
                self.on_leave();
            }
        });
        window_event_listener_untyped("pagehide", move |_| self.on_leave());
        // A window beside this one leaves the page visible, and only takes its focus.
        window_event_listener_untyped("blur", move |_| {
            self.with(|state| state.editor.leave());
        });
        window_event_listener_untyped("online", move |_| self.catch_up());
        window_event_listener(ev::beforeunload, move |event| {
            if self.with(|state| state.has_text_at_risk()) == Some(true) {
                event.prevent_default();
            }
        });
        set_interval(move || self.on_tick(), TICK);
    }

    /// Only the browser can make an event that it trusts, as it does for keys, dictation, input methods and assistive tools.
    fn note_input(self, event: &Event) {
        self.with(|state| state.has_input |= event.is_trusted());
    }

    fn on_input(self, event: &Event) {
        if event.type_() == "input" {
            self.note_input(event);
        }
        self.change(|state| {
            state.press = Press::None;
            state.blocked_paste = None;
            // Whoever changes a given text has edited it, and need not say so too.
            if let Some(position) = controls::box_of(event)
                && let draft = state.editor.draft(position)
                && state.task.items[position].form.is_edited(draft)
                && draft
                    .choice
                    .as_ref()
                    .is_none_or(|choice| choice == UNCHANGED)
            {
                controls::choose(position, EDITED);
                state.read_boxes();
            }
        });
    }

    /// Counts the characters that were pasted or dropped into a box, or blocks them. Moving words that are on the page is writing.
    fn on_paste(self, event: &Event, data: Option<DataTransfer>) {
        let text = data.and_then(|data| data.get_data("text/plain").ok());
        let Some((position, text)) = controls::box_of(event).zip(text) else {
            return;
        };
        self.change(|state| {
            let is_in = |earlier: &str| earlier.contains(text.trim());
            let is_own = state
                .copied_from
                .as_ref()
                .is_some_and(|earlier| is_in(earlier));
            if is_own || is_in(&state.editor.draft(position).text) {
                return;
            }
            if state.task.blocks_pasting {
                event.prevent_default();
                state.blocked_paste = Some(position);
            } else {
                state.editor.add_pasted(position, text.chars().count());
            }
        });
    }

    fn on_focus(self, position: Option<usize>) {
        self.with(|state| state.tracker.focus(position, state.now()));
    }

    /// Handles the link to the first unfinished box, and the buttons that settle a conflict.
    fn on_click(self, click: &Event) {
        if controls::target(click, "a.jump").is_some()
            && let Some(Some(position)) = self.with(|state| state.progress().first_unfinished())
        {
            click.prevent_default();
            controls::focus(position);
        } else if let Some(button) = controls::target(click, ".conflict button")
            && let Some(position) = controls::position_of(&button)
        {
            self.change(|state| match button.get_attribute("value").as_deref() {
                Some(TAKE_RIVAL) => state.editor.take_rival(position),
                Some(KEEP_THIS_TAB) => state.editor.keep_this_tab(position, browser::unix_millis()),
                _ => {}
            });
            controls::focus(position);
        }
    }

    /// Lets the form go as a plain POST, which always wins. So it first learns what other tabs have
    /// saved, and makes sure that the POST will not end on the browser's error page.
    fn on_submit(self, event: &ev::SubmitEvent) {
        let button = event.submitter();
        let value = button
            .as_ref()
            .and_then(|button| button.get_attribute("value"));
        let is_finish = value.as_deref() == Some("finish");
        let Some(press) = self.change(|state| std::mem::replace(&mut state.press, Press::None))
        else {
            return;
        };
        let conflict = self.with(|state| state.editor.first_conflict()).flatten();
        let unfinished = self
            .with(|state| state.progress().first_unfinished())
            .flatten();
        if let Some(position) = conflict {
            event.prevent_default();
            controls::focus_conflict(position);
        } else if let Some(position) = unfinished.filter(|_| is_finish) {
            self.change(|state| state.task.refused = true);
            event.prevent_default();
            controls::focus(position);
        } else if let Some(button) = button.filter(|_| press != Press::CaughtUp) {
            self.change(|state| state.press = Press::CatchingUp);
            event.prevent_default();
            spawn_local(self.catch_up_and_press(button));
        } else {
            self.change(|state| {
                state.collect_time();
                state.press = Press::Leaving;
                controls::set_report(
                    &serde_json::to_string(&state.editor.report()).unwrap_or_default(),
                );
            });
        }
    }

    /// Tries a save, and then presses the button again if the server can be reached at all. A save
    /// that hangs, or that a proxy turns away, must not keep a worker from finishing.
    async fn catch_up_and_press(self, button: HtmlElement) {
        let Some(page) = self.with(|state| state.task.url.clone()) else {
            return;
        };
        let is_reachable = self.send(PRESS_TIMEOUT).await || browser::can_reach(&page).await;
        if self.with(|state| state.press) == Some(Press::Leaving) {
            return;
        }
        let press = if is_reachable {
            Press::CaughtUp
        } else {
            Press::Unreachable
        };
        self.change(|state| state.press = press);
        if is_reachable {
            button.click();
        }
    }

    fn on_activity(self) {
        if browser::is_visible() {
            self.with(|state| state.tracker.act(state.now()));
        }
    }

    /// Sends what is unsent, because the page may never be seen again.
    fn on_leave(self) {
        self.change(|state| {
            state.tracker.hide(state.now());
            state.editor.leave();
            state.collect_time();
            browser::send_beacon(&state.task.save_url, &state.editor.request());
        });
    }

    /// Collects the active time, and saves if a save is due.
    fn on_tick(self) {
        let is_save_due = self.with(|state| {
            state.collect_time();
            state.is_save_due()
        });
        if is_save_due == Some(true) {
            self.catch_up();
        }
    }

    /// Sends what is unsent, and learns what other tabs and devices have saved.
    fn catch_up(self) {
        if self.with(|state| state.is_sending) == Some(false) {
            spawn_local(async move {
                self.send(browser::TIMEOUT).await;
            });
        }
    }

    /// Makes one save and takes in its answer. Returns whether the server answered.
    async fn send(self, timeout: Duration) -> bool {
        let prepared = self.with(|state| {
            state.is_sending = true;
            (state.task.save_url.clone(), state.editor.request())
        });
        let Some((url, request)) = prepared else {
            return false;
        };
        let answer: Answer<SaveResponse> = browser::post_for_answer(&url, &request, timeout).await;
        let has_answered = matches!(answer, Answer::Json(_));
        self.change(|state| {
            state.is_sending = false;
            state.sent_at = state.now();
            state.failures = if has_answered { 0 } else { state.failures + 1 };
            if has_answered && state.press == Press::Unreachable {
                state.press = Press::None;
            }
            match answer {
                Answer::Json(response) if response.finished => state.load_page_again(),
                // The page must stop showing what has been erased. Unsent work waits in local storage.
                Answer::Json(response) if response.withdrawn > state.task.withdrawn => {
                    state.load_page_again();
                }
                Answer::Json(response) => state.editor.receive(&request, response),
                Answer::Refusal(text) if text == WORK_IS_GONE => {
                    state.clear_local_storage();
                    state.load_page_again();
                }
                Answer::Refusal(_) | Answer::None => {}
            }
        });
        has_answered
    }

    /// Takes in what the boxes hold, makes a change, and brings the browser's storage and the page
    /// into line with it.
    fn change<T>(self, change: impl FnOnce(&mut PageState) -> T) -> Option<T> {
        self.with(|state| {
            state.read_boxes();
            let outcome = change(state);
            state.store_locally();
            state.show();
            outcome
        })
    }

    /// Runs `action` on the state. It does nothing once the bundle has failed, because the state
    /// may be out of date.
    fn with<T>(self, action: impl FnOnce(&mut PageState) -> T) -> Option<T> {
        if browser::has_failed() {
            None
        } else {
            self.0.try_update_value(action)
        }
    }
}

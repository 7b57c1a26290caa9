//! What the console knows while it is open, and how it exchanges steps for hits with the server.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::{ev, html};
use serde::{Deserialize, Serialize};
use tacit_domain::id::HitId;
use tacit_domain::review::console::{Action, Exchange, LastStep, LocalQueue, ReviewHit};
use tacit_domain::words::plural;

use super::buttons::{ALL_KEY, Button, LOAD_KEY, NOTE_KEY};
use crate::islands::browser::{self, LocalStorage};
use crate::islands::keys::{is_plain_press, latin_key};

/// The caption on screen has this id.
pub const SHOWN_CAPTION: &str = "shown-caption";
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

/// The data that the console starts from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConsoleSetup {
    /// The plain form posts to this address.
    pub url: String,
    pub exchange_url: String,
    /// The address of a stored photo, up to its digest.
    pub photos_url: String,
    pub reviewer: String,
    pub hits: Vec<ReviewHit>,
    /// Each type's name is paired with its guide, as safe HTML.
    pub guides: Vec<(String, String)>,
    /// This many of the `total` hits need nothing more of this reviewer.
    pub done: usize,
    pub total: usize,
    /// The plain form did this last, and its Undo withdraws it.
    pub last: Option<LastStep>,
}

/// Handles on the console's state, which each event listener holds a copy of.
#[derive(Clone, Copy)]
pub struct State {
    pub queue: RwSignal<LocalQueue>,
    pub note: NodeRef<html::Textarea>,
    /// The last exchange failed.
    pub has_failed: RwSignal<bool>,
    /// The reviewer has asked for the remote image of this hit.
    pub loaded: RwSignal<Option<HitId>>,
    setup: StoredValue<ConsoleSetup>,
    tab: StoredValue<u32>,
    is_sending: StoredValue<bool>,
}

impl State {
    pub fn new(setup: ConsoleSetup) -> Self {
        Self {
            queue: RwSignal::new(LocalQueue::new(setup.hits.clone())),
            setup: StoredValue::new(setup),
            note: NodeRef::new(),
            tab: StoredValue::new(0),
            is_sending: StoredValue::new(false),
            has_failed: RwSignal::new(false),
            loaded: RwSignal::new(None),
        }
    }

    pub fn photo_url(self, digest: &str) -> String {
        (self.setup).with_value(|setup| format!("{}{digest}", setup.photos_url))
    }

    /// Returns whether this page, or the plain form before it, has taken a step.
    pub fn can_undo(self) -> bool {
        self.queue.with(LocalQueue::last_action).is_some()
            || self.setup.with_value(|setup| setup.last.is_some())
    }

    /// Sends what closed pages left unsent, and starts to listen for keys.
    pub fn start(self) {
        self.tab.set_value(browser::random());
        let storage = LocalStorage::open();
        for (key, steps) in storage.entries_with_prefix(&self.storage_prefix()) {
            self.queue.update(|queue| queue.recover(steps));
            storage.remove(&key);
        }
        self.store_locally();
        self.exchange();

        window_event_listener(ev::keydown, move |event| self.on_key(&event));
        window_event_listener(ev::beforeunload, move |event| {
            if self.has_failed.get_untracked()
                && self.queue.with_untracked(|queue| !queue.unsent.is_empty())
            {
                event.prevent_default();
            }
        });
        // An exchange that holds nothing gives the held hits back to the other reviewers.
        window_event_listener_untyped("pagehide", move |_| {
            let steps = self.queue.with_untracked(|queue| queue.unsent.clone());
            browser::send_beacon(
                &self.exchange_url(),
                &self.with_reviewer(Exchange {
                    steps,
                    ..Exchange::default()
                }),
            );
        });
        set_interval(
            move || {
                if self.has_failed.get_untracked() {
                    self.exchange();
                }
            },
            RETRY_INTERVAL,
        );
    }

    fn on_key(self, event: &ev::KeyboardEvent) {
        let Some(note) = self.note.get_untracked() else {
            return;
        };
        let key = latin_key(event);
        if document().active_element().as_ref() == Some(&note) {
            if key == "Escape" {
                note.blur().ok();
            }
        } else if !is_plain_press(event) {
            // The key is left to the browser.
        } else if key.eq_ignore_ascii_case(LOAD_KEY) {
            self.loaded.set(
                self.queue
                    .with_untracked(|queue| queue.hits.first().map(|hit| hit.id)),
            );
        } else if key.eq_ignore_ascii_case(NOTE_KEY) {
            event.prevent_default();
            note.focus().ok();
        } else if key.eq_ignore_ascii_case(ALL_KEY) {
            self.take_all_as_true();
        } else if let Some(button) = Button::with_key(&key) {
            self.take_step(button.action);
        }
    }

    /// Applies the action to the hit on screen. Returns false to leave it to the plain form, which
    /// handles an undo of what an earlier page did, and any step on a page that no longer follows
    /// the queue.
    pub fn take_step(self, action: Action) -> bool {
        let Some(note) = self.note.get_untracked().filter(|_| self.is_on_screen()) else {
            return false;
        };
        let shown = self
            .queue
            .try_update(|queue| queue.take_step(action, note.value()))
            .flatten();
        if let Some(shown) = &shown {
            note.set_value(shown);
            self.store_locally();
            self.exchange();
        }
        shown.is_some() || action != Action::Undo
    }

    /// Labels every hit of the caption on screen true, if it has several.
    pub fn take_all_as_true(self) {
        let has_several = self
            .queue
            .with_untracked(|queue| queue.of_shown_caption().len() > 1);
        if let Some(note) = self
            .note
            .get_untracked()
            .filter(|_| has_several && self.is_on_screen())
        {
            self.queue
                .update(|queue| queue.take_all_as_true(&note.value()));
            note.set_value("");
            self.store_locally();
            self.exchange();
        }
    }

    /// Returns whether the page shows the hit that the next verdict would go to.
    fn is_on_screen(self) -> bool {
        let caption = document().get_element_by_id(SHOWN_CAPTION);
        let next = self
            .queue
            .with_untracked(|queue| queue.hits.first().map(|hit| hit.id.to_string()));
        !browser::has_failed()
            && caption.and_then(|caption| caption.get_attribute("data-hit")) == next
    }

    /// Sends the unsent steps and asks for more hits. Only one exchange runs at a time, so that
    /// steps arrive in their order.
    fn exchange(self) {
        if self.is_sending.get_value() || browser::has_failed() {
            return;
        }
        self.is_sending.set_value(true);
        spawn_local(async move {
            let sent = self.with_reviewer(self.queue.with_untracked(LocalQueue::exchange));
            let new_hits = browser::post(&self.exchange_url(), &sent, browser::TIMEOUT).await;
            self.is_sending.set_value(false);
            self.has_failed.set(new_hits.is_none());
            let Some(new_hits) = new_hits else { return };
            self.queue.update(|queue| queue.receive(&sent, new_hits));
            self.store_locally();

            let queue = self.queue.get_untracked();
            if !queue.unsent.is_empty() || (queue.hits.is_empty() && sent.wanted == 0) {
                self.exchange();
            } else if queue.hits.is_empty() {
                // The server's page says why there is no more, and what to do next.
                let last = sent.steps.last().map(|step| step.as_last().query());
                let url =
                    self.setup.with_value(|setup| setup.url.clone()) + &last.unwrap_or_default();
                window().location().replace(&url).ok();
            }
        });
    }

    /// Names the reviewer, because the cookie may be someone else's by now.
    fn with_reviewer(self, exchange: Exchange) -> Exchange {
        Exchange {
            reviewer: Some(self.setup.with_value(|setup| setup.reviewer.clone())),
            ..exchange
        }
    }

    /// Says how many verdicts are not saved, while exchanges are failing.
    pub fn failure_message(self) -> Option<String> {
        let unsent = self.queue.with(|queue| queue.unsent.len());
        let advice = self.setup.with_value(|setup| {
            format!(
                "If it lasts, sign in again as {} in another tab.",
                setup.reviewer
            )
        });
        (self.has_failed.get() && unsent > 0).then(|| {
            format!(
                "{} not saved yet, retrying. {advice}",
                plural(unsent, "verdict")
            )
        })
    }

    /// Copies the unsent steps to local storage, so that they survive a reload.
    fn store_locally(self) {
        let key = format!("{}{}", self.storage_prefix(), self.tab.get_value());
        self.queue
            .with_untracked(|queue| match queue.unsent.as_slice() {
                [] => LocalStorage::open().remove(&key),
                steps => drop(LocalStorage::open().put(&key, &steps)),
            });
    }

    /// Returns the start of this queue's keys in local storage. It holds the reviewer's name, so
    /// that a shared computer gives nobody another's verdicts.
    fn storage_prefix(self) -> String {
        self.setup
            .with_value(|setup| format!("{}#{}#", setup.url, setup.reviewer))
    }

    fn exchange_url(self) -> String {
        self.setup.with_value(|setup| setup.exchange_url.clone())
    }
}

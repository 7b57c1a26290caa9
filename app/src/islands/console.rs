//! The review console: one key for each verdict, with the next hits already loaded.

use std::time::Duration;

use leptos::prelude::*;
use leptos::tachys::html::node_ref::node_ref;
use leptos::task::spawn_local;
use leptos::{ev, html};
use serde::{Deserialize, Serialize};
use tacit_domain::id::HitId;
use tacit_domain::review::console::{Action, Card, Exchange, Hand, LastStep, Picture};
use tacit_domain::review::label::MAX_NOTE_CHARS;
use tacit_domain::words::{grouped, plural};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::browser::{self, Shelf};
use crate::components::html::escaped;
use crate::components::marked::marked;
use crate::components::textarea::TextArea;

/// Each action's key, text and class.
const BUTTONS: [(Action, &str, &str, &str); 7] = [
    (Action::True, "T", "True", "good"),
    (Action::False, "F", "False", "bad"),
    (Action::Unsure, "U", "Unsure", ""),
    (Action::WrongSense, "1", "False: not that sense", "minor"),
    (
        Action::NotInImage,
        "2",
        "False: not so in the image",
        "minor",
    ),
    (Action::Skip, "S", "Skip", "minor"),
    (Action::Undo, "Z", "Undo", "minor"),
];
const NOTE_KEY: &str = "N";
const LOAD_KEY: &str = "L";
/// The id of the caption on screen.
const SHOWN_CAPTION: &str = "shown-caption";
const RETRY: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Desk {
    /// For the plain form, and for exchanges.
    pub url: String,
    pub exchange_url: String,
    pub reviewer: String,
    pub cards: Vec<Card>,
    /// Each type's name, and its guide as safe HTML.
    pub guides: Vec<(String, String)>,
    /// The hits that need nothing more of this reviewer, and all of them.
    pub done: usize,
    pub total: usize,
    /// What the plain form did last, for its Undo.
    pub last: Option<LastStep>,
}

#[derive(Clone, Copy)]
struct State {
    desk: StoredValue<Desk>,
    hand: RwSignal<Hand>,
    note: NodeRef<html::Textarea>,
    tab: StoredValue<u32>,
    is_sending: StoredValue<bool>,
    has_failed: RwSignal<bool>,
    /// The hit whose remote image the reviewer has asked for.
    loaded: RwSignal<Option<HitId>>,
}

#[island]
pub fn Console(desk: Desk) -> impl IntoView {
    let state = State {
        hand: RwSignal::new(Hand::new(desk.cards.clone())),
        desk: StoredValue::new(desk.clone()),
        note: NodeRef::new(),
        tab: StoredValue::new(0),
        is_sending: StoredValue::new(false),
        has_failed: RwSignal::new(false),
        loaded: RwSignal::new(None),
    };
    Effect::new(move || untrack(|| state.start()));
    let card = Memo::new(move |_| state.hand.with(|hand| hand.cards.first().cloned()));
    let done = move || (desk.done + state.hand.with(Hand::labelled)).min(desk.total);

    let last = move || {
        state
            .hand
            .with(last_played)
            .filter(|_| !state.has_failed.get())
            .unwrap_or_default()
    };

    let submit = move |event: ev::SubmitEvent| {
        let action = event
            .submitter()
            .and_then(|button| button.get_attribute("value")?.parse().ok());
        if action.is_some_and(|action| state.play(action)) {
            event.prevent_default();
        }
    };
    let photo = move |own: Card| {
        let is_waiting =
            move || card.with(|card| card.as_ref().map(|card| card.id)) != Some(own.id);
        view! { <div hidden=is_waiting>{picture(state, own.id, own.picture)}</div> }
    };
    let guide = move || {
        let type_name = card.get()?.type_name;
        let (_, html) = desk
            .guides
            .iter()
            .find(|(name, html)| *name == type_name && !html.is_empty())?;
        Some(view! { <div class="prose guide" inner_html=html.clone()></div> })
    };
    let note = view! { <{..} name="note" rows="1" maxlength=MAX_NOTE_CHARS.to_string() aria-label="Note" placeholder=format!("Note ({NOTE_KEY}, then Esc)") /> };

    view! {
        <form method="post" action=desk.url class="card console" autocomplete="off" on:submit=submit>
            <div class="photo"><For each=move || state.hand.with(|hand| hand.cards.clone()) key=|card| card.id children=photo /></div>
            <div class="judgement">
                <p class="console-state">
                    <span class="meter">
                        <progress aria-label="Hits done" value=done max=desk.total.max(1)></progress>
                        <span inner_html=move || format!("{} of {}", grouped(done()), grouped(desk.total))></span>
                    </span>
                    <span class="muted" inner_html=last></span>
                    <strong class="error" role="alert" inner_html=move || escaped(&state.trouble().unwrap_or_default())></strong>
                </p>
                <div aria-live="polite" inner_html=move || question(card.get())></div>
                <input type="hidden" name="hit" value=move || card.get().map(|card| card.id.to_string()) />
                <input type="hidden" name="last" value=desk.last.map(|last| last.hit.to_string()) />
                <input type="hidden" name="undo_to" value=desk.last.and_then(|last| Some(last.last_label?.to_string())) />
                <input type="hidden" name="keywords" value=move || card.get().map(|card| card.version.keywords.join(",")) />
                <input type="hidden" name="last_label" value=move || card.get().map(|card| card.version.last_label.to_string()) />
                <input type="hidden" name="reviewer" value=desk.reviewer />
                <div class="verdicts">{BUTTONS.map(|own| button(state, own))}</div>
                {view! { <TextArea text=String::new() /> }.add_any_attr((note, node_ref(state.note))).into_any()}
                {guide}
            </div>
        </form>
    }
}

fn picture(state: State, hit: HitId, picture: Picture) -> AnyView {
    let image =
        |url| view! { <img src=url alt="The photo that the caption describes" /> }.into_any();
    match picture {
        Picture::Stored(url) => image(url),
        Picture::Missing(name) => {
            view! { <p class="muted" inner_html=format!("No image was found. {}", escaped(&name))></p> }.into_any()
        }
        Picture::Remote(url) => {
            let load = move |click: ev::MouseEvent| {
                click.prevent_default();
                state.loaded.set(Some(hit));
            };
            let host = url.split('/').nth(2).unwrap_or_default().to_owned();
            let shown = move || {
                if state.loaded.get() == Some(hit) {
                    return image(url.clone());
                }
                view! {
                    <a class="button" href=url.clone() target="_blank" rel="noreferrer" on:click=load inner_html=with_key(&format!("Load the image from {host}"), LOAD_KEY)></a>
                }
                .into_any()
            };
            shown.into_any()
        }
    }
}

/// Returns HTML. The caption is to be judged in its own words, so it asks not to be translated.
fn question(card: Option<Card>) -> String {
    let Some(card) = card else {
        return "<h2>Waiting for the next hit…</h2>".into();
    };
    let (before, after) = if card.caption.iter().any(|segment| segment.is_keyword) {
        ("Is this true", "language?")
    } else {
        (
            "No keyword is marked. Is there true",
            "language anywhere in it?",
        )
    };
    let labels: Vec<_> = card
        .labels
        .iter()
        .map(|label| format!("<p class='notice plain'>{}</p>", escaped(label)))
        .collect();
    format!(
        "<h2>{before} <span class='type'>{}</span> {after}</h2>\
         <p id='{SHOWN_CAPTION}' data-hit='{}' class='caption' dir='auto' tabindex='0' translate='no'>{}</p>{}",
        escaped(&card.type_name),
        card.id,
        marked(&card.caption),
        labels.concat(),
    )
}

fn button(
    state: State,
    (action, key, text, class): (Action, &'static str, &'static str, &'static str),
) -> AnyView {
    let value: &str = action.into();
    let can_undo = move || {
        state.hand.with(Hand::last).is_some() || state.desk.with_value(|desk| desk.last.is_some())
    };
    view! {
        <button class=class name="verdict" value=value on:click=once aria-keyshortcuts=key disabled=move || action == Action::Undo && !can_undo() inner_html=with_key(text, key)></button>
    }
    .into_any()
}

fn with_key(text: &str, key: &str) -> String {
    format!(r#"{}<kbd aria-hidden="true">{key}</kbd>"#, escaped(text))
}

/// Returns the key as it is labelled on a Latin keyboard. Where the layout has other letters, as a
/// Russian one has, or no digits in the top row, as a French one has, the key's place decides.
fn latin_key(event: &ev::KeyboardEvent) -> String {
    let key = event.key();
    let code = event.code();
    let letter = code.strip_prefix("Key").filter(|_| !key.is_ascii());
    letter
        .or(code.strip_prefix("Digit"))
        .map_or(key, Into::into)
}

/// A double click, or the space bar after a click, would label a hit unseen.
fn once(click: ev::MouseEvent) {
    if click.detail() > 1 {
        click.prevent_default();
    }
    if click.detail() > 0
        && let Some(Ok(focused)) = document()
            .active_element()
            .map(JsCast::dyn_into::<HtmlElement>)
    {
        focused.blur().ok();
    }
}

fn last_played(hand: &Hand) -> Option<String> {
    let (_, _, text, _) = BUTTONS
        .iter()
        .find(|(action, ..)| Some(*action) == hand.last())?;
    Some(format!("Last: {text}"))
}

impl State {
    fn start(self) {
        self.tab.set_value(browser::random());
        let storage = Shelf::open();
        for (key, steps) in storage.under(&self.shelf_prefix()) {
            self.hand.update(|hand| hand.recover(steps));
            storage.remove(&key);
        }
        self.shelve();
        self.exchange();

        window_event_listener(ev::keydown, move |event| self.key(&event));
        window_event_listener(ev::beforeunload, move |event| {
            if self.has_failed.get_untracked()
                && self.hand.with_untracked(|hand| !hand.unsent.is_empty())
            {
                event.prevent_default();
            }
        });
        // Gives the hits in hand back to the other reviewers.
        window_event_listener_untyped("pagehide", move |_| {
            let steps = self.hand.with_untracked(|hand| hand.unsent.clone());
            browser::post_in_passing(
                &self.url(),
                &self.signed(Exchange {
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
            RETRY,
        );
    }

    fn key(self, event: &ev::KeyboardEvent) {
        let Some(note) = self.note.get_untracked() else {
            return;
        };
        let key = latin_key(event);
        if document().active_element().as_ref() == Some(&note) {
            if key == "Escape" {
                note.blur().ok();
            }
        } else if event.repeat() || event.ctrl_key() || event.meta_key() || event.alt_key() {
            // A held key would label hits unseen, and the others are the browser's.
        } else if key.eq_ignore_ascii_case(LOAD_KEY) {
            self.loaded.set(
                self.hand
                    .with_untracked(|hand| hand.cards.first().map(|card| card.id)),
            );
        } else if key.eq_ignore_ascii_case(NOTE_KEY) {
            event.prevent_default();
            note.focus().ok();
        } else if let Some((action, ..)) = BUTTONS
            .iter()
            .find(|(_, own, ..)| key.eq_ignore_ascii_case(own))
        {
            self.play(*action);
        }
    }

    /// False leaves it to the plain form: an undo of what an earlier page did, or any step on a page that
    /// no longer follows the hand.
    fn play(self, action: Action) -> bool {
        let Some(note) = self.note.get_untracked().filter(|_| self.is_on_screen()) else {
            return false;
        };
        let shown = self
            .hand
            .try_update(|hand| hand.play(action, note.value()))
            .flatten();
        if let Some(shown) = &shown {
            note.set_value(shown);
            self.shelve();
            self.exchange();
        }
        shown.is_some() || action != Action::Undo
    }

    /// Whether the page shows the card that the next verdict would go to.
    fn is_on_screen(self) -> bool {
        let caption = document().get_element_by_id(SHOWN_CAPTION);
        let next = self
            .hand
            .with_untracked(|hand| hand.cards.first().map(|card| card.id.to_string()));
        !browser::has_failed()
            && caption.and_then(|caption| caption.get_attribute("data-hit")) == next
    }

    /// One at a time, so that steps arrive in their order.
    fn exchange(self) {
        if self.is_sending.get_value() || browser::has_failed() {
            return;
        }
        self.is_sending.set_value(true);
        spawn_local(async move {
            let sent = self.signed(self.hand.with_untracked(Hand::exchange));
            let dealt = browser::post(&self.url(), &sent, browser::PATIENCE).await;
            self.is_sending.set_value(false);
            self.has_failed.set(dealt.is_none());
            let Some(dealt) = dealt else { return };
            self.hand.update(|hand| hand.receive(&sent, dealt));
            self.shelve();

            let hand = self.hand.get_untracked();
            if !hand.unsent.is_empty() || (hand.cards.is_empty() && sent.wanted == 0) {
                self.exchange();
            } else if hand.cards.is_empty() {
                // The server's page says why there is no more, and what to do next.
                let last = sent.steps.last().map(|step| step.as_last().query());
                let url = self.desk.with_value(|desk| desk.url.clone()) + &last.unwrap_or_default();
                window().location().replace(&url).ok();
            }
        });
    }

    /// Names the reviewer, because the cookie may be someone else's by now.
    fn signed(self, exchange: Exchange) -> Exchange {
        Exchange {
            reviewer: Some(self.desk.with_value(|desk| desk.reviewer.clone())),
            ..exchange
        }
    }

    fn trouble(self) -> Option<String> {
        let unsent = self.hand.with(|hand| hand.unsent.len());
        let advice = self.desk.with_value(|desk| {
            format!(
                "If it lasts, sign in again as {} in another tab.",
                desk.reviewer
            )
        });
        (self.has_failed.get() && unsent > 0).then(|| {
            format!(
                "{} not saved yet, retrying. {advice}",
                plural(unsent, "verdict")
            )
        })
    }

    fn shelve(self) {
        let key = format!("{}{}", self.shelf_prefix(), self.tab.get_value());
        self.hand
            .with_untracked(|hand| match hand.unsent.as_slice() {
                [] => Shelf::open().remove(&key),
                steps => drop(Shelf::open().put(&key, &steps)),
            });
    }

    /// With the reviewer's name, so that a shared computer gives nobody another's verdicts.
    fn shelf_prefix(self) -> String {
        self.desk
            .with_value(|desk| format!("{}#{}#", desk.url, desk.reviewer))
    }

    fn url(self) -> String {
        self.desk.with_value(|desk| desk.exchange_url.clone())
    }
}

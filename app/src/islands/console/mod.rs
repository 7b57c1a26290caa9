//! The review console: one key for each verdict, with the next hits already loaded.

mod buttons;
mod state;

use leptos::ev;
use leptos::prelude::*;
use leptos::tachys::html::node_ref::node_ref;
use tacit_domain::id::HitId;
use tacit_domain::review::console::{Action, LastStep, LocalQueue, Picture, ReviewHit};
use tacit_domain::review::label::MAX_NOTE_CHARS;
use tacit_domain::segment::around_keywords;
use tacit_domain::words::grouped;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use self::buttons::{ALL_KEY, BUTTONS, Button, LOAD_KEY, NOTE_KEY, label_html};
pub use self::state::ConsoleSetup;
use self::state::{SHOWN_CAPTION, State};
use crate::components::html::escaped;
use crate::components::marked::marked;
use crate::components::textarea::TextArea;

/// Shows the first held hit, with the buttons that label it and the guide for its type.
#[island]
pub fn Console(setup: ConsoleSetup) -> impl IntoView {
    let state = State::new(setup.clone());
    Effect::new(move || untrack(|| state.start()));
    let shown_hit = Memo::new(move |_| state.queue.with(|queue| queue.hits.first().cloned()));
    let done = move || (setup.done + state.queue.with(LocalQueue::labelled)).min(setup.total);

    let last = move || {
        state
            .queue
            .with(last_action_text)
            .filter(|_| !state.has_failed.get())
            .unwrap_or_default()
    };

    let submit = move |event: ev::SubmitEvent| {
        let action = event
            .submitter()
            .and_then(|button| button.get_attribute("value")?.parse().ok());
        if action.is_some_and(|action| state.take_step(action)) {
            event.prevent_default();
        }
    };
    let photo = move |held: ReviewHit| {
        let is_waiting =
            move || shown_hit.with(|hit| hit.as_ref().map(|hit| hit.id)) != Some(held.id);
        view! { <div hidden=is_waiting>{picture(state, held.id, held.picture)}</div> }
    };
    let guide = move || {
        let type_name = shown_hit.get()?.type_name;
        let (_, html) = setup
            .guides
            .iter()
            .find(|(name, html)| type_name == name.as_str() && !html.is_empty())?;
        Some(view! { <div class="prose guide" inner_html=html.clone()></div> })
    };
    let note = view! {
        <{..}
            name="note"
            rows="1"
            maxlength=MAX_NOTE_CHARS.to_string()
            aria-label="Note"
            placeholder=format!("Note ({NOTE_KEY}, then Esc)")
        />
    };

    view! {
        <form
            method="post"
            action=setup.url
            class="card console"
            autocomplete="off"
            on:submit=submit
        >
            <div class="photo">
                <For
                    each=move || state.queue.with(|queue| queue.hits.clone())
                    key=|hit| hit.id
                    children=photo
                />
            </div>
            <div class="judgement">
                <p class="console-state">
                    <span class="meter">
                        <progress
                            aria-label="Hits done"
                            value=done
                            max=setup.total.max(1)
                        ></progress>
                        <span inner_html=move || {
                            format!("{} of {}", grouped(done()), grouped(setup.total))
                        }></span>
                    </span>
                    <span class="muted" inner_html=last></span>
                    <strong
                        class="error"
                        role="alert"
                        inner_html=move || escaped(&state.failure_message().unwrap_or_default())
                    ></strong>
                </p>
                <div aria-live="polite" inner_html=move || question_html(shown_hit.get())></div>
                {hidden_fields(shown_hit, setup.last, setup.reviewer)}
                <div class="verdicts">{BUTTONS.map(|spec| button(state, spec))}</div>
                {other_hits(state)}
                {view! { <TextArea text=String::new() /> }
                    .add_any_attr((note, node_ref(state.note)))
                    .into_any()}
                {guide}
            </div>
        </form>
    }
}

/// Shows the caption's further hits, with the button that says that all are true.
fn other_hits(state: State) -> AnyView {
    let hits = Memo::new(move |_| state.queue.with(|queue| queue.of_shown_caption().to_vec()));
    let others = move || {
        let line = |hit: &ReviewHit| {
            format!(
                "<p dir='auto' translate='no'><span class='type'>{}</span> {}</p>",
                escaped(&hit.type_name),
                marked(&around_keywords(&hit.caption))
            )
        };
        hits.with(|hits| hits.iter().skip(1).map(line).collect::<String>())
    };
    let press = move |click: ev::MouseEvent| {
        let is_first = click.detail() <= 1;
        prevent_second_press(click);
        if is_first {
            state.take_all_as_true();
        }
    };
    view! {
        <div class="other-hits" hidden=move || hits.with(Vec::len) < 2>
            <p class="muted">"Next, in the same caption:"</p>
            <div inner_html=others></div>
            <button
                type="button"
                class="good needs-script"
                on:click=press
                aria-keyshortcuts=ALL_KEY
                inner_html=move || label_html(&all_are_true(hits.with(Vec::len)), ALL_KEY)
            ></button>
        </div>
    }
    .into_any()
}

fn all_are_true(hits: usize) -> String {
    if hits == 2 {
        "Both are true".into()
    } else {
        format!("All {hits} are true")
    }
}

/// Renders the fields by which the plain form names its hit, and the step that Undo takes back.
fn hidden_fields(
    shown_hit: Memo<Option<ReviewHit>>,
    last: Option<LastStep>,
    reviewer: String,
) -> impl IntoView {
    view! {
        <input
            type="hidden"
            name="hit"
            value=move || shown_hit.get().map(|hit| hit.id.to_string())
        />
        <input type="hidden" name="last" value=last.map(|last| last.hit.to_string()) />
        <input
            type="hidden"
            name="undo_to"
            value=last.and_then(|last| Some(last.last_label?.to_string()))
        />
        <input
            type="hidden"
            name="keywords"
            value=move || shown_hit.get().map(|hit| hit.version.keywords.join(","))
        />
        <input
            type="hidden"
            name="last_label"
            value=move || shown_hit.get().map(|hit| hit.version.last_label.to_string())
        />
        <input type="hidden" name="reviewer" value=reviewer />
    }
}

/// Renders a hit's image. One at another host is loaded only when the reviewer asks for it.
fn picture(state: State, hit: HitId, picture: Picture) -> AnyView {
    let image =
        |url| view! { <img src=url alt="The photo that the caption describes" /> }.into_any();
    match picture {
        Picture::Stored(digest) => image(state.photo_url(&digest)),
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
                    <a
                        class="button"
                        href=url.clone()
                        target="_blank"
                        rel="noreferrer"
                        on:click=load
                        inner_html=label_html(&format!("Load the image from {host}"), LOAD_KEY)
                    ></a>
                }
                .into_any()
            };
            shown.into_any()
        }
    }
}

/// Returns the question and the caption as HTML. The caption is to be judged in its own words, so
/// it asks not to be translated.
fn question_html(hit: Option<ReviewHit>) -> String {
    let Some(hit) = hit else {
        return "<h2>Waiting for the next hit…</h2>".into();
    };
    let type_name = format!("<span class='type'>{}</span>", escaped(&hit.type_name));
    let question = if hit.caption.iter().any(|segment| segment.is_keyword) {
        format!("Is this true {type_name} language?")
    } else {
        format!("No keyword is marked. Is there true {type_name} language anywhere in it?")
    };
    let labels: Vec<_> = hit
        .labels
        .iter()
        .map(|label| format!("<p class='notice plain'>{}</p>", escaped(label)))
        .collect();
    format!(
        "<h2>{question}</h2>\
         <p id='{SHOWN_CAPTION}' data-hit='{}' class='caption' dir='auto' tabindex='0' translate='no'>{}</p>{}",
        hit.id,
        marked(&hit.caption),
        labels.concat(),
    )
}

fn button(state: State, button: Button) -> AnyView {
    let Button {
        action,
        key,
        text,
        class,
    } = button;
    let value: &str = action.into();
    let is_disabled = move || action == Action::Undo && !state.can_undo();
    view! {
        <button
            class=class
            name="verdict"
            value=value
            on:click=prevent_second_press
            aria-keyshortcuts=key
            disabled=is_disabled
            inner_html=label_html(text, key)
        ></button>
    }
    .into_any()
}

/// Ignores a double click and takes the focus off the button. A second click, or the space bar
/// after a click, would label a hit unseen.
fn prevent_second_press(click: ev::MouseEvent) {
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

/// Says what the reviewer did last on this page.
fn last_action_text(queue: &LocalQueue) -> Option<String> {
    let button = Button::with_action(queue.last_action()?)?;
    Some(format!("Last: {}", button.text))
}

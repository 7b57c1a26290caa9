//! One photo, its box and its word count.

use std::time::Duration;

use leptos::prelude::*;
use leptos::tachys::html::node_ref::node_ref;
use leptos::web_sys::HtmlImageElement;
use leptos::{ev, html};
use strum::VariantArray;

use super::saver::Saver;
use super::state::Form;
use super::{Item, caption_field, problem_field};
use crate::components::textarea::TextArea;
use crate::domain::draft::{Outcome, PhotoProblem};
use crate::domain::words::{LengthError, count_words, plural};

const PHOTO_RETRY: Duration = Duration::from_secs(4);

pub fn card(form: Form, saver: Saver, item: Item, takes_focus: bool) -> AnyView {
    let position = item.stored.position;
    let number = position + 1;
    let controls = form.at(position);
    let (id, notes_id) = (caption_field(position), format!("notes-{number}"));

    let outcome = Memo::new(move |_| controls.draft.with(|draft| draft.outcome(form.rule)));
    let error = move || {
        let is_shown = |error: &_| form.refused.get() || *error == LengthError::TooManyCharacters;
        outcome.get().err().filter(is_shown)
    };
    let count = move || {
        let words = plural(controls.draft.with(|draft| count_words(&draft.text)), "word");
        match outcome.get() {
            Ok(Outcome::Caption) => format!("{words} · ready"),
            Ok(Outcome::Gap) => "Reported · no description needed".into(),
            Err(LengthError::TooFewWords { words: has, min }) if has > 0 => {
                format!("{words} · {} more needed", min - has)
            }
            Err(_) => format!("{words} · {}", form.rule),
        }
    };
    let image = NodeRef::<html::Img>::new();
    Effect::new(move || set_interval(move || reload_if_broken(image, number), PHOTO_RETRY));

    let photo_url = item.photo_url.clone();
    let enlarge = move |event: ev::MouseEvent| {
        event.prevent_default();
        form.enlarged.set(Some(photo_url.clone()));
    };
    let attributes = view! {
        <{..}
            id=id.clone()
            name=id.clone()
            rows="5"
            dir="auto"
            autofocus=takes_focus
            aria-describedby=notes_id.clone()
            aria-invalid=move || error().map(|_| "true")
            on:input=move |_| saver.typed(position)
            on:paste=move |event| saver.pasted(position, event.clipboard_data())
            on:drop=move |event| saver.pasted(position, event.data_transfer())
            on:focus=move |_| saver.focused(Some(position))
            on:blur=move |_| saver.focused(None)
        />
    };
    view! {
        <section class="card photo-card" class:ready=move || outcome.get().is_ok()>
            <a class="photo" href=item.photo_url.clone() target="_blank" title="Enlarge" on:click=enlarge>
                // The text must not describe the photo: that is the worker's task.
                <img node_ref=image src=item.photo_url.clone() width=item.width height=item.height alt=format!("Photo {number}") />
            </a>
            <div class="answer">
                <label for=id>{format!("Describe photo {number} of {}", form.len())}</label>
                {view! { <TextArea text=item.stored.draft.text /> }
                    .add_any_attr((attributes, node_ref(controls.text)))
                    .into_any()}
                <div id=notes_id>
                    {move || error().map(|error| view! { <p class="error">{error.to_string()}</p> })}
                    <p class="count">{count}</p>
                </div>
                {move || controls.rival.get().map(|text| conflict(saver, position, text))}
                {report(form, saver, position, item.stored.draft.problem)}
                {earlier(item.earlier)}
            </div>
        </section>
    }
    .into_any()
}

/// By polling, because the `error` event may have come before the island started.
fn reload_if_broken(image: NodeRef<html::Img>, number: usize) {
    let Some(image) = image.get_untracked().filter(HtmlImageElement::complete) else { return };
    let is_broken = image.natural_width() == 0;
    let state = if is_broken { " has not loaded yet. Trying again…" } else { "" };
    image.set_alt(&format!("Photo {number}{state}"));
    if is_broken {
        image.set_src(&image.src());
    }
}

fn conflict(saver: Saver, position: usize, rival: String) -> AnyView {
    view! {
        <div class="notice warn conflict">
            <p>"Different text for this photo was saved in another tab or on another device:"</p>
            <blockquote>{rival}</blockquote>
            <div class="actions">
                <button type="button" on:click=move |_| saver.take_rival(position)>"Use that text"</button>
                <button type="button" on:click=move |_| saver.keep_own(position)>"Keep the text in this box"</button>
            </div>
        </div>
    }
    .into_any()
}

fn report(form: Form, saver: Saver, position: usize, reported: Option<PhotoProblem>) -> AnyView {
    let option = |&problem: &PhotoProblem| {
        let (value, selected) = (<&str>::from(problem), reported == Some(problem));
        view! { <option value=value selected=selected>{problem.description()}</option> }
    };
    view! {
        <details open=reported.is_some()>
            <summary>"Report a problem with this photo"</summary>
            <select
                name=problem_field(position)
                aria-label=format!("Problem with photo {}", position + 1)
                node_ref=form.at(position).problem
                on:change=move |_| saver.typed(position)
            >
                <option value="">"No problem"</option>
                {PhotoProblem::VARIANTS.iter().map(option).collect_view()}
            </select>
            <p class="hint">"You can finish without describing a photo that you report."</p>
        </details>
    }
    .into_any()
}

fn earlier(texts: Vec<String>) -> Option<AnyView> {
    (!texts.is_empty()).then(|| {
        let quotes = texts.into_iter().map(|text| view! { <blockquote>{text}</blockquote> });
        view! {
            <details>
                <summary>"Your earlier text for this photo"</summary>
                {quotes.collect_view()}
            </details>
        }
        .into_any()
    })
}

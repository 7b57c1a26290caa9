//! A recording and its transcript, as staff get them beside a caption. Blind review has neither, since they would tell the condition.

use leptos::prelude::*;
use tacit_domain::id::ItemId;
use tacit_domain::parse::Slug;
use tacit_domain::words::plural;

use super::html::Prerender;
use crate::routes;

/// Without an `item`, the sound has been purged.
pub fn recording(
    study: &Slug,
    item: Option<ItemId>,
    seconds: usize,
    transcript: Option<String>,
) -> AnyView {
    let spoken = format!("Spoken for {}", plural(seconds, "second"));
    let player = item.map(|item| {
        view! {
            <audio
                controls
                preload="none"
                src=routes::RECORDING.path(study, item)
                aria-label="Recording"
            ></audio>
        }
    });
    let transcript = match transcript {
        Some(text) => view! {
            <details>
                <summary>{spoken}". Transcript"</summary>
                <blockquote translate="no" dir="auto">
                    {if text.is_empty() { "No words were recognised.".into() } else { text }}
                </blockquote>
            </details>
        }
        .prerender(),
        None => view! { <p class="hint">{spoken}", and not transcribed."</p> }.prerender(),
    };
    view! { <div class="recording">{player}{transcript}</div> }.prerender()
}

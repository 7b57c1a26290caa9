//! A condition's instructions, on the worker's page and in the researcher's preview of it.

use leptos::prelude::*;
use tacit_domain::words::LengthRule;

use super::html::Prerender;
use super::markdown::Markdown;

#[component]
pub fn Instructions(text: String, rule: LengthRule) -> AnyView {
    let verb = if rule.max_words.is_some() { "use " } else { "" };
    let length =
        format!("Write as much as the instructions call for, and {verb}{rule} for each photo.");
    view! {
        <details class="card instructions" open>
            <summary>"Instructions"</summary>
            <div role="region" aria-label="Instructions" tabindex="0">
                <Markdown text />
                <p class="length-rule">{length}</p>
            </div>
        </details>
    }
    .prerender()
}

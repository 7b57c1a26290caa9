//! A condition's instructions, on the worker's page and in the researcher's preview of it.

use leptos::prelude::*;
use tacit_domain::length::LengthRule;
use tacit_domain::study::{Manner, tag_text};
use tacit_domain::wording::{Phrase, Wording};

use super::html::Prerender;
use super::markdown::Markdown;

#[component]
pub fn Instructions(
    text: String,
    rule: Option<LengthRule>,
    manner: Manner,
    wording: Wording,
    has_no_ai_notice: bool,
    #[prop(optional)] blocks_pasting: bool,
) -> AnyView {
    let mut rules = manner.rules(&wording);
    rules.extend(rule.map(|rule| {
        if manner.is_spoken() {
            wording.fill(Phrase::SpokenLength, &[("rule", &wording.short_rule(rule))])
        } else {
            wording.rule(rule)
        }
    }));
    let no_ai =
        has_no_ai_notice.then(|| view! { <p class="no-ai">{wording.get(Phrase::NoAi)}</p> });
    view! {
        <details class="card instructions" open>
            <summary>{wording.get(Phrase::Instructions)}</summary>
            <div role="region" aria-label=wording.get(Phrase::Instructions) tabindex="0">
                <Markdown text=tag_text::shared(&text) />
            </div>
            // Long instructions scroll, and must not take the rules out of view.
            {(!rules.is_empty()).then(|| view! { <p class="length-rule">{rules.join(" ")}</p> })}
            {no_ai}
            {blocks_pasting
                .then(|| view! { <p class="no-ai">{wording.get(Phrase::NoPasting)}</p> })}
        </details>
    }
    .prerender()
}

//! An edit, with the words that it removes and adds.

use leptos::prelude::*;
use tacit_domain::checks::difference::{self, Part};

use super::html::Prerender;

pub fn difference(old: &str, new: &str) -> AnyView {
    let part = |part: Part| match part {
        Part::Kept(words) => format!("{words} ").prerender(),
        Part::Removed(words) => view! {
            <del>{words}</del>
            " "
        }
        .prerender(),
        Part::Added(words) => view! {
            <ins>{words}</ins>
            " "
        }
        .prerender(),
    };
    let parts = difference::between(old, new).into_iter().map(part);
    view! {
        <p class="difference" dir="auto" translate="no">
            {parts.collect_view()}
        </p>
    }
    .prerender()
}

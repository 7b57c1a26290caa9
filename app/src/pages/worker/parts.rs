//! Pieces that several of the workers' pages share.

use leptos::prelude::*;
use tacit_domain::prolific::CompletionCode;

use crate::components::html::Prerender;

pub fn preview_notice(is_preview: bool) -> Option<AnyView> {
    let notice = view! {
        <p class="notice info">
            <strong>"This is a preview."</strong>
            " What you write here is not counted, paid or exported."
        </p>
    };
    is_preview.then(|| notice.prerender())
}

/// Renders the button that completes the submission on Prolific, and its code.
pub fn return_to_prolific(code: &CompletionCode) -> AnyView {
    view! {
        <p>
            <a class="button primary large" href=code.url()>
                "Return to Prolific"
            </a>
        </p>
        <p>"If the button does not work, enter this code on Prolific:"</p>
        <p>
            <code class="completion-code">{code.to_string()}</code>
        </p>
    }
    .prerender()
}

//! What workers see.
//!
//! Nothing here may mention the bonus, name a condition or show another condition's instructions:
//! each would change what workers write, which is the thing being measured.

mod consent;
mod dead_end;
mod done;
mod not_saved;
mod task;

pub use consent::Consent;
pub use dead_end::DeadEnd;
pub use done::Done;
use leptos::prelude::*;
pub use not_saved::NotSaved;
use tacit_domain::prolific::CompletionCode;
pub use task::{TaskPage, TaskPhoto};

fn preview_notice(is_preview: bool) -> Option<AnyView> {
    let notice = view! {
        <p class="notice info">
            <strong>"This is a preview."</strong>
            " What you write here is not counted, paid or exported."
        </p>
    };
    is_preview.then(|| notice.into_any())
}

fn way_back(code: &CompletionCode) -> AnyView {
    view! {
        <p><a class="button primary large" href=code.url()>"Return to Prolific"</a></p>
        <p>"If the button does not work, enter this code on Prolific:"</p>
        <p><code class="completion-code">{code.to_string()}</code></p>
    }
    .into_any()
}

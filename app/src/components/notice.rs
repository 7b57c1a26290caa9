//! How a form went.

use leptos::prelude::*;

/// An error message, which is written to follow "error:" in a terminal, as a sentence for a page.
pub fn sentence(message: &str) -> String {
    let mut rest = message.chars();
    let first = rest.next().into_iter().flat_map(char::to_uppercase);
    let stop = (!message.ends_with(['.', '?'])).then_some('.');
    first.chain(rest).chain(stop).collect()
}

/// Why a whole form was refused.
pub fn refusal(message: Option<String>) -> Option<AnyView> {
    let notice = view! { <p class="notice bad" role="alert">{sentence(&message?)}</p> };
    Some(notice.into_any())
}

pub fn success(is_shown: bool, message: impl Into<String>) -> Option<AnyView> {
    is_shown.then(|| view! { <p class="notice good" role="status">{message.into()}</p> }.into_any())
}

/// What was done, or why it was refused.
pub fn outcome(outcome: Option<Result<impl Into<String>, String>>) -> Option<AnyView> {
    outcome?.map_or_else(|error| refusal(Some(error)), |done| success(true, done))
}

//! How a form went.

use leptos::prelude::*;

/// What an action did, to be shown on the page that follows it.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Notice {
    pub text: String,
    /// Some of it was not done, or needs the reader's attention.
    pub is_warning: bool,
}

impl Notice {
    pub fn done(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            is_warning: false,
        }
    }

    pub fn warning_if(self, is_warning: bool) -> Self {
        Self {
            is_warning: self.is_warning || is_warning,
            ..self
        }
    }

    /// Adds each warning on a line of its own.
    pub fn with_warnings(self, warnings: impl IntoIterator<Item = String>) -> Self {
        warnings.into_iter().fold(self, |notice, warning| Self {
            text: format!("{}\n{warning}", notice.text),
            is_warning: true,
        })
    }

    pub fn view(&self) -> AnyView {
        let class = if self.is_warning {
            "notice warn"
        } else {
            "notice good"
        };
        view! { <p class=class role="status">{self.text.clone()}</p> }.into_any()
    }
}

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

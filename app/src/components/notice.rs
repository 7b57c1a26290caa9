//! Notices that say what a form did, or why it was refused.

use leptos::prelude::*;

use super::html::Prerender;

/// What an action did, to be shown on the page that follows it.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Notice {
    pub text: String,
    /// Some of the action was not done, or needs the reader's attention.
    pub is_warning: bool,
}

impl Notice {
    /// Makes a notice of success.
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
        view! {
            <p class=class role="status">
                {self.text.clone()}
            </p>
        }
        .prerender()
    }
}

/// Turns an error message, which is written to follow "error:" in a terminal, into a sentence for a
/// page.
pub fn sentence(message: &str) -> String {
    let mut rest = message.chars();
    let first = rest.next().into_iter().flat_map(char::to_uppercase);
    let stop = (!message.ends_with(['.', '?', '!', '。', '؟', '।'])).then_some('.');
    first.chain(rest).chain(stop).collect()
}

/// Renders the reason why a whole form was refused, if it was.
pub fn refusal(message: Option<String>) -> Option<AnyView> {
    let notice = view! {
        <p class="notice bad" role="alert">
            {sentence(&message?)}
        </p>
    };
    Some(notice.prerender())
}

/// Renders a notice of success if `is_shown`.
pub fn success(is_shown: bool, message: impl Into<String>) -> Option<AnyView> {
    is_shown.then(|| {
        view! {
            <p class="notice good" role="status">
                {message.into()}
            </p>
        }
        .prerender()
    })
}

/// Renders what a form did, or why it was refused.
pub fn outcome(outcome: Option<Result<impl Into<String>, String>>) -> Option<AnyView> {
    match outcome? {
        Ok(done) => success(true, done),
        Err(error) => refusal(Some(error)),
    }
}

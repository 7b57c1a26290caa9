//! The first page: what the study is, and the choice to take part.

use std::time::Duration;

use leptos::prelude::*;
use tacit_domain::duration;
use tacit_domain::images::Digest;

use super::parts::preview_notice;
use crate::components::markdown::Markdown;
use crate::components::shell::Page;

pub struct Consent {
    pub title: String,
    pub estimate: Duration,
    /// This is Markdown.
    pub text: String,
    /// This comes back with the answer, so that consent is only ever given to the text on the page.
    pub version: Digest,
    pub action: String,
    pub is_preview: bool,
    /// The text changed while the worker was reading it.
    pub has_changed: bool,
}

impl Consent {
    pub fn page(self) -> Page {
        let changed = view! {
            <p class="notice warn" role="alert">
                "This text has just changed. Please read it again."
            </p>
        };
        let body = view! {
            <main class="sheet">
                {preview_notice(self.is_preview)} {self.has_changed.then_some(changed)}
                <h1>{self.title.clone()}</h1>
                <p class="lead">
                    {format!("This takes about {}.", duration::in_words(self.estimate))}
                </p> <Markdown text=self.text />
                <form method="post" action=self.action class="actions decision">
                    <input type="hidden" name="version" value=self.version.to_string() />
                    <button class="primary large" name="consent" value="yes">
                        "I agree to take part"
                    </button>
                    <button class="large" name="consent" value="no">
                        "I do not agree"
                    </button>
                </form>
            </main>
        };
        Page::new(self.title, body)
    }
}

//! The question for a visitor whose browser remembers somebody's work. It shows nothing of that work.

use leptos::prelude::*;
use tacit_domain::wording::{Phrase, Wording};

use crate::components::shell::Page;

pub struct WhoIsThis {
    pub wording: Wording,
    pub resume_url: String,
    pub start_anew_url: String,
}

impl WhoIsThis {
    pub fn page(self) -> Page {
        let wording = &self.wording;
        let body = view! {
            <main class="sheet">
                <h1>{wording.get(Phrase::WhoTitle)}</h1>
                <p class="lead">{wording.get(Phrase::WhoReason)}</p>
                <p class="actions decision">
                    <a class="button large" href=self.resume_url>
                        {wording.get(Phrase::WhoSame)}
                    </a>
                    <a class="button large" href=self.start_anew_url>
                        {wording.get(Phrase::WhoOther)}
                    </a>
                </p>
                <p class="muted">{wording.get(Phrase::WhoWarning)}</p>
            </main>
        };
        Page::new(wording.get(Phrase::WhoTitle), body).in_language_of(wording)
    }
}

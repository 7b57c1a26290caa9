//! What a worker sees when the server could not store their form. The page carries all their text,
//! so that even without scripts nothing is lost.

use leptos::prelude::*;
use tacit_domain::wording::{Phrase, Wording};

use crate::components::fields::hidden_fields;
use crate::components::shell::Page;

pub struct NotSaved {
    pub wording: Wording,
    /// These are the names and values of the form as it was posted.
    pub fields: Vec<(String, String)>,
}

impl NotSaved {
    pub fn page(self) -> Page {
        let wording = &self.wording;
        let body = view! {
            <main class="sheet">
                <h1>{wording.get(Phrase::NotSavedTitle)}</h1>
                <p class="lead">{wording.get(Phrase::NotSavedReason)}</p>
                <form method="post">
                    {hidden_fields(self.fields)}
                    <button class="primary large">{wording.get(Phrase::TryAgain)}</button>
                </form>
            </main>
        };
        Page::new(wording.get(Phrase::NotSavedTitle), body).in_language_of(wording)
    }
}

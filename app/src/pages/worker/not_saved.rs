//! What a worker sees when the server could not store their form. The page carries all their text,
//! so that even without scripts nothing is lost.

use leptos::prelude::*;

use crate::components::fields::hidden_fields;
use crate::components::shell::Page;

pub struct NotSaved {
    /// These are the names and values of the form as it was posted.
    pub fields: Vec<(String, String)>,
}

impl NotSaved {
    pub fn page(self) -> Page {
        let body = view! {
            <main class="sheet">
                <h1>"Not saved yet"</h1>
                <p class="lead">
                    "The fault is on our side. This page holds all your text, so keep it open."
                </p>
                <form method="post">
                    {hidden_fields(self.fields)} <button class="primary large">"Try again"</button>
                </form>
            </main>
        };
        Page::new("Not saved yet", body)
    }
}

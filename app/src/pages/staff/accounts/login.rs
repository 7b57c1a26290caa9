//! The pages for signing in.

use leptos::prelude::*;

use crate::components::fields::{Field, hidden_fields};
use crate::components::notice::refusal;
use crate::components::shell::Page;
use crate::routes;

pub struct Login {
    pub name: String,
    pub error: Option<String>,
}

impl Login {
    pub fn page(self) -> Page {
        let name = Field::new("name", "Name")
            .value(self.name)
            .required()
            .focused();
        let body = view! {
            <main class="sheet narrow">
                <p class="brand">"Tacit"</p>
                <h1>"Sign in"</h1>
                {refusal(self.error)}
                <form method="post">
                    {name.input("text", "username")}
                    {Field::new("password", "Password")
                        .required()
                        .input("password", "current-password")}
                    <button class="primary large">"Sign in"</button>
                </form>
            </main>
        };
        Page::new("Sign in · Tacit", body)
    }
}

/// Answers a form that was posted after its sign-in had expired.
pub struct Expired {
    /// These are the names and values of the form as it was posted.
    pub fields: Vec<(String, String)>,
}

impl Expired {
    pub fn page(self) -> Page {
        let body = view! {
            <main class="sheet">
                <h1>"Your sign-in has expired"</h1>
                <p class="lead">
                    "Nothing has been saved yet. This page holds all that you entered, so keep it open."
                </p>
                <form method="post" class="actions">
                    {hidden_fields(self.fields)}
                    <a class="button large" href=routes::LOGIN.path() target="_blank">
                        "1. Sign in, in a new tab"
                    </a>
                    <button class="primary large">"2. Send it again"</button>
                </form>
            </main>
        };
        Page::new("Your sign-in has expired · Tacit", body)
    }
}

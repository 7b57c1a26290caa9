//! Signing in.

use leptos::prelude::*;

use crate::components::fields::Field;
use crate::components::notice::refusal;
use crate::components::shell::Page;

pub struct Login {
    pub name: String,
    pub error: Option<String>,
}

impl Login {
    pub fn page(self) -> Page {
        let name = Field::new("name", "Name").value(self.name).required().focused();
        let body = view! {
            <main class="sheet narrow">
                <p class="brand">"Tacit"</p>
                <h1>"Sign in"</h1>
                {refusal(self.error)}
                <form method="post">
                    {name.input("text", "username")}
                    {Field::new("password", "Password").required().input("password", "current-password")}
                    <button class="primary large">"Sign in"</button>
                </form>
            </main>
        };
        Page::new("Sign in · Tacit", body)
    }
}

//! Pages that only have something to say, to anyone.

use leptos::prelude::*;

use crate::components::notice::sentence;
use crate::components::shell::Page;
use crate::routes;

pub fn home() -> Page {
    let body = view! {
        <main class="sheet">
            <h1>"This site runs photo description studies"</h1>
            <p>"To take part, open the study from wherever you were invited to it."</p>
            <p>
                <a href=routes::STUDIES.path()>"Staff sign-in"</a>
            </p>
        </main>
    };
    Page::new("Photo description studies", body)
}

pub fn error(title: &'static str, message: &str) -> Page {
    let body = view! {
        <main class="sheet">
            <h1>{title}</h1>
            <p>{sentence(message)}</p>
        </main>
    };
    Page::new(title, body)
}

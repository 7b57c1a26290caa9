//! The HTML document around every page, and its rendering to a string.

use std::sync::Arc;

use hydration_context::SsrSharedContext;
use leptos::config::LeptosOptions;
use leptos::nonce::Nonce;
use leptos::prelude::*;

/// Where a page finds the files that are embedded in the binary.
#[derive(Clone, Debug)]
pub struct Assets {
    /// The path that all of them lie under. It changes whenever one of them does.
    pub root: String,
    /// Absent if the binary was built without the browser bundle.
    pub islands: Option<LeptosOptions>,
}

pub struct Page {
    title: String,
    body: AnyView,
    has_islands: bool,
}

impl Page {
    pub fn new(title: impl Into<String>, body: impl IntoView + 'static) -> Self {
        Self { title: title.into(), body: body.into_any(), has_islands: false }
    }

    /// Loads the browser bundle, which other pages go without.
    pub fn with_islands(self) -> Self {
        Self { has_islands: true, ..self }
    }
}

pub struct Rendered {
    pub html: String,
    /// The page's content security policy must allow scripts with this nonce.
    pub nonce: String,
}

/// Takes the page as a function, because its views must be made under the reactive owner.
pub fn render(assets: &Assets, page: impl FnOnce() -> Page) -> Rendered {
    let owner = Owner::new_root(Some(Arc::new(SsrSharedContext::new_islands())));
    let nonce = Nonce::new();
    let html = owner.with(|| {
        provide_context(nonce.clone());
        provide_context(assets.clone());
        document(assets, page()).to_html()
    });
    owner.unset_with_forced_cleanup();
    Rendered { html: format!("<!DOCTYPE html>{html}"), nonce: nonce.to_string() }
}

fn document(assets: &Assets, page: Page) -> AnyView {
    let root = assets.root.clone();
    let options = assets.islands.clone().filter(|_| page.has_islands);
    let scripts = options.map(|options| {
        view! {
            <script defer src=format!("{root}/until-started.js")></script>
            <HydrationScripts options islands=true root=root.clone() />
        }
    });
    view! {
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <meta name="robots" content="noindex" />
                <title>{page.title}</title>
                <link rel="icon" href=format!("{}/icon.svg", assets.root) />
                <link rel="stylesheet" href=format!("{}/style.css", assets.root) />
                {scripts}
            </head>
            <body>{page.body}</body>
        </html>
    }
    .into_any()
}

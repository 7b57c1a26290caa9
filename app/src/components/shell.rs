//! The HTML document around every page, and its rendering to a string.

use std::sync::Arc;

use hydration_context::SsrSharedContext;
use leptos::config::LeptosOptions;
use leptos::nonce::Nonce;
use leptos::prelude::*;
use tacit_domain::wording::Wording;

use super::html::Prerender;

/// Where a page finds the files that are embedded in the binary.
#[derive(Clone, Debug)]
pub struct Assets {
    /// All the files lie under this path. It changes whenever one of them does.
    pub root: String,
    /// This is `None` if the binary was built without the browser bundles.
    pub islands: Option<LeptosOptions>,
}

/// The islands that a page loads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum Bundle {
    Worker,
    Staff,
}

pub struct Page {
    title: String,
    body: AnyView,
    language: String,
    is_right_to_left: bool,
    bundle: Option<Bundle>,
    /// A file from `public` that runs before the page shows.
    first_script: Option<&'static str>,
    /// A file from `public` that runs once the page has been read.
    script: Option<&'static str>,
    /// Files from `public` that only some pages need: modules, and style sheets.
    extras: Vec<&'static str>,
    has_remote_images: bool,
}

impl Page {
    pub fn new(title: impl Into<String>, body: impl IntoView + 'static) -> Self {
        Self {
            title: title.into(),
            body: body.prerender(),
            language: "en".into(),
            is_right_to_left: false,
            bundle: None,
            first_script: None,
            script: None,
            extras: Vec::new(),
            has_remote_images: false,
        }
    }

    /// Marks the page as being in the language of a study's wording.
    pub fn in_language_of(self, wording: &Wording) -> Self {
        Self {
            language: wording.language.clone(),
            is_right_to_left: wording.is_right_to_left,
            ..self
        }
    }

    /// Loads the workers' browser bundle, which other pages go without.
    pub fn with_worker_islands(self) -> Self {
        Self {
            bundle: Some(Bundle::Worker),
            ..self
        }
    }

    /// Runs this file from `public` before the page shows.
    pub fn with_first_script(self, name: &'static str) -> Self {
        Self {
            first_script: Some(name),
            ..self
        }
    }

    /// Runs this file from `public` once the page has been read.
    pub fn with_script(self, name: &'static str) -> Self {
        Self {
            script: Some(name),
            ..self
        }
    }

    /// Loads this module or style sheet from `public`, if it `is_needed`.
    pub fn with_extra(mut self, name: &'static str, is_needed: bool) -> Self {
        self.extras.extend(is_needed.then_some(name));
        self
    }

    /// Lets the reader load images from other hosts.
    pub fn with_remote_images(self) -> Self {
        Self {
            has_remote_images: true,
            ..self
        }
    }

    /// Loads the staff's browser bundle.
    pub fn with_staff_islands(self) -> Self {
        Self {
            bundle: Some(Bundle::Staff),
            ..self
        }
    }
}

pub struct Rendered {
    pub html: String,
    /// The page's content security policy must allow scripts with this nonce.
    pub nonce: String,
    pub has_remote_images: bool,
}

/// Renders a whole document. It takes the page as a function, because the page's views must be made
/// under the reactive owner.
pub fn render(assets: &Assets, page: impl FnOnce() -> Page) -> Rendered {
    let owner = Owner::new_root(Some(Arc::new(SsrSharedContext::new_islands())));
    let nonce = Nonce::new();
    let rendered = owner.with(|| {
        provide_context(nonce.clone());
        provide_context(assets.clone());
        let page = page();
        Rendered {
            has_remote_images: page.has_remote_images,
            html: format!("<!DOCTYPE html>{}", document_html(assets, page)),
            nonce: nonce.to_string(),
        }
    });
    owner.unset_with_forced_cleanup();
    rendered
}

fn document_html(assets: &Assets, page: Page) -> String {
    let root = assets.root.clone();
    let first_script =
        (page.first_script).map(|name| view! { <script src=format!("{root}/{name}")></script> });
    let script =
        (page.script).map(|name| view! { <script defer src=format!("{root}/{name}")></script> });
    let extras = page.extras.iter().map(|name| {
        let address = format!("{root}/{name}");
        match name.rsplit('.').next() {
            Some("css") => view! { <link rel="stylesheet" href=address /> }.prerender(),
            _ => view! { <script type="module" src=address></script> }.prerender(),
        }
    });
    let extras = extras.collect_view();
    let scripts = assets
        .islands
        .clone()
        .zip(page.bundle)
        .map(|(mut options, bundle)| {
            options.output_name = <&str>::from(bundle).into();
            view! {
                <script defer src=format!("{root}/fallback.js")></script>
                <script defer src=format!("{root}/small_screen.js")></script>
                <HydrationScripts options islands=true root=root.clone() />
            }
        });
    view! {
        <html lang=page.language dir=page.is_right_to_left.then_some("rtl")>
            <head>
                <meta charset="utf-8" />
                // Without the last part, a phone's keyboard covers the page and does not shrink it.
                <meta
                    name="viewport"
                    content="width=device-width, initial-scale=1, interactive-widget=resizes-content"
                />
                <meta name="robots" content="noindex" />
                <title>{page.title}</title>
                <link rel="icon" href=format!("{}/icon.svg", assets.root) />
                <link rel="stylesheet" href=format!("{}/style.css", assets.root) />
                {first_script}
                {extras}
                {script}
                {scripts}
            </head>
            <body>{page.body}</body>
        </html>
    }
    .to_html()
}

//! The first page: what the study is, and the choice to take part.

use std::time::Duration;

use leptos::prelude::*;
use tacit_domain::images::Digest;
use tacit_domain::wording::{Phrase, Wording};

use super::parts::preview_notice;
use crate::components::html::Prerender;
use crate::components::markdown::Markdown;
use crate::components::shell::Page;

pub struct Consent {
    pub wording: Wording,
    pub title: String,
    pub estimate: Duration,
    /// This is Markdown.
    pub text: String,
    /// This comes back with the answer, so that consent is only ever given to the text on the page.
    pub version: Digest,
    /// In an open study this comes back too, so that sending the form twice starts one submission.
    pub key: Option<String>,
    pub action: String,
    pub is_preview: bool,
    /// The text changed while the worker was reading it.
    pub has_changed: bool,
    /// The worker has agreed to this text before, and is not asked again.
    pub has_agreed: bool,
    pub last_page_url: Option<String>,
    /// The browser remembers an earlier worker of an open study, who may be someone else.
    pub start_anew_url: Option<String>,
}

impl Consent {
    pub fn page(self) -> Page {
        let wording = &self.wording;
        let changed = view! {
            <p class="notice warn" role="alert">
                {wording.get(Phrase::ConsentChanged)}
            </p>
        };
        let text = if self.has_agreed {
            view! { <p>{wording.get(Phrase::WelcomeBack)}</p> }.prerender()
        } else {
            view! { <Markdown text=self.text /> }.prerender()
        };
        let yes = wording.get(if self.has_agreed {
            Phrase::DescribeMore
        } else {
            Phrase::Agree
        });
        let no = view! {
            <button class="large" name="consent" value="no">
                {wording.get(Phrase::Disagree)}
            </button>
        };
        let link = |url: Option<String>, phrase| {
            url.map(|url| {
                view! {
                    <p>
                        <a href=url>{wording.get(phrase)}</a>
                    </p>
                }
            })
        };
        let body = view! {
            <main class="sheet">
                {preview_notice(self.is_preview, wording)} {self.has_changed.then_some(changed)}
                <h1>{self.title.clone()}</h1>
                <p class="lead">
                    {wording
                        .fill(Phrase::TakesAbout, &[("time", &wording.duration(self.estimate))])}
                </p> {text} <form method="post" action=self.action class="actions decision">
                    <input type="hidden" name="version" value=self.version.to_string() />
                    {self.key.map(|key| view! { <input type="hidden" name="key" value=key /> })}
                    <button class="primary large" name="consent" value="yes">
                        {yes}
                    </button>
                    {(!self.has_agreed).then_some(no)}
                </form> {link(self.last_page_url, Phrase::SeeLastPage)}
                {link(self.start_anew_url, Phrase::StartAnew)}
            </main>
        };
        Page::new(self.title, body).in_language_of(wording)
    }
}

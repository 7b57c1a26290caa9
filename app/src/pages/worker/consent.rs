//! The first page: what the study is, and the choice to take part.

use leptos::prelude::*;
use tacit_domain::images::Digest;
use tacit_domain::study::pay_terms::Terms;
use tacit_domain::wording::{Phrase, Wording};

use super::parts::preview_notice;
use crate::components::html::Prerender;
use crate::components::markdown::Markdown;
use crate::components::shell::Page;

#[expect(
    clippy::struct_excessive_bools,
    reason = "each adds a sentence of its own"
)]
pub struct Consent {
    pub wording: Wording,
    pub title: String,
    pub terms: Terms,
    /// False on Prolific, which states the reward itself.
    pub states_pay: bool,
    /// This is Markdown.
    pub text: String,
    /// This comes back with the answer, so that consent is only ever given to the text on the page.
    pub version: Digest,
    /// Outside Prolific this comes back too, so that sending the form twice starts one submission.
    pub key: Option<String>,
    pub action: String,
    pub is_preview: bool,
    /// The text changed while the worker was reading it.
    pub has_changed: bool,
    /// The worker has agreed to this text before, and is not asked again.
    pub has_agreed: bool,
    pub last_page_url: Option<String>,
    pub has_new_terms: bool,
    /// The worker has an unfinished submission that this browser cannot open.
    pub is_restart: bool,
}

impl Consent {
    pub fn page(self) -> Page {
        let wording = &self.wording;
        let notices = [
            (self.has_changed, Phrase::ConsentChanged),
            (self.has_new_terms, Phrase::TermsChanged),
            (self.is_restart, Phrase::BegunElsewhere),
        ];
        let notices = notices.map(|(is_shown, phrase)| {
            is_shown.then(|| {
                view! {
                    <p class="notice warn" role="alert">
                        {wording.get(phrase)}
                    </p>
                }
            })
        });
        let offer = self.offer();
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
        let last_page = self.last_page_url.map(|url| {
            view! {
                <p>
                    <a href=url>{wording.get(Phrase::SeeLastPage)}</a>
                </p>
            }
        });
        let body = view! {
            <main class="sheet">
                {preview_notice(self.is_preview, wording)} {notices} <h1>{self.title.clone()}</h1>
                <p class="lead">{offer}</p> {text}
                <form method="post" action=self.action class="actions decision">
                    <input type="hidden" name="version" value=self.version.to_string() />
                    {self.key.map(|key| view! { <input type="hidden" name="key" value=key /> })}
                    <button class="primary large" name="consent" value="yes">
                        {yes}
                    </button>
                    {(!self.has_agreed).then_some(no)}
                </form> {last_page}
            </main>
        };
        Page::new(self.title, body).in_language_of(wording)
    }

    /// States the time and the base pay.
    fn offer(&self) -> String {
        let Self { wording, terms, .. } = self;
        let time = wording.duration(terms.estimate);
        let time = wording.fill(Phrase::TakesAbout, &[("time", &time)]);
        if !self.states_pay {
            return time;
        }
        let pay = if terms.is_unpaid() {
            wording.get(Phrase::Unpaid)
        } else {
            let base = terms.currency.format(terms.base());
            wording.fill(Phrase::YourPay, &[("amount", &base)])
        };
        format!("{time} {pay}")
    }
}

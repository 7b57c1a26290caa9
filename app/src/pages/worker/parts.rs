//! Pieces that several of the workers' pages share.

use leptos::prelude::*;
use tacit_domain::prolific::CompletionCode;
use tacit_domain::wording::{Phrase, Wording};

use crate::components::html::Prerender;
use crate::components::markdown::Markdown;

pub fn preview_notice(is_preview: bool, wording: &Wording) -> Option<AnyView> {
    let notice = view! {
        <p class="notice info">
            <strong>{wording.get(Phrase::Preview)}</strong>
            {format!(" {}", wording.get(Phrase::PreviewMeaning))}
        </p>
    };
    is_preview.then(|| notice.prerender())
}

pub fn debrief(markdown: Option<String>, wording: &Wording) -> Option<AnyView> {
    let section = |text| {
        view! {
            <section>
                <h2>{wording.get(Phrase::AboutThisStudy)}</h2>
                <Markdown text />
            </section>
        }
    };
    markdown.map(|text| section(text).prerender())
}

/// Renders the button that leads back to where the worker came from, and their code.
pub fn way_back(url: Option<String>, code: Option<&CompletionCode>, wording: &Wording) -> AnyView {
    let button = url.map(|url| {
        view! {
            <p>
                <a class="button primary large" href=url>
                    {wording.get(Phrase::ReturnButton)}
                </a>
            </p>
        }
    });
    let code = code.map(|code| {
        view! {
            <p>{wording.get(Phrase::YourCode)}</p>
            <p>
                <code class="completion-code" dir="ltr">
                    {code.to_string()}
                </code>
            </p>
        }
    });
    (button, code).prerender()
}

/// Where there is no id, or one that can be guessed, only this address or the same browser leads back to a worker's text.
pub struct OwnLink {
    pub url: String,
    /// The next person at a shared computer follows this address, and is asked who they are.
    pub open_study_url: Option<String>,
}

impl OwnLink {
    pub(super) fn view(&self, wording: &Wording) -> AnyView {
        let start_anew = self
            .open_study_url
            .clone()
            .map(|url| view! { <a href=url>{wording.get(Phrase::StartAnew)}</a> });
        view! {
            <p class="own-link">
                <span>
                    {wording.get(Phrase::OwnLink)}" "
                    <a href=self.url.clone() dir="ltr" translate="no">
                        {self.url.clone()}
                    </a>
                </span>
                {start_anew}
            </p>
        }
        .prerender()
    }
}

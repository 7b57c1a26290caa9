//! The page between consent and assignment, in a study with speech. `public/microphone_check.js` runs it.

use leptos::prelude::*;
use tacit_domain::images::Digest;
use tacit_domain::wording::{Phrase, Section, Wording};

use super::parts::preview_notice;
use super::recorder::phrases;
use crate::components::shell::Page;

pub struct MicrophonePage {
    pub wording: Wording,
    pub is_preview: bool,
    /// The script sends what it has heard here.
    pub check_url: String,
    /// These three send the consent form again, once the check is passed.
    pub action: String,
    pub version: Option<Digest>,
    pub key: Option<String>,
}

impl MicrophonePage {
    pub fn page(self) -> Page {
        let wording = &self.wording;
        let title = wording.get(Phrase::MicrophoneTitle);
        let hidden = |name: &'static str, value: Option<String>| {
            value.map(|value| view! { <input type="hidden" name=name value=value /> })
        };
        let body = view! {
            <main class="sheet">
                {preview_notice(self.is_preview, wording)} <h1>{title.clone()}</h1>
                <p class="lead">{wording.get(Phrase::MicrophoneLead)}</p>
                <div class="microphone-check" data-url=self.check_url>
                    <div class="recorder-row">
                        <button type="button" class="primary large">
                            {wording.get(Phrase::CheckMicrophone)}
                        </button>
                        <meter aria-label=wording.get(Phrase::SoundLevel) value="0"></meter>
                    </div>
                    <p role="status"></p>
                    <p class="trouble" role="alert"></p>
                    <noscript>
                        <p class="error">{wording.get(Phrase::MicrophoneUnsupported)}</p>
                    </noscript>
                    <form method="post" action=self.action hidden>
                        {hidden("version", self.version.map(|version| version.to_string()))}
                        {hidden("key", self.key)}
                        <button class="primary large" name="consent" value="yes">
                            {wording.get(Phrase::AfterMicrophone)}
                        </button>
                    </form>
                    <p class="way-out muted">
                        {wording.get(Phrase::WithoutMicrophone)}" "{wording.get(Phrase::Leave)}
                    </p>
                </div> {phrases(wording, &[Section::Microphone, Section::Recording])}
            </main>
        };
        Page::new(title, body)
            .in_language_of(wording)
            .with_extra("speech.css", true)
            .with_extra("microphone_check.js", true)
    }
}

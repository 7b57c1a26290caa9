//! The controls with which an item is spoken. `public/recorder.js` brings them to life.

use leptos::prelude::*;
use tacit_domain::speech::MAX_SECONDS;
use tacit_domain::speech::recording::RecordingState;
use tacit_domain::wording::{Phrase, Section, Wording};

use crate::components::html::Prerender;
use crate::islands::task::caption_field;

pub struct Recorder {
    pub url: String,
    pub state: RecordingState,
    pub min_seconds: Option<usize>,
    pub has_transcriber: bool,
}

impl Recorder {
    pub(super) fn view(&self, position: usize, wording: &Wording) -> AnyView {
        let label = if self.has_transcriber {
            Phrase::WhatYouSaid
        } else {
            Phrase::TypeWhatYouSaid
        };
        view! {
            <div
                class="recorder"
                data-url=self.url.clone()
                data-state=serde_json::to_string(&self.state).ok()
                data-min-seconds=self.min_seconds
                data-max-seconds=MAX_SECONDS
                data-has-transcriber=self.has_transcriber
            >
                <div class="recorder-row">
                    <button type="button" class="record primary" aria-keyshortcuts="R">
                        {wording.get(Phrase::Record)}
                    </button>
                    <meter aria-label=wording.get(Phrase::SoundLevel) value="0"></meter>
                    <span class="recorded" role="timer" dir="ltr">
                        "0:00"
                    </span>
                </div>
                <p class="count">
                    <span class="spoken"></span>
                    " "
                    <span class="record-key">{wording.get(Phrase::RecordKey)}</span>
                </p>
                <p class="trouble" role="alert"></p>
                <noscript>
                    <p class="error">{wording.get(Phrase::MicrophoneUnsupported)}</p>
                </noscript>
                <div class="playback recorder-row" hidden>
                    <audio
                        controls
                        preload="none"
                        aria-label=wording.get(Phrase::YourRecording)
                    ></audio>
                    <button type="button" class="again">
                        {wording.get(Phrase::StartAgain)}
                    </button>
                </div>
                <p class="transcribing hint" role="status"></p>
                <div class="offer notice plain" hidden>
                    <p>{wording.get(Phrase::TranscriptOffer)}</p>
                    <blockquote translate="no" dir="auto"></blockquote>
                    <button type="button">{wording.get(Phrase::AddTranscript)}</button>
                </div>
            </div>
            <label for=caption_field(position) class="said">
                {wording.get(label)}
            </label>
        }
        .prerender()
    }
}

/// Hands the page's script the phrases of these sections.
pub(super) fn phrases(wording: &Wording, sections: &[Section]) -> AnyView {
    let parts: Vec<_> = sections
        .iter()
        .map(|&section| wording.for_script(section))
        .collect();
    view! { <div id="sound-phrases" hidden data-phrases=serde_json::to_string(&parts).ok()></div> }
        .prerender()
}

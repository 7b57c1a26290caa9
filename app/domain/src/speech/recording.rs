//! One item's recording, and how its transcript and its worker's text make the caption.

use itertools::Itertools;
use serde::Serialize;
use uuid::Uuid;

use super::SAMPLES_PER_SECOND;
use super::meter::Meter;
use crate::collect::form::Sound;
use crate::id::TakeId;
use crate::words::count_characters;

/// A box with this many characters more than its transcripts gave may have had further speech typed into it.
const TYPED_OUT_CHARACTERS: usize = 15;
/// Corrections add characters too, so beside a transcript it takes about half of what was said in each further second.
const TYPED_OUT_CHARACTERS_PER_SECOND: usize = 5;

/// The sound from one press of Record to the next press of Stop.
#[derive(Clone, Debug)]
pub struct Take {
    pub id: TakeId,
    /// The browser's name for it.
    pub key: Uuid,
    pub next_sample: usize,
    pub meter: Meter,
    pub transcript: Option<String>,
    pub transcriber: Option<String>,
    /// The worker's page has put the transcript into the box.
    pub is_in_box: bool,
    pub is_discarded: bool,
}

impl Take {
    fn is_untranscribed(&self) -> bool {
        self.meter.has_speech() && self.transcript.is_none()
    }

    /// Returns the transcript, if it has words that the box was never given.
    fn unseen_text(&self) -> Option<&str> {
        self.transcript
            .as_deref()
            .filter(|text| !self.is_in_box && !text.is_empty())
    }
}

/// What a spoken caption's text has from its transcript.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum TranscriptUse {
    /// The worker had it in their box, and changed no word.
    Accepted,
    Corrected,
    /// The worker typed some or all of what they said.
    Typed,
    /// Some or all of it came after the worker had finished, so nobody corrected that.
    Unseen,
}

/// What a spoken caption keeps of its recording.
#[derive(Clone, Debug)]
pub struct Spoken {
    pub seconds: usize,
    /// Absent until all of the recording is transcribed.
    pub transcript: Option<String>,
    pub transcript_use: TranscriptUse,
}

#[derive(Clone, Debug, Default)]
pub struct Recording {
    /// In the order in which they were spoken, without the discarded ones.
    pub takes: Vec<Take>,
}

/// What a worker's page is told of a recording.
#[derive(Clone, Debug, Serialize)]
pub struct RecordingState {
    pub recorded_samples: usize,
    pub spoken_seconds: usize,
    pub sound: Sound,
    pub takes: Vec<TakeState>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TakeState {
    pub key: String,
    pub has_speech: bool,
    pub transcript: Option<String>,
    pub is_in_box: bool,
}

impl Recording {
    pub fn recorded_samples(&self) -> usize {
        self.takes
            .iter()
            .map(|take| take.meter.recorded_samples())
            .sum()
    }

    pub fn spoken_seconds(&self) -> usize {
        self.takes
            .iter()
            .map(|take| take.meter.spoken_samples())
            .sum::<usize>()
            / SAMPLES_PER_SECOND
    }

    pub fn is_transcribed(&self) -> bool {
        !self.takes.iter().any(Take::is_untranscribed)
    }

    /// Returns the whole transcript, once every take has its part.
    pub fn transcript(&self) -> Option<String> {
        let parts = self
            .takes
            .iter()
            .filter_map(|take| take.transcript.as_deref());
        self.is_transcribed().then(|| joined(parts))
    }

    pub fn transcriber(&self) -> Option<&str> {
        self.takes
            .iter()
            .find_map(|take| take.transcriber.as_deref())
    }

    fn text_in_box(&self) -> String {
        let given = self.takes.iter().filter(|take| take.is_in_box);
        joined(given.filter_map(|take| take.transcript.as_deref()))
    }

    pub fn sound(&self, seconds_needed: usize, has_transcriber: bool) -> Sound {
        let has_more = has_transcriber && !self.is_transcribed()
            || self.takes.iter().any(|take| take.unseen_text().is_some());
        Sound {
            is_enough: self.spoken_seconds() >= seconds_needed,
            typed_out_at: has_more.then(|| self.characters_if_typed_out()),
        }
    }

    fn characters_if_typed_out(&self) -> usize {
        let given = count_characters(&self.text_in_box());
        if given == 0 {
            return TYPED_OUT_CHARACTERS;
        }
        let further = self.takes.iter().filter(|take| !take.is_in_box);
        let samples: usize = further.map(|take| take.meter.spoken_samples()).sum();
        given
            + TYPED_OUT_CHARACTERS
            + samples * TYPED_OUT_CHARACTERS_PER_SECOND / SAMPLES_PER_SECOND
    }

    /// Lists the transcripts that the text of the box lacks.
    fn lacking_from(&self, text: &str) -> Vec<&str> {
        // A page may have put one into the box, and lost its connection before it said so.
        let given = self.text_in_box();
        let is_lacking =
            |unseen: &&str| text.matches(unseen).count() <= given.matches(unseen).count();
        self.takes
            .iter()
            .filter_map(Take::unseen_text)
            .filter(is_lacking)
            .collect()
    }

    pub fn state(&self, sound: Sound) -> RecordingState {
        let state = |take: &Take| TakeState {
            key: take.key.to_string(),
            has_speech: take.meter.has_speech(),
            transcript: take.transcript.clone(),
            is_in_box: take.is_in_box,
        };
        RecordingState {
            recorded_samples: self.recorded_samples(),
            spoken_seconds: self.spoken_seconds(),
            sound,
            takes: self.takes.iter().map(state).collect(),
        }
    }

    /// Adds to the text of the box the transcripts that it lacks. Returns `None` while one is still to come.
    pub fn completing(&self, text: &str) -> Option<String> {
        self.is_transcribed()
            .then(|| joined([text].into_iter().chain(self.lacking_from(text))))
    }

    /// Says where a text came from that its worker has finished with.
    pub fn use_in(&self, text: &str) -> TranscriptUse {
        let given = self.text_in_box();
        if given.is_empty() || !self.is_transcribed() || !self.lacking_from(text).is_empty() {
            TranscriptUse::Typed
        } else if given.split_whitespace().eq(text.split_whitespace()) {
            TranscriptUse::Accepted
        } else {
            TranscriptUse::Corrected
        }
    }
}

pub fn joined<'a>(parts: impl Iterator<Item = &'a str>) -> String {
    parts.filter(|part| !part.is_empty()).join(" ")
}

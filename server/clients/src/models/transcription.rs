//! Turning sound into text.

use std::time::Duration;

use reqwest::multipart::{Form, Part};
use serde::Deserialize;

use super::{Client, Failure};

/// A slow computer takes under a minute for half a minute of sound.
const LONGEST_REPLY_TIME: Duration = Duration::from_mins(3);

#[derive(Deserialize)]
struct Transcription {
    text: String,
}

impl Client {
    /// Sends one WAV file, once. `language` is a code of two letters; without one, the model guesses.
    pub async fn transcribe(
        &self,
        wav: Vec<u8>,
        language: Option<&str>,
    ) -> Result<String, Failure> {
        let file = Part::bytes(wav)
            .file_name("speech.wav")
            .mime_str("audio/wav");
        let mut form = Form::new().text("model", self.model.model_id.clone()).part(
            "file",
            file.map_err(|error| Failure::no_answer(&error, false))?,
        );
        if let Some(language) = language {
            form = form.text("language", language.to_owned());
        }
        let post = self.http.post(self.model.url.audio_transcriptions());
        let answer = self
            .post(post.multipart(form).timeout(LONGEST_REPLY_TIME))
            .await?;
        match serde_json::from_str(&answer.body) {
            Ok(Transcription { text }) if answer.status.is_success() => Ok(text),
            _ => Err(match Failure::of_answer(&answer, self.model.url.host()) {
                Failure::BadRequest(message) => Failure::SoundRefused(message),
                failure => failure,
            }),
        }
    }
}

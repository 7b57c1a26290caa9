//! A stand-in for an OpenAI-compatible transcriber, and generated speech that it can read.
//!
//! A word is a second of bursts at a loudness of its own. As `transformers serve` does, it drops whatever
//! comes after 30 seconds with no sign, and as Whisper does, it invents words where there are none.

use std::io::Cursor;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use axum::extract::{Multipart, State};
use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};
use itertools::Itertools;
use serde_json::{Value, json};
use tacit_domain::speech::SAMPLES_PER_SECOND;
use tokio::net::TcpListener;

use super::Install;

pub const WORDS: [&str; 12] = [
    "two", "dogs", "run", "along", "a", "sandy", "beach", "without", "their", "owner", "at", "dusk",
];
const STEP: i16 = 1_000;

/// Returns the sound of these words, each of which is one of [`WORDS`].
pub fn spoken(text: &str) -> Vec<i16> {
    let word = |word: &str| {
        let loudness = STEP
            * i16::try_from(1 + WORDS.iter().position(|known| *known == word).unwrap()).unwrap();
        (0..SAMPLES_PER_SECOND).map(move |at| match (at % 4_000 < 1_200, at % 80 < 40) {
            (true, _) => 0,
            (false, true) => loudness,
            (false, false) => -loudness,
        })
    };
    text.split(' ').flat_map(word).collect()
}

pub fn silence(seconds: usize) -> Vec<i16> {
    vec![0; seconds * SAMPLES_PER_SECOND]
}

pub fn samples_of(wav: &[u8]) -> Vec<i16> {
    let reader = hound::WavReader::new(Cursor::new(wav)).unwrap();
    assert_eq!(
        (reader.spec().channels, reader.spec().sample_rate),
        (1, 16_000)
    );
    reader.into_samples().try_collect().unwrap()
}

#[derive(Default)]
struct Faults {
    is_down: AtomicBool,
    reply: Mutex<Option<String>>,
}

pub struct Transcriber {
    faults: Arc<Faults>,
}

impl Transcriber {
    /// Starts one, and adds it to the install as the model `whisper`.
    pub async fn added(install: &Install) -> Self {
        let faults = Arc::<Faults>::default();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        install.run(&format!(
            "models add whisper --url http://{}/v1 --model the-model",
            listener.local_addr().unwrap()
        ));
        let router = Router::new()
            .route("/v1/audio/transcriptions", post(transcribe))
            .with_state(Arc::clone(&faults));
        tokio::spawn(axum::serve(listener, router).into_future());
        Self { faults }
    }

    pub fn set_down(&self, is_down: bool) {
        self.faults.is_down.store(is_down, Ordering::SeqCst);
    }

    pub fn always_say(&self, reply: Option<String>) {
        *self.faults.reply.lock().unwrap() = reply;
    }
}

async fn transcribe(
    State(faults): State<Arc<Faults>>,
    mut form: Multipart,
) -> (StatusCode, Json<Value>) {
    let error = |status, message: &str| (status, Json(json!({ "error": { "message": message } })));
    let (mut model, mut samples) = (None, None);
    while let Some(field) = form.next_field().await.unwrap() {
        match (field.name(), field.file_name()) {
            (Some("model"), _) => model = field.text().await.ok(),
            (Some("file"), Some("speech.wav")) => {
                samples = Some(samples_of(&field.bytes().await.unwrap()));
            }
            _ => {}
        }
    }
    let (Some("the-model"), Some(samples)) = (model.as_deref(), samples) else {
        return error(StatusCode::BAD_REQUEST, "It needs a model and a file.");
    };
    if faults.is_down.load(Ordering::SeqCst) {
        return error(StatusCode::SERVICE_UNAVAILABLE, "Down for repairs.");
    }
    let heard = samples
        .iter()
        .take(30 * SAMPLES_PER_SECOND)
        .filter(|&&sample| sample > 0)
        .dedup();
    let text = heard
        .map(|&loudness| WORDS[usize::try_from(loudness / STEP - 1).unwrap()])
        .join(" ");
    let text = if text.is_empty() {
        "Thanks for watching!".into()
    } else {
        format!(" {text}")
    };
    let text = faults.reply.lock().unwrap().clone().unwrap_or(text);
    (StatusCode::OK, Json(json!({ "text": text })))
}

//! The JSON of a request for a chat completion.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value, json};
use tacit_domain::benchmarks::Options;
use tacit_domain::models::Temperature;

/// A request's parameters, but for its message.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub(super) model: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) max_tokens: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) max_completion_tokens: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) temperature: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) response_format: Option<Value>,
    pub(super) stream: bool,
}

impl Settings {
    pub fn from_json(json: &str) -> Option<Self> {
        serde_json::from_str(json).ok()
    }

    pub(super) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("plain data is valid JSON")
    }

    pub(super) fn token_limit(&self) -> Option<usize> {
        self.max_tokens.or(self.max_completion_tokens)
    }

    pub fn temperature(&self) -> Option<Temperature> {
        self.temperature.as_ref()?.to_string().parse().ok()
    }
}

/// Returns the `response_format` that allows only `{"answer": …}` with one of these.
pub(super) fn format_for(answers: &[String]) -> Value {
    json!({
        "type": "json_schema",
        "json_schema": {
            "name": "final_answer",
            "strict": true,
            "schema": {
                "type": "object",
                "properties": { "answer": { "type": "string", "enum": answers } },
                "required": ["answer"],
                "additionalProperties": false,
            },
        },
    })
}

#[derive(Serialize)]
pub struct Request<'a> {
    #[serde(flatten)]
    settings: &'a Settings,
    /// There is no system message, because some models' templates drop or refuse one.
    messages: [Message<'a>; 1],
}

#[derive(Serialize)]
struct Message<'a> {
    role: &'static str,
    content: Vec<Part<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    ImageUrl { image_url: ImageUrl },
    Text { text: Cow<'a, str> },
}

#[derive(Serialize)]
struct ImageUrl {
    url: String,
}

impl<'a> Request<'a> {
    /// Of several photos, each follows its letter, by which the prompt can ask for one.
    pub fn new(settings: &'a Settings, prompt: &'a str, jpegs: &[&[u8]]) -> Self {
        let mut content = Vec::new();
        for (place, jpeg) in jpegs.iter().enumerate() {
            if jpegs.len() > 1 {
                content.push(Part::Text {
                    text: format!("Photo {}:", Options::letter(place)).into(),
                });
            }
            let mut url = String::from("data:image/jpeg;base64,");
            STANDARD.encode_string(jpeg, &mut url);
            content.push(Part::ImageUrl {
                image_url: ImageUrl { url },
            });
        }
        content.push(Part::Text {
            text: prompt.into(),
        });
        Self {
            settings,
            messages: [Message {
                role: "user",
                content,
            }],
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("plain data is valid JSON")
    }
}

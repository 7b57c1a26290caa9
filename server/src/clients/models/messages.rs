//! The JSON of a chat completion, both ways.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use tacit_domain::models::{Outcome, Reply, Usage};

#[derive(Serialize)]
pub struct Settings<'a> {
    pub model: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_completion_tokens: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<u8>,
    pub stream: bool,
}

impl Settings<'_> {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("plain data is valid JSON")
    }
}

#[derive(Serialize)]
pub struct Request<'a> {
    #[serde(flatten)]
    settings: &'a Settings<'a>,
    /// There is no system message, because some models' templates drop or refuse one.
    messages: [Message<'a>; 1],
}

#[derive(Serialize)]
struct Message<'a> {
    role: &'static str,
    content: [Part<'a>; 2],
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    ImageUrl { image_url: ImageUrl },
    Text { text: &'a str },
}

#[derive(Serialize)]
struct ImageUrl {
    url: String,
}

impl<'a> Request<'a> {
    pub fn new(settings: &'a Settings<'a>, prompt: &'a str, jpeg: &[u8]) -> Self {
        let mut url = String::from("data:image/jpeg;base64,");
        STANDARD.encode_string(jpeg, &mut url);
        let content = [
            Part::ImageUrl {
                image_url: ImageUrl { url },
            },
            Part::Text { text: prompt },
        ];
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

#[derive(Deserialize)]
pub struct Completion {
    choices: Vec<Choice>,
    /// Servers leave out or null any part of this.
    #[serde(default)]
    usage: serde_json::Value,
}

#[derive(Deserialize)]
struct Choice {
    message: Option<Answer>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Answer {
    content: Option<Content>,
    refusal: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<AnswerPart>),
}

#[derive(Deserialize)]
struct AnswerPart {
    text: Option<String>,
}

/// What a completion's first choice comes to.
pub struct Reading {
    pub reply: Reply,
    /// This is all that the model wrote, even if it cannot be used.
    pub content: String,
    pub usage: Option<Usage>,
}

impl Reading {
    pub fn rejected() -> Self {
        Self {
            reply: Err(Outcome::Rejected),
            content: String::new(),
            usage: None,
        }
    }
}

impl Completion {
    /// Reads the first choice. `limit` is the one on tokens that was sent.
    pub fn read(self, limit: usize) -> Option<Reading> {
        let Choice {
            message,
            finish_reason,
        } = self.choices.into_iter().next()?;
        let Answer { content, refusal } = message.unwrap_or_default();
        let usage: Option<Usage> = serde_json::from_value(self.usage).ok();
        let text = match content {
            Some(Content::Text(text)) => text,
            Some(Content::Parts(parts)) => parts.into_iter().filter_map(|part| part.text).collect(),
            None => String::new(),
        };
        let refusal = refusal.filter(|refusal| !refusal.is_empty());
        let reply = match finish_reason.as_deref() {
            _ if refusal.is_some() => Err(Outcome::Refused),
            Some("content_filter") => Err(Outcome::Refused),
            Some("length" | "error" | "abort") => Err(Outcome::CutOff),
            // Some servers say “stop” even when the limit ended the reply.
            _ if usage.is_some_and(|usage| usage.completion_tokens == limit) => {
                Err(Outcome::CutOff)
            }
            _ => Outcome::of_content(&text),
        };
        Some(Reading {
            reply,
            content: refusal.unwrap_or(text),
            usage,
        })
    }
}

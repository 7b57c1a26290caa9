//! The client for the OpenAI-compatible chat API, with one image in each request.

mod failure;
mod messages;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, HeaderValue};
use reqwest::redirect;
use tacit_domain::models::{KeyVariable, Model, Reply, Usage};
use tacit_domain::words;

pub use self::failure::Failure;
use self::messages::{Completion, Reading, Request, Settings};
use super::http;
use super::retry::{self, Policy};

/// The pauses add up to four minutes, because a local server may answer 503 while it loads.
const RETRIES: Policy = Policy {
    attempts: 9,
    first_pause: Duration::from_secs(1),
    longest_pause: Duration::from_mins(15),
    deadline: Duration::from_hours(1),
};

/// A local server may also load its model before it answers the first request.
const LONGEST_REPLY_TIME: Duration = Duration::from_mins(10);
const MAX_REPLY_BYTES: u64 = 2_000_000;

/// One request's parameters, and all that came back.
pub struct Exchange {
    /// These are the parameters but for the message, as JSON.
    pub settings: String,
    pub raw_reply: String,
    pub reply: Reply,
    /// This is all that the model wrote, even if it cannot be used.
    pub content: String,
    pub usage: Option<Usage>,
}

/// It has no `Debug`, because it holds the key.
pub struct Client {
    http: reqwest::Client,
    model: Model,
    key: Option<String>,
    /// The next two are learnt from a reasoning model's refusal of the usual parameters.
    wants_completion_tokens: AtomicBool,
    refuses_temperature: AtomicBool,
    has_been_reached: AtomicBool,
}

impl Client {
    /// Takes the model's key from this process's environment.
    pub fn new(model: Model) -> Result<Self, Failure> {
        let read_key = |variable: &KeyVariable| {
            let key = std::env::var(variable.as_str())
                .unwrap_or_default()
                .trim()
                .to_owned();
            let is_usable = !key.is_empty() && HeaderValue::from_str(&key).is_ok();
            is_usable
                .then_some(key)
                .ok_or_else(|| Failure::NoKey(variable.clone()))
        };
        let http = http::client_for(model.url.as_url())
            // Photos must go only to the host that the researcher was told of.
            .redirect(redirect::Policy::none())
            .connect_timeout(Duration::from_secs(15))
            .timeout(LONGEST_REPLY_TIME);
        Ok(Self {
            http: http
                .build()
                .map_err(|error| Failure::no_answer(&error, false))?,
            key: model.key_variable.as_ref().map(read_key).transpose()?,
            model,
            wants_completion_tokens: AtomicBool::new(false),
            refuses_temperature: AtomicBool::new(false),
            has_been_reached: AtomicBool::new(false),
        })
    }

    /// Shows the model a photo and a prompt, and tries again after a failure that may pass.
    pub async fn ask(&self, prompt: &str, jpeg: &[u8]) -> Result<Exchange, Failure> {
        RETRIES.run(|| self.ask_once(prompt, jpeg)).await
    }

    /// Does as [`Self::ask`], and repeats the request only to leave out a parameter that was refused.
    pub async fn ask_once(&self, prompt: &str, jpeg: &[u8]) -> Result<Exchange, Failure> {
        loop {
            let settings = self.settings();
            let answer = self.post(&Request::new(&settings, prompt, jpeg)).await?;
            let completion = serde_json::from_str::<Completion>(&answer.body)
                .ok()
                .filter(|_| answer.status.is_success());
            let Reading {
                reply,
                content,
                usage,
            } = match completion
                .and_then(|completion| completion.read(self.model.limits.max_tokens))
            {
                Some(read) => read,
                None => match Failure::of_answer(&answer) {
                    Failure::BadRequest(message) if self.adapts_to(&message, &settings) => continue,
                    Failure::BadRequest(_) => Reading::rejected(),
                    failure => return Err(failure),
                },
            };
            return Ok(Exchange {
                settings: settings.to_json(),
                raw_reply: answer.body,
                reply,
                content,
                usage,
            });
        }
    }

    fn settings(&self) -> Settings<'_> {
        let limit = Some(self.model.limits.max_tokens);
        let wants_completion_tokens = self.wants_completion_tokens.load(Ordering::Relaxed);
        Settings {
            model: &self.model.model_id,
            max_tokens: limit.filter(|_| !wants_completion_tokens),
            max_completion_tokens: limit.filter(|_| wants_completion_tokens),
            temperature: (!self.refuses_temperature.load(Ordering::Relaxed)).then_some(0),
            stream: false,
        }
    }

    /// Changes the parameter that an error names, if it was `sent`. Tells whether there was one.
    fn adapts_to(&self, message: &str, sent: &Settings<'_>) -> bool {
        // An error about the size of the limit names both of its parameters too.
        let is_unsupported = ["unsupported", "not support"]
            .iter()
            .any(|words| message.to_lowercase().contains(words));
        let refused =
            if is_unsupported && sent.max_tokens.is_some() && message.contains("max_tokens") {
                &self.wants_completion_tokens
            } else if sent.temperature.is_some() && message.contains("temperature") {
                &self.refuses_temperature
            } else {
                return false;
            };
        refused.store(true, Ordering::Relaxed);
        true
    }

    async fn post(&self, request: &Request<'_>) -> Result<failure::Answer, Failure> {
        let no_answer = |error: reqwest::Error| {
            Failure::no_answer(&error, self.has_been_reached.load(Ordering::Relaxed))
        };
        let mut post = self
            .http
            .post(self.model.url.chat_completions())
            .header(CONTENT_TYPE, "application/json");
        if let Some(key) = &self.key {
            post = post.bearer_auth(key);
        }
        let mut response = post
            .body(request.to_json())
            .send()
            .await
            .map_err(no_answer)?;
        self.has_been_reached.store(true, Ordering::Relaxed);
        let bytes = http::read_body(&mut response, MAX_REPLY_BYTES)
            .await
            .map_err(no_answer)?
            .ok_or_else(|| Failure::NotAChatApi("its answer is far too long".into()))?;
        Ok(failure::Answer {
            status: response.status(),
            retry_after: retry::retry_after(response.headers()),
            body: self.without_key(
                &words::clean(&String::from_utf8_lossy(&bytes)),
                response.status(),
            ),
        })
    }

    /// Takes the key out of an answer that quotes it. A local server's key may be a word such as
    /// “none”, which must not be taken out of a caption.
    fn without_key(&self, body: &str, status: reqwest::StatusCode) -> String {
        match &self.key {
            Some(key) if key.len() >= 12 || !status.is_success() => body.replace(key, "[key]"),
            _ => body.to_owned(),
        }
    }
}

//! The client for the OpenAI-compatible API: its chat, with images in each request, and its transcriptions.

mod completion;
mod failure;
mod patience;
mod request;
mod transcription;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, HeaderValue};
use reqwest::redirect;
use tacit_domain::models::prompts::Prompt;
use tacit_domain::models::{KeyVariable, Model, Outcome};
use tacit_domain::words;
use tokio::sync::watch;

pub use self::completion::Completion;
pub use self::failure::Failure;
use self::patience::Pause;
use self::request::Request;
pub use self::request::Settings;
use super::{http, retry};

/// A local server may load its model before it answers the first request.
const LONGEST_REPLY_TIME: Duration = Duration::from_mins(10);
const MAX_REPLY_BYTES: u64 = 2_000_000;

/// One request's parameters, and all that came back.
pub struct Exchange {
    /// These are the parameters but for the message, as JSON.
    pub settings: String,
    pub raw_reply: String,
    pub completion: Completion,
}

/// A request that got no reply, with the record to keep of it if the fault lies with its input.
struct Unanswered {
    failure: Failure,
    exchange: Exchange,
}

/// It has no `Debug`, because it holds the key.
pub struct Client {
    http: reqwest::Client,
    model: Model,
    key: Option<String>,
    /// A JPEG that any working endpoint takes.
    drawing: Vec<u8>,
    /// The next three are learnt from the endpoint's answers to the usual parameters.
    wants_completion_tokens: AtomicBool,
    refuses_temperature: AtomicBool,
    has_structured_output: OnceLock<bool>,
    has_been_reached: AtomicBool,
    has_replied: AtomicBool,
    pause: watch::Sender<Option<Pause>>,
}

impl Client {
    /// Takes the model's key from this process's environment.
    pub fn new(model: Model, drawing: Vec<u8>) -> Result<Self, Failure> {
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
            drawing,
            wants_completion_tokens: AtomicBool::new(false),
            refuses_temperature: AtomicBool::new(false),
            has_structured_output: OnceLock::new(),
            has_been_reached: AtomicBool::new(false),
            has_replied: AtomicBool::new(false),
            pause: watch::Sender::new(None),
        })
    }

    /// Tells whether the endpoint has refused the model's temperature, and so uses its own.
    pub fn refuses_temperature(&self) -> bool {
        self.refuses_temperature.load(Ordering::Relaxed)
    }

    /// Makes a request, and repeats it only to leave out a parameter that was refused.
    async fn exchange(
        &self,
        prompt: &Prompt,
        jpegs: &[&[u8]],
    ) -> Result<Exchange, Box<Unanswered>> {
        let mut is_structured =
            !prompt.answers.is_empty() && self.has_structured_output.get() != Some(&false);
        loop {
            let settings = self.settings(is_structured.then_some(&prompt.answers[..]));
            let unanswered = match self.send(&settings, &prompt.text, jpegs).await {
                Ok(exchange) => {
                    self.has_replied.store(true, Ordering::Relaxed);
                    if !prompt.answers.is_empty() {
                        self.has_structured_output.get_or_init(|| is_structured);
                    }
                    return Ok(exchange);
                }
                Err(unanswered) => unanswered,
            };
            // Servers refuse structured output in many words, so any refusal is tried without it.
            let may_refuse_format =
                is_structured && self.has_structured_output.get() != Some(&true);
            match &unanswered.failure {
                Failure::BadRequest(message) if self.adapts_to(message, &settings) => {}
                Failure::BadRequest(_) | Failure::NotFound(_) if may_refuse_format => {
                    is_structured = false;
                }
                Failure::Busy { status, .. }
                    if may_refuse_format && matches!(status.as_u16(), 500 | 501) =>
                {
                    is_structured = false;
                }
                _ => return Err(unanswered),
            }
        }
    }

    async fn send(
        &self,
        settings: &Settings,
        prompt: &str,
        jpegs: &[&[u8]],
    ) -> Result<Exchange, Box<Unanswered>> {
        let exchange = |raw_reply, completion| Exchange {
            settings: settings.to_json(),
            raw_reply,
            completion,
        };
        let answer = match self.chat(&Request::new(settings, prompt, jpegs)).await {
            Ok(answer) => answer,
            Err(failure) => {
                let exchange = exchange(failure.to_string(), Completion::absent(Outcome::Failed));
                return Err(Box::new(Unanswered { failure, exchange }));
            }
        };
        let completion = Completion::read(&answer.body, settings.token_limit())
            .filter(|_| answer.status.is_success());
        let classify = || Failure::of_answer(&answer, self.model.url.host());
        let (failure, completion) = match completion {
            Some(completion) if completion.ending != Outcome::Failed => {
                return Ok(exchange(answer.body, completion));
            }
            Some(completion) => match classify() {
                Failure::NotAChatApi(_) => (Failure::BrokenOff, completion),
                failure => (failure, completion),
            },
            None => match classify() {
                failure @ Failure::Busy { .. } => (failure, Completion::absent(Outcome::Failed)),
                failure => (failure, Completion::absent(Outcome::Rejected)),
            },
        };
        let exchange = exchange(answer.body, completion);
        Err(Box::new(Unanswered { failure, exchange }))
    }

    /// Returns the parameters that the endpoint takes, which hold the model to any `answers`.
    fn settings(&self, answers: Option<&[String]>) -> Settings {
        let limit = Some(self.model.limits.max_tokens);
        let wants_completion_tokens = self.wants_completion_tokens.load(Ordering::Relaxed);
        let temperature = self.model.temperature.to_string().parse().ok();
        Settings {
            model: self.model.model_id.clone(),
            max_tokens: limit.filter(|_| !wants_completion_tokens),
            max_completion_tokens: limit.filter(|_| wants_completion_tokens),
            temperature: temperature.filter(|_| !self.refuses_temperature()),
            response_format: answers.map(request::format_for),
            stream: false,
        }
    }

    /// Changes the parameter that an error names, if it was `sent`. Tells whether there was one.
    fn adapts_to(&self, message: &str, sent: &Settings) -> bool {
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

    async fn chat(&self, request: &Request<'_>) -> Result<failure::Answer, Failure> {
        let post = self.http.post(self.model.url.chat_completions());
        self.post(
            post.header(CONTENT_TYPE, "application/json")
                .body(request.to_json()),
        )
        .await
    }

    /// Sends a request with the model's key.
    async fn post(&self, mut post: reqwest::RequestBuilder) -> Result<failure::Answer, Failure> {
        let no_answer = |error: reqwest::Error| {
            Failure::no_answer(&error, self.has_been_reached.load(Ordering::Relaxed))
        };
        if let Some(key) = &self.key {
            post = post.bearer_auth(key);
            // Azure takes a key under this name, and only a token of an account as a bearer.
            if self.model.url.has_api_version() {
                post = post.header("api-key", key);
            }
        }
        let mut response = post.send().await.map_err(no_answer)?;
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

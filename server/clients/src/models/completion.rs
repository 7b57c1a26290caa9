//! The JSON of a chat completion's answer.

use serde_json::Value;
use tacit_domain::models::{Outcome, Reply, Said, Usage};

use super::request::Settings;

/// What a completion's first choice comes to.
pub struct Completion {
    /// What the endpoint says of the reply. It is `Whole` if the model came to its own end.
    pub ending: Outcome,
    /// All that the model wrote, even if it cannot be used.
    pub content: String,
    pub usage: Option<Usage>,
}

impl Completion {
    /// Stands for a request that got no completion.
    pub(super) fn absent(ending: Outcome) -> Self {
        Self {
            ending,
            content: String::new(),
            usage: None,
        }
    }

    /// Reads a stored answer to a request with these stored settings.
    pub fn of_stored(raw_reply: &str, settings: &str) -> Option<Self> {
        Self::read(raw_reply, Settings::from_json(settings)?.token_limit())
    }

    /// Returns `None` if the body has no choice. `limit` is the one on tokens that was sent.
    pub(super) fn read(body: &str, limit: Option<usize>) -> Option<Self> {
        let json: Value = serde_json::from_str(body).ok()?;
        let choice = json["choices"].get(0).filter(|choice| choice.is_object())?;
        let message = &choice["message"];
        let text = match &message["content"] {
            Value::Array(parts) => parts
                .iter()
                .filter(|part| part["type"] != "thinking" && part["type"] != "reasoning")
                .filter_map(|part| part["text"].as_str())
                .collect(),
            content => content.as_str().unwrap_or_default().to_owned(),
        };
        let refusal = message["refusal"].as_str().filter(|text| !text.is_empty());
        // Some servers say “stop” even when the limit ended the reply.
        let is_at_limit = limit.is_some() && count(&json["usage"]["completion_tokens"]) == limit;
        let ending = match ending_in(choice) {
            _ if refusal.is_some() => Outcome::Refused,
            Outcome::Whole if is_at_limit => Outcome::CutOff,
            ending => ending,
        };
        Some(Self {
            ending,
            content: refusal.map_or(text, Into::into),
            usage: usage_in(&json["usage"]),
        })
    }

    /// Returns what the model says, without its thinking, or why that cannot be used.
    pub fn reply(&self) -> Reply {
        match self.ending {
            Outcome::Whole => Said::in_reply(&self.content).map(|said| said.text),
            ending => Err(ending),
        }
    }

    pub fn outcome(&self) -> Outcome {
        self.reply().err().unwrap_or(Outcome::Whole)
    }
}

/// Reads `finish_reason`, to which a service may add its own cause, as in `content_filter: RECITATION`.
fn ending_in(choice: &Value) -> Outcome {
    const FILTERS: [&str; 7] = [
        "filter",
        "safety",
        "recitation",
        "prohibited",
        "blocklist",
        "sensitive",
        "refusal",
    ];
    const FAULTS: [&str; 4] = ["error", "abort", "cancel", "insufficient_system_resource"];
    const LIMITS: [&str; 3] = ["length", "max_tokens", "repetition"];

    let reason = choice["finish_reason"]
        .as_str()
        .unwrap_or_default()
        .to_lowercase();
    let names = |words: &[&str]| words.iter().any(|word| reason.contains(word));
    // Ollama sends null when it has broken off a loop.
    let is_null = choice.get("finish_reason").is_some_and(Value::is_null);
    if names(&FILTERS) {
        Outcome::Refused
    } else if names(&FAULTS) || is_null || !choice["error"].is_null() {
        Outcome::Failed
    } else if names(&LIMITS) {
        Outcome::CutOff
    } else {
        Outcome::Whole
    }
}

/// Gemini counts its thinking only in the total, and charges for it as for the reply.
fn usage_in(usage: &Value) -> Option<Usage> {
    let prompt_tokens = count(&usage["prompt_tokens"])?;
    let beyond_prompt =
        count(&usage["total_tokens"]).map(|total| total.saturating_sub(prompt_tokens));
    Some(Usage {
        prompt_tokens,
        completion_tokens: count(&usage["completion_tokens"]).max(beyond_prompt)?,
    })
}

fn count(number: &Value) -> Option<usize> {
    number.as_u64()?.try_into().ok()
}

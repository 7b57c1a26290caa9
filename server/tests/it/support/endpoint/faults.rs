//! What real services answer when something is wrong, in the shapes that their users have reported.

use serde_json::{Value, json};

use super::Answer;

impl Answer {
    fn with_body(status: u16, body: Value) -> Self {
        Self {
            body,
            ..Self::error(status, "", "")
        }
    }

    /// `OpenRouter` refuses one input in this way, though the key is good.
    pub fn flagged_by_openrouter() -> Self {
        let error = json!({
            "code": 403,
            "message": "the-model requires moderation. Your input was flagged for \"violence\".",
            "metadata": { "reasons": ["violence"], "provider_name": "OpenAI" },
        });
        Self::with_body(403, json!({ "error": error }))
    }

    pub fn provider_fault_in_a_200(content: &str) -> Self {
        let mut answer = Self::choice(&json!({ "content": content }), "error");
        answer.body["choices"][0]["error"] =
            json!({ "code": 502, "message": "Provider returned error" });
        answer
    }

    pub fn llama_cpp_crash() -> Self {
        let error =
            json!({ "code": 500, "message": "failed to process image", "type": "server_error" });
        Self::with_body(500, json!({ "error": error }))
    }

    pub fn loop_aborted_by_ollama(content: &str) -> Self {
        let mut answer = Self::text(content);
        answer.body["choices"][0]["finish_reason"] = Value::Null;
        answer
    }

    pub fn recitation_at_gemini(content: &str) -> Self {
        Self::choice(&json!({ "content": content }), "content_filter: RECITATION")
    }

    pub fn wrong_key_at_gemini() -> Self {
        let error = json!({
            "code": 400,
            "message": "API key not valid. Please pass a valid API key.",
            "status": "INVALID_ARGUMENT",
        });
        Self::with_body(400, json!([{ "error": error }]))
    }

    pub fn rate_limit_at_gemini(seconds: u64) -> Self {
        let error = json!({
            "code": 429,
            "message": "You exceeded your current quota, please check your plan and billing details.",
            "status": "RESOURCE_EXHAUSTED",
            "details": [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": format!("{seconds}s") }],
        });
        Self::with_body(429, json!([{ "error": error }]))
    }

    /// Adds tokens that appear only in the total, as Gemini's thinking does.
    pub fn with_hidden_thinking(mut self, tokens: u64) -> Self {
        let total = &mut self.body["usage"]["total_tokens"];
        *total = (total.as_u64().unwrap() + tokens).into();
        self
    }

    pub fn minutes_quota_at_alibaba() -> Self {
        Self::error(
            429,
            "insufficient_quota",
            "You exceeded your current quota, please check your plan and billing details. For details, see: https://help.aliyun.com/zh/model-studio/error-code#token-limit",
        )
    }

    pub fn spending_cap_at_anthropic() -> Self {
        let error = json!({
            "type": "invalid_request_error",
            "message": "You have reached your specified API usage limits. You will regain access on 2030-01-01 at 00:00 UTC.",
        });
        Self::with_body(400, json!({ "type": "error", "error": error }))
    }

    pub fn filtered_by_azure() -> Self {
        Self::error(
            400,
            "content_filter",
            "The response was filtered due to the prompt triggering Azure OpenAI's content management policy.",
        )
    }

    /// `transformers serve` names a parameter that it lacks in this way.
    pub fn unsupported_field(name: &str) -> Self {
        let detail = format!("Unsupported fields in the request: {{'{name}'}}");
        Self::with_body(422, json!({ "detail": detail }))
    }
}

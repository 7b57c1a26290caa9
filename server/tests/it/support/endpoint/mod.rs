//! A stand-in for an OpenAI-compatible chat API. Its answers have the shapes in that API's reference.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::Install;

mod faults;

/// One request, as it arrived.
#[derive(Clone)]
pub struct Received {
    /// The first request has the number 0.
    pub number: usize,
    pub at: Instant,
    pub key: Option<String>,
    pub body: Value,
    pub prompt: String,
    pub jpeg: Vec<u8>,
}

impl Received {
    /// Tells whether it is the request by which Tacit checks that an endpoint works.
    pub fn is_check(&self) -> bool {
        self.prompt == tacit_domain::models::prompts::FOR_CHECK
    }

    /// Returns the letter under which the prompt offers an option.
    pub fn letter_of(&self, option: &str) -> char {
        let line = self.prompt.lines().find(|line| line.ends_with(option));
        line.unwrap().chars().nth(1).unwrap()
    }

    /// Returns the only answers that structured output allows, if it was asked for.
    pub fn allowed_answers(&self) -> Option<&Vec<Value>> {
        self.body["response_format"]["json_schema"]["schema"]["properties"]["answer"]["enum"]
            .as_array()
    }
}

pub struct Answer {
    pub status: StatusCode,
    pub retry_after: Option<u64>,
    pub delay: Duration,
    pub body: Value,
}

impl Answer {
    pub fn text(content: &str) -> Self {
        Self::choice(
            &json!({ "role": "assistant", "content": content, "refusal": null }),
            "stop",
        )
    }

    pub fn choice(message: &Value, finish_reason: &str) -> Self {
        let body = json!({
            "id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "the-model",
            "choices": [{ "index": 0, "message": message, "finish_reason": finish_reason }],
            "usage": { "prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110 },
        });
        Self {
            status: StatusCode::OK,
            retry_after: None,
            delay: Duration::ZERO,
            body,
        }
    }

    pub fn error(status: u16, code: &str, message: &str) -> Self {
        Self {
            status: StatusCode::from_u16(status).unwrap(),
            body: json!({ "error": { "message": message, "type": "error", "param": null, "code": code } }),
            ..Self::text("")
        }
    }

    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }
}

type Script = Box<dyn Fn(&Received) -> Answer + Send>;

struct Shared {
    script: Mutex<Script>,
    received: Mutex<Vec<Received>>,
    under_way: AtomicUsize,
    most_at_once: AtomicUsize,
}

pub struct Endpoint {
    pub url: String,
    shared: Arc<Shared>,
}

impl Endpoint {
    pub async fn start(script: impl Fn(&Received) -> Answer + Send + 'static) -> Self {
        let shared = Arc::new(Shared {
            script: Mutex::new(Box::new(script)),
            received: Mutex::default(),
            under_way: AtomicUsize::new(0),
            most_at_once: AtomicUsize::new(0),
        });
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let router = Router::new()
            .route("/v1/chat/completions", post(complete))
            .route(
                "/openai/deployments/d/chat/completions",
                post(complete_as_azure),
            )
            .with_state(Arc::clone(&shared));
        tokio::spawn(axum::serve(listener, router).into_future());
        Self { url, shared }
    }

    /// Starts one, and adds it to the install as the model `vlm`, with these further arguments.
    pub async fn added(
        install: &Install,
        arguments: &str,
        script: impl Fn(&Received) -> Answer + Send + 'static,
    ) -> Self {
        let endpoint = Self::start(script).await;
        install.run(
            format!(
                "models add vlm --url {} --model the-model {arguments}",
                endpoint.url
            )
            .trim(),
        );
        endpoint
    }

    pub fn url_as_azure(&self) -> String {
        self.url
            .replace("/v1", "/openai/deployments/d?api-version=2024-10-21")
    }

    pub fn answer_with(&self, script: impl Fn(&Received) -> Answer + Send + 'static) {
        *self.shared.script.lock().unwrap() = Box::new(script);
    }

    pub fn received(&self) -> Vec<Received> {
        self.shared.received.lock().unwrap().clone()
    }

    pub fn most_at_once(&self) -> usize {
        self.shared.most_at_once.load(Ordering::SeqCst)
    }

    pub async fn wait_for_requests(&self, count: usize) {
        let waiting = async {
            while self.received().len() < count {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        tokio::time::timeout(Duration::from_mins(1), waiting)
            .await
            .unwrap();
    }
}

async fn complete_as_azure(
    shared: State<Arc<Shared>>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    body: String,
) -> Response {
    if !query.is_some_and(|query| query.starts_with("api-version=")) {
        StatusCode::NOT_FOUND.into_response()
    } else if !headers.contains_key("api-key") {
        StatusCode::UNAUTHORIZED.into_response()
    } else {
        complete(shared, headers, body).await
    }
}

async fn complete(State(shared): State<Arc<Shared>>, headers: HeaderMap, body: String) -> Response {
    let answer = match receive(&shared, &headers, &body) {
        Some(received) => shared.script.lock().unwrap()(&received),
        None => Answer::error(
            400,
            "invalid_request_error",
            "That is no chat completion with an image.",
        ),
    };
    let at_once = shared.under_way.fetch_add(1, Ordering::SeqCst) + 1;
    shared.most_at_once.fetch_max(at_once, Ordering::SeqCst);
    tokio::time::sleep(answer.delay).await;
    shared.under_way.fetch_sub(1, Ordering::SeqCst);
    let retry_after = answer
        .retry_after
        .map(|seconds| [(header::RETRY_AFTER, seconds.to_string())]);
    (
        answer.status,
        retry_after,
        [(header::CONTENT_TYPE, "application/json")],
        answer.body.to_string(),
    )
        .into_response()
}

/// Records a request, unless it breaks the API's rules.
fn receive(shared: &Shared, headers: &HeaderMap, body: &str) -> Option<Received> {
    let body: Value = serde_json::from_str(body).ok()?;
    let message = &body["messages"][0];
    if headers.get(header::CONTENT_TYPE)? != "application/json"
        || body["model"] != "the-model"
        || message["role"] != "user"
    {
        return None;
    }
    let part = |kind: &str| {
        message["content"]
            .as_array()?
            .iter()
            .rfind(|part| part["type"] == kind)
    };
    let image = part("image_url")?["image_url"]["url"]
        .as_str()?
        .strip_prefix("data:image/jpeg;base64,")?;
    let jpeg = STANDARD
        .decode(image)
        .ok()
        .filter(|bytes| bytes.starts_with(&[0xff, 0xd8]))?;
    let prompt = part("text")?["text"].as_str()?.to_owned();
    let key = headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    let mut all = shared.received.lock().unwrap();
    let received = Received {
        number: all.len(),
        at: Instant::now(),
        key: key.map(String::from),
        body,
        prompt,
        jpeg,
    };
    all.push(received.clone());
    Some(received)
}

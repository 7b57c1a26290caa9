//! The browser's APIs, in the few shapes that the islands need.

use std::time::Duration;

use leptos::prelude::{document, set_timeout, window};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, Document, DomParser, PerformanceResourceTiming, RequestInit, Response,
    Storage, SupportedType, UrlSearchParams,
};

/// A request that hangs for this long is given up.
pub const TIMEOUT: Duration = Duration::from_secs(15);

/// What came of a request that expects JSON.
pub enum Answer<T> {
    Json(T),
    /// The server turned the request down, with this text.
    Refusal(String),
    /// No answer came in time, or it could not be read.
    None,
}

/// Posts `body` as JSON, and tells a refusal from a missing answer.
pub async fn post_for_answer<T: DeserializeOwned>(
    url: &str,
    body: &impl Serialize,
    timeout: Duration,
) -> Answer<T> {
    let answer = async {
        let response = fetch(
            "POST",
            url,
            &serde_json::to_string(body).ok()?.into(),
            timeout,
        )
        .await?;
        let is_success = response.ok();
        let text = text_of(response).await?;
        Some(if is_success {
            Answer::Json(serde_json::from_str(&text).ok()?)
        } else {
            Answer::Refusal(text)
        })
    };
    answer.await.unwrap_or(Answer::None)
}

/// Posts `body` as JSON. Returns `None` unless the server answered with success and the expected
/// JSON.
pub async fn post<T: DeserializeOwned>(
    url: &str,
    body: &impl Serialize,
    timeout: Duration,
) -> Option<T> {
    match post_for_answer(url, body, timeout).await {
        Answer::Json(value) => Some(value),
        Answer::Refusal(_) | Answer::None => None,
    }
}

/// Returns whether the address answers a HEAD request with success.
pub async fn can_reach(url: &str) -> bool {
    fetch("HEAD", url, &JsValue::NULL, TIMEOUT)
        .await
        .is_some_and(|response| response.ok())
}

/// Fetches a page, whatever its status. With `fields`, the request is a form's POST.
pub async fn page(url: &str, fields: Option<UrlSearchParams>) -> Option<Document> {
    let response = match fields {
        Some(fields) => fetch("POST", url, &fields.into(), TIMEOUT).await?,
        None => fetch("GET", url, &JsValue::NULL, TIMEOUT).await?,
    };
    parse_page(&text_of(response).await?)
}

pub fn parse_page(html: &str) -> Option<Document> {
    DomParser::new()
        .ok()?
        .parse_from_string(html, SupportedType::TextHtml)
        .ok()
}

async fn text_of(response: Response) -> Option<String> {
    JsFuture::from(response.text().ok()?)
        .await
        .ok()?
        .as_string()
}

async fn fetch(method: &str, url: &str, body: &JsValue, timeout: Duration) -> Option<Response> {
    let request = RequestInit::new();
    request.set_method(method);
    request.set_body(body);
    // Safari before 16 has no `AbortSignal.timeout`.
    let controller = AbortController::new().ok()?;
    request.set_signal(Some(&controller.signal()));
    set_timeout(move || controller.abort(), timeout);
    let answer = JsFuture::from(window().fetch_with_str_and_init(url, &request))
        .await
        .ok()?;
    answer.dyn_into().ok()
}

/// Posts JSON in a way that outlives the page. The browser may refuse, and never tells of the
/// answer.
pub fn send_beacon(url: &str, body: &impl Serialize) {
    if let Ok(json) = serde_json::to_string(body) {
        window()
            .navigator()
            .send_beacon_with_opt_str(url, Some(&json))
            .ok();
    }
}

/// Posts a form with one field, in the same way as [`send_beacon`].
pub fn send_field_beacon(url: &str, name: &str, value: &str) {
    if let Ok(form) = UrlSearchParams::new() {
        form.append(name, value);
        window()
            .navigator()
            .send_beacon_with_opt_url_search_params(url, Some(&form))
            .ok();
    }
}

/// Returns whether `public/fallback.js` has seen this bundle fail. The page is then a plain form.
pub fn has_failed() -> bool {
    document()
        .document_element()
        .is_some_and(|root| root.has_attribute("data-script-failed"))
}

pub fn by_id<T: JsCast>(id: &str) -> Option<T> {
    document().get_element_by_id(id)?.dyn_into().ok()
}

/// Replaces an element's content, unless this is what it was last given. Replacing it for nothing
/// would undo its translation, and take the focus from a button inside.
pub fn show_html(id: &str, html: &str) {
    const SHOWN: &str = "data-shown";
    if let Some(element) = document().get_element_by_id(id)
        && element.get_attribute(SHOWN).as_deref() != Some(html)
    {
        element.set_inner_html(html);
        element.set_attribute(SHOWN, html).ok();
    }
}

pub fn is_visible() -> bool {
    !document().hidden()
}

/// Returns the milliseconds since the page began to arrive, by a clock that is never set back.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the cast saturates"
)]
pub fn millis_since_arrival() -> u32 {
    let Some(performance) = window().performance() else {
        return 0;
    };
    let navigation = performance.get_entries_by_type("navigation").get(0);
    let arrival = navigation
        .dyn_ref()
        .map_or(0.0, PerformanceResourceTiming::response_start);
    (performance.now() - arrival) as u32
}

#[expect(
    clippy::cast_possible_truncation,
    reason = "the clock counts whole milliseconds"
)]
pub fn unix_millis() -> i64 {
    js_sys::Date::now() as i64
}

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "it is within range"
)]
pub fn random() -> u32 {
    (js_sys::Math::random() * f64::from(u32::MAX)) as u32
}

/// The browser's local storage. Where that is blocked or full, writes are dropped and the page
/// works on from memory.
pub struct LocalStorage(Option<Storage>);

impl LocalStorage {
    pub fn open() -> Self {
        Self(window().local_storage().ok().flatten())
    }

    /// Stores the value as JSON, and returns whether that worked.
    pub fn put(&self, key: &str, value: &impl Serialize) -> bool {
        let json = serde_json::to_string(value).ok();
        self.0
            .as_ref()
            .zip(json)
            .is_some_and(|(storage, json)| storage.set_item(key, &json).is_ok())
    }

    /// Returns each key that starts with `prefix`, with its value. Unreadable values are left out.
    pub fn entries_with_prefix<T: DeserializeOwned>(&self, prefix: &str) -> Vec<(String, T)> {
        let Some(storage) = &self.0 else {
            return Vec::new();
        };
        let keys =
            (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
        let read = |key: String| {
            let value = serde_json::from_str(&storage.get_item(&key).ok()??).ok()?;
            Some((key, value))
        };
        keys.filter(|key| key.starts_with(prefix))
            .filter_map(read)
            .collect()
    }

    pub fn remove(&self, key: &str) {
        if let Some(storage) = &self.0 {
            storage.remove_item(key).ok();
        }
    }
}

//! The browser's APIs, in the few shapes that the islands need.

use leptos::prelude::{document, window};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, PerformanceResourceTiming, RequestInit, Response, Storage};

/// A request that hangs is given up and sent again.
const TIMEOUT_MILLIS: u32 = 15_000;

/// `None` unless the server answered with success and the expected JSON.
pub async fn post<T: DeserializeOwned>(url: &str, body: &impl Serialize) -> Option<T> {
    let request = RequestInit::new();
    request.set_method("POST");
    request.set_body(&serde_json::to_string(body).ok()?.into());
    request.set_signal(Some(&AbortSignal::timeout_with_u32(TIMEOUT_MILLIS)));
    let answer = JsFuture::from(window().fetch_with_str_and_init(url, &request)).await.ok()?;
    let response = answer.dyn_into::<Response>().ok().filter(Response::ok)?;
    let text = JsFuture::from(response.text().ok()?).await.ok()?.as_string()?;
    serde_json::from_str(&text).ok()
}

/// A post that outlives the page. The browser may refuse it, and never tells of the answer.
pub fn post_in_passing(url: &str, body: &impl Serialize) {
    if let Ok(json) = serde_json::to_string(body) {
        window().navigator().send_beacon_with_opt_str(url, Some(&json)).ok();
    }
}

pub fn is_online() -> bool {
    window().navigator().on_line()
}

pub fn is_visible() -> bool {
    !document().hidden()
}

/// Milliseconds since the page began to arrive, by a clock that is never set back.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the cast saturates")]
pub fn millis_since_arrival() -> u32 {
    let Some(performance) = window().performance() else { return 0 };
    let navigation = performance.get_entries_by_type("navigation").get(0);
    let arrival = navigation.dyn_ref().map_or(0.0, PerformanceResourceTiming::response_start);
    (performance.now() - arrival) as u32
}

#[expect(clippy::cast_possible_truncation, reason = "the clock counts whole milliseconds")]
pub fn unix_millis() -> i64 {
    js_sys::Date::now() as i64
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it is within range")]
pub fn random() -> u32 {
    (js_sys::Math::random() * f64::from(u32::MAX)) as u32
}

/// The browser's local storage. Where that is blocked or full, writes are dropped and the page
/// works on from memory.
pub struct Shelf(Option<Storage>);

impl Shelf {
    pub fn open() -> Self {
        Self(window().local_storage().ok().flatten())
    }

    /// Whether the value was stored.
    pub fn put(&self, key: &str, value: &impl Serialize) -> bool {
        let json = serde_json::to_string(value).ok();
        self.0.as_ref().zip(json).is_some_and(|(shelf, json)| shelf.set_item(key, &json).is_ok())
    }

    /// Removes and returns everything whose key starts with `prefix`.
    pub fn take_all<T: DeserializeOwned>(&self, prefix: &str) -> Vec<T> {
        let Some(storage) = &self.0 else { return Vec::new() };
        let keys = (0..storage.length().unwrap_or(0)).filter_map(|at| storage.key(at).ok()?);
        let keys: Vec<_> = keys.filter(|key| key.starts_with(prefix)).collect();
        let take = |key: &String| {
            let json = storage.get_item(key).ok()??;
            storage.remove_item(key).ok();
            serde_json::from_str(&json).ok()
        };
        keys.iter().filter_map(take).collect()
    }
}

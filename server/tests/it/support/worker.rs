//! A worker who has consented.

use reqwest::Method;
use serde_json::json;
use tacit_domain::collect::draft::{SaveRequest, SaveResponse};

use super::prolific::STUDY_ID;
use super::{Browser, EIGHT_WORDS, Page};

/// Returns the Prolific link of the participant with this number.
pub fn link(slug: &str, number: usize) -> String {
    let ProlificIds {
        participant,
        submission,
    } = ids(number);
    format!("/s/{slug}?PROLIFIC_PID={participant}&STUDY_ID={STUDY_ID}&SESSION_ID={submission}")
}

/// Sends the consent form on this page, as a browser would.
pub async fn agree(browser: &Browser, form: &Page) -> Page {
    let action = &form.attributes("form[action]", "action")[0];
    browser.submit(action, form, &[("consent", "yes")]).await
}

pub struct ProlificIds {
    pub participant: String,
    pub submission: String,
}

/// Returns the ids of the participant with this number.
pub fn ids(number: usize) -> ProlificIds {
    ProlificIds {
        participant: format!("a{number:023x}"),
        submission: format!("b{number:023x}"),
    }
}

pub struct Worker {
    pub browser: Browser,
    /// This is their secret address.
    pub path: String,
    boxes: Vec<String>,
}

impl Worker {
    pub async fn consent(browser: Browser, link: &str) -> Self {
        let answer = browser.post(link, &[("consent", "yes")]).await;
        Self::after(browser, &answer).await
    }

    /// Takes up the work that this answer to a consent form leads to, with any cookie that it sets.
    pub async fn after(mut browser: Browser, answer: &Page) -> Self {
        if answer.headers.contains_key("set-cookie") {
            browser = browser.with_cookie_of(answer);
        }
        Self::at(browser, answer.location().to_owned()).await
    }

    /// Takes up the work at this secret address.
    pub async fn at(browser: Browser, path: String) -> Self {
        let boxes = browser.get(&path).await.attributes("textarea", "name");
        Self {
            browser,
            path,
            boxes,
        }
    }

    /// Opens their address, and follows it to wherever it leads now.
    pub async fn page(&self) -> Page {
        self.browser
            .follow(self.browser.get(&self.path).await)
            .await
    }

    /// Returns the text in each box of their page.
    pub async fn texts(&self) -> Vec<String> {
        self.page().await.texts("textarea")
    }

    /// Fills the boxes with `texts`, repeated as needed.
    pub async fn submit(&self, action: &str, texts: &[&str], more: &[(&str, &str)]) -> Page {
        let mut fields: Vec<_> = self
            .boxes
            .iter()
            .map(String::as_str)
            .zip(texts.iter().copied().cycle())
            .collect();
        fields.push(("action", action));
        fields.extend(more);
        self.browser.post(&self.path, &fields).await
    }

    /// Finishes with the same caption in every box, and returns the last page.
    pub async fn finish(&self) -> Page {
        self.browser
            .follow(self.submit("finish", &[EIGHT_WORDS], &[]).await)
            .await
    }

    /// Finishes as a page with scripts does, which reports that all the time since consent was active.
    pub async fn finish_without_a_break(&self) {
        self.finish_without_a_break_with(&[EIGHT_WORDS]).await;
    }

    pub async fn finish_without_a_break_with(&self, texts: &[&str]) {
        let report = json!({ "spans": [{ "start": 0, "end": u32::MAX }], "pasted": [] });
        self.submit("finish", texts, &[("report", &report.to_string())])
            .await;
    }

    pub async fn save_raw(&self, json: String) -> Page {
        Page::of(
            self.browser
                .request(Method::POST, &format!("{}/save", self.path))
                .body(json),
        )
        .await
    }

    pub async fn save(&self, request: &SaveRequest) -> SaveResponse {
        serde_json::from_str(
            &self
                .save_raw(serde_json::to_string(request).unwrap())
                .await
                .body,
        )
        .unwrap()
    }
}

//! A client for Prolific's API. It follows the published contract, and has not been run against the
//! live service.
//!
//! Reads are tried again after a 429, a 5xx or a timeout. Writes never are.

mod failure;
mod wire;

use std::collections::HashSet;
use std::time::Duration;

pub use failure::Failure;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use reqwest::{RequestBuilder, redirect, retry};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tacit_app::domain::ledger::Quote;
use tacit_app::domain::money::Money;
use tacit_app::domain::prolific::{ProlificId, Reported};
use url::{Host, Url};
pub use wire::Draft;

pub const API_URL: &str = "https://api.prolific.com/api/v1/";
pub const MAX_BONUS_LINES: usize = 200;
const MAX_APPROVALS: usize = 1_000;
const PAGE_SIZE: &str = "100";
const MAX_PAGES: usize = 20_000;
const READ_ATTEMPTS: u32 = 4;
const LONGEST_PAUSE: Duration = Duration::from_secs(20);

type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone, Copy, Debug)]
pub struct Patience {
    pub timeout: Duration,
    /// For the one call that a worker waits on.
    pub arrival_timeout: Duration,
    /// It doubles after each failed read.
    pub first_pause: Duration,
}

impl Default for Patience {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(30),
            arrival_timeout: Duration::from_secs(3),
            first_pause: Duration::from_millis(500),
        }
    }
}

/// It has no `Debug`, so that the token cannot reach a log.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: Url,
    token: String,
    patience: Patience,
}

impl Client {
    pub fn new(mut base: Url, token: &str, patience: Patience) -> anyhow::Result<Self> {
        let is_local = match base.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        anyhow::ensure!(
            base.scheme() == "https" || is_local,
            "Prolific’s URL must be https, since the token goes there"
        );
        base.set_path(&format!("{}/", base.path().trim_end_matches('/')));

        let token = token.trim().trim_start_matches("Token ").to_owned();
        let header =
            HeaderValue::from_str(&format!("Token {token}")).ok().filter(|_| !token.is_empty());
        let mut header =
            header.ok_or_else(|| anyhow::anyhow!("the Prolific token must be one line of text"))?;
        header.set_sensitive(true);
        let builder = reqwest::Client::builder()
            .default_headers([(AUTHORIZATION, header)].into_iter().collect())
            .user_agent(concat!("tacit/", env!("CARGO_PKG_VERSION")))
            .timeout(patience.timeout)
            // Each of these could send a pay call a second time.
            .redirect(redirect::Policy::none())
            .retry(retry::never())
            .pool_max_idle_per_host(0);
        let http = if is_local { builder.no_proxy() } else { builder }.build()?;
        Ok(Self { http, base, token, patience })
    }

    pub async fn check_token(&self) -> Result<()> {
        self.read::<Value>(self.url("users/me/")).await.map(drop)
    }

    pub async fn create_study(&self, draft: &Draft) -> Result<ProlificId> {
        let created: wire::Created = parse(&self.write("studies/", &draft.json()).await?)?;
        created.id.parse().map_err(|_| Failure::Unreadable)
    }

    pub async fn submissions(&self, study: &ProlificId) -> Result<Vec<Reported>> {
        let mut url = self.url("submissions/");
        url.query_pairs_mut().extend_pairs([
            ("study", study.as_str()),
            ("page", "1"),
            ("page_size", PAGE_SIZE),
        ]);
        let (mut reports, mut asked) = (Vec::new(), HashSet::new());
        while asked.len() < MAX_PAGES && asked.insert(url.clone()) {
            let page: wire::Page = match self.read(url.clone()).await {
                // A full last page may link to one past the end.
                Err(failure) if failure.is_not_found() && asked.len() > 1 => return Ok(reports),
                page => page?,
            };
            let next = page
                .next()
                .map(|href| url.join(href))
                .transpose()
                .map_err(|_| Failure::Unreadable)?;
            reports.extend(page.results.into_iter().filter_map(|row| row.reported(Some(study))));
            let Some(next) = next else { return Ok(reports) };
            // Only its query, so that the token goes to no other host. Without a study in it, the
            // list would be that of the whole account.
            let query = next.query_pairs().filter(|(name, _)| name != "study");
            url.query_pairs_mut().clear().append_pair("study", study.as_str()).extend_pairs(query);
        }
        Err(Failure::Unreadable)
    }

    /// Asks once, and not for long. `None` if Prolific knows no such submission.
    pub async fn arrival(&self, submission: &ProlificId) -> Result<Option<Reported>> {
        let request = self.http.get(self.url(&format!("submissions/{submission}/")));
        match self.send(request.timeout(self.patience.arrival_timeout)).await {
            Err(failure) if failure.is_not_found() => Ok(None),
            body => parse::<wire::Row>(&body?)?.reported(None).map(Some).ok_or(Failure::Unreadable),
        }
    }

    /// Prolific carries it out in the background.
    pub async fn approve(&self, submissions: &[&ProlificId]) -> Result<()> {
        for chunk in submissions.chunks(MAX_APPROVALS) {
            let ids: Vec<_> = chunk.iter().map(|id| id.as_str()).collect();
            self.write("submissions/bulk-approve/", &json!({ "submission_ids": ids })).await?;
        }
        Ok(())
    }

    /// Pays nothing. Also returns Prolific's sum without fees, if it gave one.
    pub async fn quote(&self, study: &ProlificId, lines: &str) -> Result<(Quote, Option<Money>)> {
        let request = json!({ "study_id": study.as_str(), "csv_bonuses": lines.trim_end() });
        let quoted: wire::Quoted =
            parse(&self.write("submissions/bonus-payments/", &request).await?)?;
        quoted.checked().ok_or(Failure::Unreadable)
    }

    /// **Calling this twice pays twice.**
    pub async fn pay(&self, quote: &Quote) -> Result<()> {
        self.write(&format!("bulk-bonus-payments/{}/pay/", quote.id), &json!({})).await.map(drop)
    }

    fn url(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}{path}", self.base.path()));
        url
    }

    async fn read<T: DeserializeOwned>(&self, url: Url) -> Result<T> {
        let mut attempt = 1;
        loop {
            match self.send(self.http.get(url.clone())).await {
                Err(failure) if failure.may_pass() && attempt < READ_ATTEMPTS => {
                    let pause = self.patience.first_pause * (1 << (attempt - 1));
                    tokio::time::sleep(pause.max(failure.retry_after()).min(LONGEST_PAUSE)).await;
                }
                body => return parse(&body?),
            }
            attempt += 1;
        }
    }

    async fn write(&self, path: &str, body: &Value) -> Result<String> {
        let request = self.http.post(self.url(path)).header(CONTENT_TYPE, "application/json");
        self.send(request.body(body.to_string())).await
    }

    async fn send(&self, request: RequestBuilder) -> Result<String> {
        let response = request.send().await?;
        let status = response.status();
        let retry_after =
            response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        // The status alone says whether a write was taken.
        let body = response.text().await.unwrap_or_default();
        if status.is_success() {
            return Ok(body);
        }
        let detail = failure::detail(&body.replace(&self.token, "[token]"));
        Err(Failure::Answered {
            status,
            detail,
            retry_after: Duration::from_secs(retry_after.unwrap_or(0)),
        })
    }
}

fn parse<T: DeserializeOwned>(body: &str) -> Result<T> {
    serde_json::from_str(body).map_err(|_| Failure::Unreadable)
}

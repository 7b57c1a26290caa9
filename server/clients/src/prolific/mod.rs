//! A client for Prolific's API. It follows the published contract, and has not been run against the
//! live service.
//!
//! Reads are tried again after a 429, a 5xx or a broken connection. Writes never are.

mod drafts;
mod failure;
mod requests;
mod responses;

use std::collections::HashSet;
use std::time::Duration;

pub use failure::Failure;
pub use requests::Offer;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue};
use reqwest::{Method, RequestBuilder, redirect};
pub use responses::QuotedBonuses;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tacit_domain::address::is_loopback;
use tacit_domain::pay::ledger::Quote;
use tacit_domain::prolific::{ProlificId, Reported};
use tacit_domain::study::listing::Listing;
use tacit_domain::words::truncate;
use url::Url;

use self::failure::MAX_ANSWER_MEGABYTES;
use self::requests::{BonusQuote, BulkApproval, PayBonuses, to_json};
use self::responses::Next;
use super::{http, retry};

pub const API_URL: &str = "https://api.prolific.com/api/v1/";
pub const MAX_BONUS_LINES: usize = 200;
pub const MAX_APPROVALS: usize = 1_000;
const PAGE_SIZE: &str = "100";
/// Prolific gives this many rows a page unless it is asked for more.
const DEFAULT_PAGE_SIZE: usize = 20;
const MAX_PAGES: usize = 20_000;
const MAX_SUBMISSIONS: usize = 1_000_000;
const READ_ATTEMPTS: usize = 4;
const LONGEST_PAUSE: Duration = Duration::from_secs(20);

type Result<T> = std::result::Result<T, Failure>;

/// How long Tacit waits for Prolific.
#[derive(Clone, Copy, Debug)]
pub struct Timeouts {
    /// This limits one call. A read is not tried again once it has taken this long in all.
    pub timeout: Duration,
    /// This limits all the calls of an action that can also do without Prolific.
    pub optional_timeout: Duration,
    /// This limits the one call that a worker waits on.
    pub arrival_timeout: Duration,
    /// The pause doubles after each failed read.
    pub first_pause: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(30),
            optional_timeout: Duration::from_secs(10),
            arrival_timeout: Duration::from_secs(3),
            first_pause: Duration::from_millis(500),
        }
    }
}

/// A client for one Prolific account. It has no `Debug`, so that the token cannot reach a log.
#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: Url,
    token: String,
    pub timeouts: Timeouts,
}

impl Client {
    pub fn new(mut base: Url, token: &str, timeouts: Timeouts) -> anyhow::Result<Self> {
        anyhow::ensure!(
            base.scheme() == "https" || is_loopback(&base),
            "Prolific’s URL must be https, since the token goes there"
        );
        base.set_path(&format!("{}/", base.path().trim_end_matches('/')));

        let token = token.trim().trim_start_matches("Token ").to_owned();
        let header = HeaderValue::from_str(&format!("Token {token}"))
            .ok()
            .filter(|_| !token.is_empty());
        let mut header =
            header.ok_or_else(|| anyhow::anyhow!("the Prolific token must be one line of text"))?;
        header.set_sensitive(true);
        let http = http::client_for(&base)
            .default_headers([(AUTHORIZATION, header)].into_iter().collect())
            .timeout(timeouts.timeout)
            // Each of these could send a pay call a second time.
            .redirect(redirect::Policy::none())
            .retry(reqwest::retry::never())
            .pool_max_idle_per_host(0)
            .build()?;
        Ok(Self {
            http,
            base,
            token,
            timeouts,
        })
    }

    pub async fn check_token(&self) -> Result<()> {
        self.read::<Value>(self.url("users/me/")).await.map(drop)
    }

    /// Reads what a study offers on Prolific. Returns `None` if the token's account has no such
    /// study.
    pub async fn listing(&self, id: &ProlificId) -> Result<Option<Listing>> {
        let Some(study) = self
            .find::<responses::Study>(&format!("studies/{id}/"))
            .await?
        else {
            return Ok(None);
        };
        // The pages say when the currency is unknown, and the reward is worth having without it.
        let currency = self.currency(&study).await.unwrap_or_default();
        Ok(Some(study.listing(id, currency)))
    }

    /// Pauses a study if it is taking participants, and tells whether it did. Prolific pauses no other.
    pub async fn pause(&self, id: &ProlificId) -> Result<bool> {
        let study = self
            .find::<responses::Study>(&format!("studies/{id}/"))
            .await?;
        if study.is_none_or(|study| study.status != "ACTIVE") {
            return Ok(false);
        }
        self.write(
            &format!("studies/{id}/transition/"),
            serde_json::json!({ "action": "PAUSE" }),
        )
        .await?;
        Ok(true)
    }

    /// Reads the currency of the workspace of a study's project, since a study has none of its own.
    async fn currency(&self, study: &responses::Study) -> Result<Option<String>> {
        let workspace = match (&study.workspace, &study.project) {
            (None, Some(project)) if responses::is_safe_in_url(project) => {
                let project = self
                    .find::<responses::Project>(&format!("projects/{project}/"))
                    .await?;
                project.and_then(|project| project.workspace)
            }
            (workspace, _) => workspace.clone(),
        };
        match workspace.filter(|id| responses::is_safe_in_url(id)) {
            Some(workspace) => self.currency_of_workspace(&workspace).await,
            None => Ok(None),
        }
    }

    async fn currency_of_workspace(&self, workspace: &str) -> Result<Option<String>> {
        let balance = self
            .find::<responses::WorkspaceBalance>(&format!("workspaces/{workspace}/balance/"))
            .await?;
        let code = balance.and_then(|balance| balance.currency_code);
        Ok(code
            .filter(|code| responses::is_safe_in_url(code))
            .map(|code| code.to_uppercase()))
    }

    /// Reads every page of the study's list, or fails. It never returns a part of the list.
    pub async fn submissions(&self, study: &ProlificId) -> Result<Vec<Reported>> {
        let numbered = |number: usize| format!("page={number}&page_size={PAGE_SIZE}");
        let mut query = numbered(1);
        let mut ids = HashSet::new();
        let mut reports = Vec::new();
        for number in 1..=MAX_PAGES {
            let page: responses::Page<responses::Row> =
                match self.read(self.page_url(study, &query)).await {
                    // A full last page may link to one past the end.
                    Err(failure) if failure.is_not_found() && number > 1 => return Ok(reports),
                    page => page?,
                };
            let next = match page.next() {
                // Only the link's query is used, so that the token goes to no other host.
                Next::At(href) => Some(
                    href.split_once('?')
                        .ok_or(Failure::Unreadable)?
                        .1
                        .to_owned(),
                ),
                Next::NotSaid => Some(numbered(number + 1)),
                Next::None => None,
            };
            if page.results.is_empty() {
                return Ok(reports);
            }
            let new_rows: Vec<_> = page
                .results
                .into_iter()
                .filter(|row| ids.insert(truncate(&row.id, 64).to_owned()))
                .collect();
            if ids.len() > MAX_SUBMISSIONS {
                return Err(Failure::EndlessList);
            }
            if new_rows.is_empty() && next.is_some() {
                // The pages go round in a circle. Only a list of less than one page is surely whole.
                return if ids.len() < DEFAULT_PAGE_SIZE {
                    Ok(reports)
                } else {
                    Err(Failure::Unreadable)
                };
            }
            reports.extend(
                new_rows
                    .into_iter()
                    .filter_map(|row| row.reported(Some(study))),
            );
            let Some(next) = next else { return Ok(reports) };
            query = next;
        }
        Err(Failure::EndlessList)
    }

    /// Returns the address of one page of submissions. Without the study in its query, the list
    /// would be that of the whole account.
    fn page_url(&self, study: &ProlificId, query: &str) -> Url {
        let others = form_urlencoded::parse(query.as_bytes()).filter(|(name, _)| name != "study");
        let mut url = self.url("submissions/");
        url.query_pairs_mut()
            .append_pair("study", study.as_str())
            .extend_pairs(others);
        url
    }

    /// Reads one submission, which alone is sure to list its bonuses. Returns `None` if Prolific
    /// knows no such submission.
    pub async fn submission(&self, id: &ProlificId) -> Result<Option<Reported>> {
        let row = self
            .find::<responses::Row>(&format!("submissions/{id}/"))
            .await?;
        row.map(|row| row.reported(None).ok_or(Failure::Unreadable))
            .transpose()
    }

    /// Reads the submission of a worker who is waiting, so it asks once and not for long.
    pub async fn arrival(&self, submission: &ProlificId) -> Result<Option<Reported>> {
        let request = self
            .http
            .get(self.url(&format!("submissions/{submission}/")));
        match self
            .send(request.timeout(self.timeouts.arrival_timeout))
            .await
        {
            Err(failure) if failure.is_denial() => Ok(None),
            body => parse::<responses::Row>(&body?)?
                .reported(None)
                .map(Some)
                .ok_or(Failure::Unreadable),
        }
    }

    /// Asks to approve up to [`MAX_APPROVALS`] submissions. Prolific only queues their approval.
    pub async fn approve(&self, submissions: &[&ProlificId]) -> Result<()> {
        let submission_ids = submissions.iter().map(|id| id.as_str()).collect();
        let request = to_json(&BulkApproval { submission_ids });
        self.write("submissions/bulk-approve/", request)
            .await
            .map(drop)
    }

    /// Asks what these lines of `id,amount` would cost. It pays nothing.
    pub async fn quote(&self, study: &ProlificId, lines: &str) -> Result<QuotedBonuses> {
        let request = to_json(&BonusQuote {
            study_id: study.as_str(),
            csv_bonuses: lines.trim_end(),
        });
        let quoted: responses::Quoted =
            parse(&self.write("submissions/bonus-payments/", request).await?)?;
        quoted.checked().ok_or(Failure::Unreadable)
    }

    /// Pays the quoted bonuses. **Calling this twice pays twice.**
    pub async fn pay(&self, quote: &Quote) -> Result<()> {
        let path = format!("bulk-bonus-payments/{}/pay/", quote.id);
        self.write(&path, to_json(&PayBonuses {})).await.map(drop)
    }

    fn url(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}{path}", self.base.path()));
        url
    }

    /// Reads one thing. Returns `None` if the token's account has no such thing.
    async fn find<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        match self.read(self.url(path)).await {
            Err(failure) if failure.is_denial() => Ok(None),
            found => found.map(Some),
        }
    }

    async fn read<T: DeserializeOwned>(&self, url: Url) -> Result<T> {
        parse(&self.read_text(url).await?)
    }

    /// Makes a GET request, and tries again after a failure that may pass.
    async fn read_text(&self, url: Url) -> Result<String> {
        let retries = retry::Policy {
            attempts: READ_ATTEMPTS,
            first_pause: self.timeouts.first_pause,
            longest_pause: LONGEST_PAUSE,
            deadline: self.timeouts.timeout,
        };
        retries.run(|| self.send(self.http.get(url.clone()))).await
    }

    /// Makes a POST request, once.
    async fn write(&self, path: &str, body: Value) -> Result<String> {
        self.send_json(Method::POST, path, body).await
    }

    async fn send_json(&self, method: Method, path: &str, body: Value) -> Result<String> {
        let request = self.http.request(method, self.url(path));
        let request = request.header(CONTENT_TYPE, "application/json");
        match self.send(request.body(body.to_string())).await {
            // The status has said that the write was taken.
            Err(Failure::TooLong) => Ok(String::new()),
            answer => answer,
        }
    }

    /// Sends a request once, and returns the body of a successful answer.
    async fn send(&self, request: RequestBuilder) -> Result<String> {
        let mut response = request.send().await?;
        let status = response.status();
        let retry_after = retry::retry_after(response.headers());
        let body = match http::read_body(&mut response, MAX_ANSWER_MEGABYTES * 1_000_000).await {
            Ok(None) if status.is_success() => return Err(Failure::TooLong),
            // The status alone says whether a write was taken.
            body => body.ok().flatten().unwrap_or_default(),
        };
        let body = String::from_utf8_lossy(&body).into_owned();
        if status.is_success() {
            return Ok(body);
        }
        let detail = failure::detail(&body.replace(&self.token, "[token]"));
        Err(Failure::Answered {
            status,
            detail,
            retry_after,
        })
    }
}

fn parse<T: DeserializeOwned>(body: &str) -> Result<T> {
    serde_json::from_str(body).map_err(|_| Failure::Unreadable)
}

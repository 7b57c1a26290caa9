//! A stand-in for Prolific's API, with its paging, its units and its faults.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tacit_clients::prolific::{Client, Timeouts};
use tacit_domain::money::Money;
use tokio::net::TcpListener;

use super::{CODE, ProlificIds, ids};

pub const TOKEN: &str = "secret-token";
pub const STUDY_ID: &str = "c00000000000000000000000";

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// Answers with this status, and does nothing.
    Refuse(u16),
    /// Does the work, and answers 502.
    ActAndFail,
    /// Does the work, and never answers.
    ActAndHang,
    /// Does the work, and answers after this long.
    ActAndDelay(Duration),
    /// Does the work, and answers with 200 MB of a body that never ends.
    ActAndNeverEnd,
}

#[derive(Default)]
pub struct Submission {
    pub participant: String,
    pub status: &'static str,
    /// These are in cents. A bonus is paid at once, but shows only after [`Account::show_bonuses`].
    pub paid: Vec<u64>,
    shown: usize,
    /// The child study that it belongs to, in a study with quotas.
    pub child_study: Option<&'static str>,
}

/// All that the stand-in holds for the researcher's account, and how it is to misbehave.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a separate switch")]
pub struct Account {
    /// The one study, as `GET studies/{id}/` gives it.
    pub study: Value,
    pub currency: &'static str,
    pub has_second_project: bool,
    /// Leaves `_links` out of a list.
    pub omits_links: bool,
    /// Leaves `bonus_payments` out of a single submission too.
    pub omits_bonuses: bool,
    /// An approval shows only after [`Account::show_approvals`].
    queued_approvals: Vec<String>,
    pub submissions: BTreeMap<String, Submission>,
    pub drafts: Vec<Value>,
    /// Each fault hits the next request whose method and path hold its text.
    pub faults: VecDeque<(&'static str, Fault)>,
    pub requests: Vec<String>,
    /// Each write is here as its method, its path and its exact body.
    pub writes: Vec<String>,
    /// Reads the amounts in bonus lines as if they were a hundred times larger.
    pub misreads_units: bool,
    quotes: Vec<Vec<BonusLine>>,
}

#[derive(Clone)]
pub struct StandIn {
    pub url: String,
    account: Arc<Mutex<Account>>,
}

impl StandIn {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let stand_in = Self {
            url: format!("http://{}/api/v1", listener.local_addr().unwrap()),
            account: Arc::default(),
        };
        stand_in.account().currency = "USD";
        stand_in.account().study = json!({
            "id": STUDY_ID, "name": "Photos", "status": "ACTIVE", "project": "project", "reward": 250,
            "total_available_places": 300, "estimated_completion_time": 10,
            "completion_codes": [{ "code": CODE }],
        });
        tokio::spawn(
            axum::serve(
                listener,
                Router::new().fallback(answer).with_state(stand_in.clone()),
            )
            .into_future(),
        );
        stand_in
    }

    pub fn client(&self) -> Client {
        let timeout = Duration::from_secs(2);
        let timeouts = Timeouts {
            timeout,
            optional_timeout: timeout / 2,
            arrival_timeout: timeout,
            first_pause: Duration::from_millis(1),
        };
        Client::new(self.url.parse().unwrap(), TOKEN, timeouts).unwrap()
    }

    pub fn account(&self) -> MutexGuard<'_, Account> {
        self.account.lock().unwrap()
    }

    /// Lists the participant with this number under this status.
    pub fn set(&self, number: usize, status: &'static str) {
        let ProlificIds {
            participant,
            submission: id,
        } = ids(number);
        self.account()
            .submissions
            .entry(id)
            .or_insert(Submission {
                participant,
                ..Submission::default()
            })
            .status = status;
    }

    /// Has the next request whose method and path hold this text fail.
    pub fn fail(&self, request: &'static str, fault: Fault) {
        self.account().faults.push_back((request, fault));
    }

    /// Returns the cents that the participant with this number has been paid in bonuses.
    pub fn paid(&self, number: usize) -> u64 {
        self.account().submissions[&ids(number).submission]
            .paid
            .iter()
            .sum()
    }

    /// Counts the requests whose method and path hold this text.
    pub fn calls(&self, request: &str) -> usize {
        self.account()
            .requests
            .iter()
            .filter(|made| made.contains(request))
            .count()
    }
}

async fn answer(
    State(stand_in): State<StandIn>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    if headers["authorization"] != format!("Token {TOKEN}") {
        return error(401, &format!("{:?} is no token", headers["authorization"]));
    }
    let request = format!("{method} {}", uri.path().trim_start_matches("/api/v1/"));
    let (fault, response) = {
        let mut account = stand_in.account();
        account.requests.push(request.clone());
        if method != Method::GET {
            account.writes.push(format!("{request} {body}"));
        }
        let at = account
            .faults
            .iter()
            .position(|(text, _)| request.contains(text));
        let fault = at
            .and_then(|at| account.faults.remove(at))
            .map(|(_, fault)| fault);
        if let Some(Fault::Refuse(status)) = fault {
            return error(status, "Not now");
        }
        (
            fault,
            account.act(
                &request,
                uri.query().unwrap_or_default(),
                &serde_json::from_str(&body).unwrap_or_default(),
            ),
        )
    };
    match fault {
        Some(Fault::ActAndHang) => std::future::pending().await,
        Some(Fault::ActAndDelay(delay)) => {
            tokio::time::sleep(delay).await;
            response
        }
        Some(Fault::ActAndNeverEnd) => {
            let spaces = stream::repeat(Bytes::from(vec![b' '; 1_000_000])).take(200);
            let endless = spaces.chain(stream::pending()).map(std::io::Result::Ok);
            response.map(|_| Body::from_stream(endless))
        }
        Some(_) => (StatusCode::BAD_GATEWAY, "<html>Bad gateway</html>").into_response(),
        None => response,
    }
}

fn error(status: u16, detail: &str) -> Response {
    (
        StatusCode::from_u16(status).unwrap(),
        Json(json!({ "error": { "status": status, "detail": detail } })),
    )
        .into_response()
}

#[derive(Clone)]
struct BonusLine {
    id: String,
    cents: u64,
}

/// Reads lines of `id,amount`.
fn lines(text: &str) -> Vec<BonusLine> {
    let line = |(id, amount): (&str, &str)| BonusLine {
        id: id.to_owned(),
        cents: Money::parse_total(amount).unwrap().0,
    };
    text.lines()
        .map(|text| line(text.split_once(',').unwrap()))
        .collect()
}

impl Account {
    /// Lets the API show every bonus that has been paid.
    pub fn show_bonuses(&mut self) {
        for submission in self.submissions.values_mut() {
            submission.shown = submission.paid.len();
        }
    }

    /// Carries out the approvals that were queued.
    pub fn show_approvals(&mut self) {
        for id in self.queued_approvals.drain(..) {
            self.submissions.get_mut(&id).unwrap().status = "APPROVED";
        }
    }

    /// Pays lines as Prolific does when someone pastes them into its bulk bonus box.
    pub fn paste(&mut self, text: &str) {
        self.pay(lines(text));
    }

    fn pay(&mut self, lines: Vec<BonusLine>) {
        for BonusLine { id, cents } in lines {
            self.submissions.get_mut(&id).unwrap().paid.push(cents);
        }
    }

    /// Carries out a request, and returns the answer.
    fn act(&mut self, request: &str, query: &str, body: &Value) -> Response {
        match request.split([' ', '/']).collect::<Vec<_>>()[..] {
            ["GET", "users", "me", ""] => Json(json!({ "id": "me" })).into_response(),
            ["GET", "submissions", ""] => self.list(query),
            ["GET", "submissions", id, ""] => self.single(id),
            ["GET", "studies", STUDY_ID, ""] => Json(self.study.clone()).into_response(),
            // A list has a study's short form, without its address and its codes.
            ["GET", "studies", ""] => {
                let short = ["id", "name", "internal_name", "status", "reward"]
                    .map(|name| (name, self.study[name].clone()));
                Json(json!({ "results": [BTreeMap::from(short)] })).into_response()
            }
            ["GET", "workspaces", ""] => {
                Json(json!({ "results": [{ "id": "workspace", "title": "Lab" }] })).into_response()
            }
            ["GET", "workspaces", "workspace", "projects", ""] => {
                let mut projects = vec![json!({ "id": "project", "title": "Oldest" })];
                if self.has_second_project {
                    projects.push(json!({ "id": "second", "title": "Grant" }));
                }
                Json(json!({ "results": projects })).into_response()
            }
            ["GET", "projects", "project" | "second", ""] => {
                Json(json!({ "workspace": "workspace" })).into_response()
            }
            ["GET", "workspaces", "workspace", "balance", ""] => {
                Json(json!({ "currency_code": self.currency })).into_response()
            }
            ["POST", "studies", ""] => {
                self.drafts.push(body.clone());
                self.study["status"] = "UNPUBLISHED".into();
                (StatusCode::CREATED, self.update_study(body)).into_response()
            }
            ["PATCH", "studies", STUDY_ID, ""] if self.study["status"] == "UNPUBLISHED" => {
                self.update_study(body)
            }
            ["PATCH", "studies", STUDY_ID, ""] => error(400, "A published study cannot be changed"),
            ["POST", "studies", STUDY_ID, "transition", ""]
                if body["action"] == "PAUSE" && self.study["status"] == "ACTIVE" =>
            {
                self.update_study(&json!({ "status": "PAUSED" }))
            }
            ["POST", "studies", STUDY_ID, "transition", ""] => {
                error(400, "The study cannot make that transition")
            }
            ["POST", "submissions", "bulk-approve", ""] => {
                for id in body["submission_ids"].as_array().unwrap() {
                    let id = id.as_str().unwrap();
                    match self.submissions.get(id) {
                        Some(listed) if listed.status == "AWAITING REVIEW" => {
                            self.queued_approvals.push(id.into());
                        }
                        _ => return error(400, "It cannot be approved"),
                    }
                }
                Json("The request to bulk approve has been made").into_response()
            }
            ["POST", "submissions", "bonus-payments", ""] => self.quote(body),
            ["POST", "bulk-bonus-payments", id, "pay", ""] => {
                self.pay(self.quotes[id.parse::<usize>().unwrap()].clone());
                StatusCode::ACCEPTED.into_response()
            }
            _ => error(404, "No such call"),
        }
    }

    fn single(&self, id: &str) -> Response {
        let Some(submission) = self.submissions.get(id) else {
            return error(404, "Not found");
        };
        Json(json!({
            "id": id,
            "participant": submission.participant,
            "study_id": submission.child_study.unwrap_or(STUDY_ID),
            "parent_study_id": submission.child_study.map(|_| STUDY_ID),
            "status": submission.status,
            "bonus_payments": (!self.omits_bonuses).then(|| &submission.paid[..submission.shown]),
        }))
        .into_response()
    }

    fn update_study(&mut self, changes: &Value) -> Response {
        for (name, value) in changes.as_object().unwrap() {
            self.study[name] = value.clone();
        }
        Json(self.study.clone()).into_response()
    }

    /// Answers with a page of submissions. It gives 20 a page whatever is asked, and a full page
    /// always links to another. It leaves the bonuses out, which the spec promises only on a single
    /// submission.
    fn list(&self, query: &str) -> Response {
        let query: BTreeMap<_, _> = form_urlencoded::parse(query.as_bytes())
            .into_owned()
            .collect();
        let page: usize = query["page"].parse().unwrap();
        let row = |(id, listed): (&String, &Submission)| json!({ "id": id, "participant_id": listed.participant, "status": listed.status, "study_code": CODE, "time_taken": null });
        let rows: Vec<_> = self
            .submissions
            .iter()
            .skip(20 * (page - 1))
            .take(20)
            .map(row)
            .collect();
        if query["study"] != STUDY_ID || (rows.is_empty() && page > 1) {
            return error(404, "Not found");
        }
        if self.omits_links {
            return Json(json!({ "results": rows })).into_response();
        }
        // The link names another host, which the token must not be sent to.
        let next = (rows.len() == 20).then(|| {
            format!(
                "https://prolific.invalid/api/v1/submissions/?page={}",
                page + 1
            )
        });
        Json(json!({ "results": rows, "_links": { "next": { "href": next } } })).into_response()
    }

    fn quote(&mut self, body: &Value) -> Response {
        let mut lines = lines(body["csv_bonuses"].as_str().unwrap());
        if lines.len() > 200 || body["study_id"] != STUDY_ID {
            return error(400, "Bad request");
        }
        for BonusLine { cents, .. } in lines.iter_mut().filter(|_| self.misreads_units) {
            *cents *= 100;
        }
        let amount =
            f64::from(u32::try_from(lines.iter().map(|line| line.cents).sum::<u64>()).unwrap());
        self.quotes.push(lines);
        let quote = json!({ "id": (self.quotes.len() - 1).to_string(), "amount": amount, "fees": amount / 3.0, "vat": 0.0, "total_amount": amount * 4.0 / 3.0 });
        (StatusCode::CREATED, Json(quote)).into_response()
    }
}

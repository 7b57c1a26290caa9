//! The JSON of Prolific's API, with its units.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tacit_domain::money::Money;
use tacit_domain::parse;
use tacit_domain::pay::ledger::Quote;
use tacit_domain::prolific::{ProlificId, ProlificStatus, Reported};
use tacit_domain::study::Settings;
use tacit_domain::study::listing::Listing;

pub(crate) const CODES: &str = "completion_codes";

/// What a study offers to workers, as it is to stand on Prolific.
pub struct Offer<'a> {
    pub settings: &'a Settings,
    pub places: usize,
}

impl Offer<'_> {
    /// `url` is the link that workers follow.
    pub(crate) fn new_study(&self, url: &str) -> Value {
        let mut study = self.terms();
        study["internal_name"] = self.settings.slug.as_str().into();
        study["external_study_url"] = url.into();
        study["prolific_id_option"] = "url_parameters".into();
        study
    }

    /// Returns the terms that differ from those `last_sent`, so that whatever the researcher has set
    /// on Prolific stays until the study changes that very term.
    pub(crate) fn changes(&self, last_sent: Option<&Value>, draft: &Listing) -> Map<String, Value> {
        let Value::Object(mut changes) = self.terms() else {
            return Map::new();
        };
        changes.retain(|name, term| match name.as_str() {
            // Nobody means to offer less than the study promises.
            "reward" if draft.reward < self.settings.terms.base() => true,
            CODES if draft.missing_code(self.settings).is_none() => false,
            _ => last_sent.is_some_and(|sent| sent[name] != *term),
        });
        changes
    }

    /// Prolific replaces the list of codes whole, so this keeps all in the `draft` but those that
    /// Tacit `last_sent` and no longer gives out.
    pub(crate) fn merged_codes(&self, last_sent: Option<&Value>, draft: &Value) -> Value {
        let entries = |study: &Value| study[CODES].as_array().cloned().unwrap_or_default();
        let holds =
            |list: &[Value], entry: &Value| list.iter().any(|own| own["code"] == entry["code"]);
        let wanted = self.codes();
        let sent = last_sent.map(entries).unwrap_or_default();
        let mut kept = entries(draft);
        kept.retain(|entry| holds(&wanted, entry) || !holds(&sent, entry));
        wanted
            .iter()
            .filter(|entry| !holds(&kept, entry))
            .chain(&kept)
            .cloned()
            .collect()
    }

    pub fn terms(&self) -> Value {
        let photos = self.settings.images_per_worker;
        let terms = self.settings.terms;
        let minutes = terms.listed_minutes();
        // Prolific's least, or else time enough to earn the whole bonus without timing out.
        let least = 2 + 2 * minutes + (4 * minutes).isqrt() + 1;
        let paid_for = minutes
            + (60 * terms.bonus_cap.0)
                .checked_div(terms.hourly_rate.0)
                .unwrap_or(0);
        json!({
            "name": self.settings.title,
            "description": format!("You will look at up to {photos} photos and write a description of each."),
            "total_available_places": self.places,
            "estimated_completion_time": minutes,
            "maximum_allowed_time": least.max(paid_for.min(4 * least)),
            "reward": terms.base().0,
            CODES: self.codes(),
        })
    }

    fn codes(&self) -> Vec<Value> {
        let review = json!({ "action": "MANUALLY_REVIEW" });
        let give_back = json!({ "action": "REQUEST_RETURN", "return_reason": "You did not consent to take part." });
        let codes = [
            (&self.settings.completion_code, "COMPLETED", review),
            (&self.settings.no_consent_code, "NO_CONSENT", give_back),
        ];
        let codes = codes.into_iter().filter_map(|(code, kind, action)| {
            Some(json!({ "code": code.as_ref()?.to_string(), "code_type": kind, "actions": [action] }))
        });
        codes.collect()
    }
}

#[derive(Deserialize)]
pub(crate) struct Created {
    pub id: String,
}

#[derive(Deserialize)]
pub(crate) struct Study {
    status: String,
    reward: f64,
    total_available_places: usize,
    completion_codes: Option<Vec<Code>>,
    pub project: Option<String>,
    pub workspace: Option<String>,
}

#[derive(Deserialize)]
struct Code {
    code: Option<String>,
}

impl Study {
    pub fn listing(self, id: &ProlificId, currency: Option<String>) -> Listing {
        let codes = self.completion_codes.into_iter().flatten();
        Listing {
            id: id.clone(),
            is_draft: self.status == "UNPUBLISHED",
            reward: cents(self.reward),
            places: self.total_available_places,
            codes: codes.filter_map(|entry| entry.code?.parse().ok()).collect(),
            currency,
        }
    }
}

#[derive(Deserialize)]
pub(crate) struct Project {
    pub workspace: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct WorkspaceBalance {
    pub currency_code: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Page {
    pub results: Vec<Row>,
    #[serde(default, rename = "_links")]
    links: Value,
}

/// What a page says about the one after it.
pub(crate) enum Next<'a> {
    At(&'a str),
    None,
    NotSaid,
}

impl Page {
    pub fn next(&self) -> Next<'_> {
        match self.links.get("next") {
            Some(next) => next["href"].as_str().map_or(Next::None, Next::At),
            None => Next::NotSaid,
        }
    }
}

/// A submission. A list names some of its fields in one way, and a single one in another.
#[derive(Deserialize)]
pub(crate) struct Row {
    pub id: String,
    participant_id: Option<String>,
    participant: Option<String>,
    study_id: Option<String>,
    parent_study_id: Option<String>,
    status: String,
    study_code: Option<String>,
    entered_code: Option<String>,
    time_taken: Option<f64>,
    bonus_payments: Option<Vec<f64>>,
}

impl Row {
    /// `None` for a preview, whose ids have another shape.
    pub fn reported(self, study: Option<&ProlificId>) -> Option<Reported> {
        let code = self.study_code.or(self.entered_code);
        Some(Reported {
            submission: self.id.parse().ok()?,
            participant: self.participant_id.or(self.participant)?.parse().ok()?,
            study: study.cloned().or_else(|| self.study_id?.parse().ok()),
            parent_study: self.parent_study_id.and_then(|id| id.parse().ok()),
            status: ProlificStatus::named(&self.status),
            code: code.and_then(|code| parse::line(&code, 100).ok()),
            time: self
                .time_taken
                .and_then(|seconds| Duration::try_from_secs_f64(seconds.round()).ok()),
            bonus: self
                .bonus_payments
                .map(|payments| payments.into_iter().map(cents).sum()),
        })
    }
}

#[derive(Deserialize)]
pub(crate) struct Quoted {
    id: String,
    total_amount: f64,
    amount: Option<f64>,
}

impl Quoted {
    /// `None` if its id could not stand in an address.
    pub fn checked(self) -> Option<(Quote, Option<Money>)> {
        is_plain(&self.id).then(|| {
            (
                Quote {
                    id: self.id,
                    total: cents(self.total_amount),
                },
                self.amount.map(cents),
            )
        })
    }
}

/// Whether an id from Prolific can stand in an address as it is.
pub(crate) fn is_plain(id: &str) -> bool {
    !id.is_empty()
        && id
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the cast saturates"
)]
fn cents(amount: f64) -> Money {
    Money(amount.round() as u64)
}

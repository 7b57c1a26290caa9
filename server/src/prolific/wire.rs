//! The JSON of Prolific's API, with its units.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tacit_app::domain::ledger::Quote;
use tacit_app::domain::money::Money;
use tacit_app::domain::parse;
use tacit_app::domain::prolific::{OnProlific, ProlificId, ProlificStatus, Reported};
use tacit_app::domain::study::Settings;

/// A study as it is to be made on Prolific.
pub struct Draft {
    pub settings: Settings,
    pub url: String,
    pub places: usize,
}

impl Draft {
    pub(super) fn json(&self) -> Value {
        let Settings {
            title,
            slug,
            terms,
            completion_code,
            no_consent_code,
            images_per_worker,
            ..
        } = &self.settings;
        let minutes = terms.estimate.as_secs().div_ceil(60);
        // Prolific's least, or else time enough to earn the whole bonus without timing out.
        let least = 2 + 2 * minutes + (4 * minutes).isqrt() + 1;
        let paid_for =
            minutes + (60 * terms.bonus_cap.0).checked_div(terms.hourly_rate.0).unwrap_or(0);
        let codes = [
            (completion_code, "COMPLETED", "MANUALLY_REVIEW"),
            (no_consent_code, "NO_CONSENT", "REQUEST_RETURN"),
        ];
        let codes = codes.into_iter().filter_map(|(code, kind, action)| {
            let mut action = json!({ "action": action });
            if kind == "NO_CONSENT" {
                action["return_reason"] = "You did not consent to take part.".into();
            }
            Some(json!({ "code": code.as_ref()?.to_string(), "code_type": kind, "actions": [action] }))
        });
        json!({
            "name": title,
            "internal_name": slug.as_str(),
            "description": format!("You will look at up to {images_per_worker} photos and write a description of each."),
            "external_study_url": self.url,
            "prolific_id_option": "url_parameters",
            "total_available_places": self.places,
            "estimated_completion_time": minutes,
            "maximum_allowed_time": least.max(paid_for.min(4 * least)),
            "reward": terms.base().0,
            "completion_codes": codes.collect::<Vec<_>>(),
        })
    }
}

#[derive(Deserialize)]
pub(super) struct Created {
    pub id: String,
}

#[derive(Deserialize)]
pub(super) struct Page {
    pub results: Vec<Row>,
    #[serde(default, rename = "_links")]
    links: Value,
}

impl Page {
    pub fn next(&self) -> Option<&str> {
        self.links["next"]["href"].as_str()
    }
}

/// A submission. A list names some of its fields in one way, and a single one in another.
#[derive(Deserialize)]
pub(super) struct Row {
    id: String,
    participant_id: Option<String>,
    participant: Option<String>,
    study_id: Option<String>,
    status: String,
    study_code: Option<String>,
    entered_code: Option<String>,
    time_taken: Option<f64>,
    bonus_payments: Option<Vec<f64>>,
}

impl Row {
    /// `None` for a preview, whose ids have another shape.
    pub fn reported(self, study: Option<&ProlificId>) -> Option<Reported> {
        let view = OnProlific {
            status: Some(ProlificStatus::named(&self.status).unwrap_or(ProlificStatus::Unknown)),
            code: self
                .study_code
                .or(self.entered_code)
                .and_then(|code| parse::line(&code, 100).ok()),
            time: self
                .time_taken
                .and_then(|seconds| Duration::try_from_secs_f64(seconds.round()).ok()),
            bonus: self.bonus_payments.into_iter().flatten().map(cents).sum(),
        };
        Some(Reported {
            submission: self.id.parse().ok()?,
            participant: self.participant_id.or(self.participant)?.parse().ok()?,
            study: study.cloned().or_else(|| self.study_id?.parse().ok()),
            view,
        })
    }
}

#[derive(Deserialize)]
pub(super) struct Quoted {
    id: String,
    total_amount: f64,
    amount: Option<f64>,
}

impl Quoted {
    /// `None` if its id could not stand in an address.
    pub fn checked(self) -> Option<(Quote, Option<Money>)> {
        let is_plain = !self.id.is_empty()
            && self.id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        is_plain.then(|| {
            (Quote { id: self.id, total: cents(self.total_amount) }, self.amount.map(cents))
        })
    }
}

#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the cast saturates")]
fn cents(amount: f64) -> Money {
    Money(amount.round() as u64)
}

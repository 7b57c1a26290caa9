//! The JSON that Prolific's API answers with, in its units.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use tacit_domain::money::Money;
use tacit_domain::parse;
use tacit_domain::pay::ledger::Quote;
use tacit_domain::prolific::{ProlificId, ProlificStatus, Reported};
use tacit_domain::study::listing::Listing;

#[derive(Deserialize)]
pub(crate) struct Created {
    pub id: String,
}

#[derive(Deserialize)]
pub(crate) struct Study {
    pub status: String,
    reward: f64,
    total_available_places: usize,
    completion_codes: Option<Vec<Code>>,
    pub external_study_url: Option<String>,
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

/// A study as a list gives it.
#[derive(Deserialize)]
pub(crate) struct ShortStudy {
    pub id: String,
    pub name: Option<String>,
    pub internal_name: Option<String>,
    pub status: Option<String>,
}

/// A workspace or a project, as a list gives it.
#[derive(Deserialize)]
pub(crate) struct Titled {
    pub id: String,
    pub title: String,
}

#[derive(Deserialize)]
pub(crate) struct WorkspaceBalance {
    pub currency_code: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Page<T> {
    pub results: Vec<T>,
    #[serde(default, rename = "_links")]
    links: Value,
}

/// What a page says about the one after it.
pub(crate) enum Next<'a> {
    At(&'a str),
    None,
    NotSaid,
}

impl<T> Page<T> {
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
    /// Converts the row. Returns `None` for a preview, whose ids have another shape.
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

/// Prolific's price for a list of bonuses.
pub struct QuotedBonuses {
    pub quote: Quote,
    /// This is the sum without fees, if Prolific gave one.
    pub without_fees: Option<Money>,
}

impl Quoted {
    /// Converts the amounts. Returns `None` if the quote's id could not stand in an address.
    pub fn checked(self) -> Option<QuotedBonuses> {
        is_safe_in_url(&self.id).then(|| QuotedBonuses {
            quote: Quote {
                id: self.id,
                total: cents(self.total_amount),
            },
            without_fees: self.amount.map(cents),
        })
    }
}

/// A draft's completion codes, with every field that Prolific keeps for them.
#[derive(Deserialize)]
pub(crate) struct DraftCodes {
    pub completion_codes: Option<Vec<Value>>,
}

/// Whether an id from Prolific can stand in an address as it is.
pub(crate) fn is_safe_in_url(id: &str) -> bool {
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

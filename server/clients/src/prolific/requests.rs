//! The JSON that is sent to Prolific's API, in its units.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tacit_domain::prolific::CompletionCode;
use tacit_domain::study::Settings;
use tacit_domain::study::listing::Listing;

/// Converts a request to JSON, with its keys in alphabetical order.
pub(super) fn to_json(request: &impl Serialize) -> Value {
    serde_json::to_value(request).expect("a request has only strings as keys")
}

#[derive(Serialize)]
pub(super) struct BulkApproval<'a> {
    pub submission_ids: Vec<&'a str>,
}

#[derive(Serialize)]
pub(super) struct BonusQuote<'a> {
    pub study_id: &'a str,
    pub csv_bonuses: &'a str,
}

/// The pay call names its quote in the address, and sends an empty object.
#[derive(Serialize)]
pub(super) struct PayBonuses {}

#[derive(Serialize)]
pub(super) struct NewStudy<'a> {
    #[serde(flatten)]
    terms: Terms,
    internal_name: &'a str,
    project: &'a str,
    external_study_url: &'a str,
    prolific_id_option: &'static str,
}

/// The terms of a study that Tacit sets. A request to change a draft holds only some of them.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Terms {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_available_places: Option<usize>,
    /// Both times are in minutes.
    #[serde(skip_serializing_if = "Option::is_none")]
    estimated_completion_time: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    maximum_allowed_time: Option<u64>,
    /// The reward is in cents.
    #[serde(skip_serializing_if = "Option::is_none")]
    reward: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    submissions_config: Option<SubmissionsConfig>,
    /// These are untyped, because codes that the researcher added must go back as they came.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completion_codes: Option<Vec<Value>>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct SubmissionsConfig {
    max_submissions_per_participant: usize,
}

#[derive(Serialize)]
struct CodeEntry {
    code: String,
    code_type: &'static str,
    actions: [CodeAction; 1],
}

/// What Prolific does with a submission that ends with a code.
#[derive(Serialize)]
#[serde(tag = "action", rename_all = "SCREAMING_SNAKE_CASE")]
enum CodeAction {
    ManuallyReview,
    RequestReturn { return_reason: &'static str },
}

/// What a study offers to workers, as it is to stand on Prolific.
pub struct Offer<'a> {
    pub settings: &'a Settings,
    pub places: usize,
}

impl Offer<'_> {
    /// Returns the terms as JSON, to be stored and later given to `Client::update_draft`.
    pub fn terms_as_json(&self) -> String {
        to_json(&self.terms()).to_string()
    }

    /// Builds the request for a new draft. `url` is the link that workers follow.
    pub(super) fn new_study<'a>(&'a self, url: &'a str, project: &'a str) -> NewStudy<'a> {
        NewStudy {
            terms: self.terms(),
            internal_name: self.settings.slug.as_str(),
            project,
            external_study_url: url,
            prolific_id_option: "url_parameters",
        }
    }

    /// Returns the terms that differ from those `last_sent`, so that whatever the researcher has set
    /// on Prolific stays until the study changes that very term.
    pub(super) fn changes(&self, last_sent: Option<&Terms>, draft: &Listing) -> Terms {
        fn if_changed<T: Clone + PartialEq>(term: Option<&T>, sent: Option<&T>) -> Option<T> {
            term.filter(|_| term != sent).cloned()
        }
        let terms = self.terms();
        let sent = last_sent.unwrap_or(&terms);
        let mut changes = Terms {
            name: if_changed(terms.name.as_ref(), sent.name.as_ref()),
            description: if_changed(terms.description.as_ref(), sent.description.as_ref()),
            total_available_places: if_changed(
                terms.total_available_places.as_ref(),
                sent.total_available_places.as_ref(),
            ),
            estimated_completion_time: if_changed(
                terms.estimated_completion_time.as_ref(),
                sent.estimated_completion_time.as_ref(),
            ),
            maximum_allowed_time: if_changed(
                terms.maximum_allowed_time.as_ref(),
                sent.maximum_allowed_time.as_ref(),
            ),
            reward: if_changed(terms.reward.as_ref(), sent.reward.as_ref()),
            // A draft that allowed several must also be told when it is one again.
            submissions_config: (terms.submissions_config != sent.submissions_config)
                .then(|| self.submissions_config()),
            completion_codes: if_changed(
                terms.completion_codes.as_ref(),
                sent.completion_codes.as_ref(),
            ),
        };
        // Nobody means to offer less than the study promises.
        if draft.reward < self.settings.terms.base() {
            changes.reward = terms.reward;
        }
        if draft.other_currency(self.settings.terms.currency).is_some() {
            changes.reward = None;
        }
        if draft.missing_code(self.settings).is_none() {
            changes.completion_codes = None;
        }
        changes
    }

    /// Returns the whole list of codes for a draft, since Prolific replaces it whole. It keeps all
    /// codes `in_draft` but those that Tacit `last_sent` and no longer gives out.
    pub(super) fn merged_codes(
        &self,
        last_sent: Option<&Terms>,
        mut in_draft: Vec<Value>,
    ) -> Vec<Value> {
        let has_code_of = |list: &[Value], entry: &Value| {
            list.iter().any(|listed| listed["code"] == entry["code"])
        };
        let mut codes = self.codes();
        let sent = last_sent
            .and_then(|terms| terms.completion_codes.as_deref())
            .unwrap_or_default();
        in_draft.retain(|entry| has_code_of(&codes, entry) || !has_code_of(sent, entry));
        codes.retain(|entry| !has_code_of(&in_draft, entry));
        codes.append(&mut in_draft);
        codes
    }

    fn terms(&self) -> Terms {
        let photos = self.settings.items_per_worker;
        let work = self.settings.task.description().listed_work;
        Terms {
            name: Some(self.settings.title.clone()),
            description: Some(format!(
                "You will look at up to {photos} photos and {work}."
            )),
            total_available_places: Some(self.places),
            estimated_completion_time: Some(self.settings.terms.listed_minutes()),
            maximum_allowed_time: Some(self.allowed_minutes()),
            reward: Some(self.settings.terms.base().0),
            submissions_config: self
                .settings
                .lets_workers_return()
                .then(|| self.submissions_config()),
            completion_codes: Some(self.codes()),
        }
    }

    fn submissions_config(&self) -> SubmissionsConfig {
        SubmissionsConfig {
            max_submissions_per_participant: self.settings.submissions_per_participant,
        }
    }

    /// Returns time enough to earn the whole bonus without timing out. It is at least Prolific's
    /// minimum, and at most four times that.
    fn allowed_minutes(&self) -> u64 {
        let pay = self.settings.terms;
        let estimate = pay.listed_minutes();
        let minimum = 2 + 2 * estimate + (4 * estimate).isqrt() + 1;
        let overtime = (60 * pay.bonus_cap.0)
            .checked_div(pay.hourly_rate.0)
            .unwrap_or(0);
        (estimate + overtime).clamp(minimum, 4 * minimum)
    }

    /// Lists those of the completion, no-consent and screen-out codes that the study has.
    fn codes(&self) -> Vec<Value> {
        let entry = |code: Option<&CompletionCode>, code_type, action| {
            Some(to_json(&CodeEntry {
                code: code?.to_string(),
                code_type,
                actions: [action],
            }))
        };
        let return_reason = "You did not consent to take part.";
        let completed = entry(
            self.settings.completion_code.as_ref(),
            "COMPLETED",
            CodeAction::ManuallyReview,
        );
        let no_consent = entry(
            self.settings.no_consent_code.as_ref(),
            "NO_CONSENT",
            CodeAction::RequestReturn { return_reason },
        );
        let screened_out = entry(
            self.settings.screen_out_code.as_ref(),
            "OTHER",
            CodeAction::ManuallyReview,
        );
        [completed, no_consent, screened_out]
            .into_iter()
            .flatten()
            .collect()
    }
}

//! What a run is going to do, and what runs have done, in numbers and in words.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Model, Outcome, Usage, short_model_id};
use crate::words::{grouped, plural};

/// A report names this many of the photos, hits or items that had no usable reply.
const MAX_NAMED: usize = 20;

/// What a run would send, and where.
#[derive(Clone, Debug)]
pub struct Plan {
    pub model: Model,
    /// What the model is to do, such as “judge the hits of “pilot””.
    pub task: String,
    pub requests: usize,
    pub sends_captions: bool,
    /// This many photos, hits or items already have a reply from the model.
    pub answered: usize,
    /// This many of an audit's hits have no stored photo.
    pub without_photo: usize,
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sent = if self.sends_captions {
            "Photos and captions"
        } else {
            "Photos and instructions"
        };
        write!(
            f,
            "The model “{}” ({}, at temperature {}) is to {}. ",
            self.model.name,
            short_model_id(&self.model.model_id),
            self.model.temperature,
            self.task
        )?;
        match self.requests {
            0 => f.write_str("There is nothing to ask, so no request is made.")?,
            requests => write!(
                f,
                "This makes {}. {sent} will go to {}.",
                plural(requests, "request"),
                self.model.url.host()
            )?,
        }
        if self.answered > 0 {
            write!(
                f,
                " Already answered, and not asked again: {}.",
                grouped(self.answered)
            )?;
        }
        if self.without_photo > 0 {
            write!(
                f,
                " Skipped: {} with no stored photo.",
                plural(self.without_photo, "hit")
            )?;
        }
        Ok(())
    }
}

/// Requests by what became of them, and the tokens that they used.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    /// This is in the order of [`Outcome`]'s variants.
    by_outcome: [usize; Outcome::VARIANTS.len()],
    pub prompt_tokens: usize,
    pub completion_tokens: usize,
    /// The endpoint did not say how many tokens this many replies used.
    pub without_usage: usize,
    pub breaking_length_rule: usize,
    /// The first few things that had no usable reply, each with the reason.
    named: Vec<String>,
}

impl Tally {
    pub fn count(&self, outcome: Outcome) -> usize {
        self.by_outcome[outcome as usize]
    }

    pub fn requests(&self) -> usize {
        self.by_outcome.iter().sum()
    }

    /// Adds `requests` with one outcome. Their usage is the sum of all, or unknown for all.
    pub fn add(&mut self, outcome: Outcome, requests: usize, usage: Option<Usage>) {
        self.by_outcome[outcome as usize] += requests;
        match usage {
            Some(usage) => {
                self.prompt_tokens += usage.prompt_tokens;
                self.completion_tokens += usage.completion_tokens;
            }
            None if matches!(outcome, Outcome::Rejected | Outcome::Failed) => {}
            None => self.without_usage += requests,
        }
    }

    pub fn count_where(&self, is_wanted: impl Fn(Outcome) -> bool) -> usize {
        let wanted = Outcome::VARIANTS
            .iter()
            .filter(|&&outcome| is_wanted(outcome));
        wanted.map(|&outcome| self.count(outcome)).sum()
    }

    /// Counts the requests with some outcomes, as in "2 refused, 1 cut off".
    pub fn listed(&self, is_wanted: impl Fn(Outcome) -> bool) -> Option<String> {
        let parts: Vec<_> = Outcome::VARIANTS
            .iter()
            .filter(|&&outcome| is_wanted(outcome) && self.count(outcome) > 0)
            .map(|&outcome| format!("{} {}", grouped(self.count(outcome)), outcome.label()))
            .collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    /// Counts the requests that gave nothing usable.
    pub fn unusable(&self) -> Option<String> {
        self.listed(|outcome| !outcome.is_usable())
    }

    /// Keeps the name of what a request was about, if its reply could not be used.
    pub fn name_if_unusable(&mut self, name: &str, outcome: Outcome) {
        if !outcome.is_usable() && self.named.len() < MAX_NAMED {
            self.named.push(format!("{name} ({})", outcome.label()));
        }
    }

    pub fn names_of_unusable(&self) -> Option<String> {
        let others = match self.count_where(|outcome| !outcome.is_usable()) - self.named.len() {
            0 => String::new(),
            others => format!(" and {} more", grouped(others)),
        };
        (!self.named.is_empty())
            .then(|| format!("No usable reply for: {}{others}.", self.named.join(", ")))
    }

    pub fn tokens(&self) -> String {
        let known = format!(
            "{} in and {} out",
            grouped(self.prompt_tokens),
            grouped(self.completion_tokens)
        );
        match self.without_usage {
            0 => known,
            _ if self.prompt_tokens + self.completion_tokens == 0 => "not reported".into(),
            unknown => format!(
                "{known}, and not reported for {}",
                plural(unknown, "request")
            ),
        }
    }

    /// Says what a run stored, each of which is a `thing`, and what it used.
    pub fn summary(&self, thing: &str) -> String {
        format!(
            "Stored {} from {}. Tokens: {}.",
            plural(self.count(Outcome::Whole), thing),
            plural(self.requests(), "request"),
            self.tokens()
        )
    }

    /// Returns a sentence to follow a warning, if replies may have run out of tokens.
    pub fn advice_on_tokens(&self) -> &'static str {
        if self.count(Outcome::CutOff) + self.count(Outcome::Empty) > 0 {
            " A model that thinks first, or writes at length, needs a higher --max-tokens."
        } else {
            ""
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let advice = self.advice_on_tokens();
        let unusable = self
            .unusable()
            .map(|unusable| format!("Not used: {unusable}.{advice}"));
        let breaking = (self.breaking_length_rule > 0).then(|| {
            format!(
                "Kept and marked, though outside the length rule: {}.",
                plural(self.breaking_length_rule, "caption")
            )
        });
        [unusable, self.names_of_unusable(), breaking]
            .into_iter()
            .flatten()
            .collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum WorkKind {
    Captioning,
    Judging,
    Checking,
    ListingObjects,
    Suggesting,
    Guessing,
}

/// All that one model has done of one kind, for one condition.
#[derive(Clone, Debug)]
pub struct Work {
    pub model: String,
    pub model_id: String,
    /// Only captioning has one.
    pub condition: Option<String>,
    pub kind: WorkKind,
    pub tally: Tally,
}

/// A request that gave nothing usable.
#[derive(Clone, Debug)]
pub struct FailedRequest {
    pub model: String,
    pub outcome: Outcome,
    /// The photo's name, unless it is an audit's.
    pub image: Option<String>,
    pub raw_reply: String,
}

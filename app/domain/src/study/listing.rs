//! A study as Prolific offers it to workers, and where that differs from the study's own terms.

use std::cmp::Ordering;
use std::fmt;

use super::Settings;
use crate::money::{Currency, Money};
use crate::prolific::{CompletionCode, ProlificId};
use crate::words::{grouped, plural};

/// A study on Prolific, as Prolific last described it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub id: ProlificId,
    pub is_draft: bool,
    pub reward: Money,
    pub places: usize,
    pub codes: Vec<CompletionCode>,
    /// This is the ISO code of its workspace's currency, if Prolific has said.
    pub currency: Option<String>,
}

/// A project on Prolific. Its studies are paid from its workspace's funds.
#[derive(Clone, Debug)]
pub struct Project {
    pub id: String,
    pub title: String,
    pub workspace: String,
    /// The ISO code of the workspace's currency, if Prolific has said.
    pub currency: Option<String>,
}

impl fmt::Display for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.workspace, self.title)?;
        let mut currency = self.currency.iter();
        currency.try_for_each(|code| write!(f, " ({code})"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Difference {
    #[error(
        "The workspace on Prolific pays in {theirs}, and this study is in {ours}. Prolific would take every amount for {theirs}, so Tacit will neither approve nor pay through its API."
    )]
    Currency { theirs: String, ours: Currency },
    #[error(
        "The draft on Prolific still has a reward of {reward}, and the base here is {base}. Sync to update the draft before you publish it."
    )]
    DraftReward { reward: String, base: String },
    #[error(
        "Prolific’s reward is {reward}, and the base here is {base}. Tacit adds the shortfall to the bonus that each worker earns. If you mean to raise the reward there, do that before you pay bonuses, or the difference is paid twice."
    )]
    LowReward { reward: String, base: String },
    #[error(
        "Prolific’s reward is {reward}, and the base here is only {base}. Prolific pays its own reward, so the plan’s cost is too low."
    )]
    HighReward { reward: String, base: String },
    #[error("Prolific has {}, and the study needs {}.", plural(*.places, "place"), grouped(*.needed))]
    Places { places: usize, needed: usize },
    #[error("Prolific does not know the code {0}, which workers are given here.")]
    UnknownCode(CompletionCode),
}

impl Listing {
    /// Returns the difference that makes every amount of this listing meaningless, if there is one.
    pub fn other_currency(&self, ours: Currency) -> Option<Difference> {
        let theirs = self
            .currency
            .clone()
            .filter(|theirs| *theirs != ours.to_string())?;
        Some(Difference::Currency { theirs, ours })
    }

    /// Returns the first of the study's codes that Prolific would not accept.
    pub fn missing_code<'a>(&self, settings: &'a Settings) -> Option<&'a CompletionCode> {
        // Every study has a code, so an empty list means that Prolific left the codes out.
        let is_missing = |code: &&CompletionCode| {
            !self.codes.is_empty() && !self.codes.iter().any(|known| known.reads_like(code))
        };
        settings
            .completion_code
            .iter()
            .chain(&settings.no_consent_code)
            .chain(&settings.screen_out_code)
            .find(is_missing)
    }

    /// Returns how Prolific's reward differs from the study's base, if it does.
    fn other_reward(&self, settings: &Settings) -> Option<Difference> {
        let currency = settings.terms.currency;
        let reward = currency.format(self.reward);
        let base = currency.format(settings.terms.base());
        match self.reward.cmp(&settings.terms.base()) {
            Ordering::Equal => None,
            Ordering::Less if self.is_draft => Some(Difference::DraftReward { reward, base }),
            Ordering::Less => Some(Difference::LowReward { reward, base }),
            Ordering::Greater => Some(Difference::HighReward { reward, base }),
        }
    }
}

/// Lists each way in which the listings differ from the study, once. `places_needed` is `None` once
/// the study takes no more workers.
pub fn differences(
    listings: &[Listing],
    settings: &Settings,
    places_needed: Option<usize>,
) -> Vec<Difference> {
    let mut differences = Vec::new();
    for listing in listings {
        let money = listing.other_currency(settings.terms.currency);
        let money = money.or_else(|| listing.other_reward(settings));
        let code = listing
            .missing_code(settings)
            .cloned()
            .map(Difference::UnknownCode);
        for difference in money.into_iter().chain(code) {
            if !differences.contains(&difference) {
                differences.push(difference);
            }
        }
    }
    differences.extend(places_needed.and_then(|needed| other_places(listings, needed)));
    differences
}

/// Returns the difference if Prolific has fewer or more places than are needed.
fn other_places(listings: &[Listing], needed: usize) -> Option<Difference> {
    let total = listings.iter().map(|listing| listing.places).sum();
    // A study with quotas is listed beside its children, so only one listing alone can show a surplus.
    let largest = listings.iter().map(|listing| listing.places).max()?;
    if total < needed {
        Some(Difference::Places {
            places: total,
            needed,
        })
    } else if largest > needed {
        Some(Difference::Places {
            places: largest,
            needed,
        })
    } else {
        None
    }
}

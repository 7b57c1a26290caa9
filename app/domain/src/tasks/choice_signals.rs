//! The quality signals that follow from a worker's choices.

use std::time::Duration;

use itertools::Itertools;

use crate::collect::item::Response;
use crate::collect::signals::{MIN_MILLIS_PER_CHOICE, Signal, is_most};
use crate::stats::real;
use crate::tasks::description::Assessment;

/// With fewer choices, honest work often falls into a pattern by chance.
const MIN_CHOICES_FOR_A_PATTERN: usize = 8;

pub(super) fn assess(responses: &[Response], time: Duration) -> Assessment {
    let items = responses.iter().map(|response| &response.to).collect_vec();
    let right = (items.iter())
        .filter(|item| item.place_chosen() == item.shown.right_choice)
        .count();
    let right_by_chance: f64 = (items.iter())
        .map(|item| 1.0 / real(item.shown.form.choices.len()))
        .sum();
    let after_leaving = (items.iter())
        .filter(|item| item.item.was_begun_after_leaving)
        .count();
    let has_enough = items.len() >= MIN_CHOICES_FOR_A_PATTERN;
    let is_one_place = items.iter().map(|item| item.place_chosen()).all_equal();
    let checks = [
        (
            Signal::QuickChoices,
            time.as_millis() < MIN_MILLIS_PER_CHOICE * items.len() as u128,
        ),
        (
            Signal::SameChoice,
            has_enough && is_one_place && right < items.len(),
        ),
        // A sum of thirds can fall just short of a whole number.
        (
            Signal::AtChance,
            has_enough && real(right) <= right_by_chance + 1e-9,
        ),
        (Signal::LeftPage, is_most(after_leaving, items.len())),
    ];
    Assessment {
        signals: (checks.into_iter())
            .filter_map(|(signal, applies)| applies.then_some(signal))
            .collect(),
        pasted_percent: None,
    }
}

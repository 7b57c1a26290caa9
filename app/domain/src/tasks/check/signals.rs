//! The quality signals that follow from a worker's checks.

use std::time::Duration;

use super::{is_caught, verdict};
use crate::checks::check::CheckVerdict;
use crate::collect::item::Response;
use crate::collect::signals::{MIN_MILLIS_PER_CHOICE, Signal};
use crate::tasks::Assessment;

/// With fewer real items, all of them may well be wrong.
const MIN_ITEMS_FOR_A_PATTERN: usize = 5;

pub(super) fn assess(responses: &[Response], time: Duration) -> Assessment {
    let items = || responses.iter().map(|response| &response.to);
    let planted = items().filter_map(is_caught).count();
    let missed = items()
        .filter(|item| is_caught(item) == Some(false))
        .count();
    let mut real = items().filter(|item| is_caught(item).is_none());
    let checks = [
        (Signal::MissedPlanted, missed > 0 && 2 * missed >= planted),
        (
            Signal::AllWrong,
            responses.len() - planted >= MIN_ITEMS_FOR_A_PATTERN
                && real.all(|item| verdict(item) == Some(CheckVerdict::Wrong)),
        ),
        (
            Signal::QuickChoices,
            time.as_millis() < MIN_MILLIS_PER_CHOICE * responses.len() as u128,
        ),
    ];
    Assessment {
        signals: (checks.into_iter())
            .filter_map(|(signal, applies)| applies.then_some(signal))
            .collect(),
        pasted_percent: None,
    }
}

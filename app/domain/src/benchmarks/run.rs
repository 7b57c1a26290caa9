//! What a generative model's run on benchmarks has done, in words.

use crate::models::{Outcome, Tally};
use crate::words::{grouped, plural};

pub fn summary(tally: &Tally) -> String {
    format!(
        "Stored {} from {}. Tokens: {}.",
        plural(tally.count_where(Outcome::is_scored), "answer"),
        plural(tally.requests(), "request"),
        tally.tokens()
    )
}

pub fn warnings(tally: &Tally) -> Vec<String> {
    let wrong = tally.listed(|outcome| outcome.is_scored() && !outcome.is_usable());
    let unscored = tally.listed(|outcome| !outcome.is_scored());
    let cut_off = tally.count(Outcome::CutOffAfterAnswer);
    [
        wrong.map(|wrong| {
            format!(
                "Counted as wrong: {wrong}. You can correct a reading on the model’s page.{}",
                tally.advice_on_tokens()
            )
        }),
        (cut_off > 0).then(|| {
            format!(
                "Cut off, but read by the answer at the start: {}.",
                grouped(cut_off)
            )
        }),
        unscored
            .map(|unscored| format!("Left unanswered, so that the run is partial: {unscored}.")),
        tally.names_of_unusable(),
    ]
    .into_iter()
    .flatten()
    .collect()
}

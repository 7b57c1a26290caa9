//! What a generative model's run on benchmarks has done, in words.

use crate::models::{Outcome, Tally};
use crate::words::{grouped, plural};

pub fn summary(tally: &Tally) -> String {
    let answers = tally.requests() - tally.count(Outcome::Rejected);
    format!(
        "Stored {} from {}. Tokens: {}.",
        plural(answers, "answer"),
        plural(tally.requests(), "request"),
        tally.tokens()
    )
}

pub fn warnings(tally: &Tally) -> Vec<String> {
    let counted = |outcome: Outcome| {
        let count = tally.count(outcome);
        (count > 0).then(|| format!("{} {}", grouped(count), outcome.label()))
    };
    let wrong: Vec<_> = [
        Outcome::Unreadable,
        Outcome::Refused,
        Outcome::Empty,
        Outcome::CutOff,
    ]
    .into_iter()
    .filter_map(counted)
    .collect();
    let cut_off = tally.count(Outcome::CutOffAfterAnswer);
    [
        (!wrong.is_empty()).then(|| {
            format!(
                "Counted as wrong: {}.{}",
                wrong.join(", "),
                tally.advice_on_tokens()
            )
        }),
        (cut_off > 0).then(|| {
            format!(
                "Cut off, but read by the letter at the start: {}.",
                grouped(cut_off)
            )
        }),
        counted(Outcome::Rejected)
            .map(|rejected| format!("Left unanswered, so that the run is partial: {rejected}.")),
    ]
    .into_iter()
    .flatten()
    .collect()
}

//! The checks and the quality signals in `tacit results --json`. Each is left out while there is none.

use serde_json::{Value, json};
use strum::VariantArray;
use tacit_domain::checks::check::CheckOutcome;
use tacit_domain::checks::results::{
    CheckResults, CheckerRecord, ConditionChecks, OutcomeCounts, Share,
};
use tacit_domain::results::quality::{ConditionSignals, Quality};

use super::results_json::{percent, percent_range, rounded};

/// Adds `checks` and `signals` to the other figures, which are an object.
pub fn added_to(mut figures: Value, quality: &Quality) -> Value {
    if let Some(results) = &quality.checks {
        figures["checks"] = checks(results);
    }
    if quality.flagged() > 0 {
        figures["signals"] = quality.signals.iter().map(signals).collect();
    }
    figures
}

/// Returns the results of a check, whose `checks` is null until there is one.
pub fn of_check(quality: &Quality) -> Value {
    json!({ "checks": quality.checks.as_ref().map(checks) })
}

fn signals(condition: &ConditionSignals) -> Value {
    json!({ "condition": condition.spec.name, "workers": condition.workers, "flagged": condition.flagged.len(), "by_signal": condition.by_name() })
}

fn checks(results: &CheckResults) -> Value {
    let workers = results.conditions.iter().flat_map(|condition| {
        condition.by_writer.iter().map(|(writer, &counts)| {
            with_shares(
                json!({ "worker": writer.pseudonym(), "condition": condition.spec.name }),
                &[counts],
            )
        })
    });
    json!({
        "conditions": results.conditions.iter().map(of_condition).collect::<Value>(),
        "workers": workers.collect::<Value>(),
        "checkers": results.checkers.iter().map(checker).collect::<Value>(),
        "agreement": { "texts": results.agreement.hits, "alpha": results.agreement.alpha.map(rounded) },
    })
}

fn of_condition(condition: &ConditionChecks) -> Value {
    let picked = condition.checked.total() - condition.in_shares();
    let names =
        json!({ "name": condition.spec.name, "unchecked": condition.unchecked, "picked": picked });
    with_shares(names, &condition.writers())
}

fn with_shares(mut object: Value, writers: &[OutcomeCounts]) -> Value {
    let all: OutcomeCounts = writers.iter().copied().sum();
    object["checked"] = all.total().into();
    for &outcome in CheckOutcome::VARIANTS {
        let share = Share::of(outcome, writers);
        object[outcome.to_string()] = json!({
            "captions": all.of(outcome),
            "pct": share.map(|known| percent(known.share)),
            "ci95_pct": share.map(|known| percent_range(known.interval)),
        });
    }
    object
}

fn checker(record: &CheckerRecord) -> Value {
    json!({
        "worker": record.worker.to_string(),
        "study": record.study,
        "counts": record.counts,
        "right": record.right,
        "edited": record.edited,
        "wrong": record.wrong,
        "planted": record.planted,
        "caught": record.caught,
        "accuracy_pct": record.accuracy().map(|known| percent(known.share)),
    })
}

//! The checks, guesses, speech and quality signals in `tacit results --json`. Each is left out while there is none.

use serde_json::{Value, json};
use strum::VariantArray;
use tacit_domain::checks::check::CheckOutcome;
use tacit_domain::checks::results::{
    CheckResults, CheckerRecord, ConditionChecks, OutcomeCounts, Share,
};
use tacit_domain::results::quality::{ConditionSignals, Quality};
use tacit_domain::speech::figures::{SpeechFigures, SpokenCondition};
use tacit_domain::speech::recording::TranscriptUse;
use tacit_domain::tasks::Task;
use tacit_domain::tasks::guess::results::{Guessed, Guessing};

use super::results_json::{percent, percent_range, rounded};

/// Adds these to the other figures, which are an object.
pub fn added_to(mut figures: Value, quality: &Quality) -> Value {
    if let Some(results) = &quality.checks {
        figures["checks"] = checks(results);
    }
    if quality.flagged() > 0 {
        figures["signals"] = quality.signals.iter().map(signals).collect();
    }
    if let Some(speech) = &quality.speech {
        figures["speech"] = self::speech(speech);
    }
    let of_workers = || quality.guesses.iter().filter(|one| one.model.is_none());
    if let Some(newest) = of_workers()
        .find(|one| !one.guesses.is_empty())
        .or(of_workers().next())
    {
        figures["guesses"] = quality.guesses.iter().map(guessing).collect();
        for condition in figures["conditions"].as_array_mut().into_iter().flatten() {
            if let Some(own) = newest
                .conditions
                .iter()
                .find(|one| condition["name"] == one.spec.name)
            {
                condition["guessed"] = guessed(newest, own);
            }
        }
    }
    figures
}

fn guessing(guessing: &Guessing) -> Value {
    let condition =
        |one: &Guessed| json!({ "name": one.spec.name, "guessed": guessed(guessing, one) });
    json!({
        "study": guessing.study.as_str(),
        "model": guessing.model,
        "among": guessing.among,
        "conditions": guessing.conditions.iter().map(condition).collect::<Value>(),
    })
}

fn guessed(guessing: &Guessing, condition: &Guessed) -> Value {
    json!({
        "study": guessing.study.as_str(),
        "answers": condition.answers,
        "correct": condition.correct,
        "accuracy_pct": condition.accuracy().map(percent),
        "ci95_pct": condition.interval.map(percent_range),
        "chance_pct": percent(guessing.chance()),
        "writers": condition.writers,
        "guessers": condition.guessers,
    })
}

fn speech(speech: &SpeechFigures) -> Value {
    let condition = |one: &SpokenCondition| {
        let mut object =
            json!({ "name": one.spec.name, "median_seconds": one.seconds().quantile(0.5) });
        for &transcript_use in TranscriptUse::VARIANTS {
            object[transcript_use.to_string()] = one.with(transcript_use).into();
        }
        object
    };
    let stopped = speech
        .stopped_at_check
        .iter()
        .map(|(outcome, people)| (outcome.to_string(), *people));
    json!({
        "conditions": speech.conditions.iter().map(condition).collect::<Value>(),
        "stopped_at_microphone_check": stopped.collect::<Value>(),
        "awaited_captions": speech.backlog.awaited_captions,
        "failed_captions": speech.backlog.failed_captions,
    })
}

/// Returns the results of a guess, or of a check, whose `checks` is null until there is one.
pub fn of_task(task: Task, quality: &Quality) -> Value {
    if task == Task::Guess {
        return json!({ "guesses": quality.guesses.iter().map(guessing).collect::<Value>() });
    }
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

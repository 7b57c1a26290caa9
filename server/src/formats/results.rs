//! Results as JSON, and as a table for a terminal.

use serde_json::{Map, Value, json};
use tacit_app::domain::results::{ConditionResult, Results, TypeResult, percent};
use tacit_app::domain::stats::interval::Interval;

pub fn json(results: &Results) -> Value {
    let condition = |condition: &ConditionResult| {
        let types = results.type_names.iter().cloned().zip(condition.types.iter().map(type_json));
        json!({
            "name": condition.name,
            "captions": condition.captions,
            "workers": condition.workers,
            "mean_words": condition.mean_words.map(rounded),
            "interval": if condition.has_plain_intervals() { "plain" } else { "by_worker" },
            "types": types.collect::<Map<_, _>>(),
        })
    };
    json!({ "conditions": results.conditions.iter().map(condition).collect::<Vec<_>>() })
}

fn type_json(result: &TypeResult) -> Value {
    let pct = |share: f64| rounded(100.0 * share);
    let range = |interval: Interval| [pct(interval.low), pct(interval.high)];
    json!({
        "hits": result.counts.hits(),
        "labelled": result.counts.labelled(),
        "true": result.counts.true_hits,
        "false": result.counts.false_hits,
        "unsure": result.counts.unsure,
        "occurrence_pct": result.occurrence.map(pct),
        "true_pct": result.true_rate.map(|rate| pct(rate.share)),
        "estimated": result.true_rate.is_some_and(|rate| rate.is_estimate),
        "ci95_pct": result.true_rate.map(|rate| range(rate.interval)),
        "unsure_range_pct": result.unsure_range.map(range),
    })
}

fn rounded(number: f64) -> f64 {
    (number * 1e6).round() / 1e6
}

pub fn text(results: &Results) -> String {
    let header = ["condition", "captions", "workers"].map(String::from);
    let rows = results.conditions.iter().map(|condition| {
        let counts = [condition.captions, condition.workers].map(|count| count.to_string());
        let cells = condition.types.iter().map(type_text);
        [condition.name.clone()].into_iter().chain(counts).chain(cells).collect()
    });
    let table =
        terminal_table(header.into_iter().chain(results.type_names.clone()).collect(), rows);

    let mut notes = vec!["True occurrence in % of captions, with 95% intervals."];
    let all = results.all_hits();
    if all.unlabelled + all.unsure > 0 {
        notes
            .push("Some hits are unlabelled or unsure: ~ is an estimate, <= is the keyword count.");
    }
    if results.conditions.iter().any(ConditionResult::has_plain_intervals) {
        notes.push("A condition with one worker has plain Wilson intervals.");
    }
    format!("{table}\n\n{}", notes.join("\n"))
}

fn type_text(result: &TypeResult) -> String {
    let figure = match (result.true_rate, result.occurrence) {
        (Some(rate), _) => {
            let mark = if rate.is_estimate { "~" } else { "" };
            format!("{mark}{} ({})", percent(rate.share), rate.interval.in_percent())
        }
        (None, Some(occurrence)) => format!("<={}", percent(occurrence)),
        (None, None) => "-".into(),
    };
    let range = result.unsure_note().map(|note| format!("\n{note}"));
    figure + &range.unwrap_or_default()
}

pub fn terminal_table(header: Vec<String>, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = comfy_table::Table::new();
    table.load_preset(comfy_table::presets::NOTHING).set_header(header).add_rows(rows);
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    table.trim_fmt()
}

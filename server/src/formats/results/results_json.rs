//! Results as JSON.

use serde_json::{Map, Value, json};
use tacit_domain::results::{Comparison, ConditionResult, Results};
use tacit_domain::stats::interval::Interval;

pub fn json(results: &Results) -> Value {
    let by_type = |value: &dyn Fn(usize) -> Value| -> Map<_, _> {
        results
            .type_names
            .iter()
            .enumerate()
            .map(|(at, name)| (name.clone(), value(at)))
            .collect()
    };
    let condition = |condition: &ConditionResult| {
        let tally = condition.counts.tally;
        json!({
            "name": condition.name(),
            "captions": condition.captions,
            "workers": condition.workers(),
            "mean_words": condition.counts.words.mean().map(rounded),
            "interval": if condition.has_plain_intervals() { "plain" } else { "by_worker" },
            "assigned": tally.assigned(),
            "abandoned": tally.abandoned,
            "withdrawn": tally.withdrawn,
            "excluded": tally.excluded,
            "surplus": tally.surplus,
            "imported_captions": tally.imported,
            "types": by_type(&|at| type_json(condition, at)),
        })
    };
    let comparison = |comparison: &Comparison| {
        let (p, adjusted) = comparison.p.unzip();
        json!({
            "condition": results.conditions[comparison.condition].name(),
            "type": results.type_names[comparison.reasoning_type],
            "difference_pct": pct(comparison.difference),
            "p": p,
            "p_holm": adjusted,
        })
    };
    let agreement = |at: usize| {
        let own = results.agreement[at];
        json!({ "hits": own.hits, "kappa": own.kappa.map(rounded), "alpha": own.alpha.map(rounded) })
    };
    json!({
        "conditions": results.conditions.iter().map(condition).collect::<Vec<_>>(),
        "baseline": results.baseline.map(|at| results.conditions[at].name()),
        "comparisons": results.comparisons.iter().map(comparison).collect::<Vec<_>>(),
        "agreement": by_type(&agreement),
    })
}

fn type_json(condition: &ConditionResult, at: usize) -> Value {
    let (result, missed) = (&condition.types[at], &condition.missed[at]);
    let missed = (missed.sample.hits() > 0).then(|| {
        json!({
            "sampled": missed.sample.hits(),
            "labelled": missed.sample.labelled(),
            "true": missed.sample.true_hits,
            "missed_pct": missed.rate.map(|rate| pct(rate.share)),
            "ci95_pct": missed.rate.map(|rate| range(rate.interval)),
        })
    });
    json!({
        "hits": result.counts.hits(),
        "labelled": result.counts.labelled(),
        "true": result.counts.true_hits,
        "false": result.counts.false_hits,
        "unsure": result.counts.unsure,
        "occurrence_pct": result.occurrence.map(pct),
        "hits_per_100_words": condition.hits_per_100_words(result).map(rounded),
        "true_pct": result.true_rate.map(|rate| pct(rate.share)),
        "estimated": result.true_rate.is_some_and(|rate| rate.is_estimate),
        "ci95_pct": result.true_rate.map(|rate| range(rate.interval)),
        "unsure_range_pct": result.unsure_range.map(range),
        "missed": missed,
    })
}

pub fn pct(share: f64) -> f64 {
    rounded(100.0 * share)
}

pub fn range(interval: Interval) -> [f64; 2] {
    [pct(interval.low), pct(interval.high)]
}

pub fn rounded(number: f64) -> f64 {
    (number * 1e6).round() / 1e6
}

//! The output of `tacit study power --json`.

use serde::Serialize;
use serde_json::Value;
use tacit_domain::results::power::{Power, Size};

use super::results_json::{percent, rounded};
use crate::json_list::sorted_json;

#[derive(Serialize)]
struct PowerJson<'a> {
    #[serde(flatten)]
    own: SizeJson,
    workers_needed: Option<usize>,
    needed: Option<SizeJson>,
    curve: Vec<SizeJson>,
    currency: String,
    #[serde(rename = "type")]
    type_name: Option<&'a str>,
    rates_pct: [f64; 2],
    correlation: f64,
}

#[derive(Serialize)]
struct SizeJson {
    workers: usize,
    workers_per_condition: usize,
    power_pct: f64,
    cost: Option<String>,
}

pub fn json(power: &Power) -> Value {
    let size = |size: Size| SizeJson {
        workers: size.workers,
        workers_per_condition: size.workers_per_condition,
        power_pct: percent(size.power),
        cost: size.cost.map(|cost| power.currency.number(cost)),
    };
    sorted_json(&PowerJson {
        own: size(power.own),
        workers_needed: power.needed.map(|needed| needed.workers),
        needed: power.needed.map(size),
        curve: power.curve.iter().copied().map(size).collect(),
        currency: power.currency.to_string(),
        type_name: power.assumptions.type_name.as_deref(),
        rates_pct: power.assumptions.truth.rates.map(percent),
        correlation: rounded(power.assumptions.truth.correlation),
    })
}

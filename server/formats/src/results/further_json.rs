//! The parts of `tacit results --json` that go beyond true occurrence.

use serde::Serialize;
use tacit_domain::results::by_tag::{TagCell, TagEffect};
use tacit_domain::results::{Effort, Gap, Results};

use super::results_json::{percent, percent_range, rounded};

#[derive(Serialize)]
pub(super) struct GapJson {
    value: f64,
    baseline_value: f64,
    difference: f64,
    ci95: Option<[f64; 2]>,
    p_adjusted: Option<f64>,
}

impl From<Gap> for GapJson {
    fn from(gap: Gap) -> Self {
        let [value, baseline_value] = gap.sides.map(rounded);
        Self {
            value,
            baseline_value,
            difference: rounded(gap.difference()),
            ci95: gap
                .interval
                .map(|interval| [interval.low, interval.high].map(rounded)),
            p_adjusted: gap.p_adjusted,
        }
    }
}

#[derive(Serialize)]
pub(super) struct EffortJson<'a> {
    condition: &'a str,
    words: Option<GapJson>,
    seconds: Option<GapJson>,
}

impl<'a> EffortJson<'a> {
    pub fn all(results: &'a Results) -> Vec<Self> {
        let one = |effort: &Effort| Self {
            condition: results.conditions[effort.condition].name(),
            words: effort.words.map(Into::into),
            seconds: effort.seconds.map(Into::into),
        };
        results.efforts.iter().map(one).collect()
    }
}

#[derive(Serialize)]
pub(super) struct WordJson<'a> {
    condition: &'a str,
    word: &'a str,
    per_1000_words: f64,
    baseline_per_1000_words: f64,
    log_odds_z: f64,
    p_adjusted: f64,
    example: &'a str,
}

impl<'a> WordJson<'a> {
    pub fn all(results: &'a Results) -> Vec<Self> {
        let mut all = Vec::new();
        for (index, found) in results.words.iter().flat_map(|words| &words.by_condition) {
            all.extend(found.iter().map(|one| Self {
                condition: results.conditions[*index].name(),
                word: &one.word,
                per_1000_words: rounded(one.per_1000_words[0]),
                baseline_per_1000_words: rounded(one.per_1000_words[1]),
                log_odds_z: rounded(one.score),
                p_adjusted: one.p_adjusted,
                example: &one.example,
            }));
        }
        all
    }
}

#[derive(Serialize)]
pub(super) struct ByTagJson<'a> {
    tag: String,
    rates: Vec<TagCellJson<'a>>,
    effects: Vec<TagEffectJson<'a>>,
}

#[derive(Serialize)]
struct TagCellJson<'a> {
    condition: &'a str,
    #[serde(rename = "type")]
    type_name: &'a str,
    value: &'a str,
    captions: usize,
    true_pct: Option<f64>,
    ci95_pct: Option<[f64; 2]>,
    difference_pct: Option<f64>,
    difference_ci95_pct: Option<[f64; 2]>,
}

#[derive(Serialize)]
struct TagEffectJson<'a> {
    condition: &'a str,
    #[serde(rename = "type")]
    type_name: &'a str,
    stands_out: &'a str,
    p: f64,
    p_adjusted: f64,
}

impl<'a> ByTagJson<'a> {
    pub fn new(results: &'a Results) -> Option<Self> {
        let by_tag = results.by_tag.as_ref()?;
        let rate = |cell: &'a TagCell| TagCellJson {
            condition: results.conditions[cell.condition].name(),
            type_name: &results.type_names[cell.reasoning_type],
            value: &cell.value,
            captions: cell.captions,
            true_pct: cell.result.true_rate.map(|rate| percent(rate.share)),
            ci95_pct: cell
                .result
                .true_rate
                .map(|rate| percent_range(rate.interval)),
            difference_pct: cell.difference.map(percent),
            difference_ci95_pct: cell.interval.map(percent_range),
        };
        let effect = |effect: &'a TagEffect| TagEffectJson {
            condition: results.conditions[effect.condition].name(),
            type_name: &results.type_names[effect.reasoning_type],
            stands_out: &effect.value,
            p: effect.p,
            p_adjusted: effect.p_adjusted,
        };
        Some(Self {
            tag: by_tag.tag.to_string(),
            rates: by_tag.cells.iter().map(rate).collect(),
            effects: by_tag.effects.iter().map(effect).collect(),
        })
    }
}

#[derive(Serialize)]
pub(super) struct PlanJson<'a> {
    primary: Vec<String>,
    baseline: Option<&'a str>,
    margin: Option<usize>,
    digest: Option<String>,
    frozen_at: Option<String>,
}

impl<'a> PlanJson<'a> {
    pub fn new(
        Results {
            plan, frozen_plan, ..
        }: &'a Results,
    ) -> Option<Self> {
        (!plan.is_empty()).then(|| Self {
            primary: plan.primary.iter().map(ToString::to_string).collect(),
            baseline: plan.baseline.as_deref(),
            margin: plan.margin,
            digest: frozen_plan.as_ref().map(|frozen| frozen.digest.to_string()),
            frozen_at: frozen_plan
                .as_ref()
                .map(|frozen| frozen.frozen_at.format("%FT%TZ").to_string()),
        })
    }
}

//! An audit as JSON: its figures for programs, and the whole of it for merging and for storing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tacit_domain::audit::Audit;
use tacit_domain::parse::Invalid;

use crate::json_list::sorted_json;
use crate::results::objects_json::Objects;
use crate::results::results_json::{percent, rounded};

/// The version stands for the rule by which keywords are matched and words are counted.
const VERSION: u32 = 2;
/// Shards of this version have the same layout, but do not say by which rule they were counted.
const EARLIER_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Shard<A> {
    tacit_audit: u32,
    audit: A,
}

/// Writes the whole audit, so that it can be stored or merged with others.
pub fn write_shard(audit: &Audit) -> String {
    sorted_json(&Shard {
        tacit_audit: if audit.has_earlier_rule {
            EARLIER_VERSION
        } else {
            VERSION
        },
        audit,
    })
    .to_string()
}

/// Reads what [`write_shard`] wrote, in this release or an earlier one.
pub fn read_shard(bytes: &[u8]) -> Result<Audit, Invalid> {
    let unreadable = |error| {
        Invalid(format!(
            "it is not a whole file from `tacit audit --shard`: {error}"
        ))
    };
    let Shard::<Value> { tacit_audit, audit } =
        serde_json::from_slice(bytes).map_err(unreadable)?;
    if tacit_audit > VERSION {
        return Err(Invalid("it was written by a newer release of Tacit".into()));
    }
    let mut audit: Audit = serde_json::from_value(audit).map_err(unreadable)?;
    audit.has_earlier_rule = tacit_audit < VERSION;
    Ok(audit)
}

#[derive(Serialize)]
struct Figures<'a> {
    captions: usize,
    empty: usize,
    bad_records: usize,
    words: WordFigures,
    types: BTreeMap<&'a str, TypeFigures<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    objects: Option<Objects<'a>>,
}

/// The distribution of the captions' lengths in words.
#[derive(Serialize)]
struct WordFigures {
    mean: Option<f64>,
    min: Option<f64>,
    q1: Option<f64>,
    median: Option<f64>,
    q3: Option<f64>,
    max: Option<f64>,
}

#[derive(Serialize)]
struct TypeFigures<'a> {
    #[serde(flatten)]
    total: Occurrence,
    keywords: BTreeMap<&'a str, Occurrence>,
}

#[derive(Serialize)]
struct Occurrence {
    hits: usize,
    occurrence_pct: f64,
}

/// Returns the output of `tacit audit --json`.
pub fn figures(audit: &Audit) -> Value {
    let occurrence = |hits| Occurrence {
        hits,
        occurrence_pct: percent(audit.share(hits)),
    };
    let types = audit.types.iter().map(|count| {
        let keywords = count.reasoning_type.keywords.iter().map(String::as_str);
        let figures = TypeFigures {
            total: occurrence(count.hits),
            keywords: keywords
                .zip(count.by_keyword.iter().copied().map(occurrence))
                .collect(),
        };
        (count.reasoning_type.name.as_str(), figures)
    });
    sorted_json(&Figures {
        captions: audit.captions(),
        empty: audit.empty,
        bad_records: audit.bad_records,
        words: WordFigures {
            mean: audit.words.mean().map(rounded),
            min: audit.words.quantile(0.0),
            q1: audit.words.quantile(0.25),
            median: audit.words.quantile(0.5),
            q3: audit.words.quantile(0.75),
            max: audit.words.quantile(1.0),
        },
        types: types.collect(),
        objects: audit.objects.as_ref().map(Objects::from),
    })
}

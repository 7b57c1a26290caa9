//! An audit as JSON: its figures for programs, and the whole of it for merging and for storing.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tacit_domain::audit::{Audit, TypeCount};
use tacit_domain::parse::Invalid;

use crate::formats::results::results_json::{pct, rounded};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Shard<A> {
    tacit_audit: u32,
    audit: A,
}

pub fn write_shard(audit: &Audit) -> String {
    json!(Shard {
        tacit_audit: VERSION,
        audit
    })
    .to_string()
}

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
    serde_json::from_value(audit).map_err(unreadable)
}

pub fn figures(audit: &Audit) -> Value {
    let count = |hits: usize| json!({ "hits": hits, "occurrence_pct": pct(audit.share(hits)) });
    let of_type = |own: &TypeCount| {
        let keywords = own
            .reasoning_type
            .keywords
            .iter()
            .cloned()
            .zip(own.by_keyword.iter().copied().map(count));
        let mut figures = count(own.hits);
        figures["keywords"] = keywords.collect::<Map<_, _>>().into();
        (own.reasoning_type.name.clone(), figures)
    };
    let [min, q1, median, q3, max] =
        [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| audit.words.quantile(share));
    json!({
        "captions": audit.captions(),
        "empty": audit.empty,
        "bad_records": audit.bad_records,
        "words": { "mean": audit.words.mean().map(rounded), "min": min, "q1": q1, "median": median, "q3": q3, "max": max },
        "types": audit.types.iter().map(of_type).collect::<Map<_, _>>(),
    })
}

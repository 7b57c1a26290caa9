//! Which guide a judge was given, since a prediction lapses when its type's guide is edited.

use itertools::Itertools;
use tacit_domain::models::prompts;
use tacit_domain::study::lexicon::ReasoningType;

use super::topic::digest;
use crate::review::Owner;
use crate::study::lexicons;
use crate::{Conn, Result};

/// Returns the value of the column `instructions` for a request to a judge.
pub(super) fn digest_in(prompt: &str) -> i64 {
    digest(prompts::judges_instructions_in(prompt))
}

/// Returns the filter for a request `r` that gave the judge a guide as it is now.
pub(super) async fn are_current(conn: &mut Conn, owner: Owner) -> Result<String> {
    let types = match owner.study() {
        Some(study) => lexicons::of_study(conn, study).await?.types,
        None => Vec::new(),
    };
    Ok(are_among(owner, &types))
}

/// Returns the filter for a request `r` that gave the judge the guide of one of these types.
pub(super) fn are_among(owner: Owner, types: &[ReasoningType]) -> String {
    let mut digests = types
        .iter()
        .map(|known| digest(&prompts::judges_instructions(known)));
    match owner.study() {
        // An audit's guides cannot be edited.
        None => "TRUE".into(),
        Some(_) if types.is_empty() => "FALSE".into(),
        Some(_) => format!("r.instructions IN ({})", digests.join(", ")),
    }
}

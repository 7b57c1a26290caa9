//! Finds the keyword hits in captions.

use rand::RngExt;
use tacit_app::domain::id::{CaptionId, StudyId};
use tacit_app::domain::lexicon::Lexicon;

use super::{Core, Result};
use crate::store::Tx;
use crate::store::hits::{self, NewHit};

pub(super) async fn record(
    core: &Core,
    tx: &mut Tx,
    study: StudyId,
    captions: &[(CaptionId, &str)],
) -> Result<()> {
    let mut found = Vec::new();
    for reasoning_type in Lexicon::paper().types {
        for &(caption, text) in captions {
            let keywords = reasoning_type.keywords_in(text);
            if !keywords.is_empty() {
                found.push(NewHit {
                    caption,
                    type_name: reasoning_type.name.clone(),
                    keywords: keywords.into_iter().map(str::to_owned).collect(),
                    shuffle_key: core.random.with(RngExt::random),
                });
            }
        }
    }
    Ok(hits::insert(tx, study, &found).await?)
}

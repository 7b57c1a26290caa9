//! A study's results.

use tacit_app::domain::lexicon::Lexicon;
use tacit_app::domain::results::{ConditionResult, Results};
use tacit_app::domain::study::Study;

use super::{Core, Result};
use crate::store::{conditions, results};

pub async fn of(core: &Core, study: &Study) -> Result<Results> {
    let conn = &mut core.db.snapshot().await?;
    let lexicon = Lexicon::paper();
    let mut rows = Vec::new();
    for condition in conditions::of_study(conn, study.id).await? {
        let workers = results::by_worker(conn, condition.id, &lexicon).await?;
        rows.push(ConditionResult::new(condition.spec.name, &workers, lexicon.types.len()));
    }
    Ok(Results {
        type_names: lexicon.types.into_iter().map(|t| t.name).collect(),
        conditions: rows,
    })
}

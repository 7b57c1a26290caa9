//! A study's results.

pub mod captions;
pub mod exports;

use tacit_domain::results::{Choices, Results, ReviewState};
use tacit_domain::review::agreement::Agreement;
use tacit_domain::review::reviewer::Reviewers;
use tacit_domain::study::Study;

use super::{Core, Result, blocking, study};
use crate::store::collect::submissions;
use crate::store::results;
use crate::store::review::{labels, queue};
use crate::store::study::{conditions, lexicons};

pub async fn of(core: &Core, study: &Study, choices: Choices) -> Result<Results> {
    let mut conn = core.db.snapshot().await?;
    let lexicon = lexicons::of_study(&mut conn, study.id).await?;

    let conditions = conditions::of_study(&mut conn, study.id).await?;
    if let Some(baseline) = &choices.baseline {
        study::condition_named(&conditions, baseline)?;
    }
    let mut counts = Vec::new();
    for condition in conditions {
        let tally =
            submissions::tally(&mut conn, condition.id, study.live_since(core.clock.now())).await?;
        counts.push(
            results::of_condition(&mut conn, condition, tally, choices.everyone, &lexicon).await?,
        );
    }
    let doubled = labels::doubled(&mut conn, study.id, choices.everyone).await?;
    let review = ReviewState {
        unsettled: queue::unsettled(&mut conn, study.id, choices.everyone).await?,
        lookalikes: Reviewers::new(labels::reviewers(&mut conn, study.id).await?).lookalikes(),
    };
    drop(conn);

    let title = study.settings.title.clone();
    blocking(move || {
        let names: Vec<_> = lexicon.types.into_iter().map(|own| own.name).collect();
        let of_type = |name| {
            Agreement::of(
                doubled
                    .iter()
                    .filter(|(own, _)| own == name)
                    .map(|(_, labels)| labels),
            )
        };
        let agreement = names.iter().map(of_type).collect();
        Results::new(title, choices, names, counts, agreement, review)
    })
    .await
}

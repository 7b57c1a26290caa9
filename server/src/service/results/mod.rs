//! A study's results.

pub mod captions;
pub mod exports;

use tacit_domain::results::{Choices, Results, ReviewState};
use tacit_domain::review::agreement::Agreement;
use tacit_domain::review::reviewer::Reviewers;
use tacit_domain::study::Study;

use super::{Core, Result, blocking, study};
use crate::store::collect::submissions;
use crate::store::models::predictions;
use crate::store::results::counts;
use crate::store::review::{Owner, queue, reviewers};
use crate::store::study::{conditions, lexicons};

/// Computes a study's results from one snapshot.
pub async fn of(core: &Core, study: &Study, choices: Choices) -> Result<Results> {
    let mut conn = core.db.snapshot().await?;
    let lexicon = lexicons::of_study(&mut conn, study.id).await?;

    let conditions = conditions::of_study(&mut conn, study.id).await?;
    if let Some(baseline) = &choices.baseline {
        study::condition_named(&conditions, baseline)?;
    }
    let live_since = study.live_since(core.clock.now());
    let everyone = choices.everyone;
    let mut by_condition = Vec::new();
    for condition in conditions {
        let submission_counts =
            submissions::submission_counts(&mut conn, condition.id, live_since).await?;
        by_condition.push(
            counts::of_condition(
                &mut conn,
                study.id,
                condition,
                submission_counts,
                everyone,
                &lexicon,
            )
            .await?,
        );
    }
    let double_labelled = counts::double_labelled(&mut conn, study.id, everyone).await?;
    let reviewer_names = reviewers::names_with_labels(&mut conn, study.id).await?;
    let owner = Owner::Study(study.id);
    let predicted = predictions::by_model(&mut conn, owner, everyone).await?;
    let review = ReviewState {
        has_picked_labels: !predicted.is_empty()
            && !predictions::are_labels_front_of_queue(&mut conn, owner).await?,
        unsettled: queue::unsettled(&mut conn, study.id, everyone).await?,
        lookalikes: Reviewers::new(reviewer_names).lookalikes(),
    };
    drop(conn);

    let title = study.settings.title.clone();
    blocking(move || {
        let type_names: Vec<_> = lexicon
            .types
            .into_iter()
            .map(|reasoning_type| reasoning_type.name)
            .collect();
        let agreement_on = |type_name: &String| {
            let of_type = double_labelled
                .iter()
                .filter(|hit| hit.type_name == *type_name);
            Agreement::of(of_type.map(|hit| &hit.verdicts))
        };
        let agreement = type_names.iter().map(agreement_on).collect();
        Results::new(title, choices, type_names, by_condition, agreement, review)
            .with_predictions(&predicted)
    })
    .await
}

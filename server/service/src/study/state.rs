//! Opening, pausing and closing a study.

use tacit_domain::study::{Study, StudyState};
use tacit_store::study::studies;

use super::guards::require_ready;
use super::layout::{self, Images};
use super::{growth, needs, plan};
use crate::{Actor, Core, Error, Result, changes, images, lookalikes};

pub async fn set_state(core: &Core, actor: &Actor, study: &Study, state: StudyState) -> Result<()> {
    let freezes = study.state == StudyState::Draft
        && state == StudyState::Open
        && !study.settings.plan.is_empty();
    let draft = if freezes {
        Some(Box::pin(plan::Draft::of(core, study)).await?)
    } else {
        None
    };
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    let verb = match (study.state, state) {
        (from, to) if from == to => return Ok(()),
        (StudyState::Loaded, _) => {
            return Err(was_loaded("it takes no workers; duplicate it instead"));
        }
        (_, StudyState::Loaded) => {
            return Err(Error::conflict("only a report’s data makes a loaded study"));
        }
        _ if study.is_purged => {
            return Err(Error::conflict(format!(
                "without its {}s the study cannot tell who has taken part, so it stays closed and cannot reopen; duplicate it instead",
                study.settings.recruitment.id_name()
            )));
        }
        (_, StudyState::Open) => {
            if study.state == StudyState::Draft
                && study.settings.task.makes_captions()
                && images::is_importing(core, &mut tx, &study.settings.source).await?
            {
                return Err(Error::conflict(
                    "photos are still being imported into its image set; open the study once they are all there",
                ));
            }
            require_ready(&mut tx, &study).await?;
            needs::require_met(&mut tx, &study).await?;
            studies::set_archived(&mut tx, study.id, false).await?;
            "Opened"
        }
        (_, StudyState::Draft) => {
            return Err(Error::conflict("a study cannot become a draft again"));
        }
        (StudyState::Draft, _) => {
            return Err(Error::conflict(
                "the study is a draft, and has not been opened",
            ));
        }
        (_, StudyState::Paused) => "Paused",
        (_, StudyState::Closed) => "Closed",
    };
    studies::set_state(&mut tx, study.id, state).await?;
    let was_draft = study.state == StudyState::Draft;
    let study = Study { state, ..study };
    let mut pending_layout = None;
    if was_draft {
        lookalikes::forget_unused(&mut tx, &study).await?;
        plan::freeze(core, &mut tx, &study, draft).await?;
        // Its images may have been imported after it was made.
        pending_layout = layout::begin(&mut tx, core, actor, &study, Images::TakeAnew).await?;
    }
    changes::commit(core, tx, actor, Some(&study), format!("{verb} the study")).await?;
    if let Some(layout) = pending_layout {
        layout.run().await?;
    }
    Box::pin(growth::catch_up(core, &study)).await
}

/// Returns the refusal of something that a loaded study cannot do, which `consequence` names.
fn was_loaded(consequence: &str) -> Error {
    Error::conflict(format!(
        "the study was loaded from a report, so {consequence}"
    ))
}

/// Refuses if the study was loaded from a report.
pub(crate) fn require_not_loaded(study: &Study, consequence: &str) -> Result<()> {
    if study.state == StudyState::Loaded {
        return Err(was_loaded(consequence));
    }
    Ok(())
}

/// Refuses a file's workers if the study does not know its own by name, since it would take each
/// for a new one.
pub(crate) fn require_names(study: &Study) -> Result<()> {
    const CONSEQUENCE: &str = "it takes no file that names workers";
    if study.is_purged {
        let problem = format!("the study’s ids have been purged, so {CONSEQUENCE}");
        return Err(Error::conflict(problem));
    }
    require_not_loaded(study, CONSEQUENCE)
}

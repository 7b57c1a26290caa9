//! A study's plan: printing it, freezing it, and keeping it as it was frozen.

use tacit_domain::change::amendment::Amendment;
use tacit_domain::change::edit::{ConditionsMatch, Edit};
use tacit_domain::study::checklist::Checklist;
use tacit_domain::study::plan::FrozenPlan;
use tacit_domain::study::{Study, StudySpec, StudyState, preregistration};
use tacit_formats::study::study_file;
use tacit_store::review::searched_captions;
use tacit_store::study::plans;
use tacit_store::{Conn, Tx};

use super::lookup::stored_spec;
use crate::results::power::{self, Question};
use crate::results::report::public_study_file;
use crate::support::digest;
use crate::{Core, Error, Result, redaction, tasks};

/// Returns the preregistration: as it was frozen, or else as it would be now.
pub async fn document(core: &Core, study: &Study) -> Result<String> {
    if let Some(frozen) = frozen(core, study).await? {
        return Ok(frozen.document());
    }
    if study.settings.plan.is_empty() {
        let advice = if study.state == StudyState::Draft {
            "Name its primary comparisons under Set-up and Plan, or under [plan] in its file"
        } else {
            "It is too late for one; a copy of the study can have one"
        };
        return Err(Error::conflict(format!("the study has no plan. {advice}")));
    }
    Ok(Draft::of(core, study).await?.text
        + "This plan is not frozen. That happens when the study opens.\n")
}

/// A preregistration that is yet to be frozen. Its simulations are too slow for a locked study.
pub(super) struct Draft {
    text: String,
    spec: StudySpec,
    photos: usize,
}

impl Draft {
    pub async fn of(core: &Core, study: &Study) -> Result<Self> {
        let mut conn = core.db.snapshot().await?;
        let spec = stored_spec(&mut conn, study).await?;
        let plan = spec.checked_plan()?;
        let photos = tasks::of(study.settings.task)
            .count(&mut conn, study)
            .await?;
        let redactor = redaction::redactor(&mut conn, study.id).await?;
        drop(conn);
        let list = Checklist::new(&spec, photos, 0);
        let power = match plan.difference {
            _ if !spec.plans_only_for_workers() || photos == 0 => None,
            Some(points) => {
                let simulated = power::of(
                    core,
                    study,
                    &Question {
                        points,
                        pilot: plan.pilot,
                        type_name: None,
                    },
                )
                .await;
                Some(
                    simulated
                        .map_err(|error| {
                            error.reworded(format!("the plan’s power cannot be simulated: {error}"))
                        })?
                        .for_plan(),
                )
            }
            None => power::detectable_points(list.design)
                .await?
                .map(preregistration::detectable),
        };
        let text =
            redactor.without_codes(&preregistration::markdown(&spec, &list, power.as_deref()));
        Ok(Self { text, spec, photos })
    }
}

/// Freezes the plan of a study that is being opened for the first time, if it has one.
pub(super) async fn freeze(
    core: &Core,
    tx: &mut Tx,
    study: &Study,
    draft: Option<Draft>,
) -> Result<()> {
    if study.settings.plan.is_empty() {
        return Ok(());
    }
    let spec = stored_spec(tx, study).await?;
    let photos = tasks::of(study.settings.task).count(tx, study).await?;
    let Some(Draft { text, .. }) =
        draft.filter(|draft| draft.spec == spec && draft.photos == photos)
    else {
        return Err(Error::conflict(
            "the study has just been changed, so its plan was not frozen; open it again",
        ));
    };
    let redactor = redaction::redactor(tx, study.id).await?;
    let conditions = spec.conditions.iter();
    let frozen = FrozenPlan {
        digest: digest(&text),
        text,
        frozen_at: core.clock.now(),
        study_file: public_study_file::write(&spec, &redactor),
        captions_planned: photos * study.settings.responses_per_item,
        conditions: conditions
            .filter(|condition| condition.has_workers)
            .map(|condition| condition.name.clone())
            .collect(),
        excluded_studies: study.settings.exclude_participants_of.len(),
        captions_before: searched_captions::span(tx, study.id).await?.captions,
        changes: Vec::new(),
    };
    Ok(plans::freeze(tx, study.id, &frozen).await?)
}

pub async fn frozen(core: &Core, study: &Study) -> Result<Option<FrozenPlan>> {
    with_changes(&mut core.db.snapshot().await?, study).await
}

/// Returns the frozen plan, with how the study now differs from it. A loaded one keeps what its report says.
pub(crate) async fn with_changes(conn: &mut Conn, study: &Study) -> Result<Option<FrozenPlan>> {
    let mut frozen = match plans::frozen(conn, study.id).await? {
        Some(frozen) if study.state.has_opened() => frozen,
        other => return Ok(other),
    };
    let redactor = redaction::redactor(conn, study.id).await?;
    let then = study_file::read(frozen.study_file.as_bytes())?.spec;
    let now = study_file::read(
        public_study_file::write(&stored_spec(conn, study).await?, &redactor).as_bytes(),
    )?
    .spec;
    let in_words = |amendment| match amendment {
        Amendment::Design { words } => Some(redactor.text(&words, None)),
        _ => None,
    };
    frozen.changes = Edit::between(&then, &now, ConditionsMatch::ByName)
        .amendments()
        .into_iter()
        .filter_map(in_words)
        .collect();
    // A published study file names no other study, so only their number is known.
    let excluded = study.settings.exclude_participants_of.len();
    if excluded != frozen.excluded_studies {
        frozen.changes.push(format!("changed the number of studies whose participants are turned away from {} to {excluded}", frozen.excluded_studies));
    }
    Ok(Some(frozen))
}

/// Checks a draft's plan. Once a study has opened, it refuses any change to its plan, and any that would
/// take a primary comparison away, since the others would then be corrected for fewer.
pub(super) fn settle(before: Option<(&Study, &StudySpec)>, spec: &mut StudySpec) -> Result<()> {
    let Some((_, old)) = before.filter(|(study, _)| study.state != StudyState::Draft) else {
        spec.settings.plan = spec.checked_plan()?;
        return Ok(());
    };
    if !spec.settings.plan.restates(&old.settings.plan) {
        return Err(Error::conflict(if old.settings.plan.is_empty() {
            "a plan must be made before the study opens; a copy of the study can have one"
        } else {
            "the plan was frozen when the study opened, and cannot be changed or removed (tacit study show prints it)"
        }));
    }
    spec.settings.plan = old.settings.plan.clone();
    if old.checked_plan().is_ok() && spec.checked_plan().is_err() {
        return Err(Error::conflict(
            "the plan was frozen when the study opened, so the conditions and types that it names cannot be removed, renamed or marked as exploratory",
        ));
    }
    Ok(())
}

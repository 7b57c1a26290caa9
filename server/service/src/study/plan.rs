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
use crate::results::power::detectable_points;
use crate::results::report::public_study_file;
use crate::support::digest;
use crate::{Core, Error, Result, redaction, tasks};

pub async fn frozen(core: &Core, study: &Study) -> Result<Option<FrozenPlan>> {
    Ok(plans::frozen(&mut core.db.read().await?, study.id).await?)
}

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
        return Err(Error::NotFound(format!("the study has no plan. {advice}")));
    }
    let (text, _) = draft(&mut core.db.snapshot().await?, study).await?;
    Ok(text + "This plan is not frozen. That happens when the study opens.\n")
}

/// Returns the text, and how many captions it asks for in each condition.
async fn draft(conn: &mut Conn, study: &Study) -> Result<(String, usize)> {
    let spec = stored_spec(conn, study).await?;
    spec.checked_plan()?;
    let list = Checklist::new(
        &spec,
        tasks::of(study.settings.task).count(conn, study).await?,
        0,
    );
    let text = preregistration::markdown(&spec, &list, detectable_points(list.design).await?);
    Ok((
        redaction::redactor(conn, study.id)
            .await?
            .without_codes(&text),
        list.items * study.settings.responses_per_item,
    ))
}

/// Does the slow part of [`freeze`] before the study is locked. Its result is remembered.
pub(super) async fn prepare_freezing(core: &Core, study: &Study) -> Result<()> {
    if study.state == StudyState::Draft && !study.settings.plan.is_empty() {
        draft(&mut core.db.snapshot().await?, study).await?;
    }
    Ok(())
}

/// Freezes the plan of a draft that is being opened, if it has one.
pub(super) async fn freeze(core: &Core, tx: &mut Tx, study: &Study) -> Result<()> {
    if study.settings.plan.is_empty() {
        return Ok(());
    }
    let (text, captions_planned) = draft(tx, study).await?;
    let frozen = FrozenPlan {
        digest: digest(&text),
        text,
        frozen_at: core.clock.now(),
        study_file: public_file(tx, study).await?,
        captions_planned,
        captions_before: searched_captions::span(tx, study.id).await?.captions,
        changes_in_report: Vec::new(),
    };
    Ok(plans::freeze(tx, study.id, &frozen).await?)
}

async fn public_file(conn: &mut Conn, study: &Study) -> Result<String> {
    let spec = stored_spec(conn, study).await?;
    Ok(public_study_file::write(
        &spec,
        &redaction::redactor(conn, study.id).await?,
    ))
}

/// Notes how the study now differs from what was frozen. A loaded one keeps what its report says.
pub(crate) async fn note_changes(
    conn: &mut Conn,
    study: &Study,
    frozen: &mut FrozenPlan,
) -> Result<()> {
    if study.state == StudyState::Loaded {
        return Ok(());
    }
    let then = study_file::read(frozen.study_file.as_bytes())?.spec;
    let now = study_file::read(public_file(conn, study).await?.as_bytes())?.spec;
    let redactor = redaction::redactor(conn, study.id).await?;
    let in_words = |amendment| match amendment {
        Amendment::Design { words } => Some(redactor.text(&words, None)),
        _ => None,
    };
    frozen.changes_in_report = Edit::between(&then, &now, ConditionsMatch::ByName)
        .amendments()
        .into_iter()
        .filter_map(in_words)
        .collect();
    Ok(())
}

/// Checks a draft's plan, and refuses any change to that of a study which has opened.
pub(super) fn settle(before: Option<&Study>, spec: &mut StudySpec) -> Result<()> {
    spec.settings.plan = match before.filter(|before| before.state != StudyState::Draft) {
        None => spec.checked_plan()?,
        Some(before) if spec.settings.plan.restates(&before.settings.plan) => {
            before.settings.plan.clone()
        }
        Some(before) if before.settings.plan.is_empty() => {
            return Err(Error::conflict(
                "a plan must be made before the study opens; a copy of the study can have one",
            ));
        }
        Some(_) => {
            return Err(Error::conflict(
                "the plan was frozen when the study opened, and cannot be changed or removed (tacit study show prints it)",
            ));
        }
    };
    Ok(())
}

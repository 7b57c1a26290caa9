//! Making or changing a study. Files and forms both end here, so one set of rules guards the
//! captions that have been collected.

use tacit_domain::change::STUDY_CREATED;
use tacit_domain::change::amendment::DatedAmendment;
use tacit_domain::change::edit::{ConditionsMatch, Edit};
use tacit_domain::id::ConditionId;
use tacit_domain::images::Digest;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::review::rules::ReviewRules;
use tacit_domain::study::plan::FrozenPlan;
use tacit_domain::study::{Condition, MAX_CONDITIONS, Setting, Study, StudySpec, StudyState};
use tacit_store::changes::stage;
use tacit_store::checks::pool;
use tacit_store::collect::{batches, invitations, loaded, task};
use tacit_store::review::searched_captions;
use tacit_store::study::{conditions, lexicons, plans, studies};
use tacit_store::{Tx, jobs};

use super::change_warnings::{
    code_warning, currency_warning, photo_warning, reward_warning, wording_warning,
};
use super::guards::{
    check_display_names, check_example_photos, check_names, check_task, protect_collected,
    protect_model_conditions, require_ready,
};
use super::layout::{self, Images, PendingLayout};
use super::lookup::stored_spec;
use super::{exploratory, growth, listings, needs, plan, survey};
use crate::review::rules_change::PendingRulesChange;
use crate::{Actor, Core, Error, Result, Watcher, changes, lookalikes};

pub struct Applied {
    pub study: Study,
    pub is_new: bool,
    /// The change has also been made to the draft on Prolific.
    pub has_updated_draft: bool,
    /// What else the change has done, or leaves for the researcher to do.
    pub warnings: Vec<String>,
}

/// Makes a draft, or changes the study that has this slug.
pub async fn apply(core: &Core, actor: &Actor, spec: StudySpec) -> Result<Applied> {
    let mut tx = core.db.write().await?;
    let before = match studies::by_slug(&mut tx, &spec.settings.slug).await? {
        Some(study) => Some(studies::lock(&mut tx, study.id).await?),
        None => None,
    };
    Box::pin(write(
        core,
        tx,
        actor,
        before.as_ref(),
        spec,
        Scope::WholeStudy,
    ))
    .await
}

/// What a new study takes over from the report that is to be loaded into it.
#[derive(Debug, PartialEq, Eq)]
pub struct FromReport {
    pub digest: Digest,
    pub amendments: Vec<DatedAmendment>,
    pub frozen_plan: Option<FrozenPlan>,
}

/// Makes a draft, and never changes another study.
///
/// If it is for a `report`, the same commit notes that this is yet to be loaded into it.
pub async fn create(
    core: &Core,
    actor: &Actor,
    spec: StudySpec,
    report: Option<&FromReport>,
) -> Result<Study> {
    let scope = report.map_or(Scope::WholeStudy, Scope::ForReport);
    let mut tx = core.db.write().await?;
    if studies::by_slug(&mut tx, &spec.settings.slug)
        .await?
        .is_some()
    {
        return Err(slug_is_taken());
    }
    Ok(Box::pin(write(core, tx, actor, None, spec, scope))
        .await?
        .study)
}

fn slug_is_taken() -> Error {
    Error::setting(Setting::Slug, "another study has this short name")
}

/// Changes part of a study. `change` is given it as it is under the lock.
pub async fn edit(
    core: &Core,
    actor: &Actor,
    study: &Study,
    change: impl FnOnce(&mut StudySpec) -> Result<()>,
) -> Result<Applied> {
    edit_condition(core, actor, study, None, |spec, _| change(spec)).await
}

/// Does as [`edit`], and also gives `change` the stored conditions.
///
/// The `edited` condition keeps its id and its imported
/// captions under a new name.
pub(super) async fn edit_condition(
    core: &Core,
    actor: &Actor,
    study: &Study,
    edited: Option<ConditionId>,
    change: impl FnOnce(&mut StudySpec, &[Condition]) -> Result<()>,
) -> Result<Applied> {
    let mut tx = core.db.write().await?;
    let before = studies::lock(&mut tx, study.id).await?;
    let mut spec = stored_spec(&mut tx, &before).await?;
    change(&mut spec, &conditions::of_study(&mut tx, study.id).await?)?;
    if spec.settings.slug != before.settings.slug {
        let problem = format!(
            "this study is “{}”; make a new study to use another name",
            before.settings.slug
        );
        return Err(Error::setting(Setting::Slug, problem));
    }
    Box::pin(write(
        core,
        tx,
        actor,
        Some(&before),
        spec,
        Scope::Part { edited },
    ))
    .await
}

/// How much of a study a change speaks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scope<'a> {
    /// A study file states every setting.
    WholeStudy,
    /// The report states every setting of a new study.
    ForReport(&'a FromReport),
    /// A form changes some, and may give the `edited` condition a new name.
    Part { edited: Option<ConditionId> },
}

/// A study whose rows are written, with what is left to do after the commit.
struct Uncommitted {
    study: Study,
    /// The sentence for the log, unless nothing has changed.
    action: Option<String>,
    amendments: Vec<DatedAmendment>,
    places_before: Option<usize>,
    pending_layout: Option<PendingLayout>,
    pending_rules: Option<PendingRulesChange>,
    warnings: Vec<String>,
}

async fn write_rows(
    core: &Core,
    tx: &mut Tx,
    actor: &Actor,
    before: Option<&Study>,
    mut spec: StudySpec,
    scope: Scope<'_>,
) -> Result<Uncommitted> {
    check_task(before, &spec)?;
    check_names(tx, before, &spec.settings).await?;
    let mut action = Some(STUDY_CREATED.to_owned());
    let mut amendments = Vec::new();
    let mut deferred = None;
    let mut warnings = Vec::new();
    if !matches!(scope, Scope::ForReport(_)) {
        check_example_photos(tx, before, &spec).await?;
        settle_plan_and_marks(tx, before, &mut spec).await?;
    }
    if let Some(before) = before {
        warnings.extend(keep_invitations(tx, before, &mut spec, scope).await?);
        protect_collected(tx, before, &mut spec).await?;
        needs::protect_begun(tx, before, &spec).await?;
        survey::prepare_change(tx, before, &spec.settings.survey).await?;
        let old = stored_spec(tx, before).await?;
        deferred = defer_rules(tx, before, &old, &mut spec, scope).await?;
        let matching = match scope {
            Scope::Part { edited: Some(_) } => ConditionsMatch::ByPosition,
            _ => ConditionsMatch::ByName,
        };
        let edit = Edit::between(&old, &spec, matching);
        action = edit.log_entry();
        amendments = changes::dated(core, tx, before, edit.amendments()).await?;
    }

    let saved = studies::save(tx, &spec.settings, before.is_none(), core.clock.now()).await?;
    let study = saved.ok_or_else(slug_is_taken)?;
    if let Scope::ForReport(report) = scope {
        loaded::set_unfinished_report(tx, study.id, Some(&report.digest)).await?;
        amendments.clone_from(&report.amendments);
        if let Some(frozen) = &report.frozen_plan {
            plans::freeze(tx, study.id, frozen).await?;
        }
    }
    if before.is_some_and(|before| before.settings.source != study.settings.source) {
        task::delete_previews_of(tx, study.id).await?;
        pool::clear(tx, study.id).await?;
    }
    lexicons::save(tx, study.id, &spec.lexicon).await?;
    let given_out_before = given_out(tx, &study).await?;
    save_conditions(tx, &study, &spec, scope).await?;
    let study = studies::get(tx, study.id).await?;
    if before.is_some_and(|before| lookalike_choice(before) != lookalike_choice(&study)) {
        lookalikes::forget_unused(tx, &study).await?;
    }
    if study.state.has_opened() {
        require_ready(tx, &study).await?;
        if study.state != StudyState::Closed {
            needs::require_met(tx, &study).await?;
        }
    }

    let takes_images =
        !study.state.has_opened() || before.map(image_choice) != Some(image_choice(&study));
    let has_new_batches = given_out_before != given_out(tx, &study).await?
        || before.is_some_and(|before| {
            before.settings.responses_per_item != study.settings.responses_per_item
        });
    let mut places_before = None;
    let mut pending_layout = None;
    if takes_images || has_new_batches {
        places_before = Some(batches::count(tx, study.id).await?.total);
        let images = if !takes_images {
            Images::Keep
        } else if conditions::in_use(tx, study.id).await?.is_empty() {
            Images::TakeAnew
        } else {
            Images::AddNew
        };
        pending_layout = layout::begin(tx, core, actor, &study, images).await?;
    }
    let mut pending_rules = None;
    if let Some(DeferredRules { rules, log_entry }) = deferred {
        pending_rules =
            Some(PendingRulesChange::begin_in(tx, core, actor, &study, rules, log_entry).await?);
    }
    warnings.extend(photo_warning(tx, before, &study).await?);
    Ok(Uncommitted {
        study,
        action,
        amendments,
        places_before,
        pending_layout,
        pending_rules,
        warnings,
    })
}

async fn settle_plan_and_marks(
    tx: &mut Tx,
    before: Option<&Study>,
    spec: &mut StudySpec,
) -> Result<()> {
    let Some(before) = before else {
        return plan::settle(None, spec);
    };
    let old = stored_spec(tx, before).await?;
    if stage(tx, before).await?.has_begun {
        let mut marked = lexicons::ever_exploratory(tx, before.id).await?;
        exploratory::remember(&old.lexicon, &mut marked);
        lexicons::save_ever_exploratory(tx, before.id, &marked).await?;
        exploratory::keep_marks(&old.lexicon, &marked, &mut spec.lexicon);
    }
    plan::settle(Some((before, &old)), spec)
}

/// Keeps a study that has invitations from admitting anyone else. Its file may date from before them,
/// so that gets a warning, where a form is refused.
async fn keep_invitations(
    tx: &mut Tx,
    study: &Study,
    spec: &mut StudySpec,
    scope: Scope<'_>,
) -> Result<Option<String>> {
    if spec.settings.is_by_invitation() || !invitations::any(tx, study.id).await? {
        return Ok(None);
    }
    if scope != Scope::WholeStudy || spec.settings.uses_prolific() {
        let problem = "the study has invitations, and admits only their links; withdraw them first";
        return Err(Error::setting(Setting::Recruitment, problem));
    }
    let typed = [(Setting::Recruitment, Recruitment::Invited.to_string())];
    spec.settings = spec.settings.with(&typed)?;
    Ok(Some("The study has invitations, so it still admits only their links. Put recruitment = \"invited\" in its file.".into()))
}

/// Stores a study. `before` is the study as `tx` has locked it, unless it is new.
async fn write(
    core: &Core,
    mut tx: Tx,
    actor: &Actor,
    before: Option<&Study>,
    spec: StudySpec,
    scope: Scope<'_>,
) -> Result<Applied> {
    if spec.conditions.len() > MAX_CONDITIONS {
        return Err(Error::invalid(format!(
            "a study has at most {MAX_CONDITIONS} conditions"
        )));
    }
    check_display_names(&spec)?;
    let Uncommitted {
        study,
        action,
        amendments,
        places_before,
        pending_layout,
        pending_rules,
        warnings: early_warnings,
    } = Box::pin(write_rows(core, &mut tx, actor, before, spec, scope))
        .await
        .map_err(|error| match error {
            Error::Internal(_) => error.with_effect("nothing was changed".into()),
            refusal => refusal,
        })?;
    let has_changed = action.is_some();
    let commit = async {
        if let Some(action) = action {
            changes::record_amended(core, &mut tx, actor, Some(&study), action, amendments).await?;
        }
        tx.commit().await.map_err(Error::from)
    };
    if let Err(error) = commit.await {
        return Err(match pending_rules {
            Some(rules) => error.with_effect(rules.effect_of_failed_commit().await.into()),
            None => error,
        });
    }

    let reward_warning = reward_warning(before, &study);
    Watcher::current().add_warnings(reward_warning.clone());
    if let Some(layout) = pending_layout {
        layout.run().await?;
    }
    Box::pin(growth::catch_up(core, &study)).await?;
    let mut has_new_offer = before.is_some_and(|before| offer(before) != offer(&study));
    if let Some(places) = places_before {
        has_new_offer |= places
            != batches::count(&mut core.db.read().await?, study.id)
                .await?
                .total;
    }
    let has_updated_draft = has_new_offer && listings::try_refresh(core, actor, &study).await;
    let mut warnings = match pending_rules {
        Some(rules) if has_changed => rules
            .run()
            .await
            .map_err(Error::after("the other settings are saved"))?,
        Some(rules) => rules.run().await?,
        None => Vec::new(),
    };
    warnings.extend(reward_warning);
    warnings.extend(currency_warning(before, &study));
    warnings.extend(code_warning(before, &study).filter(|_| !has_updated_draft));
    warnings.extend(early_warnings);
    warnings.extend(before.and_then(|before| wording_warning(&before.settings, &study.settings)));
    Ok(Applied {
        study: studies::get(&mut core.db.read().await?, study.id).await?,
        is_new: before.is_none(),
        has_updated_draft,
        warnings,
    })
}

/// Returns the refusal of a form that edits the lexicon or the review settings during such a change.
pub fn rules_are_being_changed() -> Error {
    Error::conflict(
        "an earlier change of the keywords or review settings is still being applied. Wait for it or cancel it, and then load this page again",
    )
}

/// A change of the lexicon or the review settings that a job is to make.
struct DeferredRules {
    rules: ReviewRules,
    log_entry: Option<String>,
}

/// Takes the review rules out of `spec` and puts the old ones back, if it takes a job to change them:
/// because hits must be found again, or because other jobs come first.
async fn defer_rules(
    tx: &mut Tx,
    study: &Study,
    old: &StudySpec,
    spec: &mut StudySpec,
    scope: Scope<'_>,
) -> Result<Option<DeferredRules>> {
    let old_rules = ReviewRules::new(&old.settings, &old.lexicon);
    let new_rules = ReviewRules::new(&spec.settings, &spec.lexicon);
    let mut ahead = jobs::all(tx).await?;
    ahead.retain(|job| job.study == Some(study.id) && job.is_running() && job.kind.takes_turns());
    let changes_hits =
        old_rules.changes_hits(&new_rules) && searched_captions::any(tx, study.id).await?;

    let are_being_changed = ahead.iter().any(|job| job.is_changing_rules_of(study.id));
    let is_deferred = match scope {
        // A file has the last word, even over a job that is changing the rules.
        Scope::WholeStudy if are_being_changed => true,
        _ if new_rules == old_rules => false,
        // The form showed the rules from before that job, and so would undo it.
        Scope::Part { .. } if are_being_changed => return Err(rules_are_being_changed()),
        _ => changes_hits || !ahead.is_empty(),
    };
    if !is_deferred {
        return Ok(None);
    }
    let log_entry = Edit::between_rules(&old_rules, &new_rules).log_entry();
    spec.lexicon = old.lexicon.clone();
    spec.settings.double_label_percent = old.settings.double_label_percent;
    spec.settings.miss_sample_percent = old.settings.miss_sample_percent;
    Ok(Some(DeferredRules {
        rules: new_rules,
        log_entry,
    }))
}

/// Makes the study's stored conditions those of `spec`.
async fn save_conditions(
    tx: &mut Tx,
    study: &Study,
    spec: &StudySpec,
    scope: Scope<'_>,
) -> Result<()> {
    if let Scope::Part {
        edited: Some(edited),
    } = scope
    {
        let stored = conditions::of_study(tx, study.id).await?;
        let mut pairs = stored.iter().zip(&spec.conditions);
        if let Some((_, new)) = pairs.find(|(old, _)| old.id == edited) {
            conditions::rename(tx, edited, &new.name).await?;
        }
    }
    protect_model_conditions(tx, study, spec).await?;
    let with_imports = conditions::with_imports(tx, study.id).await?;
    for Condition { id, spec: stored } in conditions::of_study(tx, study.id).await? {
        if spec.conditions.iter().any(|kept| kept.name == stored.name) {
            continue;
        }
        if with_imports.contains(&stored.name) {
            return Err(Error::conflict(format!(
                "the condition “{}” has imported captions or a model’s; keep it (tacit study show prints it), or remove them first",
                stored.name
            )));
        }
        conditions::delete(tx, id).await?;
    }
    for (position, condition) in spec.conditions.iter().enumerate() {
        conditions::save(tx, study.id, position, condition).await?;
    }
    Ok(())
}

/// Lists the conditions that are given to workers.
async fn given_out(tx: &mut Tx, study: &Study) -> Result<Vec<ConditionId>> {
    let mut conditions = conditions::of_study(tx, study.id).await?;
    conditions.retain(|condition| condition.spec.has_workers);
    Ok(conditions.iter().map(|condition| condition.id).collect())
}

/// Returns the settings that decide which images the study has, and in which groups.
fn image_choice(Study { settings, .. }: &Study) -> impl PartialEq {
    (
        &settings.source,
        settings.first_images,
        settings.group_size(),
    )
}

/// Returns the settings that decide which photos are shown together.
fn lookalike_choice(Study { settings, .. }: &Study) -> impl PartialEq {
    (
        &settings.source,
        settings.first_images,
        &settings.lookalikes_by,
        settings.among,
    )
}

/// Returns the settings that also stand in the study on Prolific.
fn offer(Study { settings, .. }: &Study) -> impl PartialEq {
    let codes = (
        &settings.completion_code,
        &settings.no_consent_code,
        &settings.screen_out_code,
    );
    (
        settings.terms,
        codes,
        &settings.title,
        settings.items_per_worker,
        settings.submissions_per_participant,
    )
}

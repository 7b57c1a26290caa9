//! Making or changing a study. Files and forms both end here, so one set of rules guards the
//! captions that have been collected.

use strum::VariantArray;
use tacit_domain::id::ConditionId;
use tacit_domain::parse::{self, Slug};
use tacit_domain::study::{
    Condition, ConditionSpec, Key, MAX_CONDITIONS, Setting, Settings, Study, StudySpec, StudyState,
};

use super::{lay_out, require_ready, stored_spec};
use crate::service::review::hits;
use crate::service::{Actor, Core, Error, Result, changes, pay};
use crate::store::collect::batches;
use crate::store::study::{conditions, studies};
use crate::store::{Tx, images};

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
    write(core, tx, actor, before.as_ref(), spec, None).await
}

/// Makes a draft, and never changes another study.
pub async fn create(core: &Core, actor: &Actor, spec: StudySpec) -> Result<Study> {
    let mut tx = core.db.write().await?;
    if studies::by_slug(&mut tx, &spec.settings.slug)
        .await?
        .is_some()
    {
        return Err(slug_is_taken());
    }
    Ok(write(core, tx, actor, None, spec, None).await?.study)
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

/// `change` is also given the stored conditions. The `edited` one keeps its id and its imported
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
    write(core, tx, actor, Some(&before), spec, edited).await
}

/// `before` is locked.
async fn write(
    core: &Core,
    mut tx: Tx,
    actor: &Actor,
    before: Option<&Study>,
    mut spec: StudySpec,
    edited: Option<ConditionId>,
) -> Result<Applied> {
    if spec.conditions.len() > MAX_CONDITIONS {
        return Err(Error::invalid(format!(
            "a study has at most {MAX_CONDITIONS} conditions"
        )));
    }
    check_names(&mut tx, before, &spec.settings).await?;
    let action = match before {
        Some(before) => {
            protect_collected(&mut tx, before, &mut spec).await?;
            describe(&stored_spec(&mut tx, before).await?, &spec)
        }
        None => Some("Created the study".into()),
    };

    let study = studies::save(&mut tx, &spec.settings, before.is_none(), core.clock.now())
        .await?
        .ok_or_else(slug_is_taken)?;
    let stored = conditions::of_study(&mut tx, study.id).await?;
    if let Some((old, new)) = stored
        .iter()
        .zip(&spec.conditions)
        .find(|(old, _)| Some(old.id) == edited)
    {
        conditions::rename(&mut tx, old.id, &new.name).await?;
    }
    let with_imports = conditions::with_imports(&mut tx, study.id).await?;
    for Condition { id, spec: stored } in conditions::of_study(&mut tx, study.id).await? {
        if !spec
            .conditions
            .iter()
            .any(|condition| condition.name == stored.name)
        {
            if with_imports.contains(&stored.name) {
                return Err(Error::conflict(format!(
                    "the condition “{}” has imported captions; keep it, or remove them first",
                    stored.name
                )));
            }
            conditions::delete(&mut tx, id).await?;
        }
    }
    for (position, condition) in spec.conditions.iter().enumerate() {
        conditions::save(&mut tx, study.id, position, condition).await?;
    }
    let layout = |study: &Study| {
        let own = &study.settings;
        (
            own.image_set.clone(),
            own.first_images,
            own.images_per_worker,
        )
    };
    let takes_images =
        study.state == StudyState::Draft || before.map(layout) != Some(layout(&study));
    let places = batches::count(&mut tx, study.id).await?.0;
    lay_out(&mut tx, &study, takes_images).await?;
    let has_new_offer = before.is_some_and(|before| offer(before) != offer(&study))
        || places != batches::count(&mut tx, study.id).await?.0;
    let labels = hits::follow(
        core,
        &mut tx,
        before.unwrap_or(&study),
        &study,
        &spec.lexicon,
    )
    .await?;
    let warnings = [
        labels.lapse_warning(),
        labels.revival_warning(),
        reward_warning(before, &study),
    ];
    if study.state != StudyState::Draft {
        require_ready(&mut tx, &study).await?;
    }
    match action {
        Some(action) => changes::commit(core, tx, actor, Some(&study), action).await?,
        None => tx.commit().await?,
    }
    let has_updated_draft = has_new_offer && pay::listings::try_refresh(core, actor, &study).await;
    Ok(Applied {
        study,
        is_new: before.is_none(),
        has_updated_draft,
        warnings: warnings.into_iter().flatten().collect(),
    })
}

/// Returns the settings that also stand in the study on Prolific.
fn offer(Study { settings, .. }: &Study) -> impl PartialEq {
    let codes = (&settings.completion_code, &settings.no_consent_code);
    (
        settings.terms,
        codes,
        &settings.title,
        settings.images_per_worker,
    )
}

/// Without a token, nothing else would tell that Prolific still pays the old base.
fn reward_warning(before: Option<&Study>, study: &Study) -> Option<String> {
    let old = before?.settings.terms;
    let new = study.settings.terms;
    (study.state != StudyState::Draft && old.base() != new.base()).then(|| {
        format!(
            "For newcomers the base is now {}, and no longer {}. A study that is published on Prolific keeps its reward until you change it there.",
            new.currency.format(new.base()),
            old.currency.format(old.base())
        )
    })
}

/// A name that nothing has is a typing mistake, unless there is nothing yet that it could name: a
/// published study file must apply to an empty install.
async fn check_names(tx: &mut Tx, before: Option<&Study>, settings: &Settings) -> Result<()> {
    let check = |key: Setting, name: &Slug, problem, advice: &str, known: &[Slug]| {
        let is_unchanged =
            before.is_some_and(|before| before.settings.text(key) == settings.text(key));
        if is_unchanged || known.is_empty() || known.contains(name) {
            return Ok(());
        }
        let unknown = parse::unknown(name.as_str(), problem, known.iter().map(Slug::as_str)).0;
        let stop = if unknown.ends_with('?') { "" } else { "." };
        Err(Error::setting(key, format!("{unknown}{stop} {advice}")))
    };
    let sets: Vec<_> = images::sets(tx)
        .await?
        .into_iter()
        .map(|set| set.name)
        .collect();
    let advice = format!(
        "Import the photos under that name first (tacit images import {} PATH), or choose another set",
        settings.image_set
    );
    check(
        Setting::ImageSet,
        &settings.image_set,
        "is not an imported image set",
        &advice,
        &sets,
    )?;
    let slugs: Vec<_> = studies::all(tx)
        .await?
        .into_iter()
        .map(|study| study.settings.slug)
        .collect();
    let mut others = settings.exclude_participants_of.iter();
    others.try_for_each(|other| {
        check(Setting::ExcludeParticipantsOf, other, "is not a study", "If it ran on another install, leave it out: only Prolific’s screeners can then turn its participants away", &slugs)
    })
}

/// Refuses whatever would change the study under captions that workers have written or are writing.
async fn protect_collected(tx: &mut Tx, before: &Study, spec: &mut StudySpec) -> Result<()> {
    let in_use = conditions::in_use(tx, before.id).await?;
    if in_use.is_empty() {
        return Ok(());
    }
    for Condition { spec: seen, .. } in in_use {
        match spec
            .conditions
            .iter_mut()
            .find(|condition| condition.name == seen.name)
        {
            Some(condition) if condition.asks_the_same_as(&seen) => {
                *condition = ConditionSpec {
                    has_workers: condition.has_workers,
                    ..seen
                };
            }
            _ => {
                return Err(Error::conflict(format!(
                    "workers have seen the condition “{}”, so it cannot be changed or removed; \
                     stop giving it out, or add a copy under another name",
                    seen.name
                )));
            }
        }
    }
    let is_changed = |&key: &Setting| before.settings.text(key) != spec.settings.text(key);
    if let Some(key) = Setting::FIXED_ONCE_BEGUN.into_iter().find(is_changed) {
        return Err(Error::setting(
            key,
            "this cannot change once workers have begun",
        ));
    }
    let rounds = batches::rounds_begun(tx, before.id).await?;
    if spec.settings.captions_per_image < rounds {
        let problem =
            format!("workers have begun on {rounds} for each image, so it cannot be fewer");
        return Err(Error::setting(Setting::CaptionsPerImage, problem));
    }
    Ok(())
}

/// What differs, for the log. `None` if nothing does.
fn describe(old: &StudySpec, new: &StudySpec) -> Option<String> {
    let mut parts = Vec::new();
    for &key in Setting::VARIANTS {
        let [from, to] =
            [old, new].map(|spec| spec.settings.text(key).unwrap_or_else(|| "nothing".into()));
        if from != to && from.len().max(to.len()) <= 60 {
            parts.push(format!("changed {} from {from} to {to}", key.name()));
        } else if from != to {
            parts.push(format!("changed {}", key.name()));
        }
    }
    for condition in &new.conditions {
        match old
            .conditions
            .iter()
            .find(|other| other.name == condition.name)
        {
            None => parts.push(format!("added the condition “{}”", condition.name)),
            Some(other) if other.has_workers != condition.has_workers => {
                let verb = if condition.has_workers {
                    "began"
                } else {
                    "stopped"
                };
                parts.push(format!(
                    "{verb} giving out the condition “{}”",
                    condition.name
                ));
            }
            Some(other) if other != condition => {
                parts.push(format!("changed the condition “{}”", condition.name));
            }
            Some(_) => {}
        }
    }
    let removed = old
        .conditions
        .iter()
        .filter(|c| !new.conditions.iter().any(|kept| kept.name == c.name));
    parts.extend(removed.map(|condition| format!("removed the condition “{}”", condition.name)));
    for own in new
        .lexicon
        .types
        .iter()
        .filter(|own| old.lexicon.get(&own.name) != Some(own))
    {
        let has_same_keywords = old
            .lexicon
            .get(&own.name)
            .is_some_and(|was| was.keywords == own.keywords);
        parts.push(if has_same_keywords {
            format!("changed the guide to “{}”", own.name)
        } else {
            format!(
                "set the keywords of “{}” to {}",
                own.name,
                own.keywords.join(", ")
            )
        });
    }
    let removed = old
        .lexicon
        .types
        .iter()
        .filter(|was| new.lexicon.get(&was.name).is_none());
    parts.extend(removed.map(|was| format!("removed the type “{}”", was.name)));
    (!parts.is_empty()).then(|| format!("Edited the study: {}", parts.join("; ")))
}

//! The checks that a change to a study must pass.

use tacit_domain::markdown;
use tacit_domain::parse::{self, Slug};
use tacit_domain::study::{Condition, ConditionSpec, Setting, Settings, Study, StudySpec};
use tacit_domain::tasks::Description;
use tacit_store::Tx;
use tacit_store::images::removal;
use tacit_store::study::{conditions, layout, studies};

use crate::{Error, Result, tasks};

/// Refuses a study that lacks a setting which it needs from the moment it opens.
pub(super) async fn require_ready(tx: &mut Tx, study: &Study) -> Result<()> {
    if study.settings.uses_prolific() && study.settings.completion_code.is_none() {
        return Err(Error::setting(
            Setting::CompletionCode,
            "a study needs this before workers can come",
        ));
    }
    if conditions::of_study(tx, study.id)
        .await?
        .iter()
        .all(|condition| !condition.spec.has_workers)
    {
        return Err(Error::conflict(
            "a study needs a condition that is given to workers; to turn newcomers away, pause it",
        ));
    }
    Ok(())
}

/// Refuses another task for a study that has one, and conditions that do not suit the task.
pub(super) fn check_task(before: Option<&Study>, spec: &StudySpec) -> Result<()> {
    let task = spec.settings.task;
    if let Some(before) = before.filter(|before| before.settings.task != task) {
        let problem = format!(
            "this study’s task is “{}”; make a new study for another",
            before.settings.task
        );
        return Err(Error::setting(Setting::Task, problem));
    }
    Ok((spec.conditions.iter()).try_for_each(|condition| condition.check_task(task))?)
}

/// Refuses the name of a source or a study that does not exist.
///
/// Such a name is a typing mistake, unless there is nothing yet that it could name: a
/// published study file must apply to an empty install.
pub(super) async fn check_names(
    tx: &mut Tx,
    before: Option<&Study>,
    settings: &Settings,
) -> Result<()> {
    let check = |key: Setting, name: &Slug, problem: &str, advice: &str, known: &[Slug]| {
        let is_unchanged =
            before.is_some_and(|before| before.settings.text(key) == settings.text(key));
        if is_unchanged || known.is_empty() || known.contains(name) {
            return Ok(());
        }
        let unknown = parse::unknown(name.as_str(), problem, known.iter().map(Slug::as_str)).0;
        let stop = if unknown.ends_with('?') { "" } else { "." };
        Err(Error::setting(key, format!("{unknown}{stop} {advice}")))
    };
    let sources = tasks::of(settings.task).sources(tx).await?;
    let Description {
        source,
        import_command,
        ..
    } = settings.task.description();
    let key = Setting::source_of(settings.task);
    if let Some(command) = import_command {
        let advice = format!(
            "Import it under that name first ({command} {} PATH), or choose another",
            settings.source
        );
        check(
            key,
            &settings.source,
            &format!("is not an imported {source}"),
            &advice,
            &sources,
        )?;
    } else if settings.source == settings.slug || !sources.contains(&settings.source) {
        let others = sources
            .iter()
            .filter(|&other| *other != settings.slug)
            .map(Slug::as_str);
        let problem = parse::unknown(
            settings.source.as_str(),
            "is not another study with captions",
            others,
        );
        return Err(Error::setting(key, problem.0));
    }

    let slugs: Vec<_> = studies::all(tx)
        .await?
        .into_iter()
        .map(|study| study.settings.slug)
        .collect();
    let advice = if settings.uses_prolific() {
        "If it ran on another install, leave it out: only Prolific’s screeners can then turn its participants away"
    } else {
        "If it ran on another install, leave it out"
    };
    let mut others = settings.exclude_participants_of.iter();
    others.try_for_each(|other| {
        check(
            Setting::ExcludeParticipantsOf,
            other,
            "is not a study",
            advice,
            &slugs,
        )
    })
}

/// Refuses whatever would change the study under captions that workers have written or are writing.
pub(super) async fn protect_collected(
    tx: &mut Tx,
    before: &Study,
    spec: &mut StudySpec,
) -> Result<()> {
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
                    display_name: condition.display_name.clone(),
                    replicates: condition.replicates,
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
    if is_changed(&Setting::FirstImages) {
        let present = layout::image_groups(tx, before.id).await?.images;
        if spec
            .settings
            .first_images
            .is_some_and(|first| first < present)
        {
            let problem =
                format!("this cannot change to fewer than {present} once workers have begun");
            return Err(Error::setting(Setting::FirstImages, problem));
        }
    }
    if spec.settings.responses_per_item >= before.settings.responses_per_item {
        return Ok(());
    }
    let rounds = layout::rounds_begun(tx, before.id).await?;
    if spec.settings.responses_per_item < rounds {
        let item = before.settings.task.description().item;
        let problem =
            format!("workers have begun on {rounds} for each {item}, so it cannot be fewer");
        return Err(Error::setting(
            Setting::responses_per_item(before.settings.task),
            problem,
        ));
    }
    Ok(())
}

/// Refuses to change what a model was asked, or to give its condition to workers.
pub(super) async fn protect_model_conditions(
    tx: &mut Tx,
    study: &Study,
    spec: &StudySpec,
) -> Result<()> {
    for stored in conditions::with_model_captions(tx, study.id).await? {
        let kept = spec
            .conditions
            .iter()
            .find(|kept| kept.name == stored.spec.name);
        if kept.is_some_and(|kept| kept.has_workers || !kept.asks_the_same_as(&stored.spec)) {
            return Err(Error::conflict(format!(
                "a model has written captions under “{}”, so it cannot ask anything else or be given to workers",
                stored.spec.name
            )));
        }
    }
    Ok(())
}

/// Refuses a display name that would make two rows of a table look the same.
pub(super) fn check_display_names(spec: &StudySpec) -> Result<()> {
    let mut shown = std::collections::HashSet::new();
    match spec
        .conditions
        .iter()
        .find(|condition| !shown.insert(condition.label()))
    {
        Some(second) => Err(Error::invalid(format!(
            "two conditions would be shown as “{}”; give one another display name",
            second.label()
        ))),
        None => Ok(()),
    }
}

/// Refuses new instructions with an example photo that no set has, in place of which workers would see nothing.
pub(super) async fn check_example_photos(
    tx: &mut Tx,
    before: Option<&Study>,
    spec: &StudySpec,
) -> Result<()> {
    let stored = match before {
        Some(study) => conditions::of_study(tx, study.id).await?,
        None => Vec::new(),
    };
    let is_new = |new: &&ConditionSpec| {
        stored
            .iter()
            .all(|old| old.spec.instructions != new.instructions)
    };
    for condition in spec.conditions.iter().filter(is_new) {
        if let Some(address) = markdown::broken_photo_in(&condition.instructions) {
            return Err(Error::invalid(format!(
                "the instructions of “{}” have “{address}”, which is no photo’s address. Copy the whole line from its page under Images",
                condition.name
            )));
        }
        for photo in markdown::photos_in(&condition.instructions) {
            if !removal::is_in_a_set(tx, &photo).await? {
                return Err(Error::invalid(format!(
                    "the instructions of “{}” show a photo that no image set has. Import it, and copy its line from its page under Images",
                    condition.name
                )));
            }
        }
    }
    Ok(())
}

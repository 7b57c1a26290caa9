//! Setting up a study whose workers check another's captions, or guess their photos.

use tacit_domain::parse::Slug;
use tacit_domain::study::{Study, StudyPreset};
use tacit_domain::tasks::Task;
use tacit_store::checks::source;

use crate::collect::invitations;
use crate::{Actor, Core, Error, Result, lookalikes, study};

/// Lists the studies that check this one's captions, or edits of them.
pub async fn checks_of(core: &Core, study: &Study) -> Result<Vec<Study>> {
    Ok(source::checks_of(&mut core.db.read().await?, study).await?)
}

pub async fn guesses_of(core: &Core, study: &Study) -> Result<Vec<Study>> {
    Ok(source::guesses_of(&mut core.db.read().await?, study).await?)
}

/// Returns the study whose captions this one shows, if it is a check or a guess.
pub async fn checked_by(core: &Core, check: &Study) -> Result<Option<Study>> {
    Ok(source::of(&mut core.db.read().await?, check)
        .await?
        .map(|source| source.study))
}

/// Makes a draft with this task on the study's captions, or on a check's edits. It returns any such draft that there is already.
pub async fn create(core: &Core, actor: &Actor, checked: &Study, task: Task) -> Result<Study> {
    let settings = &checked.settings;
    if !settings.task.makes_captions() && (task, settings.task) != (Task::Check, Task::Check) {
        return Err(Error::invalid(format!(
            "a study of a {} has no captions to {task}",
            settings.task
        )));
    }
    let earlier = if task == Task::Guess {
        guesses_of(core, checked).await?
    } else {
        checks_of(core, checked).await?
    };
    let is_its_draft =
        |check: &Study| check.settings.source == settings.slug && !check.state.has_opened();
    if let Some(draft) = earlier.into_iter().find(is_its_draft) {
        return Ok(draft);
    }
    let slug = free_slug(
        core,
        &settings.slug,
        if settings.task == Task::Check {
            "again"
        } else {
            task.into()
        },
    )
    .await?;
    let mut spec = StudyPreset::follow_up(task, settings, slug, core.random.completion_code());
    let seen_by_writers = lookalikes::sizes(&mut core.db.read().await?, checked).await?;
    if let Some(&among) = seen_by_writers.first().filter(|_| task == Task::Guess) {
        spec.settings.among = among;
    }
    let check = study::create(core, actor, spec, None).await?;
    // Under the same names, nobody gets their own captions.
    let names: Vec<_> = invitations::all(core, checked)
        .await?
        .into_iter()
        .map(|invited| invited.name)
        .collect();
    if !names.is_empty() {
        invitations::invite(core, actor, &check, &names).await?;
    }
    Ok(check)
}

async fn free_slug(core: &Core, checked: &Slug, ending: &str) -> Result<Slug> {
    const LONGEST_STEM: usize = 40;
    let stem = tacit_domain::words::truncate(checked.as_str(), LONGEST_STEM);
    let mut slug = format!("{stem}-{ending}");
    let mut number = 1;
    while study::find(core, &slug).await?.is_some() {
        number += 1;
        slug = format!("{stem}-{ending}-{number}");
    }
    Ok(slug.parse()?)
}

//! A study as a whole: starting it from another, and archiving it.

use tacit_domain::parse::Slug;
use tacit_domain::study::{Setting, Study, StudyPreset, StudySpec, StudyState};
use tacit_domain::tasks::Task;
use tacit_store::study::studies;

use super::lookup;
use crate::{Actor, Core, Error, Result, changes, images};

/// What a new study starts from.
#[derive(Clone, Debug)]
pub enum Start {
    Preset(StudyPreset),
    /// It has the usual settings, and no conditions.
    Nothing,
    CopyOf(Box<Study>),
    /// Its workers answer the benchmark with this name.
    Benchmark(Slug),
}

/// Returns the settings for a new study. It gets a completion code of its own, so that no other
/// study's code completes it. `image_set` is as it was typed, and only a captioning study needs one.
pub async fn start(core: &Core, origin: Start, image_set: &str) -> Result<StudySpec> {
    let new_code = core.random.completion_code();
    let image_set = || {
        let set = image_set.parse::<Slug>();
        set.map_err(|problem| Error::setting(Setting::ImageSet, problem.0))
    };
    let mut spec = match origin {
        Start::Preset(preset) => preset.spec(&image_set()?, &new_code),
        Start::Nothing => StudySpec {
            conditions: Vec::new(),
            ..StudyPreset::Paper.spec(&image_set()?, &new_code)
        },
        Start::Benchmark(name) => StudyPreset::for_task(Task::Benchmark, &name, &new_code),
        Start::CopyOf(study) => {
            let mut spec = lookup::spec(core, &study).await?;
            if spec.settings.has(Setting::ImageSet) {
                spec.settings.source = image_set()?;
            }
            if spec.settings.uses_prolific() || spec.settings.completion_code.is_some() {
                spec.settings.completion_code = Some(new_code);
            }
            // What was found in the original's captions is a hypothesis for the copy.
            for known in &mut spec.lexicon.types {
                known.is_exploratory = false;
            }
            spec.settings.plan = spec.checked_plan().unwrap_or_default();
            spec
        }
    };
    let available = images::set(core, &spec.settings.source)
        .await
        .map_or(usize::MAX, |set| set.images);
    spec.settings.first_images = spec
        .settings
        .first_images
        .filter(|&first| first <= available);
    Ok(spec)
}

/// Archives a study, or takes it back out. An archived study leaves the list, and keeps all its data.
pub async fn set_archived(
    core: &Core,
    actor: &Actor,
    study: &Study,
    is_archived: bool,
) -> Result<()> {
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    if study.is_archived == is_archived {
        return Ok(());
    }
    require_idle(&study)?;
    studies::set_archived(&mut tx, study.id, is_archived).await?;
    let action = if is_archived {
        "Archived the study"
    } else {
        "Took the study out of the archive"
    };
    changes::commit(core, tx, actor, Some(&study), action.into()).await
}

fn require_idle(study: &Study) -> Result<()> {
    match study.state {
        StudyState::Draft | StudyState::Closed | StudyState::Loaded => Ok(()),
        StudyState::Open | StudyState::Paused => Err(Error::conflict("close the study first")),
    }
}

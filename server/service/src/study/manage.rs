//! A study as a whole: starting it from another, and archiving it.

use tacit_domain::parse::Slug;
use tacit_domain::study::{Study, StudyPreset, StudySpec, StudyState};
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
}

/// Returns the settings for a new study. It gets a completion code of its own, so that no other
/// study's code completes it.
pub async fn start(core: &Core, origin: Start, image_set: &Slug) -> Result<StudySpec> {
    let new_code = core.random.completion_code();
    let mut spec = match origin {
        Start::Preset(preset) => preset.spec(image_set, &new_code),
        Start::Nothing => StudySpec {
            conditions: Vec::new(),
            ..StudyPreset::Paper.spec(image_set, &new_code)
        },
        Start::CopyOf(study) => {
            let mut spec = lookup::spec(core, &study).await?;
            spec.settings.image_set = image_set.clone();
            if spec.settings.uses_prolific() || spec.settings.completion_code.is_some() {
                spec.settings.completion_code = Some(new_code);
            }
            spec
        }
    };
    let available = images::set(core, image_set)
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
        StudyState::Draft | StudyState::Closed => Ok(()),
        StudyState::Open | StudyState::Paused => Err(Error::conflict("close the study first")),
    }
}

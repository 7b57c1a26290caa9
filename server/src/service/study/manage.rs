//! A study as a whole: starting it from another, archiving it and deleting it.

use tacit_domain::parse::Slug;
use tacit_domain::study::{Study, StudyPreset, StudySpec, StudyState};

use crate::service::collect::erasure::{Confirmation, require_ids_unneeded};
use crate::service::{Actor, Core, Error, Result, changes, confirm, images};
use crate::store::study::studies;

/// What a new study starts from.
#[derive(Clone, Debug)]
pub enum Start {
    Preset(StudyPreset),
    /// The usual settings, and no conditions.
    Nothing,
    CopyOf(Box<Study>),
}

/// The new study has a completion code of its own, so that no other study's code completes it.
pub async fn start(core: &Core, origin: Start, image_set: &Slug) -> Result<StudySpec> {
    let own_code = core.random.completion_code();
    let mut spec = match origin {
        Start::Preset(preset) => preset.spec(image_set, &own_code),
        Start::Nothing => StudySpec {
            conditions: Vec::new(),
            ..StudyPreset::Paper.spec(image_set, &own_code)
        },
        Start::CopyOf(study) => {
            let mut spec = super::spec(core, &study).await?;
            spec.settings.image_set = image_set.clone();
            spec.settings.completion_code = Some(own_code);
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

/// An archived study leaves the list, and keeps all its data.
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

pub async fn delete(
    core: &Core,
    actor: &Actor,
    study: &Study,
    confirmation: Confirmation<'_>,
) -> Result<()> {
    confirm(confirmation.typed, study.settings.slug.as_str())?;
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    require_idle(&study)?;
    require_ids_unneeded(core, &mut tx, &study, confirmation).await?;
    studies::delete(&mut tx, study.id).await?;
    changes::commit(core, tx, actor, Some(&study), "Deleted the study".into()).await?;
    core.db
        .flush_log()
        .await
        .map_err(Error::after("the study is deleted"))
}

fn require_idle(study: &Study) -> Result<()> {
    match study.state {
        StudyState::Draft | StudyState::Closed => Ok(()),
        StudyState::Open | StudyState::Paused => Err(Error::conflict("close the study first")),
    }
}

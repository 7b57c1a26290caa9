//! Taking one caption of a submission out of the results, and putting it back.

use tacit_domain::change::amendment::DataAction;
use tacit_domain::collect::submission::Status;
use tacit_domain::id::{CaptionId, SubmissionId};
use tacit_domain::study::Study;
use tacit_store::collect::{captions, items};
use tacit_store::study::studies;

use super::decisions::read_reason;
use super::submissions::get;
use crate::review::hits::HitWriter;
use crate::{Actor, Core, Error, Result, changes};

/// Sets the caption aside for this reason, or with none takes it back. Its labels are kept, and its
/// batch stays done.
pub async fn set_aside(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: SubmissionId,
    caption: CaptionId,
    reason: Option<&str>,
) -> Result<()> {
    let reason = reason.map(read_reason).transpose()?;
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    let submission = get(&mut tx, &study, id).await?;
    if submission.status == Status::Erased {
        return Err(Error::conflict("this submission has been erased"));
    }
    let finished = captions::of_submission(&mut tx, id).await?;
    let Some(chosen) = finished.iter().find(|finished| finished.id == caption) else {
        let items = items::of_submission(&mut tx, id).await?;
        return Err(if items.iter().any(|item| item.id.0 == caption.0) {
            Error::conflict("only a finished caption can be set aside")
        } else {
            Error::not_found("caption")
        });
    };
    // A second click, or a colleague was quicker.
    if chosen.set_aside_reason.is_some() == reason.is_some() {
        return Ok(());
    }
    let (verb, done) = if reason.is_some() {
        ("Set aside", DataAction::SetCaptionsAside)
    } else {
        ("Took back", DataAction::TookCaptionsBack)
    };
    let amendment = done.times(1, Some(&submission.condition));
    let amendments = changes::dated(core, &mut tx, &study, vec![amendment]).await?;
    captions::set_aside(&mut tx, caption, reason).await?;
    HitWriter::of_study(&mut tx, &study)
        .await?
        .follow_setting_aside(core, &mut tx, caption)
        .await?;
    let action = format!("{verb} caption {caption} of {}", submission.name());
    changes::record_amended(core, &mut tx, actor, Some(&study), action, amendments).await?;
    Ok(tx.commit().await?)
}

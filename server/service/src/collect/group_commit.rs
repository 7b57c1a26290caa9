//! Lets the saves that arrive during one commit share the next. Each is answered only once that is on
//! disk, so nothing is given up for the speed.

use std::sync::Arc;

use tacit_domain::collect::draft::SaveResponse;
use tacit_store::collect::task::IfLocked;
use tokio::sync::oneshot;

use super::locked_submission::LockedSubmission;
use crate::save_queue::{Change, Save, WaitingSave};
use crate::{Core, Error, Result};

/// Stores a save together with any others that are waiting.
pub(super) async fn commit(core: &Core, save: Save) -> Result<SaveResponse> {
    let save = Arc::new(save);
    let (answer, answered) = oneshot::channel();
    if core.saves.push(WaitingSave {
        save: Arc::clone(&save),
        answer,
    }) {
        core.tasks.spawn(write_until_idle(core.clone()));
    }
    match answered.await {
        Ok(response) => Ok(response),
        // Its group failed, or passed it over. Alone it can wait for a lock, and gets its own error.
        Err(_) => write(core, &[save], IfLocked::Wait)
            .await?
            .remove(0)
            .ok_or_else(unknown_token),
    }
}

async fn write_until_idle(core: Core) {
    while let Some(group) = core.saves.take() {
        let saves: Vec<_> = group
            .iter()
            .map(|waiting| Arc::clone(&waiting.save))
            .collect();
        let writer = core.clone();
        // It is a task of its own, so that not even a panic leaves the queue without a writer.
        let written =
            tokio::spawn(async move { write(&writer, &saves, IfLocked::Skip).await }).await;
        match written
            .map_err(|panic| Error::Internal(panic.into()))
            .flatten()
        {
            Ok(responses) => {
                for (waiting, response) in group.into_iter().zip(responses) {
                    if let Some(response) = response {
                        waiting.answer.send(response).ok();
                    }
                }
            }
            Err(error) => {
                tracing::warn!("saves could not share a commit: {error:#}");
                // While the database is away, a backlog would grow faster than its groups could fail.
                core.saves.clear();
            }
        }
    }
}

/// Writes the saves in one transaction. A save has no response if its submission was not found, or was skipped.
async fn write(
    core: &Core,
    saves: &[Arc<Save>],
    if_locked: IfLocked,
) -> Result<Vec<Option<SaveResponse>>> {
    let mut tx = match if_locked {
        IfLocked::Wait => core.db.write().await?,
        IfLocked::Skip => core.db.write_skipping().await?,
    };
    let tokens: Vec<_> = saves.iter().map(|save| save.token).collect();
    let mut all_locked = LockedSubmission::lock(&mut tx, &tokens, if_locked).await?;
    let apply = |save: &Arc<Save>| {
        let locked = all_locked.get_mut(&save.token)?;
        Some(match &save.change {
            Change::Background(request) => locked.save(request, save.at),
            Change::Form(posted) => {
                locked.post(posted, save.at);
                SaveResponse {
                    withdrawn: 0,
                    drafts: Vec::new(),
                    finished: locked.is_finished(),
                }
            }
        })
    };
    let responses = saves.iter().map(apply).collect();
    LockedSubmission::store(&mut tx, &all_locked.values().collect::<Vec<_>>()).await?;
    tx.commit().await?;
    Ok(responses)
}

pub(super) fn unknown_token() -> Error {
    Error::not_found("submission")
}

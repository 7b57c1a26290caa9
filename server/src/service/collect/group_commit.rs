//! Lets the saves that arrive during one commit share the next. Each is answered only once that is on
//! disk, so nothing is given up for the speed.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tacit_domain::Timestamp;
use tacit_domain::collect::draft::{SaveRequest, SaveResponse};
use tokio::sync::oneshot;
use uuid::Uuid;

use super::locked_submission::Sheet;
use super::task::{Posted, unknown_token};
use crate::service::{Core, Error, Result};
use crate::store::collect::task::IfLocked;

const MOST_AT_ONCE: usize = 100;

pub(super) enum Change {
    Background(SaveRequest),
    Form(Arc<Posted>),
}

pub(super) struct Save {
    pub token: Uuid,
    pub change: Change,
    pub at: Timestamp,
}

type Waiting = (Arc<Save>, oneshot::Sender<SaveResponse>);

/// The saves that wait for a commit. `None` while no task is writing them.
#[derive(Clone, Default)]
pub struct Queue(Arc<Mutex<Option<Vec<Waiting>>>>);

impl Queue {
    fn lock(&self) -> MutexGuard<'_, Option<Vec<Waiting>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether a task must be started to write it.
    fn push(&self, waiting: Waiting) -> bool {
        let mut queue = self.lock();
        let was_idle = queue.is_none();
        queue.get_or_insert_default().push(waiting);
        was_idle
    }

    /// Has each waiting save try alone.
    fn send_away(&self) {
        self.lock().iter_mut().for_each(Vec::clear);
    }

    /// `None` tells the writing task to end.
    fn take(&self) -> Option<Vec<Waiting>> {
        let mut queue = self.lock();
        queue.take_if(|waiting| waiting.is_empty());
        queue
            .as_mut()
            .map(|waiting| waiting.drain(..waiting.len().min(MOST_AT_ONCE)).collect())
    }
}

pub(super) async fn commit(core: &Core, save: Save) -> Result<SaveResponse> {
    let (save, (sender, answer)) = (Arc::new(save), oneshot::channel());
    if core.saves.push((Arc::clone(&save), sender)) {
        core.tasks.spawn(write_all(core.clone()));
    }
    match answer.await {
        Ok(response) => Ok(response),
        // Its group failed, or passed it over. Alone it can wait for a lock, and gets its own error.
        Err(_) => write(core, &[save], IfLocked::Wait)
            .await?
            .remove(0)
            .ok_or_else(unknown_token),
    }
}

async fn write_all(core: Core) {
    while let Some(waiting) = core.saves.take() {
        let (saves, senders): (Vec<_>, Vec<_>) = waiting.into_iter().unzip();
        let own = core.clone();
        // As a task, so that not even a panic leaves the queue without a writer.
        let written = tokio::spawn(async move { write(&own, &saves, IfLocked::Skip).await }).await;
        let responses = written
            .map_err(|panic| Error::Internal(panic.into()))
            .flatten()
            .unwrap_or_else(|error| {
                tracing::warn!("saves could not share a commit: {error:#}");
                // While the database is away, a backlog would grow faster than its groups could fail.
                core.saves.send_away();
                Vec::new()
            });
        for (sender, response) in senders.into_iter().zip(responses) {
            response.map(|response| sender.send(response));
        }
    }
}

/// A save has no response if its submission was not found, or was skipped.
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
    let mut sheets = Sheet::lock(&mut tx, &tokens, if_locked).await?;
    let apply = |save: &Arc<Save>| {
        let sheet = sheets.get_mut(&save.token)?;
        Some(match &save.change {
            Change::Background(request) => sheet.save(request, save.at),
            Change::Form(posted) => {
                sheet.post(posted, save.at);
                SaveResponse {
                    drafts: Vec::new(),
                    finished: sheet.is_finished(),
                }
            }
        })
    };
    let responses = saves.iter().map(apply).collect();
    Sheet::store(&mut tx, &sheets.values().collect::<Vec<_>>()).await?;
    tx.commit().await?;
    Ok(responses)
}

//! The workers' saves that wait for the next commit.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tacit_domain::Timestamp;
use tacit_domain::collect::draft::{SaveRequest, SaveResponse};
use tokio::sync::oneshot;
use uuid::Uuid;

use super::posted::Posted;

/// The most saves that share one commit.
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

pub(super) struct WaitingSave {
    pub save: Arc<Save>,
    pub answer: oneshot::Sender<SaveResponse>,
}

/// It holds `None` while no task is writing the saves.
#[derive(Clone, Default)]
pub(super) struct SaveQueue(Arc<Mutex<Option<Vec<WaitingSave>>>>);

impl SaveQueue {
    fn lock(&self) -> MutexGuard<'_, Option<Vec<WaitingSave>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a save, and tells whether a task must be started to write it.
    pub fn push(&self, waiting: WaitingSave) -> bool {
        let mut queue = self.lock();
        let was_idle = queue.is_none();
        queue.get_or_insert_default().push(waiting);
        was_idle
    }

    /// Drops the waiting saves, each of which is then tried alone by its own request.
    pub fn clear(&self) {
        if let Some(waiting) = self.lock().as_mut() {
            waiting.clear();
        }
    }

    /// Takes the saves for the next commit. If it returns `None`, the writing task must end.
    pub fn take(&self) -> Option<Vec<WaitingSave>> {
        let mut queue = self.lock();
        queue.take_if(|waiting| waiting.is_empty());
        let waiting = queue.as_mut()?;
        Some(waiting.drain(..waiting.len().min(MOST_AT_ONCE)).collect())
    }
}

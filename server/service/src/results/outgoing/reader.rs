//! Reads the rows that leave Tacit from one snapshot, and takes ids and codes out of each.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::FutureExt;
use tacit_domain::id::{ImageId, StudyId};
use tacit_domain::images::Image;
use tacit_domain::redaction::Redactor;
use tacit_store::{Conn, Paged, Pages, images};
use tokio::sync::{Mutex, OwnedMutexGuard, mpsc};

use crate::redaction::{self, Redact};
use crate::{Error, Result};

pub struct Reader {
    conn: Arc<Mutex<Conn>>,
    pub redactor: Redactor,
}

impl Reader {
    /// The connection must be a snapshot.
    pub async fn new(mut conn: Conn, study: StudyId) -> Result<Self> {
        Ok(Self {
            redactor: redaction::redactor(&mut conn, study).await?,
            conn: Arc::new(Mutex::new(conn)),
        })
    }

    /// Lends the snapshot, for what holds no typed text. No row can be read until it is dropped.
    pub async fn conn(&self) -> OwnedMutexGuard<Conn> {
        Arc::clone(&self.conn).lock_owned().await
    }

    /// Passes each row to `take`. Another task reads the next page meanwhile, so that the database
    /// and the writing overlap, and no more than three pages are in memory.
    pub async fn each<Row: Paged + Redact + 'static>(
        &self,
        filter: Row::Filter,
        take: &mut (dyn FnMut(Row) -> Result<()> + Send),
    ) -> Result<()> {
        let (sender, mut receiver) = mpsc::channel(1);
        let mut conn = self.conn().await;
        let read = async move {
            let mut pages = Pages::<Row>::new(filter);
            while let Some(page) = pages.next(&mut conn).await? {
                if sender.send(page).await.is_err() {
                    break;
                }
            }
            Result::Ok(())
        };
        let reading = tokio::spawn(read.boxed());
        while let Some(page) = receiver.recv().await {
            for mut row in page {
                row.redact(&self.redactor);
                take(row)?;
            }
        }
        reading
            .await
            .map_err(|error| Error::Internal(error.into()))?
    }

    pub async fn images(
        &self,
        ids: impl IntoIterator<Item = ImageId>,
    ) -> Result<BTreeMap<ImageId, Image>> {
        let ids: Vec<_> = ids.into_iter().collect();
        Ok(images::by_ids(&mut *self.conn().await, &ids).await?)
    }
}

//! What each task must do on the server.

use std::collections::HashMap;

use async_trait::async_trait;
use tacit_domain::collect::item::{Response, Shown};
use tacit_domain::id::{AuthorId, ConditionId, ShownId, SubmissionId};
use tacit_domain::parse::Slug;
use tacit_domain::study::{Condition, Study};
use tacit_store::{Conn, Tx};

use crate::{Core, Result};

#[async_trait]
pub(crate) trait TaskRules: Sync {
    /// Names all that a study with this task could take its items from.
    async fn sources(&self, conn: &mut Conn) -> Result<Vec<Slug>>;

    /// Counts the items that the study would take from its source as that is now.
    async fn count(&self, conn: &mut Conn, study: &Study) -> Result<usize>;

    /// Lists those items, in the order in which they are cut into batches. It locks the source, so
    /// that whoever is about to remove that learns of the study first.
    async fn take(&self, tx: &mut Tx, study: &Study) -> Result<Vec<ShownId>>;

    /// Says what these items show and ask.
    async fn show(
        &self,
        conn: &mut Conn,
        study: &Study,
        condition: &Condition,
        ids: &[ShownId],
    ) -> Result<HashMap<ShownId, Shown>>;

    /// Stores what the responses come to, in rows that are deleted with their items. The submission
    /// is marked as finished by now, and has yet to get its status.
    async fn record(&self, core: &Core, tx: &mut Tx, finished: Finished<'_>) -> Result<()>;
}

/// A real worker's submission, within the transaction that finishes it.
pub(crate) struct Finished<'a> {
    pub study: &'a Study,
    pub submission: SubmissionId,
    pub condition: ConditionId,
    pub author: AuthorId,
    pub responses: &'a [Response],
}

//! What each task must do on the server.

use std::collections::HashMap;

use async_trait::async_trait;
use rand::seq::SliceRandom;
use tacit_domain::collect::item::{Response, Shown, ShownItem};
use tacit_domain::collect::visitor::{KnownParticipant, Visitor};
use tacit_domain::id::{AuthorId, BatchId, ConditionId, ShownId, SubmissionId};
use tacit_domain::parse::Slug;
use tacit_domain::study::{Condition, Study};
use tacit_store::collect::items;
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

    /// Adds what differs between items that show the same thing.
    async fn add_own_parts(
        &self,
        _: &mut Conn,
        _: &Study,
        _: &Condition,
        _: &mut [ShownItem],
    ) -> Result<()> {
        Ok(())
    }

    /// Stores what the responses come to, in rows that are deleted with their items. The submission
    /// is marked as finished by now, and has yet to get its status.
    async fn record(&self, core: &Core, tx: &mut Tx, finished: Finished<'_>) -> Result<()>;

    /// Gives a new submission its items, in a random order.
    async fn deal(&self, core: &Core, tx: &mut Tx, mut new: NewWork<'_>) -> Result<()> {
        core.random.with(|rng| new.shown.shuffle(rng));
        Ok(items::insert(tx, new.submission, &new.shown).await?)
    }

    /// Lists the groups that this person must not get, whatever they have done in this study.
    async fn unsuited_groups(&self, _: &mut Conn, _: &Study, _: Person<'_>) -> Result<Vec<i64>> {
        Ok(Vec::new())
    }

    /// Tells whether its source is still being collected.
    async fn expects_more(&self, _: &mut Conn, _: &Study) -> Result<bool> {
        Ok(false)
    }
}

/// Whoever is to get a batch.
#[derive(Clone, Copy)]
pub(crate) struct Person<'a> {
    pub visitor: &'a Visitor,
    pub known: Option<&'a KnownParticipant>,
}

/// A submission that has just been stored.
pub(crate) struct NewWork<'a> {
    pub study: &'a Study,
    pub submission: SubmissionId,
    pub condition: ConditionId,
    /// These two are absent for a preview.
    pub batch: Option<BatchId>,
    pub author: Option<AuthorId>,
    pub person: Person<'a>,
    /// What its group holds. It is empty for a task that fills its groups as workers come.
    pub shown: Vec<ShownId>,
}

/// A real worker's submission, within the transaction that finishes it.
pub(crate) struct Finished<'a> {
    pub study: &'a Study,
    pub submission: SubmissionId,
    pub condition: ConditionId,
    pub author: AuthorId,
    pub responses: &'a [Response],
}

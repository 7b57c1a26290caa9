//! The log of who changed what. An entry is written in the same transaction as its change.

use std::fmt;
use std::ops::Range;

use tacit_domain::accounts::User;
use tacit_domain::change::amendment::{Amendment, DataAction, DatedAmendment};
use tacit_domain::change::edit::{self, Edit};
use tacit_domain::change::{Change, earlier_log};
use tacit_domain::review::rules::ReviewRules;
use tacit_domain::study::Study;
use tacit_domain::versions::{Versioned, Versions};
use tacit_store::collect::loaded;
use tacit_store::{Conn, Tx, changes};

use super::{Core, Result};

/// Who is making a change.
#[derive(Clone, Debug)]
pub struct Actor(String);

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Actor {
    pub fn command_line() -> Self {
        Self("(command line)".into())
    }

    /// Returns the actor whose name a job has stored.
    pub(super) fn named(name: String) -> Self {
        Self(name)
    }

    pub fn timer() -> Self {
        Self("(timer)".into())
    }
}

impl From<&User> for Actor {
    fn from(user: &User) -> Self {
        Self(user.name.to_string())
    }
}

/// Counts the entries about one study, or all of them.
pub async fn count(core: &Core, study: Option<&Study>) -> Result<usize> {
    Ok(changes::count(
        &mut core.db.read().await?,
        study.map(|study| &study.settings.slug),
    )
    .await?)
}

pub async fn list(core: &Core, study: Option<&Study>, rows: Range<usize>) -> Result<Vec<Change>> {
    let slug = study.map(|study| &study.settings.slug);
    Ok(changes::list(&mut core.db.read().await?, slug, rows).await?)
}

/// Commits the transaction, with an entry that says what it did.
pub(super) async fn commit(
    core: &Core,
    mut tx: Tx,
    actor: &Actor,
    study: Option<&Study>,
    action: String,
) -> Result<()> {
    record(core, &mut tx, actor, study, action).await?;
    Ok(tx.commit().await?)
}

/// Adds an entry to a transaction that the caller commits.
pub(super) async fn record(
    core: &Core,
    tx: &mut Tx,
    actor: &Actor,
    study: Option<&Study>,
    action: String,
) -> Result<()> {
    record_amended(core, tx, actor, study, action, Vec::new()).await
}

/// Does as [`record`], and keeps what the study's reports are to say of the change.
pub(super) async fn record_amended(
    core: &Core,
    tx: &mut Tx,
    actor: &Actor,
    study: Option<&Study>,
    action: String,
    amendments: Vec<DatedAmendment>,
) -> Result<()> {
    let change = Change {
        made_at: core.clock.now(),
        actor: actor.0.clone(),
        study: study.map(|study| study.settings.slug.clone()),
        action,
    };
    Ok(changes::insert(tx, &change, amendments).await?)
}

/// Dates the amendments that a change makes. Before the study's first caption, it makes none.
pub(super) async fn dated(
    core: &Core,
    tx: &mut Tx,
    study: &Study,
    amendments: Vec<Amendment>,
) -> Result<Vec<DatedAmendment>> {
    if amendments.is_empty() {
        return Ok(Vec::new());
    }
    let stage = changes::stage(tx, study).await?;
    if !stage.has_begun {
        return Ok(Vec::new());
    }
    let day = core.clock.now().into();
    let dated = |amendment| DatedAmendment {
        day,
        is_after_labels: stage.has_labels,
        amendment,
    };
    Ok(amendments.into_iter().map(dated).collect())
}

/// Returns the amendments that a job is about to make, by switching to the study's next version.
pub(super) async fn of_next_version(
    core: &Core,
    tx: &mut Tx,
    study: &Study,
    versions: Versions,
    rules: &Versioned<ReviewRules>,
    unversioned: Vec<Amendment>,
) -> Result<Vec<DatedAmendment>> {
    // A report that is being loaded has brought its own.
    if loaded::unfinished_report(tx, study.id).await?.is_some() {
        return Ok(Vec::new());
    }
    let mut amendments = Edit::between_rules(&rules.current, &rules.next).amendments();
    for import in changes::pending_imports(tx, study, versions.next).await? {
        let condition = import.condition.as_str();
        if import.is_new {
            amendments.push(edit::added_condition(condition));
        }
        for (action, captions) in [
            (DataAction::RemovedCaptions, import.removed),
            (DataAction::ImportedCaptions, import.added),
        ] {
            amendments.extend((captions > 0).then(|| action.times(captions, Some(condition))));
        }
    }
    amendments.extend(unversioned);
    dated(core, tx, study, amendments).await
}

/// Lists all that is known to have changed since the study's first caption, oldest first.
pub(super) async fn amendments(conn: &mut Conn, study: &Study) -> Result<Vec<DatedAmendment>> {
    let slug = &study.settings.slug;
    let earlier = changes::of_earlier_release(conn, slug).await?;
    let mut all = Vec::new();
    if !earlier.is_empty() {
        all = earlier_log::amendments(&earlier, changes::oldest_caption(conn, study).await?);
    }
    all.extend(changes::amendments(conn, slug).await?);
    Ok(all)
}

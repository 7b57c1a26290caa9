//! Erasing a participant on request.

use itertools::Itertools;
use tacit_domain::change::amendment::DataAction;
use tacit_domain::collect::submission::Status;
use tacit_domain::id::SubmissionId;
use tacit_domain::study::Study;
use tacit_store::checks::source;
use tacit_store::collect::{erasure, submissions};
use tacit_store::study::studies;

use super::submissions::{get, recount};
use crate::images::files;
use crate::{Actor, Core, Error, Result, changes, confirm};

/// Erases all the submissions of this one's worker. It keeps only what the pay record needs, and
/// offers their batches again. `typed` must be their pseudonym. Returns warnings of what else is deleted.
pub async fn erase(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: SubmissionId,
    typed: &str,
) -> Result<Vec<String>> {
    let mut tx = core.db.write().await?;
    // Their texts may be on checkers' pages, which must not be dealt or finished meanwhile.
    // Every erasure locks in one order, so that no two wait for each other.
    let related = source::sharing_captions(&mut tx, study).await?;
    for id in related
        .iter()
        .map(|related| related.id)
        .sorted()
        .collect_vec()
    {
        studies::lock(&mut tx, id).await?;
    }
    let chosen = get(&mut tx, study, id).await?;
    confirm(typed, &chosen.identity.worker.to_string())?;
    let erased = DataAction::ErasedWorkers.times(1, Some(&chosen.condition));
    let amendments = changes::dated(core, &mut tx, study, vec![erased]).await?;
    for submission in submissions::of_author(&mut tx, study.id, chosen.identity.author).await? {
        erasure::erase(&mut tx, submission.id).await?;
        recount(&mut tx, submission.batch).await?;
    }
    erasure::erase_payment_notes(&mut tx, &chosen).await?;
    // Erasing again takes any reason or note that has been written since.
    if chosen.status != Status::Erased {
        let action = format!("Erased {}", chosen.identity.worker);
        changes::record_amended(core, &mut tx, actor, Some(study), action, amendments).await?;
    }
    tx.commit().await?;
    let removal = async {
        files::remove_unowned(core).await?;
        core.remove_traces().await
    };
    removal
        .await
        .map_err(Error::after("the participant is erased"))
}

//! Marking mismatches with Prolific as dealt with.

use tacit_domain::collect::submission::Submission;
use tacit_domain::pay::mismatch::{Mismatch, MismatchKind};
use tacit_domain::pay::payroll::Payroll;
use tacit_domain::study::Study;
use tacit_store::pay::mismatches::{self, MismatchKey};

use super::locked_payroll::LockedPayroll;
use crate::{Actor, Core, Error, Result, changes};

/// Clears or reopens the mismatches of the submission that is listed under `id`: those of one `kind`,
/// or all of them. It changes no payment. Returns how many there were.
pub async fn set_cleared(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: &str,
    kind: Option<MismatchKind>,
    is_cleared: bool,
) -> Result<usize> {
    let is_meant = |mismatch: &Mismatch<'_>| {
        mismatch.id.eq_ignore_ascii_case(id.trim())
            && kind.is_none_or(|kind| kind == mismatch.kind)
            && mismatch.is_cleared != is_cleared
    };
    let find = |payroll: &Payroll| {
        let meant: Vec<_> = payroll.mismatches().into_iter().filter(is_meant).collect();
        let Some(first) = meant.first() else {
            let state = if is_cleared { "open" } else { "cleared" };
            return Err(Error::conflict(format!(
                "that submission has no such {state} mismatch"
            )));
        };
        let whose = first
            .submission
            .map_or("an unknown submission".into(), Submission::name);
        Ok((meant.iter().map(MismatchKey::of).collect::<Vec<_>>(), whose))
    };
    let (mut locked, (meant, whose)) =
        LockedPayroll::decide_and_lock(core, actor, study, find).await?;
    for mismatch in &meant {
        mismatches::set_cleared(&mut locked.tx, study.id, mismatch, is_cleared).await?;
    }
    let verb = if is_cleared { "Cleared" } else { "Reopened" };
    changes::commit(
        core,
        locked.tx,
        actor,
        Some(study),
        format!("{verb} a mismatch of {whose}"),
    )
    .await?;
    Ok(meant.len())
}

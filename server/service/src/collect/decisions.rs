//! Researchers' decisions on whose work counts, and on who may come back. None of them lowers pay.

use std::collections::BTreeSet;

use tacit_domain::change::amendment::DataAction;
use tacit_domain::collect::pay_hold::PayHold;
use tacit_domain::collect::submission::{Status, Submission};
use tacit_domain::id::SubmissionId;
use tacit_domain::parse;
use tacit_domain::participant::Pseudonym;
use tacit_domain::study::Study;
use tacit_domain::words::{listed, plural};
use tacit_store::Tx;
use tacit_store::collect::participants;
use tacit_store::collect::submissions::{self, Exclusion};
use tacit_store::pay::payroll;
use tacit_store::study::studies;

use super::submissions::{displaced, get, recount};
use crate::{Actor, Core, Error, Result, changes};

#[derive(Clone, Copy, Debug)]
pub enum Decision<'a> {
    /// Excludes all of the worker's submissions for this reason, and gives them no further batch.
    Exclude(&'a str),
    /// Excludes only this submission, for this reason.
    ExcludeBatch(&'a str),
    /// Undoes the submission's own exclusion or, if it has none, that of its worker.
    Restore,
    /// Undoes only the submission's own exclusion, however often it is asked for.
    RestoreBatch,
    /// Lets a submission with gaps count, and be paid if the gaps had held that up.
    Accept,
    /// Gives the worker no further batch, and lets their work count.
    Bar,
    LiftBar,
}

impl Decision<'_> {
    /// Returns what it does to the work that counts, if anything.
    fn data_action(self) -> Option<DataAction> {
        match self {
            Self::Exclude(_) => Some(DataAction::ExcludedWorkers),
            Self::ExcludeBatch(_) => Some(DataAction::ExcludedSubmissions),
            Self::Restore | Self::RestoreBatch => Some(DataAction::LiftedExclusions),
            Self::Accept => Some(DataAction::AcceptedGaps),
            Self::Bar | Self::LiftBar => None,
        }
    }
}

/// What came of one decision on many submissions.
#[derive(Clone, Debug, Default)]
pub struct Decided {
    /// This many submissions were excluded or restored, with the other ones of their workers.
    pub changed: usize,
    /// This many of the chosen ones are erased, and so were left alone.
    pub erased: usize,
    /// The names of the submissions that counted before, and are surplus now.
    displaced: BTreeSet<String>,
    /// The workers whose own exclusion keeps a restored batch out.
    still_excluded: BTreeSet<Pseudonym>,
}

impl Decided {
    /// Says what was done, after a verb such as “Excluded”.
    pub fn message(&self, verb: &str) -> String {
        let done = format!("{verb} {}.", plural(self.changed, "submission"));
        match self.erased {
            0 => done,
            erased => format!("{done} Left alone: {}.", plural(erased, "erased one")),
        }
    }

    /// Says what else the decision has done, or has not done.
    pub fn warnings(&self) -> Vec<String> {
        let displaced = (!self.displaced.is_empty()).then(|| {
            format!(
                "The work of {} is now surplus, since of a batch’s finishers the first to consent counts.",
                listed(&self.displaced)
            )
        });
        let still_excluded = self.still_excluded.iter().map(|worker| {
            format!("The batch’s own exclusion is lifted, but {worker} is still excluded as a person. Restore {worker} to lift that too.")
        });
        displaced.into_iter().chain(still_excluded).collect()
    }
}

pub async fn decide(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: SubmissionId,
    decision: Decision<'_>,
) -> Result<Decided> {
    let decided = decide_for_many(core, actor, study, &[id], decision).await?;
    match decided.erased {
        0 => Ok(decided),
        _ => Err(Error::conflict("this submission has been erased")),
    }
}

pub async fn decide_for_many(
    core: &Core,
    actor: &Actor,
    study: &Study,
    ids: &[SubmissionId],
    decision: Decision<'_>,
) -> Result<Decided> {
    let decisions: Vec<_> = ids.iter().map(|&id| (id, decision)).collect();
    decide_for_each(core, actor, study, &decisions).await
}

/// Applies each decision in a transaction of its own, so that workers' saves pass between them.
pub async fn decide_for_each(
    core: &Core,
    actor: &Actor,
    study: &Study,
    decisions: &[(SubmissionId, Decision<'_>)],
) -> Result<Decided> {
    // A wrong id must be refused before anything has changed.
    let ids: Vec<_> = decisions.iter().map(|&(id, _)| id).collect();
    let found = submissions::by_ids(&mut core.db.read().await?, study.id, &ids).await?;
    if !ids
        .iter()
        .all(|&id| found.iter().any(|submission| submission.id == id))
    {
        return Err(Error::not_found("submission"));
    }
    let mut decided = Decided::default();
    for &(id, decision) in decisions {
        match decide_for_one(core, actor, study, id, decision, &mut decided).await {
            Ok(Some(changed)) => decided.changed += changed,
            Ok(None) => decided.erased += 1,
            Err(error) if decided.changed == 0 => return Err(error),
            Err(error) => {
                return Err(Error::after(format!(
                    "{} had been changed",
                    plural(decided.changed, "submission")
                ))(error));
            }
        }
    }
    Ok(decided)
}

/// Returns how many submissions it changed, or `None` if this one is erased.
async fn decide_for_one(
    core: &Core,
    actor: &Actor,
    study: &Study,
    id: SubmissionId,
    decision: Decision<'_>,
    decided: &mut Decided,
) -> Result<Option<usize>> {
    let mut tx = core.db.write().await?;
    studies::lock(&mut tx, study.id).await?;
    let submission = get(&mut tx, study, id).await?;
    let worker = submission.identity.worker;
    let (action, changed) = match decision {
        _ if submission.status == Status::Erased => return Ok(None),
        Decision::Exclude(reason) => {
            let changed = exclude_worker(&mut tx, study, &submission, reason).await?;
            (format!("Excluded {worker}"), changed)
        }
        Decision::ExcludeBatch(reason) => {
            let exclusion = Exclusion {
                reason: read_reason(reason)?,
                is_alone: true,
            };
            set_exclusion(&mut tx, &submission, Some(&exclusion)).await?;
            let changed = usize::from(submission.review.exclusion_reason.is_none());
            (
                format!("Excluded batch {} of {worker}", submission.identity.visit),
                changed,
            )
        }
        Decision::Restore | Decision::RestoreBatch if submission.review.is_excluded_alone => {
            let changed = restore_batch(&mut tx, study, &submission, decided).await?;
            let batch = format!("batch {} of {worker}", submission.identity.visit);
            (format!("Lifted the exclusion of {batch}"), changed)
        }
        Decision::Restore if submission.review.exclusion_reason.is_some() => {
            let changed = restore_worker(&mut tx, study, &submission, decided).await?;
            let restored = match changed {
                1 => submission.name(),
                _ => format!("{changed} batches of {worker}"),
            };
            (format!("Restored {restored}"), changed)
        }
        Decision::Accept if submission.status == Status::Pending => {
            let displaced = displaced(&mut tx, study, &submission).await?;
            decided
                .displaced
                .extend(displaced.map(|other| other.name()));
            submissions::accept(&mut tx, id).await?;
            if submission.pay.hold == Some(PayHold::MostlyReported) {
                payroll::raise_revision(&mut tx, study.id).await?;
                let visits =
                    submissions::of_author(&mut tx, study.id, submission.identity.author).await?;
                submissions::set_pay_hold(&mut tx, id, submission.hold_after_allowing(&visits))
                    .await?;
            }
            recount(&mut tx, submission.batch).await?;
            (format!("Accepted the gaps of {}", submission.name()), 1)
        }
        Decision::Bar if !study.settings.recruitment.has_ids() => {
            return Err(Error::conflict(
                "in an open study people have no ids, so nobody can be barred",
            ));
        }
        Decision::Bar if !submission.identity.is_barred => {
            participants::set_barred(&mut tx, submission.identity.author, true).await?;
            (format!("Barred {worker} from further batches"), 1)
        }
        Decision::LiftBar if submission.identity.is_barred => {
            participants::set_barred(&mut tx, submission.identity.author, false).await?;
            (format!("Lifted the bar on {worker}"), 1)
        }
        // A second click, or a colleague was quicker.
        Decision::Restore
        | Decision::RestoreBatch
        | Decision::Accept
        | Decision::Bar
        | Decision::LiftBar => {
            return Ok(Some(0));
        }
    };
    let amendment = decision.data_action().filter(|_| changed > 0);
    let amendment = amendment.map(|done| done.times(1, Some(&submission.condition)));
    let amendments = changes::dated(core, &mut tx, study, Vec::from_iter(amendment)).await?;
    changes::record_amended(core, &mut tx, actor, Some(study), action, amendments).await?;
    tx.commit().await?;
    Ok(Some(changed))
}

/// Returns how many submissions it excluded. One that was excluded by itself keeps its reason.
async fn exclude_worker(
    tx: &mut Tx,
    study: &Study,
    chosen: &Submission,
    reason: &str,
) -> Result<usize> {
    let exclusion = Exclusion {
        reason: read_reason(reason)?,
        is_alone: false,
    };
    participants::set_excluded(tx, chosen.identity.author, true).await?;
    let mut changed = 0;
    for submission in submissions::of_author(tx, study.id, chosen.identity.author).await? {
        if !submission.review.is_excluded_alone {
            set_exclusion(tx, &submission, Some(&exclusion)).await?;
        }
        changed += usize::from(submission.review.exclusion_reason.is_none());
    }
    Ok(changed)
}

/// Lifts a batch's own exclusion. Returns 0 if it then falls under that of its worker, and otherwise 1.
async fn restore_batch(
    tx: &mut Tx,
    study: &Study,
    chosen: &Submission,
    decided: &mut Decided,
) -> Result<usize> {
    if !participants::is_excluded(tx, chosen.identity.author).await? {
        lift_exclusion(tx, study, chosen, decided).await?;
        return Ok(1);
    }
    let others = submissions::of_author(tx, study.id, chosen.identity.author).await?;
    let of_worker = others
        .into_iter()
        .filter(|other| !other.review.is_excluded_alone);
    let mut reasons = of_worker.filter_map(|other| other.review.exclusion_reason);
    let exclusion = Exclusion {
        // The worker's reason is kept only on batches that have none of their own.
        reason: (reasons.next()).unwrap_or_else(|| "Their worker is excluded.".into()),
        is_alone: false,
    };
    set_exclusion(tx, chosen, Some(&exclusion)).await?;
    decided.still_excluded.insert(chosen.identity.worker);
    Ok(0)
}

/// Returns how many submissions it restored: all that were excluded with their worker.
async fn restore_worker(
    tx: &mut Tx,
    study: &Study,
    chosen: &Submission,
    decided: &mut Decided,
) -> Result<usize> {
    participants::set_excluded(tx, chosen.identity.author, false).await?;
    decided.still_excluded.remove(&chosen.identity.worker);
    let mut restored = submissions::of_author(tx, study.id, chosen.identity.author).await?;
    restored
        .retain(|other| other.review.exclusion_reason.is_some() && !other.review.is_excluded_alone);
    for submission in &restored {
        lift_exclusion(tx, study, submission, decided).await?;
    }
    Ok(restored.len())
}

async fn lift_exclusion(
    tx: &mut Tx,
    study: &Study,
    submission: &Submission,
    decided: &mut Decided,
) -> Result<()> {
    let displaced = displaced(tx, study, submission).await?;
    decided
        .displaced
        .extend(displaced.map(|other| other.name()));
    set_exclusion(tx, submission, None).await
}

async fn set_exclusion(
    tx: &mut Tx,
    submission: &Submission,
    exclusion: Option<&Exclusion>,
) -> Result<()> {
    submissions::set_exclusion(tx, submission.id, exclusion).await?;
    recount(tx, submission.batch).await
}

pub(super) fn read_reason(typed: &str) -> Result<String> {
    parse::line(typed, 1_000).map_err(|problem| Error::invalid(format!("give a reason: {problem}")))
}

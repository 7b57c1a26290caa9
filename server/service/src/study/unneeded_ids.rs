//! Makes sure that nobody still needs the ids of a study's participants, before a purge or a deletion.

use tacit_domain::collect::submission::Filter;
use tacit_domain::id::StudyId;
use tacit_domain::pay::payroll::Payroll;
use tacit_domain::study::{Study, StudyState};
use tacit_domain::words::plural;
use tacit_store::Conn;
use tacit_store::collect::submissions;
use tacit_store::pay::payroll;
use tacit_store::study::studies;

use crate::jobs::{Job, Step};
use crate::{Core, Error, Result};

/// What a researcher says before a purge or a deletion.
#[derive(Clone, Copy, Debug)]
pub struct Confirmation<'a> {
    /// It must be the study's short name.
    pub typed: &'a str,
    /// Finishers whom Tacit has not seen approved, or outside Prolific paid, have been dealt with in some other way.
    pub despite_unapproved: bool,
}

/// A job's first step, in which the study is locked and its ids are known to be unneeded.
pub(super) struct Cleared {
    pub step: Step,
    pub study: Study,
    pub submissions_with_ids: usize,
}

/// The figures that change whenever the answer might.
#[derive(PartialEq)]
struct Fingerprint {
    state: StudyState,
    pay_revision: i64,
    finishers: usize,
}

impl Fingerprint {
    async fn read(conn: &mut Conn, study: StudyId) -> Result<Self> {
        Ok(Self {
            state: studies::get(conn, study).await?.state,
            pay_revision: payroll::revision(conn, study).await?,
            finishers: submissions::count_places_used(conn, study).await?,
        })
    }
}

/// Refuses unless the study is in one of these states and its ids are unneeded. The check is long,
/// so it is made without the lock, and made again if anything has changed meanwhile.
pub(super) async fn check_and_lock(
    job: &mut Job,
    states: &[StudyState],
    confirmation: Confirmation<'_>,
) -> Result<Cleared> {
    let id = job.study()?;
    loop {
        let mut conn = job.core.db.snapshot().await?;
        let checked = Fingerprint::read(&mut conn, id).await?;
        if !states.contains(&checked.state) {
            return Err(Error::conflict("close the study first"));
        }
        let study = studies::get(&mut conn, id).await?;
        let payroll = payroll::read(&mut conn, id).await?;
        require_unneeded(&job.core, &mut conn, &study, &payroll, confirmation).await?;
        drop(conn);
        let with_ids = payroll
            .submissions
            .iter()
            .filter(|submission| submission.identity.participant_id.is_some());
        let submissions_with_ids = with_ids.count();

        let mut step = job.step().await?;
        if Fingerprint::read(&mut step.tx, id).await? == checked {
            step.forbid_cancelling();
            return Ok(Cleared {
                step,
                study,
                submissions_with_ids,
            });
        }
    }
}

/// Refuses to destroy the ids that it takes to pay someone, or to turn them away from another study.
async fn require_unneeded(
    core: &Core,
    conn: &mut Conn,
    study: &Study,
    payroll: &Payroll,
    confirmation: Confirmation<'_>,
) -> Result<()> {
    let live_since = study.live_since(core.clock.now());
    let working = submissions::count(conn, study.id, live_since, Filter::Working).await?;
    if working > 0 {
        let working = plural(working, "worker");
        return Err(Error::conflict(format!(
            "{working} may still finish, and could not then be paid"
        )));
    }
    if let Some(payment) = payroll
        .payments
        .iter()
        .find(|payment| payment.state().is_open())
    {
        return Err(Error::conflict(format!(
            "payment {} is {}; settle it first",
            payment.id,
            payment.state()
        )));
    }
    match payroll.count_due() {
        0 => {}
        due if study.settings.uses_prolific() => {
            return Err(Error::conflict(format!(
                "a bonus is due to {}; pay it, or set it to 0 without the shortfall, first",
                plural(due, "worker")
            )));
        }
        // In an open study, some people never come for their pay.
        _ if confirmation.despite_unapproved => {}
        due => {
            return Err(Error::conflict(format!(
                "pay is due to {}. Record it as paid first. If they have been dealt with, say so (on the command line, with --despite-unapproved)",
                plural(due, "worker")
            )));
        }
    }
    if let Some(held) = payroll
        .held_warning()
        .filter(|_| !confirmation.despite_unapproved)
    {
        return Err(Error::conflict(format!(
            "{held} If they have been dealt with, say so (on the command line, with --despite-unapproved)"
        )));
    }
    if let (unapproved @ 1.., false) =
        (payroll.undecided().count(), confirmation.despite_unapproved)
    {
        return Err(Error::conflict(format!(
            "{} may still await approval on Prolific. Approve them, and then sync or import Prolific’s export. If they have been dealt with, say so (on the command line, with --despite-unapproved)",
            plural(unapproved, "finisher")
        )));
    }
    if payroll
        .submissions
        .iter()
        .any(|submission| submission.identity.participant_id.is_some())
    {
        require_not_excluded(conn, study).await?;
    }
    Ok(())
}

async fn require_not_excluded(conn: &mut Conn, study: &Study) -> Result<()> {
    let relies_on_it = |other: &&Study| {
        other.id != study.id
            && other.state != StudyState::Closed
            && other
                .settings
                .exclude_participants_of
                .contains(&study.settings.slug)
    };
    match studies::all(conn).await?.iter().find(relies_on_it) {
        Some(other) => Err(Error::conflict(format!(
            "“{}” turns away this study’s participants, and could no longer tell who they are. Close it first, or take this study out of its settings",
            other.settings.slug
        ))),
        None => Ok(()),
    }
}

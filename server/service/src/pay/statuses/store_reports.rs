//! Stores what Prolific says of submissions, a few at a time. A file may be old, and a slow sync may
//! have been overtaken. Neither undoes anything.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use tacit_domain::Timestamp;
use tacit_domain::collect::submission::Submission;
use tacit_domain::id::{StudyId, SubmissionId};
use tacit_domain::jobs::JobProgress;
use tacit_domain::money::Money;
use tacit_domain::pay::ledger::{Event, Line, PaymentState};
use tacit_domain::pay::payroll::Payroll;
use tacit_domain::prolific::{OnProlific, ProlificId, ProlificStatus, Reported};
use tacit_domain::study::Study;
use tacit_domain::words::plural;
use tacit_store::Tx;
use tacit_store::collect::submissions;
use tacit_store::pay::{ledger, mismatches, payroll, prolific};
use tacit_store::study::{listings, studies};

use super::summary::Summary;
use crate::collect::submissions::recount;
use crate::jobs::Job;
use crate::study::listings::require_prolific;
use crate::{Error, Result, changes};

/// Where reports came from.
#[derive(Clone, Copy, Debug)]
pub(super) enum Source<'a> {
    File,
    Api {
        asked_at: Timestamp,
        bonuses_read: &'a HashSet<SubmissionId>,
    },
}

/// A report, a submission of the study, or the two together.
struct Entry<'a> {
    report: Option<&'a Reported>,
    submission: Option<&'a Submission>,
}

/// Pairs each report with its submission, and adds the submissions that no report is about.
fn pair<'a>(reports: &'a [Reported], payroll: &'a Payroll) -> Vec<Entry<'a>> {
    let by_id: HashMap<_, _> = payroll
        .submissions
        .iter()
        .filter_map(|submission| Some((submission.prolific.submission_id.as_ref()?, submission)))
        .collect();
    let mut entries = Vec::new();
    for report in reports {
        // Under another participant's id it is not the submission that Prolific means.
        let submission = by_id.get(&report.submission).copied().filter(|submission| {
            submission.identity.participant_id == Some((&report.participant).into())
        });
        entries.push(Entry {
            report: Some(report),
            submission,
        });
    }
    let reported: HashSet<_> = entries
        .iter()
        .filter_map(|entry| Some(entry.submission?.id))
        .collect();
    let others = payroll
        .submissions
        .iter()
        .filter(|submission| !reported.contains(&submission.id));
    entries.extend(others.map(|submission| Entry {
        report: None,
        submission: Some(submission),
    }));
    entries
}

pub(super) async fn store(
    job: &mut Job,
    reports: &[Reported],
    source: Source<'_>,
) -> Result<Summary> {
    let study = job.study()?;
    let payroll = payroll::read(&mut job.core.db.snapshot().await?, study).await?;
    let entries = pair(reports, &payroll);
    if matches!(source, Source::File) {
        require_news(reports.len(), &entries)?;
    }
    let mut writer = ReportWriter {
        study,
        source,
        unknown: payroll.unknown.iter().map(|unknown| &unknown.id).collect(),
        bonuses: HashMap::new(),
        summary: Summary {
            read: reports.len(),
            ..Summary::default()
        },
    };
    let mut done = 0;
    loop {
        match writer.step(job, &entries, done).await {
            Ok(now_done) if now_done == entries.len() => return Ok(writer.summary),
            Ok(now_done) => done = now_done,
            Err(error) if done == 0 => return Err(error),
            Err(error) => return Err(Error::after("some of the statuses are stored")(error)),
        }
    }
}

/// Refuses a study whose submissions can no longer be matched with Prolific's.
pub(super) fn require_ids(study: &Study) -> Result<()> {
    require_prolific(study)?;
    crate::study::require_not_loaded(study, "it has no submissions on Prolific")?;
    if study.is_purged {
        return Err(Error::conflict("the study’s Prolific ids have been purged"));
    }
    Ok(())
}

/// Refuses a file of which no row could be used.
fn require_news(rows: usize, entries: &[Entry<'_>]) -> Result<()> {
    let known = entries
        .iter()
        .filter_map(|entry| entry.report.zip(entry.submission))
        .collect_vec();
    if known.is_empty() {
        return Err(Error::invalid(format!(
            "nothing was imported: the file has {}, and none is known here. Is it another study’s export?",
            plural(rows, "submission")
        )));
    }
    let is_older = |(report, submission): &(&Reported, &Submission)| {
        report
            .applied_to(&submission.prolific.reported)
            .is_older_than(&submission.prolific.reported)
    };
    if known.iter().all(is_older) {
        return Err(Error::invalid(
            "nothing was imported: Tacit already has a later status for every submission that it knows in the file. Is it an old export?",
        ));
    }
    Ok(())
}

struct ReportWriter<'a> {
    study: StudyId,
    source: Source<'a>,
    /// The submissions that were on Prolific and not here when the job began.
    unknown: HashSet<&'a ProlificId>,
    /// What Prolific has paid each submission, where it said so.
    bonuses: HashMap<SubmissionId, Money>,
    summary: Summary,
}

impl ReportWriter<'_> {
    /// Stores some of the entries after the first `done`, and returns how many are then done.
    async fn step(&mut self, job: &mut Job, entries: &[Entry<'_>], done: usize) -> Result<usize> {
        let mut step = job.step().await?;
        let study = studies::lock(&mut step.tx, self.study).await?;
        require_ids(&study)?;
        let progress = JobProgress {
            done: entries.len().min(done + step.limit),
            total: entries.len(),
        };
        self.write(&mut step.tx, &entries[done..progress.done])
            .await?;
        if progress.done == progress.total {
            self.finish(job, &mut step.tx, &study).await?;
        }
        job.commit_without_checkpoint(step, progress).await?;
        Ok(progress.done)
    }

    async fn write(&mut self, tx: &mut Tx, entries: &[Entry<'_>]) -> Result<()> {
        payroll::raise_revision(tx, self.study).await?;
        let ids = entries
            .iter()
            .filter_map(|entry| Some(entry.submission?.id))
            .collect_vec();
        let are_fresh = match self.source {
            Source::Api {
                asked_at,
                bonuses_read,
            } => {
                let read = ids
                    .iter()
                    .copied()
                    .filter(|id| bonuses_read.contains(id))
                    .collect_vec();
                prolific::set_bonus_read(tx, &read, asked_at).await?;
                prolific::set_synced(tx, self.study, asked_at).await?
            }
            Source::File => false,
        };
        // They are read again, because they were paired without the lock.
        let locked = submissions::by_ids(tx, self.study, &ids).await?;
        let locked: HashMap<_, _> = locked
            .iter()
            .map(|submission| (submission.id, submission))
            .collect();
        for entry in entries {
            let Some(report) = entry.report else { continue };
            match entry
                .submission
                .and_then(|submission| locked.get(&submission.id))
            {
                Some(submission) => self.write_known(tx, report, submission, are_fresh).await?,
                None => {
                    if let Some(status) = report.status {
                        let awaits_review = status == ProlificStatus::AwaitingReview;
                        mismatches::set_unknown(tx, self.study, &report.submission, awaits_review)
                            .await?;
                    }
                }
            }
        }
        prolific::set_unlisted(tx, &self.newly_unlisted(entries)).await?;
        Ok(listings::copy_rewards(tx, self.study, &ids, are_fresh).await?)
    }

    /// Lists those who had finished when Prolific was asked, and whom it has never listed.
    fn newly_unlisted(&self, entries: &[Entry<'_>]) -> Vec<SubmissionId> {
        let had_finished = |finished_at| match self.source {
            Source::Api { asked_at, .. } => finished_at <= asked_at,
            Source::File => true,
        };
        let unreported = entries.iter().filter(|entry| entry.report.is_none());
        unreported
            .filter_map(|entry| entry.submission)
            .filter(|submission| {
                !submission.prolific.was_unlisted && submission.prolific.reported.status.is_none()
            })
            .filter(|submission| submission.times.finished_at.is_some_and(had_finished))
            .map(|submission| submission.id)
            .collect()
    }

    /// Stores a report about one of the study's submissions. Unless it `is_fresh`, it never puts a
    /// status back to an earlier one.
    async fn write_known(
        &mut self,
        tx: &mut Tx,
        report: &Reported,
        submission: &Submission,
        is_fresh: bool,
    ) -> Result<()> {
        self.summary.known += 1;
        self.summary.not_understood += usize::from(report.status.is_none());
        if self.unknown.contains(&report.submission) {
            mismatches::set_unknown(tx, self.study, &report.submission, false).await?;
        }
        let old = &submission.prolific.reported;
        let mut view = report.applied_to(old);
        if !is_fresh && view.is_older_than(old) {
            self.summary.older += 1;
            // A bonus is news however old the status beside it is.
            view = OnProlific {
                bonus: view.bonus,
                ..old.clone()
            };
        }
        if report.bonus.is_some() && !submission.prolific.is_in_other_currency {
            self.bonuses.insert(submission.id, view.bonus);
        }
        let prolific_study = report
            .study
            .clone()
            .or_else(|| submission.prolific.study_id.clone());
        if view != *old || prolific_study != submission.prolific.study_id {
            prolific::set_view(tx, submission.id, &view, prolific_study).await?;
        }
        if view.status != old.status {
            self.summary.changed += 1;
        }
        // Other statuses have no say in whose work counts.
        if view.status != old.status && (view.is_withdrawn() || old.is_withdrawn()) {
            recount(tx, submission.batch).await?;
        }
        Ok(())
    }

    /// Marks each uncertain payment as paid whose bonuses Prolific shows, and logs any new status.
    async fn finish(&self, job: &Job, tx: &mut Tx, study: &Study) -> Result<()> {
        listings::delete_unused(tx, self.study).await?;
        let is_shown = |line: &Line| {
            self.bonuses
                .get(&line.submission)
                .is_some_and(|&seen| line.is_within(seen))
        };
        let paid = Event {
            state: PaymentState::Paid,
            at: job.core.clock.now(),
            actor: job.actor.to_string(),
            note: Some("Prolific shows these bonuses.".into()),
        };
        // The whole ledger is read only for the rare study that needs it.
        let mut payments = Vec::new();
        if ledger::has_uncertain(tx, self.study).await? {
            payments = ledger::of_study(tx, self.study).await?;
        }
        for payment in payments {
            if payment.state() == PaymentState::Uncertain && payment.lines.iter().all(is_shown) {
                ledger::add_event(tx, payment.id, &paid).await?;
            }
        }
        if self.summary.changed > 0 {
            changes::record(
                &job.core,
                tx,
                &job.actor,
                Some(study),
                self.summary.to_string(),
            )
            .await?;
        }
        Ok(())
    }
}

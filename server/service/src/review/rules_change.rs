//! The job that finds a study's hits again under new keywords or review settings.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tacit_domain::id::CaptionId;
use tacit_domain::jobs::{JobKind, JobProgress, JobReport, JobStatus};
use tacit_domain::review::rules::ReviewRules;
use tacit_domain::study::Study;
use tacit_domain::words::plural;
use tacit_store::review::searched_captions;
use tacit_store::study::{lexicons, studies};
use tacit_store::{Tx, jobs};

use super::hits::{HitWriter, LabelChanges};
use super::next_version::{self, Checkpoint, VersionChange};
use crate::jobs::{Job, NewJob, Step};
use crate::{Actor, Core, Result};

/// Other studies' captions may lie between this one's, so a round looks no further than this.
const IDS_PER_STEP: i64 = 20_000;

#[derive(Serialize, Deserialize)]
pub struct RulesChange {
    rules: ReviewRules,
    log_entry: Option<String>,
    /// The study's captions are searched in the order of their ids, and have been up to this one.
    after: CaptionId,
    /// The first step finds out how many there are, and which is the last.
    last: Option<CaptionId>,
    searched: usize,
    captions: usize,
    labels: LabelChanges,
}

/// A change that has been stored with its study's edit, and has yet to run.
pub struct PendingRulesChange {
    job: Job,
    checkpoint: Checkpoint<RulesChange>,
}

impl PendingRulesChange {
    /// Adds the job to a transaction that has locked the study.
    pub async fn begin_in(
        tx: &mut Tx,
        core: &Core,
        actor: &Actor,
        study: &Study,
        rules: ReviewRules,
        log_entry: Option<String>,
    ) -> Result<Self> {
        let checkpoint = Checkpoint::new(RulesChange {
            rules,
            log_entry,
            after: CaptionId(0),
            searched: 0,
            captions: 0,
            last: None,
            labels: LabelChanges::default(),
        });
        let new = NewJob::on_study(JobKind::ChangeReviewRules, study);
        let job = Job::begin_in(tx, core, actor, new, &checkpoint).await?;
        Ok(Self { job, checkpoint })
    }

    /// Says what has come of the change. It goes by what is stored, because a commit that fails may
    /// have been made all the same.
    pub async fn effect_of_failed_commit(self) -> &'static str {
        let stored = async { jobs::all(&mut self.job.core.db.read().await?).await };
        let is_this_job =
            |job: &JobStatus| job.id == self.job.id() && job.kind == JobKind::ChangeReviewRules;
        match stored.await {
            Ok(jobs) if jobs.iter().any(is_this_job) => next_version::NOT_YET,
            Ok(_) => "nothing was changed",
            Err(_) => next_version::NOT_KNOWN,
        }
    }

    /// Runs the job, and returns its warnings about the labels that it has affected.
    pub async fn run(self) -> Result<Vec<String>> {
        Ok(self.job.run(Ok(self.checkpoint)).await?.report().warnings)
    }
}

#[async_trait]
impl VersionChange for RulesChange {
    fn next_rules(&self, _: &ReviewRules) -> ReviewRules {
        self.rules.clone()
    }

    async fn prepare_some(&mut self, job: &Job, step: &mut Step, hits: &HitWriter) -> Result<bool> {
        if !hits.rules.current.changes_hits(&hits.rules.next) {
            return Ok(true);
        }
        let study = job.study()?;
        if self.last.is_none() {
            let span = searched_captions::span(&mut step.tx, study).await?;
            self.captions = span.captions;
            self.after = CaptionId(span.first.0 - 1);
            self.last = Some(span.last);
        }
        // A draft that is passed over here gets its hits in both versions when it is finished.
        let bound = CaptionId(self.after.0 + IDS_PER_STEP);
        let captions =
            searched_captions::texts_between(&mut step.tx, study, self.after, bound, step.limit)
                .await?;
        let labels = hits.find_again(&job.core, &mut step.tx, &captions).await?;
        self.labels.lapsed += labels.lapsed;
        self.labels.revived += labels.revived;
        self.searched += captions.len();
        self.after = captions
            .last()
            .map(|caption| caption.id)
            .filter(|_| captions.len() == step.limit)
            .unwrap_or(bound);
        Ok(Some(self.after) >= self.last)
    }

    async fn on_switch(&self, tx: &mut Tx, study: &Study, rules: &ReviewRules) -> Result<()> {
        lexicons::save(tx, study.id, &rules.lexicon()).await?;
        Ok(studies::set_review_percentages(tx, study.id, rules).await?)
    }

    fn progress(&self) -> JobProgress {
        JobProgress {
            done: self.searched,
            total: self.captions.max(self.searched),
        }
    }

    fn log_entry(&self) -> Option<String> {
        self.log_entry.clone()
    }

    fn report(&self) -> JobReport {
        let LabelChanges { lapsed, revived } = self.labels;
        let mut warnings = Vec::new();
        if lapsed > 0 {
            warnings.push(format!(
                "{} lapsed, because the keywords that were judged have changed, or their type’s name. Lapsed labels count again if you change that back.",
                plural(lapsed, "label")
            ));
        }
        if revived > 0 {
            warnings.push(format!(
                "{} that had lapsed will count again.",
                plural(revived, "label")
            ));
        }
        JobReport::new("The new keywords and review settings are in force.").with_warnings(warnings)
    }
}

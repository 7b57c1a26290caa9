//! Working out what a run would send, and starting it.

use tacit_domain::jobs::{JobReport, JobStatus};
use tacit_domain::models::{Model, Plan, Tally};
use tacit_domain::words::plural;
use tacit_store::models::requests::Asked;
use tacit_store::study::studies;
use tacit_store::{self as store, Conn};

use super::added::client;
use super::kind::{Cursor, RunKind};
use super::run::{Run, Running};
use super::task::Task;
use crate::jobs::{self, Job};
use crate::{Actor, Core, Error, Result, changes, lookalikes};

/// A plan reads this many questions at a time.
const PAGE: usize = 2_000;

/// What a model is to do.
#[derive(Clone, Debug)]
pub struct Assignment {
    /// Its limits may differ from the stored ones, for this run.
    pub model: Model,
    pub task: Task,
    /// The run also repeats the requests whose replies could not be used.
    pub retries: bool,
}

impl Assignment {
    /// Waits for a run of the same kind to end, and finishes it if its process has died.
    pub async fn wait_for_earlier(&self, core: &Core) -> Result<()> {
        jobs::wait_for(core, |status| self.is_like(status)).await
    }

    /// Counts the requests that the run would make. It sends nothing.
    pub async fn plan(&self, core: &Core) -> Result<Plan> {
        if let Task::Guess(study) = &self.task {
            lookalikes::find_missing(core, study).await?;
        }
        let conn = &mut core.db.snapshot().await?;
        let scope = self.task.scope(conn, &self.model).await?;
        let amount = scope.amount;
        let requests = amount.unanswered - self.count_not_repeated(conn, &*scope.earlier).await?;
        Ok(Plan {
            requests,
            model: self.model.clone(),
            task: scope.in_words,
            sends_captions: matches!(
                self.task,
                Task::Judge(_) | Task::Check(_) | Task::Guess(_) | Task::Suggest(_)
            ),
            answered: amount.all - requests - amount.without_photo,
            without_photo: amount.without_photo,
        })
    }

    /// Makes at most the `planned` number of requests, and stores what comes of them.
    pub async fn start(&self, core: &Core, actor: &Actor, planned: usize) -> Result<JobReport> {
        let Self { model, task, .. } = self;
        let requests = self.plan(core).await?.requests.min(planned);
        if requests == 0 {
            return Ok(JobReport::new("There was nothing to ask."));
        }
        let client = client(model.clone()).await?;

        let mut tx = core.db.write().await?;
        let new = task.job(model);
        let (study, amendments) = match new.study {
            Some(id) => {
                let study = studies::lock(&mut tx, id).await?;
                let dated = changes::dated(core, &mut tx, &study, task.amendments(model)).await?;
                (Some(study), dated)
            }
            None => (None, Vec::new()),
        };
        let topics = task.prepare(&mut tx, model).await?;
        // Two runs at once would pay for the same requests.
        let statuses = store::jobs::all(&mut tx).await?;
        if statuses.iter().any(|status| self.is_like(status)) {
            return Err(Error::conflict(format!(
                "{}; wait for it, or cancel it",
                task.already_running()
            )));
        }
        let run = Run {
            asked: self.asked(&mut tx).await?,
            model_id: model.model_id.clone(),
            url: model.url.to_string(),
            temperature: model.temperature,
            limits: model.limits,
            topics,
            requests,
            tally: Tally::default(),
        };
        let job = Job::begin_in(&mut tx, core, actor, new, &run).await?;
        let action = format!(
            "Had the model “{}” at {} {}, in up to {}",
            model.name,
            model.url.host(),
            task.for_log(),
            plural(requests, "request")
        );
        changes::record_amended(core, &mut tx, actor, study.as_ref(), action, amendments).await?;
        tx.commit().await?;
        job.run(Ok(Running { run, client })).await
    }

    /// Tells whether the job does the same kind of work on the same thing.
    fn is_like(&self, status: &JobStatus) -> bool {
        let job = self.task.job(&self.model);
        status.is_running()
            && status.kind == job.kind
            && status.study == job.study
            && status.subject == job.subject
    }

    async fn asked(&self, conn: &mut Conn) -> Result<Asked> {
        Ok(Asked::before_now(conn, self.model.name.as_str(), self.retries).await?)
    }

    /// Counts the questions that have no usable answer, and that the run would not ask again.
    async fn count_not_repeated(&self, conn: &mut Conn, kind: &dyn RunKind) -> Result<usize> {
        let asked = self.asked(conn).await?;
        let digests = asked.not_repeated(conn, kind.owner()).await?;
        let mut cursor = Cursor::default();
        let mut count = 0;
        while count < digests.len()
            && let Some(page) = kind
                .questions(conn, &asked.model, &mut cursor, PAGE)
                .await?
        {
            count += page
                .iter()
                .filter(|question| digests.contains(&question.digest(&self.model.model_id)))
                .count();
        }
        Ok(count)
    }
}

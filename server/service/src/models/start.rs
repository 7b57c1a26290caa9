//! Working out what a run would send, and starting it.

use tacit_domain::audit::subject::Subject;
use tacit_domain::change::edit;
use tacit_domain::jobs::{JobKind, JobReport, JobStatus};
use tacit_domain::models::{Model, Plan, Tally};
use tacit_domain::words::{listed, plural};
use tacit_store::models::requests;
use tacit_store::models::unasked::{self, Amount, Asked};
use tacit_store::review::Owner;
use tacit_store::study::studies;
use tacit_store::{self as store, Conn, audit};

use super::added::{client, require_unchanged};
use super::run::{self, Run, Topics};
use super::{captioning, judging};
use crate::jobs::{self, Job, NewJob};
use crate::{Actor, Core, Error, Result, changes};

#[derive(Clone, Debug)]
pub enum Task {
    /// Captions the study's photos under these conditions, or with none under all that workers get.
    Caption(Vec<String>),
    Judge,
}

/// What a model is to do.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub subject: Subject,
    /// Its limits may differ from the stored ones, for this run.
    pub model: Model,
    pub task: Task,
    /// This also repeats the requests whose replies could not be used.
    pub retries: bool,
}

impl Assignment {
    fn job(&self) -> NewJob<'_> {
        let kind = match self.task {
            Task::Caption(_) => JobKind::CaptionWithModel,
            Task::Judge => JobKind::JudgeWithModel,
        };
        match &self.subject {
            Subject::Study(study) => NewJob::on_study(kind, study),
            Subject::Audit(saved) => NewJob {
                kind,
                study: None,
                subject: saved.name.as_str(),
                can_cancel: true,
            },
        }
    }

    /// Tells whether the job does the same kind of work on the same study or audit.
    fn is_like(&self, status: &JobStatus) -> bool {
        let job = self.job();
        status.is_running()
            && status.kind == job.kind
            && status.study == job.study
            && status.subject == job.subject
    }

    async fn asked(&self, conn: &mut Conn) -> Result<Asked> {
        Ok(Asked {
            model: self.model.name.to_string(),
            before_run: requests::last_id(conn).await?,
            retries: self.retries,
        })
    }
}

/// Waits for a run of the same kind to end, and finishes it if its process has died.
pub async fn wait_for_earlier_run(core: &Core, assignment: &Assignment) -> Result<()> {
    jobs::wait_for(core, |status| assignment.is_like(status)).await
}

/// Counts the requests that the run would make. It sends and changes nothing.
pub async fn plan(core: &Core, assignment: &Assignment) -> Result<Plan> {
    let conn = &mut core.db.snapshot().await?;
    let Assignment {
        subject,
        model,
        task,
        ..
    } = assignment;
    if let Subject::Study(study) = subject {
        study.settings.require_captions()?;
    }
    let owner = Owner::from(subject);
    require_unchanged(
        model,
        requests::last_sent(conn, owner, model.name.as_str()).await?,
    )?;
    let asked = assignment.asked(conn).await?;
    let name = assignment.job().subject.to_owned();
    let (amount, in_words) = match (task, subject) {
        (Task::Judge, _) => (
            judging::prepare(conn, subject)
                .await?
                .count(conn, &asked)
                .await?,
            format!("judge the hits of “{name}”"),
        ),
        (Task::Caption(names), Subject::Study(study)) => {
            let mut sum = Amount::default();
            let targets = captioning::targets(conn, study, model, names).await?;
            for target in &targets {
                let amount = unasked::count_photos(conn, study.id, target.stored, &asked).await?;
                sum.all += amount.all;
                sum.unasked += amount.unasked;
            }
            if sum.all == 0 {
                return Err(Error::conflict(
                    "the study has no photos yet. Import them, and then save or open the study",
                ));
            }
            let conditions = listed(targets.iter().map(|target| format!("“{}”", target.source)));
            (
                sum,
                format!("caption the photos of “{name}” under {conditions}"),
            )
        }
        (Task::Caption(_), Subject::Audit(_)) => {
            return Err(Error::invalid("a model can only judge an audit"));
        }
    };
    Ok(Plan {
        requests: amount.unasked,
        model: model.clone(),
        task: in_words,
        sends_captions: matches!(task, Task::Judge),
        answered: amount.all - amount.unasked - amount.without_photo,
        without_photo: amount.without_photo,
    })
}

/// Makes at most the `planned` number of requests, and stores what comes of them.
pub async fn start(
    core: &Core,
    actor: &Actor,
    assignment: &Assignment,
    planned: usize,
) -> Result<JobReport> {
    let Assignment {
        subject,
        model,
        task,
        ..
    } = assignment;
    let requests = plan(core, assignment).await?.requests.min(planned);
    if requests == 0 {
        return Ok(JobReport::new("There was nothing to ask."));
    }
    let client = client(model.clone()).await?;
    let mut tx = core.db.write().await?;
    let study = match subject {
        Subject::Study(study) => Some(studies::lock(&mut tx, study.id).await?),
        Subject::Audit(saved) => audit::lock(&mut tx, saved.id).await.map(|()| None)?,
    };
    // Two runs at once would pay for the same requests.
    if store::jobs::all(&mut tx)
        .await?
        .iter()
        .any(|status| assignment.is_like(status))
    {
        return Err(Error::conflict(
            "a model is already doing this here; wait for it, or cancel it",
        ));
    }
    let mut amendments = Vec::new();
    let (topics, verb) = match (task, &study) {
        (Task::Caption(names), Some(study)) => {
            let asked = edit::asked_for_captions(model.name.as_str());
            amendments = changes::dated(core, &mut tx, study, vec![asked]).await?;
            let prepared = captioning::prepare(&mut tx, study, model, names).await?;
            (Topics::Photos(prepared), "caption")
        }
        _ => (
            Topics::Hits(judging::prepare(&mut tx, subject).await?),
            "judge",
        ),
    };
    let run = Run {
        asked: assignment.asked(&mut tx).await?,
        model_id: model.model_id.clone(),
        url: model.url.to_string(),
        temperature: model.temperature,
        limits: model.limits,
        topics,
        requests,
        tally: Tally::default(),
    };
    let new = assignment.job();
    let action = format!(
        "Had the model “{}” at {} {verb} “{}”, in up to {}",
        model.name,
        model.url.host(),
        new.subject,
        plural(requests, "request")
    );
    let job = Job::begin_in(&mut tx, core, actor, new, &run).await?;
    changes::record_amended(core, &mut tx, actor, study.as_ref(), action, amendments).await?;
    tx.commit().await?;
    run::finish(job, run, client).await
}

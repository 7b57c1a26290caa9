//! The job that sends a model its requests, a bounded number at once, and stores the replies.
//!
//! The stored requests say what is done, so a run that is resumed or repeated asks only for the rest.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use tacit_clients::models::{Client, Completion, Exchange};
use tacit_domain::benchmarks;
use tacit_domain::images::Digest;
use tacit_domain::jobs::{JobProgress, JobReport};
use tacit_domain::models::prompts::Prompt;
use tacit_domain::models::{Limits, Model, Tally, Temperature};
use tacit_store::models::requests::{self, NewRequest, Topic};
use tacit_store::models::unasked::Asked;
use tacit_store::review::Owner;
use tokio::sync::mpsc;

use super::added::{self, client, outside};
use super::answering::Answering;
use super::captioning::Captioning;
use super::judging::Judging;
use crate::images::{self, Size};
use crate::jobs::{Job, Work};
use crate::{Core, Error, Interruption, Result};

/// This many questions are read at a time, and at most this many replies wait to be stored.
pub(super) const PAGE: usize = 200;

/// While no reply comes, the job still looks this often whether it has been cancelled, or must wait.
const LONGEST_SILENCE: Duration = Duration::from_millis(800);

/// A run's checkpoint.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Run {
    pub asked: Asked,
    /// The model must still have these three when the run is resumed.
    pub model_id: String,
    pub url: String,
    pub temperature: Temperature,
    pub limits: Limits,
    pub topics: Topics,
    /// Whoever started it agreed to this many.
    pub requests: usize,
    pub tally: Tally,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Topics {
    Photos(Captioning),
    Hits(Judging),
    Items(Answering),
}

impl Topics {
    fn owner(&self) -> Option<Owner> {
        match self {
            Self::Photos(captioning) => Some(Owner::Study(captioning.study)),
            Self::Hits(judging) => Some(judging.owner),
            Self::Items(_) => None,
        }
    }

    /// Says what the requests have come to.
    fn report(&self, tally: &Tally) -> JobReport {
        let (text, warnings) = match self {
            Self::Photos(_) => (tally.summary("caption"), tally.warnings()),
            Self::Hits(_) => (tally.summary("prediction"), tally.warnings()),
            Self::Items(_) => (
                benchmarks::run::summary(tally),
                benchmarks::run::warnings(tally),
            ),
        };
        JobReport::new(text).with_warnings(warnings)
    }
}

pub(super) struct Question {
    pub topic: Topic,
    /// What the run's report calls the photo, the hit or the item.
    pub name: String,
    pub photo: Digest,
    pub prompt: Prompt,
}

/// A request that has yet to be stored.
pub(super) struct Answered {
    pub request: NewRequest,
    pub name: String,
    pub completion: Completion,
}

/// How far the questions have been read: the place of a condition or a benchmark, and the last id
/// or the number of items that have been passed in it.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    pub part: usize,
    pub after: i64,
}

pub(crate) struct Running {
    run: Run,
    client: Client,
}

#[async_trait]
impl Work for Running {
    type Output = JobReport;

    async fn run(self, job: &mut Job) -> Result<JobReport> {
        ask_and_store(job, self.run, self.client).await
    }

    async fn restore(job: &mut Job) -> Result<Self> {
        restore(job).await
    }

    fn report(report: &JobReport) -> JobReport {
        report.clone()
    }
}

async fn restore(job: &mut Job) -> Result<Running> {
    let prepared = async {
        let run: Run = job.checkpoint().await?;
        let model = added::get(&job.core, &run.asked.model).await?;
        if model.model_id != run.model_id
            || model.url.to_string() != run.url
            || model.temperature != run.temperature
        {
            return Err(Error::conflict(
                "the model has been changed since the run began; start it again",
            ));
        }
        Ok((
            client(Model {
                limits: run.limits,
                ..model
            })
            .await?,
            run,
        ))
    };
    match prepared.await {
        Ok((client, run)) => Ok(Running { run, client }),
        Err(error) => {
            if let Ok(run) = job.checkpoint().await {
                clear_away(job, &run).await;
            }
            Err(error)
        }
    }
}

/// Does the work that is left, and ends the job.
pub(super) async fn finish(job: Job, run: Run, client: Client) -> Result<JobReport> {
    job.run(Ok(Running { run, client })).await
}

async fn ask_and_store(job: &mut Job, mut run: Run, client: Client) -> Result<JobReport> {
    let (sender, receiver) = mpsc::channel(PAGE);
    let core = job.core.clone();
    let at_start = run.clone();
    // A failure to ask must not cut the storing short, since the replies so far have been paid for.
    let asking = async { Ok(ask_all(&core, &at_start, &client, sender).await) };
    let both = tokio::try_join!(asking, store_all(job, &mut run, &client, receiver));
    clear_away(job, &run).await;
    let mut report = run.topics.report(&run.tally);
    report
        .warnings
        .extend(client.refuses_temperature().then(|| {
            format!(
                "The endpoint refused the temperature of {}, and so used its own.",
                run.temperature
            )
        }));
    match both.and_then(|(asked, ())| asked) {
        Ok(()) => Ok(report),
        Err(Error::Internal(cause)) => Err(Error::after(format!(
            "the replies so far are kept. {}",
            report.text
        ))(cause)),
        Err(stop) => Err(stop.reworded(format!(
            "{}. {} Run it again to ask for the rest",
            stop.to_string().trim_end_matches('.'),
            [vec![report.text], report.warnings].concat().join(" ")
        ))),
    }
}

/// Removes the conditions that the run added and never came to. If that fails, they only stay empty.
async fn clear_away(job: &mut Job, run: &Run) {
    let Topics::Photos(captioning) = &run.topics else {
        return;
    };
    let removal = async {
        let mut step = job.step_even_if_cancelled().await?;
        captioning.remove_unused_conditions(&mut step.tx).await?;
        Ok::<_, Error>(step.tx.commit().await?)
    };
    if let Err(error) = removal.await {
        tracing::warn!("cannot remove a model's empty conditions: {error:#}");
    }
}

/// Sends the requests, and passes each answer on. It stops at the first failure that lies with the
/// endpoint, and not with one input.
async fn ask_all(
    core: &Core,
    run: &Run,
    client: &Client,
    answers: mpsc::Sender<Answered>,
) -> Result<()> {
    let pages = stream::try_unfold(Cursor::default(), |mut cursor| async move {
        let conn = &mut core.db.read().await?;
        let page = match &run.topics {
            Topics::Photos(captioning) => {
                captioning.questions(conn, &run.asked, &mut cursor).await?
            }
            Topics::Hits(judging) => judging.questions(conn, &run.asked, &mut cursor).await?,
            Topics::Items(answering) => answering.questions(conn, &run.asked, &mut cursor).await?,
        };
        Ok::<_, Error>(page.map(|page| (stream::iter(page).map(Ok::<_, Error>), cursor)))
    });
    let left = run.requests.saturating_sub(run.tally.requests());
    let mut questions = pages.try_flatten().take(left).boxed();
    // The first goes alone: it shows a wrong key or a refused parameter, and lets a local model load.
    let Some(first) = questions.try_next().await? else {
        return Ok(());
    };
    let first = ask(core, client, first).await;
    let others = questions
        .map_ok(|question| ask(core, client, question))
        .try_buffer_unordered(run.limits.concurrency);
    let mut answered = stream::iter([first]).chain(others).boxed();
    while let Some(answer) = answered.try_next().await? {
        answers
            .send(answer)
            .await
            .map_err(|_| Error::conflict("the replies are no longer stored"))?;
    }
    Ok(())
}

async fn ask(core: &Core, client: &Client, question: Question) -> Result<Answered> {
    let jpeg = images::photo(core, &question.photo, Size::Full).await?;
    let Exchange {
        settings,
        raw_reply,
        completion,
    } = client.ask(&question.prompt, &jpeg).await.map_err(outside)?;
    let request = NewRequest {
        topic: question.topic,
        prompt: question.prompt.text,
        settings,
        raw_reply,
        outcome: completion.outcome(),
        usage: completion.usage,
    };
    Ok(Answered {
        request,
        name: question.name,
        completion,
    })
}

/// Stores the answers as they come, a few in each step.
async fn store_all(
    job: &mut Job,
    run: &mut Run,
    client: &Client,
    mut answers: mpsc::Receiver<Answered>,
) -> Result<()> {
    let core = job.core.clone();
    loop {
        let mut batch = Vec::new();
        if tokio::time::timeout(LONGEST_SILENCE, answers.recv_many(&mut batch, PAGE)).await == Ok(0)
        {
            return Ok(());
        }
        let mut step = job.step_even_if_cancelled().await?;
        let is_cancelled = step.is_cancelling();
        let mut stored = run.clone();
        match &run.topics {
            Topics::Photos(captioning) => {
                stored.tally.breaking_length_rule +=
                    captioning.store(&core, &mut step.tx, &mut batch).await?;
            }
            Topics::Hits(judging) => judging.read_replies(&mut step.tx, &mut batch).await?,
            Topics::Items(_) => Answering::store(&mut step.tx, &mut batch).await?,
        }
        for Answered { request, name, .. } in &batch {
            stored.tally.add(request.outcome, 1, request.usage);
            stored.tally.name_if_unusable(name, request.outcome);
        }
        let new: Vec<_> = batch.into_iter().map(|answer| answer.request).collect();
        requests::insert(
            &mut step.tx,
            run.topics.owner(),
            &run.asked.model,
            &run.model_id,
            &new,
            core.clock.now(),
        )
        .await?;
        job.set_pause(&mut step, client.pause()).await?;
        job.commit(
            step,
            &stored,
            JobProgress {
                done: stored.tally.requests(),
                total: run.requests,
            },
        )
        .await?;
        *run = stored;
        if is_cancelled {
            return Err(Interruption::Cancelled.into());
        }
    }
}

//! The job that sends a model its requests, a bounded number at once, and stores the replies.
//!
//! The stored requests say what is done, so a run that is resumed or repeated asks only for the rest.

use std::time::Duration;

use async_trait::async_trait;
use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use tacit_clients::models::{Client, Exchange};
use tacit_domain::jobs::{JobProgress, JobReport};
use tacit_domain::models::{Limits, Model, Tally, Temperature};
use tacit_store::models::requests::{self, Asked, NewRequest};
use tokio::sync::mpsc;

use super::added::{self, client, outside};
use super::kind::{Answered, Cursor, Question, Replies};
use super::task::Topics;
use crate::images::{self, Size};
use crate::jobs::{Job, Work};
use crate::{Core, Error, Interruption, Result};

/// At most this many replies wait to be stored.
const MOST_WAITING: usize = 200;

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

impl Run {
    /// Makes the client again, unless the model has changed.
    async fn client(&self, core: &Core) -> Result<Client> {
        let model = added::get(core, &self.asked.model).await?;
        if model.model_id != self.model_id
            || model.url.to_string() != self.url
            || model.temperature != self.temperature
        {
            return Err(Error::conflict(
                "the model has been changed since the run began; start it again",
            ));
        }
        client(Model {
            limits: self.limits,
            ..model
        })
        .await
    }
}

pub(crate) struct Running {
    pub(super) run: Run,
    pub(super) client: Client,
}

#[async_trait]
impl Work for Running {
    type Output = JobReport;

    async fn run(self, job: &mut Job) -> Result<JobReport> {
        let Self { mut run, client } = self;
        let (sender, receiver) = mpsc::channel(MOST_WAITING);
        let core = job.core.clone();
        let at_start = run.clone();
        // A failure to ask must not cut the storing short, since the replies so far have been paid for.
        let asking = async { Ok(ask_all(&core, &at_start, &client, sender).await) };
        let both = tokio::try_join!(asking, store_all(job, &mut run, &client, receiver));
        clear_away(job, &run).await;
        let mut report = run.topics.kind().report(&run.tally);
        if client.refuses_temperature() {
            report.warnings.push(format!(
                "The endpoint refused the temperature of {}, and so used its own.",
                run.temperature
            ));
        }
        match both.and_then(|(asked, ())| asked) {
            Ok(()) => Ok(report),
            Err(error) => Err(with_report(error, report)),
        }
    }

    async fn restore(job: &mut Job) -> Result<Self> {
        let run: Run = job.checkpoint().await?;
        match run.client(&job.core).await {
            Ok(client) => Ok(Self { run, client }),
            Err(error) => {
                clear_away(job, &run).await;
                Err(error)
            }
        }
    }

    fn report(report: &JobReport) -> JobReport {
        report.clone()
    }
}

/// Adds what a run had done to the error that stopped it.
fn with_report(error: Error, report: JobReport) -> Error {
    if matches!(error, Error::Internal(_)) {
        return Error::after(format!("the replies so far are kept. {}", report.text))(error);
    }
    let advice = match error.interruption() {
        Some(Interruption::ShuttingDown) => "The next server goes on with it",
        _ => "Run it again to ask for the rest",
    };
    error.reworded(format!(
        "{}. {} {advice}",
        error.to_string().trim_end_matches('.'),
        [vec![report.text], report.warnings].concat().join(" ")
    ))
}

/// If this fails, what the run added only stays empty.
async fn clear_away(job: &mut Job, run: &Run) {
    let removal = async {
        let mut step = job.step_even_if_cancelled().await?;
        run.topics.kind().clear_away(&mut step.tx).await?;
        Ok::<_, Error>(step.tx.commit().await?)
    };
    if let Err(error) = removal.await
        && error.interruption().is_none()
    {
        tracing::warn!("cannot remove what a model's run has left empty: {error:#}");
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
    let kind = run.topics.kind();
    let not_repeated = &run
        .asked
        .not_repeated(&mut core.db.read().await?, kind.owner())
        .await?;
    let pages = stream::try_unfold(Cursor::default(), |mut cursor| async move {
        let conn = &mut core.db.read().await?;
        let mut page = kind
            .questions(conn, &run.asked.model, &mut cursor, kind.read_ahead())
            .await?;
        if let Some(page) = &mut page {
            page.retain(|question| !not_repeated.contains(&question.digest(&run.model_id)));
        }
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
    let mut files = Vec::new();
    for photo in &question.photos {
        files.push(images::photo(core, photo, Size::Full).await?);
    }
    let jpegs: Vec<_> = files.iter().map(AsRef::as_ref).collect();
    let Exchange {
        settings,
        raw_reply,
        completion,
    } = client
        .ask(&question.prompt, &jpegs)
        .await
        .map_err(outside)?;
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
        if tokio::time::timeout(LONGEST_SILENCE, answers.recv_many(&mut batch, MOST_WAITING)).await
            == Ok(0)
        {
            return Ok(());
        }
        let mut step = job.step_even_if_cancelled().await?;
        let is_cancelled = step.is_cancelling();
        let mut stored = run.clone();
        let kind = run.topics.kind();
        let mut replies = Replies {
            model: &run.asked.model,
            answers: batch,
            tally: &mut stored.tally,
        };
        kind.read_replies(&core, &mut step.tx, &mut replies).await?;
        let mut new = Vec::new();
        for Answered { request, name, .. } in replies.answers {
            stored.tally.add(request.outcome, 1, request.usage);
            stored.tally.name_if_unusable(&name, request.outcome);
            new.push(request);
        }
        requests::insert(
            &mut step.tx,
            kind.owner(),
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

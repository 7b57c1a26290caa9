//! Working out what a run on benchmarks would send, and starting it.

use itertools::Itertools;
use tacit_domain::benchmarks::{Benchmark, PromptVersion};
use tacit_domain::jobs::{JobKind, JobReport, JobStatus};
use tacit_domain::models::{Model, Plan, Tally};
use tacit_domain::review::reviewer::comparable;
use tacit_domain::words::{listed, plural};
use tacit_store::benchmarks::unasked::{self, Wanted};
use tacit_store::benchmarks::{answers, items, scored_models};
use tacit_store::models::requests;
use tacit_store::models::unasked::Asked;
use tacit_store::{self as store, Conn};

use super::added::{client, require_unchanged};
use super::answering::Answering;
use super::run::{self, Run, Topics};
use crate::jobs::{self, Job, NewJob};
use crate::{Actor, Core, Error, Result, changes};

/// A generative model, and the items that it is to answer. Its name is the label of its answers.
#[derive(Clone, Debug)]
pub struct BenchmarkRun {
    /// Its limits may differ from the stored ones, for this run.
    pub model: Model,
    pub benchmarks: Vec<Benchmark>,
    /// Only a random sample of this many items of each benchmark is asked. A larger one holds it.
    pub limit: Option<usize>,
    /// This also repeats the requests whose replies were cut off, empty or refused.
    pub retries: bool,
}

impl BenchmarkRun {
    /// Waits for an earlier run of the model to end, and finishes it if its process has died.
    pub async fn wait_for_earlier(&self, core: &Core) -> Result<()> {
        jobs::wait_for(core, |status| self.is_like(status)).await
    }

    /// Counts the requests that the run would make. It sends and changes nothing.
    pub async fn plan(&self, core: &Core) -> Result<Plan> {
        let conn = &mut core.db.snapshot().await?;
        let asked = self.asked(conn).await?;
        let mut plan = Plan {
            requests: 0,
            model: self.model.clone(),
            task: self.in_words(),
            sends_captions: false,
            answered: 0,
            without_photo: 0,
        };
        let sets = answers::sets(conn).await?;
        for (name, wanted) in self.wanted(conn).await? {
            let requests = unasked::count(conn, wanted, &asked).await?;
            let earlier = sets.iter().find(|set| Some(set.id) == wanted.set);
            if requests > 0 && earlier.is_some_and(|set| set.prompt != Some(PromptVersion::CURRENT))
            {
                return Err(Error::conflict(format!(
                    "“{}” answered “{name}” under an earlier release’s prompt, with the options in the file’s order, and new answers would be mixed with those; remove them, or add the model under another name",
                    self.model.name
                )));
            }
            plan.requests += requests;
            plan.answered += wanted.sample - requests;
        }
        Ok(plan)
    }

    /// Makes at most the `planned` number of requests, and stores the answers.
    pub async fn start(&self, core: &Core, actor: &Actor, planned: usize) -> Result<JobReport> {
        let model = &self.model;
        let requests = self.plan(core).await?.requests.min(planned);
        if requests == 0 {
            return Ok(JobReport::new("There was nothing to ask."));
        }
        let client = client(model.clone()).await?;

        let mut tx = core.db.write().await?;
        for id in self
            .benchmarks
            .iter()
            .map(|benchmark| benchmark.id)
            .sorted()
        {
            if !items::lock(&mut tx, id).await? {
                return Err(Error::not_found("benchmark"));
            }
        }
        let scored = scored_models::find_or_add(&mut tx, model.name.as_str()).await?;
        // Two runs at once would pay for the same requests.
        if store::jobs::all(&mut tx)
            .await?
            .iter()
            .any(|status| self.is_like(status))
        {
            return Err(Error::conflict(
                "this model is already answering benchmarks; wait for it, or cancel it",
            ));
        }
        let mut benchmarks = self.wanted(&mut tx).await?;
        for (_, wanted) in &mut benchmarks {
            if wanted.set.is_none() {
                let model_id = Some(model.model_id.clone());
                let set =
                    answers::find_or_add_set(&mut tx, wanted.benchmark, scored, model_id).await?;
                // An earlier run may have left refusals, and no answer to score.
                answers::clear(&mut tx, set).await?;
                wanted.set = Some(set);
            }
        }
        let run = Run {
            asked: self.asked(&mut tx).await?,
            model_id: model.model_id.clone(),
            url: model.url.to_string(),
            temperature: model.temperature,
            limits: model.limits,
            topics: Topics::Items(Answering { benchmarks }),
            requests,
            tally: Tally::default(),
        };
        let new = NewJob {
            kind: JobKind::AnswerWithModel,
            study: None,
            subject: model.name.as_str(),
            can_cancel: true,
        };
        let job = Job::begin_in(&mut tx, core, actor, new, &run).await?;
        let action = format!(
            "Had the model “{}” at {} answer {}, in up to {}",
            model.name,
            model.url.host(),
            self.benchmarks
                .iter()
                .map(|benchmark| format!("“{}”", benchmark.name))
                .join(", "),
            plural(requests, "request")
        );
        changes::commit(core, tx, actor, None, action).await?;
        run::finish(job, run, client).await
    }

    fn in_words(&self) -> String {
        let names = listed(
            self.benchmarks
                .iter()
                .map(|benchmark| format!("“{}”", benchmark.name))
                .unique(),
        );
        match self.limit {
            Some(limit) => format!(
                "answer a random sample of up to {} of {names}",
                plural(limit, "item")
            ),
            None => format!("answer the items of {names}"),
        }
    }

    fn is_like(&self, status: &JobStatus) -> bool {
        status.is_running()
            && status.kind == JobKind::AnswerWithModel
            && status.subject == self.model.name.as_str()
    }

    async fn asked(&self, conn: &mut Conn) -> Result<Asked> {
        Ok(Asked {
            model: self.model.name.to_string(),
            before_run: requests::last_id(conn).await?,
            retries: self.retries,
        })
    }

    /// Finds the model's earlier answers to each benchmark. It refuses to mix them with another model's.
    async fn wanted(&self, conn: &mut Conn) -> Result<Vec<(String, Wanted)>> {
        let name = &self.model.name;
        let mut sets = answers::sets(conn).await?;
        sets.retain(|set| set.has_answers && comparable(&set.model.label) == name.as_str());
        for set in &sets {
            require_unchanged(&self.model, requests::last_sent_for(conn, set.id).await?)?;
        }
        let wanted = |benchmark: &Benchmark| match sets
            .iter()
            .find(|set| set.benchmark == benchmark.id)
        {
            Some(set) if set.model_id.is_none() => Err(Error::conflict(format!(
                "“{name}” has answers to “{}” that came in a file; remove them, or add the model under another name",
                benchmark.name
            ))),
            set => Ok((
                benchmark.name.to_string(),
                Wanted {
                    benchmark: benchmark.id,
                    set: set.map(|set| set.id),
                    sample: benchmark.item_count.min(self.limit.unwrap_or(usize::MAX)),
                },
            )),
        };
        self.benchmarks
            .iter()
            .unique_by(|benchmark| benchmark.id)
            .map(wanted)
            .collect()
    }
}

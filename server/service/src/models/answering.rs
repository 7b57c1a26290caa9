//! A model on benchmarks: its sets of answers, its questions, and the reading of its replies.

use async_trait::async_trait;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_clients::models::Completion;
use tacit_domain::benchmarks::{self, Benchmark, GivenAnswer, PromptVersion};
use tacit_domain::jobs::JobReport;
use tacit_domain::models::{Model, Tally};
use tacit_domain::review::reviewer::comparable;
use tacit_domain::words::{listed, plural};
use tacit_store::benchmarks::answers::{self, AnswerSet};
use tacit_store::benchmarks::unanswered::{self, PlacedItem, Wanted};
use tacit_store::benchmarks::{items, scored_models};
use tacit_store::models::requests;
use tacit_store::models::topic::{AskedItem, Topic};
use tacit_store::models::unanswered::Amount;
use tacit_store::review::Owner;
use tacit_store::{Conn, Tx};

use super::added::require_unchanged;
use super::kind::{Cursor, Question, Replies, RunKind, Scope};
use crate::{Core, Error, Result};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Answering {
    /// Each has its name.
    benchmarks: Vec<(String, Wanted)>,
}

impl Answering {
    /// Finds the model's earlier answers to each benchmark. It refuses to mix others with them.
    async fn of(
        conn: &mut Conn,
        benchmarks: &[Benchmark],
        limit: Option<usize>,
        model: &Model,
    ) -> Result<Self> {
        let name = &model.name;
        let sets = sets_of(conn, model).await?;
        let mut all = Vec::new();
        for benchmark in benchmarks.iter().unique_by(|benchmark| benchmark.id) {
            let set = sets.iter().find(|set| set.benchmark == benchmark.id);
            let wanted = Wanted {
                benchmark: benchmark.id,
                set: set.map(|set| set.id),
                sample: benchmark.item_count.min(limit.unwrap_or(usize::MAX)),
            };
            if set.is_some_and(|set| set.model_id.is_none()) {
                return Err(Error::conflict(format!(
                    "“{name}” has answers to “{}” that came in a file; remove them, or add the model under another name",
                    benchmark.name
                )));
            }
            if set.is_some_and(|set| set.prompt != Some(PromptVersion::CURRENT))
                && unanswered::count(conn, wanted).await? > 0
            {
                return Err(Error::conflict(format!(
                    "“{name}” answered “{}” under an earlier release’s prompt, with the options in the file’s order, and new answers would be mixed with those; remove them, or add the model under another name",
                    benchmark.name
                )));
            }
            all.push((benchmark.name.to_string(), wanted));
        }
        Ok(Self { benchmarks: all })
    }
}

/// Lists the sets under the model's name, but for those that hold only another model's refusals, or
/// refusals of another prompt.
async fn sets_of(conn: &mut Conn, model: &Model) -> Result<Vec<AnswerSet>> {
    let mut sets = answers::sets(conn).await?;
    sets.retain(|set| {
        let is_same = set.model_id.as_ref() == Some(&model.model_id)
            && set.prompt == Some(PromptVersion::CURRENT);
        comparable(&set.model.label) == model.name.as_str() && (set.has_answers || is_same)
    });
    for set in sets.iter().filter(|set| set.has_answers) {
        require_unchanged(model, requests::last_sent_for(conn, set.id).await?)?;
    }
    Ok(sets)
}

pub(super) async fn scope(
    conn: &mut Conn,
    benchmarks: &[Benchmark],
    limit: Option<usize>,
    model: &Model,
) -> Result<Scope> {
    let answering = Answering::of(conn, benchmarks, limit, model).await?;
    let mut amount = Amount::default();
    for &(_, wanted) in &answering.benchmarks {
        amount.all += wanted.sample;
        amount.unanswered += unanswered::count(conn, wanted).await?;
    }
    let names = listed(
        answering
            .benchmarks
            .iter()
            .map(|(name, _)| format!("“{name}”")),
    );
    let in_words = match limit {
        Some(limit) => format!(
            "answer a random sample of up to {} of {names}",
            plural(limit, "item")
        ),
        None => format!("answer the items of {names}"),
    };
    Ok(Scope {
        in_words,
        amount,
        earlier: Box::new(answering),
    })
}

/// Adds the model's sets of answers.
pub(super) async fn prepare(
    tx: &mut Tx,
    benchmarks: &[Benchmark],
    limit: Option<usize>,
    model: &Model,
) -> Result<Answering> {
    for id in benchmarks.iter().map(|benchmark| benchmark.id).sorted() {
        if !items::lock(tx, id).await? {
            return Err(Error::not_found("benchmark"));
        }
    }
    let scored = scored_models::find_or_add(tx, model.name.as_str()).await?;
    let mut answering = Answering::of(tx, benchmarks, limit, model).await?;
    for (_, wanted) in &mut answering.benchmarks {
        if wanted.set.is_none() {
            let model_id = Some(model.model_id.clone());
            let set = answers::find_or_add_set(tx, wanted.benchmark, scored, model_id).await?;
            // A run of another model under this name may have left refusals.
            answers::clear(tx, set).await?;
            wanted.set = Some(set);
        }
    }
    Ok(answering)
}

pub(super) fn read(item: &AskedItem, completion: &Completion) -> GivenAnswer {
    GivenAnswer::of_reply_to(
        item.position,
        &item.options,
        &item.shown,
        &completion.content,
        completion.ending,
    )
}

#[async_trait]
impl RunKind for Answering {
    fn owner(&self) -> Option<Owner> {
        None
    }

    async fn questions(
        &self,
        conn: &mut Conn,
        _model: &str,
        cursor: &mut Cursor,
        limit: usize,
    ) -> Result<Option<Vec<Question>>> {
        let Some((name, wanted)) = self.benchmarks.get(cursor.part) else {
            return Ok(None);
        };
        // Only a plan has a benchmark without a set, and no earlier run has asked about that.
        let Some(set) = wanted.set else {
            cursor.go_to_next_part();
            return Ok(Some(Vec::new()));
        };
        let start = usize::try_from(cursor.after).unwrap_or_default();
        let end = wanted.sample.min(start + limit);
        let items = unanswered::items(conn, *wanted, start..end).await?;
        match i64::try_from(end) {
            Ok(after) if end < wanted.sample => cursor.after = after,
            _ => cursor.go_to_next_part(),
        }
        let question = |PlacedItem { item, place }| {
            let shown = item.options.shown_order(place);
            Question {
                name: format!("item {} of {name}", item.position),
                prompt: item.options.in_order(&shown).prompt(),
                photos: vec![item.photo.digest],
                topic: Topic::Item(AskedItem {
                    set,
                    position: item.position,
                    options: item.options,
                    shown,
                }),
            }
        };
        Ok(Some(items.into_iter().map(question).collect()))
    }

    async fn read_replies(&self, _: &Core, tx: &mut Tx, replies: &mut Replies<'_>) -> Result<()> {
        let mut given = Vec::new();
        for reply in &mut replies.answers {
            if let Topic::Item(item) = &reply.request.topic {
                let answer = read(item, &reply.completion);
                reply.request.outcome = answer.outcome;
                given.push((item.set, answer));
            }
        }
        for (set, of_set) in given.into_iter().into_group_map() {
            answers::put(tx, set, &of_set).await?;
        }
        Ok(())
    }

    fn report(&self, tally: &Tally) -> JobReport {
        JobReport::new(benchmarks::run::summary(tally))
            .with_warnings(benchmarks::run::warnings(tally))
    }
}

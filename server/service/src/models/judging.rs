//! A model as judge: its questions, and its predictions.

use std::collections::HashSet;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tacit_clients::models::Completion;
use tacit_domain::audit::subject::Subject;
use tacit_domain::jobs::{JobKind, JobReport};
use tacit_domain::models::{Model, Outcome, Tally, prompts, read_prediction};
use tacit_domain::review::label::Verdict;
use tacit_domain::study::lexicon::ReasoningType;
use tacit_store::models::topic::{AskedHit, Topic};
use tacit_store::models::{requests, unanswered};
use tacit_store::review::{Owner, hits};
use tacit_store::{self as store, Conn, Tx};

use super::added::require_unchanged;
use super::kind::{Answered, Cursor, Question, Replies, RunKind, Scope};
use crate::redaction::{self, Redact};
use crate::{Core, Error, Result, review};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Judging {
    owner: Owner,
    /// The model is shown these guides. A type that is added later waits for the next run.
    types: Vec<ReasoningType>,
}

impl Judging {
    async fn of(conn: &mut Conn, subject: &Subject) -> Result<Self> {
        Ok(Self {
            owner: subject.into(),
            types: review::subject::lexicon(conn, subject).await?.types,
        })
    }
}

pub(super) async fn scope(conn: &mut Conn, subject: &Subject, model: &Model) -> Result<Scope> {
    if let Some(study) = subject.study() {
        study.settings.require_captions()?;
    }
    let name = model.name.as_str();
    let judging = Judging::of(conn, subject).await?;
    require_unchanged(model, requests::last_sent(conn, judging.owner, name).await?)?;
    Ok(Scope {
        in_words: format!("judge the hits of “{}”", subject.name()),
        amount: unanswered::count_hits(conn, judging.owner, &judging.types, name).await?,
        earlier: Box::new(judging),
    })
}

pub(super) async fn prepare(tx: &mut Tx, subject: &Subject) -> Result<Judging> {
    Owner::from(subject).lock(tx).await?;
    Judging::of(tx, subject).await
}

/// Returns what becomes of a judge's reply, and its prediction if it has one.
pub(super) fn read(completion: &Completion) -> (Outcome, Option<Verdict>) {
    match completion.outcome() {
        Outcome::Whole => match read_prediction(&completion.content) {
            None => (Outcome::Unreadable, None),
            prediction => (Outcome::Whole, prediction),
        },
        unusable => (unusable, None),
    }
}

#[async_trait]
impl RunKind for Judging {
    fn owner(&self) -> Option<Owner> {
        Some(self.owner)
    }

    /// Captions are read just before they are sent, so that an erasure soon stops them going out.
    fn read_ahead(&self) -> usize {
        20
    }

    async fn questions(
        &self,
        conn: &mut Conn,
        model: &str,
        cursor: &mut Cursor,
        limit: usize,
    ) -> Result<Option<Vec<Question>>> {
        let mut hits =
            unanswered::hits(conn, self.owner, &self.types, model, cursor.after, limit).await?;
        let Some(last) = hits.last() else {
            return Ok(None);
        };
        cursor.after = last.id.0;
        if let Some(redactor) = review::subject::redactor(conn, self.owner).await? {
            for hit in &mut hits {
                hit.redact(&redactor);
            }
        }
        let question = |hit: unanswered::Hit| {
            let reasoning_type = self
                .types
                .iter()
                .find(|known| known.name == hit.type_name)?;
            let quoted = redaction::quoted(&hit.caption);
            let place = hit.image.as_ref().map(|image| format!(" on {image}"));
            Some(Question {
                name: format!("a {} hit{}", hit.type_name, place.unwrap_or_default()),
                prompt: prompts::for_judge(reasoning_type, &hit.keywords, &quoted),
                topic: Topic::Hit(AskedHit {
                    id: hit.id,
                    keywords: hit.keywords,
                    prediction: None,
                }),
                photos: vec![hit.digest],
            })
        };
        Ok(Some(hits.into_iter().filter_map(question).collect()))
    }

    /// Drops the requests whose captions have been erased since they were sent, because their prompts
    /// quote them.
    async fn read_replies(&self, _: &Core, tx: &mut Tx, replies: &mut Replies<'_>) -> Result<()> {
        self.owner.lock(tx).await?;
        // A purge that has passed the requests would miss an id in a later prompt.
        if let Some(study) = self.owner.study()
            && store::jobs::is_running(tx, study, JobKind::PurgeIds).await?
        {
            return Err(Error::conflict("the study’s ids are being purged"));
        }
        let answers = &mut replies.answers;
        let hit_of = |answer: &Answered| match &answer.request.topic {
            Topic::Hit(hit) => Some(hit.id),
            Topic::Objects(_)
            | Topic::Suggestion(_)
            | Topic::Guess(_)
            | Topic::Photo(_)
            | Topic::Item(_)
            | Topic::Caption(_) => None,
        };
        let asked_about: Vec<_> = answers.iter().filter_map(hit_of).collect();
        let remaining: HashSet<_> = hits::by_ids(tx, self.owner, &asked_about)
            .await?
            .iter()
            .map(|hit| hit.id)
            .collect();
        answers.retain(|answer| hit_of(answer).is_some_and(|id| remaining.contains(&id)));
        for answer in answers {
            if let Topic::Hit(hit) = &mut answer.request.topic {
                (answer.request.outcome, hit.prediction) = read(&answer.completion);
            }
        }
        Ok(())
    }

    fn report(&self, tally: &Tally) -> JobReport {
        JobReport::new(tally.summary("prediction")).with_warnings(tally.warnings())
    }
}

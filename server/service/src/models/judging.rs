//! A model as judge: its questions, and its predictions.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use tacit_clients::models::Completion;
use tacit_domain::audit::subject::Subject;
use tacit_domain::jobs::JobKind;
use tacit_domain::models::{Outcome, prompts, read_prediction};
use tacit_domain::review::label::Verdict;
use tacit_domain::study::lexicon::ReasoningType;
use tacit_store::models::requests::Topic;
use tacit_store::models::unasked::{self, Amount, Asked};
use tacit_store::review::{Owner, hits};
use tacit_store::study::{lexicons, studies};
use tacit_store::{self as store, Conn, Tx, audit};

use super::run::{Answered, Cursor, PAGE, Question};
use crate::study::redaction::{self, Redact};
use crate::{Error, Result};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Judging {
    pub owner: Owner,
    /// The model is shown these guides. A type that is added later waits for the next run.
    types: Vec<ReasoningType>,
}

pub(super) async fn prepare(conn: &mut Conn, subject: &Subject) -> Result<Judging> {
    let lexicon = match subject {
        Subject::Study(study) => lexicons::of_study(conn, study.id).await?,
        Subject::Audit(saved) => saved.audit.lexicon(),
    };
    Ok(Judging {
        owner: subject.into(),
        types: lexicon.types,
    })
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

impl Judging {
    pub async fn count(&self, conn: &mut Conn, asked: &Asked) -> Result<Amount> {
        Ok(unasked::count_hits(conn, self.owner, &self.types, asked).await?)
    }

    /// Returns the next page of questions, or `None` after the last.
    pub async fn questions(
        &self,
        conn: &mut Conn,
        asked: &Asked,
        cursor: &mut Cursor,
    ) -> Result<Option<Vec<Question>>> {
        // Captions are read just before they are sent, so that an erasure soon stops them going out.
        let mut hits = unasked::hits(
            conn,
            self.owner,
            &self.types,
            asked,
            cursor.after,
            PAGE / 10,
        )
        .await?;
        let Some(last) = hits.last() else {
            return Ok(None);
        };
        cursor.after = last.id.0;
        if let Owner::Study(study) = self.owner {
            let redactor = redaction::redactor(conn, study).await?;
            for hit in &mut hits {
                hit.redact(&redactor);
            }
        }
        let question = |hit: unasked::Hit| {
            let reasoning_type = self
                .types
                .iter()
                .find(|known| known.name == hit.type_name)?;
            let quoted = redaction::quoted(&hit.caption);
            let place = hit.image.as_ref().map(|image| format!(" on {image}"));
            Some(Question {
                name: format!("a {} hit{}", hit.type_name, place.unwrap_or_default()),
                prompt: prompts::for_judge(reasoning_type, &hit.keywords, &quoted),
                topic: Topic::Hit {
                    id: hit.id,
                    keywords: hit.keywords,
                    prediction: None,
                },
                photo: hit.digest,
            })
        };
        Ok(Some(hits.into_iter().filter_map(question).collect()))
    }

    /// Reads each reply's prediction. It drops the requests whose captions have been erased since
    /// they were sent, because their prompts quote them.
    pub async fn read_replies(&self, tx: &mut Tx, answers: &mut Vec<Answered>) -> Result<()> {
        match self.owner {
            Owner::Audit(id) => audit::lock(tx, id).await?,
            // A purge that has passed the requests would miss an id in a later prompt.
            Owner::Study(id) if store::jobs::is_running(tx, id, JobKind::PurgeIds).await? => {
                return Err(Error::conflict("the study’s ids are being purged"));
            }
            Owner::Study(id) => drop(studies::lock(tx, id).await?),
        }
        let hit_of = |answer: &Answered| match answer.request.topic {
            Topic::Hit { id, .. } => Some(id),
            Topic::Photo { .. } | Topic::Item { .. } => None,
        };
        let asked_about: Vec<_> = answers.iter().filter_map(hit_of).collect();
        let remaining: HashSet<_> = hits::by_ids(tx, self.owner, &asked_about)
            .await?
            .iter()
            .map(|hit| hit.id)
            .collect();
        answers.retain(|answer| hit_of(answer).is_some_and(|id| remaining.contains(&id)));
        for Answered {
            request,
            completion,
            ..
        } in answers
        {
            if let Topic::Hit { prediction, .. } = &mut request.topic {
                (request.outcome, *prediction) = read(completion);
            }
        }
        Ok(())
    }
}

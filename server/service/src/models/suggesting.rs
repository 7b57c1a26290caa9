//! A model suggests types, from what a sample of captions leaves out of their photos.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tacit_clients::models::Completion;
use tacit_domain::id::StudyId;
use tacit_domain::jobs::JobReport;
use tacit_domain::models::lists::{self, SAMPLED_CAPTIONS, Suggestion};
use tacit_domain::models::{Model, Outcome, Tally};
use tacit_domain::study::Study;
use tacit_store::checks::queue;
use tacit_store::models::topic::Topic;
use tacit_store::models::unanswered::{Amount, Caption};
use tacit_store::models::{requests, suggestions};
use tacit_store::review::Owner;
use tacit_store::{Conn, Tx};

use super::added::require_unchanged;
use super::checking;
use super::kind::{Cursor, Question, Replies, RunKind, Scope};
use crate::{Core, Result, redaction};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Suggesting {
    pub study: StudyId,
}

/// Adds up what models have suggested for the study.
pub async fn suggested(core: &Core, study: &Study) -> Result<Vec<Suggestion>> {
    let replies = suggestions::replies(&mut core.db.read().await?, study.id).await?;
    let read = |reply: &suggestions::Reply| {
        Suggestion::read(
            &reply.model,
            &Completion::of_stored(&reply.raw_reply, &reply.settings)?
                .reply()
                .ok()?,
        )
    };
    Ok(Suggestion::added_up(replies.iter().filter_map(read)))
}

pub(super) async fn scope(conn: &mut Conn, study: &Study, model: &Model) -> Result<Scope> {
    study.settings.require_captions()?;
    let name = model.name.as_str();
    require_unchanged(
        model,
        requests::last_sent(conn, study.id.into(), name).await?,
    )?;
    let kind = Suggesting { study: study.id };
    let (all, unanswered) = kind.unanswered(conn, name).await?;
    Ok(Scope {
        in_words: format!(
            "suggest types from a sample of the captions of “{}”",
            study.settings.slug
        ),
        amount: Amount {
            all,
            unanswered: unanswered.len(),
            without_photo: 0,
        },
        earlier: Box::new(kind),
    })
}

impl Suggesting {
    /// Returns the size of the sample, and those of its captions that have no usable reply.
    async fn unanswered(&self, conn: &mut Conn, model: &str) -> Result<(usize, Vec<Caption>)> {
        let replies = suggestions::replies(conn, self.study).await?;
        let mut captions = suggestions::sample(conn, self.study, SAMPLED_CAPTIONS).await?;
        let all = captions.len();
        captions.retain(|caption| {
            !replies
                .iter()
                .any(|reply| reply.model == model && reply.caption == caption.id)
        });
        Ok((all, captions))
    }
}

#[async_trait]
impl RunKind for Suggesting {
    fn owner(&self) -> Option<Owner> {
        Some(self.study.into())
    }

    /// The sample is small enough for one page.
    async fn questions(
        &self,
        conn: &mut Conn,
        model: &str,
        cursor: &mut Cursor,
        _: usize,
    ) -> Result<Option<Vec<Question>>> {
        if cursor.part > 0 {
            return Ok(None);
        }
        cursor.go_to_next_part();
        let (_, captions) = self.unanswered(conn, model).await?;
        let redactor = redaction::redactor(conn, self.study).await?;
        let question = |caption: Caption| Question {
            name: format!("a caption of {}", caption.image),
            prompt: lists::for_suggestion(&redaction::quoted(
                &redactor.caption(&caption.text, caption.writer),
            )),
            topic: Topic::Suggestion(caption.id),
            photos: vec![caption.digest],
        };
        Ok(Some(captions.into_iter().map(question).collect()))
    }

    /// Drops the requests whose captions have been erased since they were sent, because their prompts quote them.
    async fn read_replies(&self, _: &Core, tx: &mut Tx, replies: &mut Replies<'_>) -> Result<()> {
        checking::lock_unless_purging(tx, self.study).await?;
        for mut answer in std::mem::take(&mut replies.answers) {
            if let Topic::Suggestion(caption) = answer.request.topic
                && queue::caption(tx, self.study, caption).await?.is_some()
            {
                if answer
                    .completion
                    .reply()
                    .is_ok_and(|reply| Suggestion::read(replies.model, &reply).is_none())
                {
                    answer.request.outcome = Outcome::Unreadable;
                }
                replies.answers.push(answer);
            }
        }
        Ok(())
    }

    fn report(&self, tally: &Tally) -> JobReport {
        JobReport::new(tally.summary("suggestion")).with_warnings(tally.warnings())
    }
}

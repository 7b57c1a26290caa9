//! A model as a checker of whole captions. Its verdicts order the staff's queue, and decide nothing.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tacit_clients::models::Completion;
use tacit_domain::checks::check::CheckVerdict;
use tacit_domain::id::StudyId;
use tacit_domain::jobs::{JobKind, JobReport};
use tacit_domain::models::{Model, Outcome, Tally, prompts};
use tacit_domain::review::label::Verdict;
use tacit_domain::study::Study;
use tacit_store::checks::queue;
use tacit_store::models::topic::{AskedCaption, Topic};
use tacit_store::models::unanswered::OfCaptions;
use tacit_store::models::{requests, unanswered};
use tacit_store::review::Owner;
use tacit_store::study::studies;
use tacit_store::{Conn, Tx, jobs};

use super::added::require_unchanged;
use super::caption_pages;
use super::judging;
use super::kind::{Cursor, Question, Replies, RunKind, Scope};
use crate::{Core, Error, Result};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Checking {
    pub study: StudyId,
}

pub(super) async fn scope(conn: &mut Conn, study: &Study, model: &Model) -> Result<Scope> {
    study.settings.require_captions()?;
    let name = model.name.as_str();
    require_unchanged(
        model,
        requests::last_sent(conn, study.id.into(), name).await?,
    )?;
    Ok(Scope {
        in_words: format!("check the captions of “{}”", study.settings.slug),
        amount: unanswered::count_captions(conn, study.id, OfCaptions::Check, name).await?,
        earlier: Box::new(Checking { study: study.id }),
    })
}

/// Returns what becomes of a checker's reply, and its verdict if it has one.
pub(super) fn read(completion: &Completion) -> (Outcome, Option<CheckVerdict>) {
    let (outcome, prediction) = judging::read(completion);
    let verdict = |prediction| {
        if prediction == Verdict::True {
            CheckVerdict::Right
        } else {
            CheckVerdict::Wrong
        }
    };
    (outcome, prediction.map(verdict))
}

/// A purge that has passed the requests would miss an id in a later prompt.
pub(super) async fn lock_unless_purging(tx: &mut Tx, study: StudyId) -> Result<()> {
    studies::lock(tx, study).await?;
    if jobs::is_running(tx, study, JobKind::PurgeIds).await? {
        return Err(Error::conflict("the study’s ids are being purged"));
    }
    Ok(())
}

#[async_trait]
impl RunKind for Checking {
    fn owner(&self) -> Option<Owner> {
        Some(self.study.into())
    }

    fn read_ahead(&self) -> usize {
        caption_pages::READ_AHEAD
    }

    async fn questions(
        &self,
        conn: &mut Conn,
        model: &str,
        cursor: &mut Cursor,
        limit: usize,
    ) -> Result<Option<Vec<Question>>> {
        let asked = OfCaptions::Check;
        let page = caption_pages::next(conn, self.study, asked, model, cursor, limit).await?;
        let Some(captions) = page else {
            return Ok(None);
        };
        let question = |caption: unanswered::Caption| Question {
            name: format!("a caption of {}", caption.image),
            prompt: prompts::for_checker(&caption.text),
            topic: Topic::Caption(AskedCaption {
                id: caption.id,
                verdict: None,
            }),
            photos: vec![caption.digest],
        };
        Ok(Some(captions.into_iter().map(question).collect()))
    }

    /// Drops the requests whose captions have been erased since they were sent, because their prompts quote them.
    async fn read_replies(&self, _: &Core, tx: &mut Tx, replies: &mut Replies<'_>) -> Result<()> {
        lock_unless_purging(tx, self.study).await?;
        for mut answer in std::mem::take(&mut replies.answers) {
            if let Topic::Caption(caption) = &mut answer.request.topic
                && queue::caption(tx, self.study, caption.id).await?.is_some()
            {
                (answer.request.outcome, caption.verdict) = read(&answer.completion);
                replies.answers.push(answer);
            }
        }
        Ok(())
    }

    fn report(&self, tally: &Tally) -> JobReport {
        JobReport::new(tally.summary("verdict")).with_warnings(tally.warnings())
    }
}

//! A model lists the objects in the photos that have no annotations.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tacit_domain::id::StudyId;
use tacit_domain::jobs::JobReport;
use tacit_domain::models::prompts::Prompt;
use tacit_domain::models::{Model, Tally, lists};
use tacit_domain::objects::Seen;
use tacit_domain::study::Study;
use tacit_domain::words::truncate;
use tacit_store::images::{self, browse, objects};
use tacit_store::models::topic::Topic;
use tacit_store::models::unanswered::Amount;
use tacit_store::models::{requests, unanswered};
use tacit_store::review::Owner;
use tacit_store::study::studies;
use tacit_store::{Conn, Tx};

use super::added::require_unchanged;
use super::kind::{Cursor, Question, Replies, RunKind, Scope};
use crate::{Core, Error, Result};

const LONGEST_LIST: usize = 2_000;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Listing {
    pub study: StudyId,
}

pub(super) async fn scope(conn: &mut Conn, study: &Study, model: &Model) -> Result<Scope> {
    study.settings.require_captions()?;
    require_unchanged(
        model,
        requests::last_sent(conn, study.id.into(), model.name.as_str()).await?,
    )?;
    let lacking = unanswered::count_without_objects(conn, study.id).await?;
    Ok(Scope {
        in_words: format!(
            "list the objects in those photos of “{}” that have none",
            study.settings.slug
        ),
        amount: Amount {
            all: lacking,
            unanswered: lacking,
            without_photo: 0,
        },
        earlier: Box::new(Listing { study: study.id }),
    })
}

#[async_trait]
impl RunKind for Listing {
    fn owner(&self) -> Option<Owner> {
        Some(self.study.into())
    }

    async fn questions(
        &self,
        conn: &mut Conn,
        _: &str,
        cursor: &mut Cursor,
        limit: usize,
    ) -> Result<Option<Vec<Question>>> {
        let photos = unanswered::without_objects(conn, self.study, cursor.after, limit).await?;
        let Some(last) = photos.last() else {
            return Ok(None);
        };
        cursor.after = last.image.0;
        let question = |photo: unanswered::Photo| Question {
            topic: Topic::Objects(photo.image),
            name: photo.name,
            photos: vec![photo.digest],
            prompt: Prompt::for_free_text(lists::FOR_OBJECTS),
        };
        Ok(Some(photos.into_iter().map(question).collect()))
    }

    /// Drops the requests whose photos have been removed since they were sent.
    async fn read_replies(&self, _: &Core, tx: &mut Tx, replies: &mut Replies<'_>) -> Result<()> {
        let source = studies::lock(tx, self.study).await?.settings.source;
        let set = images::set_named(tx, &source)
            .await?
            .ok_or_else(|| Error::not_found("image set"))?;
        images::lock_set(tx, set.id).await?;
        for answer in std::mem::take(&mut replies.answers) {
            if let Topic::Objects(image) = answer.request.topic
                && !browse::in_set(tx, set.id, &[image]).await?.is_empty()
            {
                if let Ok(list) = answer.completion.reply() {
                    let seen = Seen::Listed {
                        model: replies.model.into(),
                        list: truncate(&list, LONGEST_LIST).into(),
                    };
                    objects::set(tx, set.id, &[&(image, seen)]).await?;
                }
                replies.answers.push(answer);
            }
        }
        Ok(())
    }

    fn report(&self, tally: &Tally) -> JobReport {
        JobReport::new(tally.summary("list")).with_warnings(tally.warnings())
    }
}

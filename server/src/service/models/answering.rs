//! A model on benchmarks: its questions, and its answers.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::benchmarks::{GivenAnswer, Item};
use tacit_domain::models::Outcome;

use super::run::{Answered, Cursor, PAGE, Question};
use crate::service::Result;
use crate::store::benchmarks::answers;
use crate::store::benchmarks::unasked::{self, Wanted};
use crate::store::models::requests::Topic;
use crate::store::models::unasked::Asked;
use crate::store::{Conn, Tx};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Answering {
    /// Each of these has its set of answers.
    pub benchmarks: Vec<Wanted>,
}

impl Answering {
    /// Returns the next page of questions, which may be empty, or `None` after the last.
    pub async fn questions(
        &self,
        conn: &mut Conn,
        asked: &Asked,
        cursor: &mut Cursor,
    ) -> Result<Option<Vec<Question>>> {
        let Some(&wanted @ Wanted { set: Some(set), .. }) = self.benchmarks.get(cursor.part) else {
            return Ok(None);
        };
        let items = unasked::items(conn, wanted, asked, cursor.after, PAGE).await?;
        *cursor = match items.last() {
            Some(last) => Cursor {
                after: i64::try_from(last.position + 1).unwrap_or(i64::MAX),
                ..*cursor
            },
            None => Cursor {
                part: cursor.part + 1,
                after: 0,
            },
        };
        let question = |Item {
                            position,
                            photo,
                            options,
                            ..
                        }| Question {
            prompt: options.prompt(),
            photo: photo.digest,
            topic: Topic::Item {
                set,
                position,
                options,
            },
        };
        Ok(Some(items.into_iter().map(question).collect()))
    }

    pub async fn has_answers(&self, conn: &mut Conn) -> Result<bool> {
        let mut sets = answers::sets(conn)
            .await?
            .into_iter()
            .filter(|set| set.has_answers);
        Ok(sets.any(|set| {
            self.benchmarks
                .iter()
                .any(|wanted| wanted.set == Some(set.id))
        }))
    }

    /// Reads and stores each reply. The model never saw an item that the endpoint rejected, so that
    /// one stays unanswered.
    pub async fn store(tx: &mut Tx, replies: &mut [Answered]) -> Result<()> {
        let mut given = Vec::new();
        for Answered {
            request, content, ..
        } in replies
        {
            if let Topic::Item {
                set,
                position,
                options,
            } = &request.topic
                && request.outcome != Outcome::Rejected
            {
                let answer = GivenAnswer::of_reply(*position, options, content, request.outcome);
                request.outcome = answer.outcome;
                given.push((*set, answer));
            }
        }
        for (set, of_set) in given.into_iter().into_group_map() {
            answers::put(tx, set, &of_set).await?;
        }
        Ok(())
    }
}

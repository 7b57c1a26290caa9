//! A model on benchmarks: its questions, and its answers.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_domain::benchmarks::GivenAnswer;
use tacit_store::benchmarks::answers;
use tacit_store::benchmarks::unasked::{self, PlacedItem, Wanted};
use tacit_store::models::requests::Topic;
use tacit_store::models::unasked::Asked;
use tacit_store::{Conn, Tx};

use super::run::{Answered, Cursor, PAGE, Question};
use crate::Result;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Answering {
    /// Each has its name, and its set of answers.
    pub benchmarks: Vec<(String, Wanted)>,
}

impl Answering {
    /// Returns the next page of questions, which may be empty, or `None` after the last.
    pub async fn questions(
        &self,
        conn: &mut Conn,
        asked: &Asked,
        cursor: &mut Cursor,
    ) -> Result<Option<Vec<Question>>> {
        let Some((name, wanted @ Wanted { set: Some(set), .. })) = self.benchmarks.get(cursor.part)
        else {
            return Ok(None);
        };
        let start = usize::try_from(cursor.after).unwrap_or_default();
        let end = wanted.sample.min(start + PAGE);
        let items = unasked::items(conn, *wanted, asked, start..end).await?;
        *cursor = match i64::try_from(end) {
            Ok(after) if end < wanted.sample => Cursor { after, ..*cursor },
            _ => Cursor {
                part: cursor.part + 1,
                after: 0,
            },
        };
        let question = |PlacedItem { item, place }| {
            let shown = item.options.shown_order(place);
            Question {
                name: format!("item {} of {name}", item.position),
                prompt: item.options.in_order(&shown).prompt(),
                photo: item.photo.digest,
                topic: Topic::Item {
                    set: *set,
                    position: item.position,
                    options: item.options,
                    shown,
                },
            }
        };
        Ok(Some(items.into_iter().map(question).collect()))
    }

    /// Reads and stores each reply.
    pub async fn store(tx: &mut Tx, replies: &mut [Answered]) -> Result<()> {
        let mut given = Vec::new();
        for Answered {
            request,
            completion,
            ..
        } in replies
        {
            if let Topic::Item {
                set,
                position,
                options,
                shown,
            } = &request.topic
            {
                let answer = GivenAnswer::of_reply_to(
                    *position,
                    options,
                    shown,
                    &completion.content,
                    completion.ending,
                );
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

//! What a kind of run supplies: its questions, and the reading of their replies.

use async_trait::async_trait;
use tacit_clients::models::Completion;
use tacit_domain::images::Digest;
use tacit_domain::jobs::JobReport;
use tacit_domain::models::Tally;
use tacit_domain::models::prompts::Prompt;
use tacit_store::models::requests::NewRequest;
use tacit_store::models::topic::Topic;
use tacit_store::models::unanswered::Amount;
use tacit_store::review::Owner;
use tacit_store::{Conn, Tx};

use crate::{Core, Result};

#[async_trait]
pub(super) trait RunKind: Send + Sync {
    /// Returns the study or the audit that the requests belong to.
    fn owner(&self) -> Option<Owner>;

    /// Returns how many questions are read ahead of being sent.
    fn read_ahead(&self) -> usize {
        200
    }

    /// Returns up to `limit` more of the questions to which the model has given no usable answer. A
    /// page may be empty, and after the last there is `None`.
    async fn questions(
        &self,
        conn: &mut Conn,
        model: &str,
        cursor: &mut Cursor,
        limit: usize,
    ) -> Result<Option<Vec<Question>>>;

    /// Reads the replies, stores what they give, and notes that in their requests. It drops those
    /// that must not be stored.
    async fn read_replies(&self, core: &Core, tx: &mut Tx, replies: &mut Replies<'_>)
    -> Result<()>;

    /// Removes what was added for the run and never used.
    async fn clear_away(&self, _tx: &mut Tx) -> Result<()> {
        Ok(())
    }

    fn report(&self, tally: &Tally) -> JobReport;
}

/// What a run would be about. Finding that out changes nothing.
pub(super) struct Scope {
    /// What the model is to do, such as “judge the hits of “pilot””.
    pub in_words: String,
    pub amount: Amount,
    /// Gives those of the questions that an earlier run may have asked.
    pub earlier: Box<dyn RunKind>,
}

pub(super) struct Question {
    pub topic: Topic,
    /// What the run's report calls the photo, the hit or the item.
    pub name: String,
    /// All but a guess have one.
    pub photos: Vec<Digest>,
    pub prompt: Prompt,
}

impl Question {
    pub fn digest(&self, model_id: &str) -> i64 {
        self.topic.digest_with(model_id, &self.prompt.text)
    }
}

/// How far the questions have been read: the place of a condition or a benchmark, and the last id
/// or the number of items that have been passed in it.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    pub part: usize,
    pub after: i64,
}

impl Cursor {
    pub fn go_to_next_part(&mut self) {
        self.part += 1;
        self.after = 0;
    }
}

/// A request that has yet to be stored.
pub(super) struct Answered {
    pub request: NewRequest,
    pub name: String,
    pub completion: Completion,
}

/// The answers that one step stores.
pub(super) struct Replies<'a> {
    pub model: &'a str,
    pub answers: Vec<Answered>,
    /// The run's counts. The run itself adds the outcomes and the tokens.
    pub tally: &'a mut Tally,
}

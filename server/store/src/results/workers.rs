//! A study's submissions with their workers' answers, for exports and reports.

use itertools::Itertools;
use tacit_domain::collect::question_answers::PersonAnswers;
use tacit_domain::collect::submission::Submission;
use tacit_domain::id::{StudyId, SubmissionId};

use crate::collect::questions;
use crate::pages::Paged;
use crate::{Conn, Result};

pub struct WorkerRow {
    pub submission: Submission,
    /// A person answers once, so each of their submissions has the same.
    pub answers: PersonAnswers,
}

impl Paged for WorkerRow {
    type Filter = StudyId;
    type Key = SubmissionId;

    const BEFORE_FIRST: SubmissionId = Submission::BEFORE_FIRST;

    fn key(&self) -> SubmissionId {
        self.submission.id
    }

    async fn read(
        conn: &mut Conn,
        study: StudyId,
        after: SubmissionId,
        limit: usize,
    ) -> Result<Vec<Self>> {
        let page = Submission::read(conn, study, after, limit).await?;
        let authors = page.iter().map(|row| row.identity.author).collect_vec();
        let answers = questions::of_authors(conn, &authors).await?;
        let with_answers = |submission: Submission| Self {
            answers: answers
                .get(&submission.identity.author)
                .cloned()
                .unwrap_or_default(),
            submission,
        };
        Ok(page.into_iter().map(with_answers).collect())
    }
}

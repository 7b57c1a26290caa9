//! Workers' answers to surveys and comprehension questions, and how far each has come with them.

use std::collections::HashMap;

use tacit_domain::collect::question_answers::{PersonAnswers, QuestionAnswer, SurveyStage};
use tacit_domain::collect::worker_submission::WorkerSubmission;
use tacit_domain::id::{AuthorId, BatchId, StudyId, SubmissionId};

use crate::db::{IdList, from_row, insert_rows, params, sql};
use crate::{Conn, Result, Tx};

from_row!(QuestionAnswer { key = "question", text = "answer", is_free_text });

const ANSWERS: &str = "SELECT s.author_id, q.question, q.answer, q.is_free_text
    FROM submissions s CROSS JOIN question_answers q WHERE q.submission_id = s.id";

pub async fn add(tx: &mut Tx, submission: SubmissionId, answers: &[QuestionAnswer]) -> Result<()> {
    let rows = answers
        .iter()
        .map(|answer| params![submission, answer.key, answer.text, answer.is_free_text]);
    let into = "question_answers (submission_id, question, answer, is_free_text)";
    insert_rows(tx, into, "", rows.collect()).await
}

/// Returns what a submission's worker has answered, in it or in any other of theirs.
pub async fn of_worker(conn: &mut Conn, submission: &WorkerSubmission) -> Result<PersonAnswers> {
    let query = match submission.author {
        Some(author) => sql!("{ANSWERS} AND s.author_id = $1 ORDER BY q.id", author),
        None => sql!("{ANSWERS} AND s.id = $1 ORDER BY q.id", submission.id),
    };
    query.all(conn).await.map(PersonAnswers)
}

/// Returns the answers of those of these people who have given any.
pub async fn of_authors(
    conn: &mut Conn,
    authors: &[AuthorId],
) -> Result<HashMap<AuthorId, PersonAnswers>> {
    struct AnswerOfAuthor {
        author_id: AuthorId,
        answer: QuestionAnswer,
    }
    from_row!(AnswerOfAuthor { author_id, answer });

    let listed = conn.ids_in("$1");
    let query = sql!(
        "{ANSWERS} AND s.author_id IN {listed} ORDER BY q.id",
        IdList(authors)
    );
    let mut by_author = HashMap::<_, PersonAnswers>::new();
    for AnswerOfAuthor { author_id, answer } in query.all_in_bulk(conn).await? {
        by_author.entry(author_id).or_default().0.push(answer);
    }
    Ok(by_author)
}

/// Tells whether a real worker has answered the question with this key, or chosen not to.
pub async fn is_answered(conn: &mut Conn, study: StudyId, key: &str) -> Result<bool> {
    sql!(
        "SELECT EXISTS ({ANSWERS} AND s.study_id = $1 AND s.status <> 'preview' AND q.question = $2)",
        study,
        key
    )
    .one(conn)
    .await
}

/// Moves a submission on from its stage, with any other of its worker's that is at the same one.
/// Returns their batches.
pub async fn leave_stage(
    tx: &mut Tx,
    submission: &WorkerSubmission,
    next: SurveyStage,
) -> Result<Vec<BatchId>> {
    let batches: Vec<Option<BatchId>> = sql!(
        "UPDATE submissions SET survey_stage = $4 WHERE (id = $1 OR author_id = $2) AND survey_stage = $3
         RETURNING batch_id",
        submission.id,
        submission.author,
        submission.questions.survey,
        next,
    )
    .all(tx)
    .await?;
    Ok(batches.into_iter().flatten().collect())
}

/// Lets everyone go on who has yet to answer the questions before the study's task.
pub async fn admit_all(tx: &mut Tx, study: StudyId, next: SurveyStage) -> Result<()> {
    sql!(
        "UPDATE submissions SET survey_stage = $3 WHERE study_id = $1 AND survey_stage = $2",
        study,
        SurveyStage::Before,
        next,
    )
    .change_any(tx)
    .await
}

/// Deletes a submission's answers, and its stage, which tells whether they screened it out.
pub(super) async fn erase(tx: &mut Tx, submission: SubmissionId) -> Result<()> {
    sql!(
        "UPDATE submissions SET survey_stage = $2 WHERE id = $1",
        submission,
        SurveyStage::Done
    )
    .change_one(tx)
    .await?;
    sql!(
        "DELETE FROM question_answers WHERE submission_id = $1",
        submission
    )
    .change_any(tx)
    .await
}

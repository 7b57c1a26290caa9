//! A worker's answers to their condition's comprehension questions.

use tacit_domain::collect::visitor::QuestionState;
use tacit_domain::study::questions::Grade;
use tacit_store::collect::task::{self, IfLocked};
use tacit_store::study::{conditions, studies};
use uuid::Uuid;

use super::group_commit::unknown_token;
use super::submissions::recount;
use crate::{Core, Result};

/// The form of questions, as it was posted.
pub struct Answers {
    /// This holds the place of the chosen option for each question.
    pub chosen: Vec<Option<usize>>,
    /// The page was shown after this many wrong tries.
    pub after_tries: Option<usize>,
}

/// Grades the answers. Returns `None` if they do not count, because the worker is past the
/// questions or has sent one form twice.
pub async fn answer(core: &Core, token: Uuid, answers: &Answers) -> Result<Option<Grade>> {
    let now = core.clock.now();
    let mut tx = core.db.write().await?;
    let found = task::by_token(&mut tx, token)
        .await?
        .ok_or_else(unknown_token)?;
    studies::lock(&mut tx, found.study).await?;
    let mut submission = task::lock(&mut tx, &[token], IfLocked::Wait)
        .await?
        .pop()
        .ok_or_else(unknown_token)?;
    let before = submission.questions;
    let is_repeat = answers
        .after_tries
        .is_some_and(|tries| tries != before.wrong_tries);
    if !before.awaits_answers || before.has_failed() || is_repeat {
        return Ok(None);
    }
    // The questions of a condition that only previews have seen may have been removed since.
    let questions = conditions::get(&mut tx, submission.condition)
        .await?
        .spec
        .questions;
    let grade = questions.map_or(Grade::Right, |questions| questions.grade(&answers.chosen));
    let after = QuestionState {
        awaits_answers: grade != Grade::Right,
        wrong_tries: before.wrong_tries + usize::from(grade == Grade::Wrong),
    };
    submission.credit_answering(now);
    task::heard_from(&mut tx, vec![&submission]).await?;
    task::set_questions(&mut tx, submission.id, after).await?;
    task::share_wrong_tries(&mut tx, &submission, after.wrong_tries).await?;
    if let Some(batch) = submission.batch.filter(|_| after.has_failed()) {
        recount(&mut tx, batch).await?;
    }
    tx.commit().await?;
    Ok(Some(grade))
}

//! What a worker is asked apart from the task: the study's survey, and their condition's
//! comprehension questions.

use itertools::Itertools;
use tacit_domain::collect::question_answers::{AnswerProblem, QuestionAnswer, SurveyStage};
use tacit_domain::collect::visitor::{KnownParticipant, QuestionState};
use tacit_domain::collect::worker_submission::WorkerSubmission;
use tacit_domain::id::ConditionId;
use tacit_domain::images::Digest;
use tacit_domain::study::Study;
use tacit_domain::study::questions::Grade;
use tacit_domain::study::survey::{SurveyQuestion, When};
use tacit_store::collect::questions;
use tacit_store::collect::task::{self, IfLocked};
use tacit_store::study::{conditions, studies};
use tacit_store::{Conn, Tx};
use uuid::Uuid;

use super::group_commit::unknown_token;
use super::submissions::recount;
use crate::{Core, Result, digest};

/// Works out what a new submission has yet to answer.
pub(super) async fn at_consent(
    conn: &mut Conn,
    study: &Study,
    condition: ConditionId,
    known: Option<&KnownParticipant>,
) -> Result<QuestionState> {
    let survey = &study.settings.survey;
    if let Some(known) = known {
        return Ok(known.questions(survey));
    }
    let condition = conditions::get(conn, condition).await?;
    Ok(QuestionState {
        awaits_answers: condition.spec.questions.is_some(),
        wrong_tries: 0,
        survey: SurveyStage::first(survey),
    })
}

/// Locks the study and then the submission, since an answer may free a batch.
async fn lock(tx: &mut Tx, token: Uuid) -> Result<(Study, WorkerSubmission)> {
    let found = task::by_token(tx, token).await?.ok_or_else(unknown_token)?;
    let study = studies::lock(tx, found.study).await?;
    let locked = task::lock(tx, &[token], IfLocked::Wait).await?.pop();
    Ok((study, locked.ok_or_else(unknown_token)?))
}

/// The form of comprehension questions, as it was posted.
pub struct ComprehensionForm {
    /// The place of the chosen option for each question.
    pub chosen: Vec<Option<usize>>,
    /// The page was shown after this many wrong tries.
    pub after_tries: Option<usize>,
}

/// Grades and stores the answers. Returns `None` if they do not count, because the worker is not at
/// these questions or has sent one form twice.
pub async fn answer_comprehension(
    core: &Core,
    token: Uuid,
    form: &ComprehensionForm,
) -> Result<Option<Grade>> {
    let now = core.clock.now();
    let mut tx = core.db.write().await?;
    let (_, mut submission) = lock(&mut tx, token).await?;
    let before = submission.questions;
    let is_repeat = form
        .after_tries
        .is_some_and(|tries| tries != before.wrong_tries);
    if !before.awaits_answers || !before.survey.is_admitted() || before.has_failed() || is_repeat {
        return Ok(None);
    }
    let condition = conditions::get(&mut tx, submission.condition).await?;
    // The questions of a condition that only previews have seen may have been removed since.
    let mut grade = Grade::Right;
    if let Some(asked) = condition.spec.questions {
        grade = asked.grade(&form.chosen);
        let answers = asked.answers(&form.chosen, before.wrong_tries);
        questions::add(&mut tx, submission.id, &answers).await?;
    }
    let after = QuestionState {
        awaits_answers: grade != Grade::Right,
        wrong_tries: before.wrong_tries + usize::from(grade == Grade::Wrong),
        ..before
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

/// The questions of a survey that one page asks.
pub struct DueQuestions {
    pub when: When,
    pub questions: Vec<SurveyQuestion>,
    /// Changes with anything that the page says, so that no answer is filed under another question.
    pub version: Digest,
}

/// Returns the survey's questions that a worker is to answer now, if there are any.
pub async fn due(
    core: &Core,
    study: &Study,
    submission: &WorkerSubmission,
) -> Result<Option<DueQuestions>> {
    find_due(&mut core.db.read().await?, study, submission).await
}

async fn find_due(
    conn: &mut Conn,
    study: &Study,
    submission: &WorkerSubmission,
) -> Result<Option<DueQuestions>> {
    let when = match submission.questions.survey {
        SurveyStage::Before => When::Before,
        SurveyStage::After if submission.finished_at.is_some() => When::After,
        _ => return Ok(None),
    };
    let given = questions::of_worker(conn, submission).await?;
    let asked = study.settings.survey.asked(when);
    let questions = asked
        .filter(|question| given.get(&question.answer_key()).is_none())
        .cloned()
        .collect_vec();
    // It leaves out who is admitted, which a worker could otherwise work out from it.
    let shown = |question: &SurveyQuestion| {
        let options = question.options.join("\t");
        format!("{}\t{}\t{options}", question.name, question.text)
    };
    Ok((!questions.is_empty()).then(|| DueQuestions {
        when,
        version: digest(questions.iter().map(shown).join("\n")),
        questions,
    }))
}

/// A survey's form, as it was posted.
pub struct SurveyForm<'a> {
    pub when: When,
    pub version: Option<Digest>,
    /// Each question's name with its answer.
    pub typed: Vec<(&'a str, &'a str)>,
    /// The worker would rather not answer, which they may choose only after the task.
    pub is_skipped: bool,
}

impl SurveyForm<'_> {
    pub fn typed_for(&self, question: &SurveyQuestion) -> &str {
        let found = self.typed.iter().find(|(name, _)| *name == question.name);
        found.map_or("", |(_, typed)| typed)
    }
}

/// What came of a survey's form.
pub enum SurveyOutcome {
    /// The answers are stored, or the worker had answered already.
    Over,
    /// The questions have changed since the page was sent.
    Outdated(DueQuestions),
    /// Some answer cannot be taken. This holds the problem of each question that has one.
    Refused(DueQuestions, Vec<Option<AnswerProblem>>),
}

/// Stores a person's answers, unless they have given them before, and screens them out if any says so.
pub async fn answer_survey(
    core: &Core,
    token: Uuid,
    form: &SurveyForm<'_>,
) -> Result<SurveyOutcome> {
    let now = core.clock.now();
    let mut tx = core.db.write().await?;
    let (study, mut submission) = lock(&mut tx, token).await?;
    let due = find_due(&mut tx, &study, &submission).await?;
    let Some(due) = due.filter(|due| due.when == form.when) else {
        return Ok(SurveyOutcome::Over);
    };
    let answers = if form.is_skipped && due.when == When::After {
        due.questions
            .iter()
            .map(SurveyQuestion::unanswered)
            .collect()
    } else if form
        .version
        .as_ref()
        .is_some_and(|seen| *seen != due.version)
    {
        return Ok(SurveyOutcome::Outdated(due));
    } else {
        match read_answers(&due.questions, form) {
            Ok(answers) => answers,
            Err(problems) => return Ok(SurveyOutcome::Refused(due, problems)),
        }
    };
    let mut pairs = due.questions.iter().zip(&answers);
    // Anyone can start a preview, and must not learn from it which answers are admitted.
    let is_admitted =
        submission.is_preview() || pairs.all(|(question, answer)| question.admits(answer));
    let next = match due.when {
        When::After => SurveyStage::Done,
        When::Before if is_admitted => SurveyStage::once_admitted(&study.settings.survey),
        When::Before => SurveyStage::ScreenedOut,
    };
    questions::add(&mut tx, submission.id, &answers).await?;
    if due.when == When::Before {
        submission.credit_answering(now);
        task::heard_from(&mut tx, vec![&submission]).await?;
    }
    let batches = questions::leave_stage(&mut tx, &submission, next).await?;
    if next == SurveyStage::ScreenedOut {
        for batch in batches {
            recount(&mut tx, batch).await?;
        }
    }
    tx.commit().await?;
    Ok(SurveyOutcome::Over)
}

fn read_answers(
    questions: &[SurveyQuestion],
    form: &SurveyForm<'_>,
) -> Result<Vec<QuestionAnswer>, Vec<Option<AnswerProblem>>> {
    let read = questions
        .iter()
        .map(|question| question.read_answer(form.typed_for(question)));
    let answers: Result<_, _> = read.clone().collect();
    answers.map_err(|_| read.map(Result::err).collect())
}

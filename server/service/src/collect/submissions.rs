//! Researchers' view of submissions.

use std::ops::Range;

use tacit_domain::collect::batches::{displaced_by, statuses};
use tacit_domain::collect::item::own_texts;
use tacit_domain::collect::submission::{Filter, Submission, SubmissionDetail};
use tacit_domain::id::{BatchId, SubmissionId};
use tacit_domain::parse;
use tacit_domain::participant::ParticipantId;
use tacit_domain::prolific::ProlificId;
use tacit_domain::review::reviewer::comparable;
use tacit_domain::study::Study;
use tacit_store::collect::invitations;
use tacit_store::collect::participants::{self, By};
use tacit_store::collect::{batches, captions, earlier_texts, items, questions, submissions, task};
use tacit_store::study::conditions;
use tacit_store::{Conn, Tx};

use crate::{Core, Error, Result, tasks};

pub async fn count(core: &Core, study: &Study, filter: Filter) -> Result<usize> {
    let live_since = study.live_since(core.clock.now());
    Ok(submissions::count(&mut core.db.read().await?, study.id, live_since, filter).await?)
}

pub async fn list(
    core: &Core,
    study: &Study,
    filter: Filter,
    rows: Range<usize>,
) -> Result<Vec<Submission>> {
    let live_since = study.live_since(core.clock.now());
    Ok(submissions::list(
        &mut core.db.read().await?,
        study.id,
        live_since,
        filter,
        rows,
    )
    .await?)
}

/// Finds the submissions of one worker, oldest first, by their id, their pseudonym or their own
/// link. A Prolific submission's id, or a name such as `w0012/2`, finds that submission alone.
pub async fn find(core: &Core, study: &Study, typed: &str) -> Result<Vec<Submission>> {
    let conn = &mut core.db.snapshot().await?;
    let prolific_id = typed
        .parse::<ProlificId>()
        .ok()
        .filter(|_| study.settings.uses_prolific());
    let mut id = prolific_id
        .as_ref()
        .map(ParticipantId::from)
        .or_else(|| typed.parse().ok());
    // Invited names are the same whatever their letter case.
    if study.settings.is_by_invitation() {
        let mut invited = invitations::of_study(conn, study.id).await?.into_iter();
        let found = invited.find(|known| comparable(known.name.as_str()) == comparable(typed));
        id = found.map(|known| known.name).or(id);
    }
    let token = typed
        .trim()
        .split('/')
        .find_map(|segment| segment.parse().ok());
    let clues = [
        id.as_ref().map(By::Id),
        prolific_id.as_ref().map(By::ProlificSubmission),
        token.map(By::Token),
    ];
    let named = by_name(conn, study, typed).await?;
    for clue in clues.into_iter().flatten() {
        if let Some(known) = participants::find(conn, study.id, clue).await? {
            let mut found = submissions::of_author(conn, study.id, known.author).await?;
            if let By::ProlificSubmission(id) = clue {
                found.retain(|submission| submission.prolific.submission_id.as_ref() == Some(id));
            }
            if let Some(other) = named
                .first()
                .filter(|other| other.identity.author != known.author)
            {
                let problem = format!(
                    "is one worker’s id and another’s pseudonym; give {}/1 for the first, or {}/1 for the second",
                    found[0].identity.worker, other.identity.worker
                );
                return Err(parse::Invalid::value(typed, problem).into());
            }
            return Ok(found);
        }
    }
    if named.is_empty() {
        let id_name = study.settings.recruitment.id_name();
        let problem = format!("is not the {id_name} or pseudonym of a worker in this study");
        return Err(parse::Invalid::value(typed, problem).into());
    }
    Ok(named)
}

async fn by_name(conn: &mut Conn, study: &Study, typed: &str) -> Result<Vec<Submission>> {
    let (pseudonym, visit) = typed.trim().split_once('/').unwrap_or((typed, ""));
    let Ok(pseudonym) = pseudonym.parse() else {
        return Ok(Vec::new());
    };
    let Some(author) = participants::by_pseudonym(conn, study.id, pseudonym).await? else {
        return Ok(Vec::new());
    };
    let mut found = submissions::of_author(conn, study.id, author).await?;
    found.retain(|submission| visit.is_empty() || visit.parse() == Ok(submission.identity.visit));
    Ok(found)
}

/// Finds the one submission that is meant, and refuses the name of a worker who has several.
pub async fn find_one(core: &Core, study: &Study, typed: &str) -> Result<Submission> {
    let mut found = find(core, study, typed).await?;
    match found.len() {
        1 => Ok(found.remove(0)),
        count => Err(Error::invalid(format!(
            "this worker has {count} submissions; name one, from {0}/1 to {0}/{count}",
            found[0].identity.worker
        ))),
    }
}

pub async fn detail(core: &Core, study: &Study, id: SubmissionId) -> Result<SubmissionDetail> {
    let conn = &mut core.db.snapshot().await?;
    let submission = get(conn, study, id).await?;
    let displaced = displaced(conn, study, &submission).await?;
    let own = task::get(conn, id).await?;
    let condition = conditions::get(conn, submission.condition_id).await?;
    let items = items::of_submission(conn, id).await?;
    let items = tasks::show(conn, study, &condition, items).await?;
    Ok(SubmissionDetail {
        captions: captions::of_submission(conn, id).await?,
        earlier: own_texts(earlier_texts::of_submission(conn, id).await?, &items),
        items,
        answers: questions::of_worker(conn, &own).await?,
        timeline: own.timeline,
        token: own.token,
        consent: submissions::consent_text(conn, id).await?,
        instructions: condition.spec.instructions,
        would_displace: displaced.map(|other| other.identity.worker),
        visits: submissions::of_author(conn, study.id, submission.identity.author).await?,
        also_in: submissions::elsewhere(conn, id).await?,
        submission,
    })
}

/// Finds the work that becomes surplus if this submission is restored, or its gaps are accepted.
pub(super) async fn displaced(
    conn: &mut Conn,
    study: &Study,
    chosen: &Submission,
) -> Result<Option<Submission>> {
    match displaced_by(chosen.id, &batches::holders(conn, chosen.batch).await?) {
        Some(other) => get(conn, study, other).await.map(Some),
        None => Ok(None),
    }
}

/// Works out afresh which of a batch's submissions counts. The study must be locked.
pub(crate) async fn recount(tx: &mut Tx, batch: BatchId) -> Result<()> {
    let holders = batches::holders(tx, batch).await?;
    Ok(batches::set_statuses(tx, batch, statuses(&holders)).await?)
}

pub(crate) async fn get(conn: &mut Conn, study: &Study, id: SubmissionId) -> Result<Submission> {
    submissions::get(conn, study.id, id)
        .await?
        .ok_or_else(|| Error::not_found("submission"))
}

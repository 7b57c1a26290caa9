//! From a Prolific link to a batch: who may come in, and what consent gives them.

use std::time::Duration;

use rand::seq::{IndexedRandom, SliceRandom};
use tacit_domain::collect::batches as rules;
use tacit_domain::collect::device::Device;
use tacit_domain::collect::submission::Placement;
use tacit_domain::id::{BatchId, ConditionId};
use tacit_domain::images::Digest;
use tacit_domain::jobs::JobKind;
use tacit_domain::prolific::{Participant, Visitor};
use tacit_domain::study::{Study, StudyState};
use uuid::Uuid;

use crate::service::study::layout::preview_images;
use crate::service::{Core, Error, Result, digest};
use crate::store::collect::task::{self, NewSubmission};
use crate::store::collect::{authors, batches, captions};
use crate::store::study::{conditions, layout, studies};
use crate::store::{Conn, Tx, jobs};

/// How long a preview is kept after it was last used.
const PREVIEW_LIFE: Duration = Duration::from_hours(24);
/// Anyone can start a preview, so their number must not be able to fill the database.
const MAX_PREVIEWS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    NotOpen,
    Paused,
    Closed,
    Full,
    AlreadyTookPart,
    Erased,
    /// Prolific knows no such participant and submission.
    NotReal,
    TookPartInRelatedStudy,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// They have yet to agree to this text.
    Consent {
        text: String,
        version: Digest,
    },
    /// They have a submission, at this token.
    Working(Uuid),
    Refused(Refusal),
}

/// Works out what a visitor is to see. It changes nothing: only consent takes a batch.
pub async fn arrive(core: &Core, study: &Study, visitor: &Visitor) -> Result<Arrival> {
    look_up(&mut core.db.read().await?, study, visitor).await
}

/// Does as [`arrive`], and if the study asks for it, looks a newcomer up on Prolific.
pub async fn arrive_checked(core: &Core, study: &Study, visitor: &Visitor) -> Result<Arrival> {
    let arrival = arrive(core, study, visitor).await?;
    let is_real = match visitor {
        _ if !study.settings.verify_arrivals
            || core.prolific().is_err()
            || !matches!(arrival, Arrival::Consent { .. }) =>
        {
            true
        }
        Visitor::Participant(participant) => may_be_real(core, participant).await,
        Visitor::Preview => false,
    };
    Ok(if is_real {
        arrival
    } else {
        Arrival::Refused(Refusal::NotReal)
    })
}

/// Gives the visitor a batch. `version` is that of the consent text on their page.
pub async fn consent(
    core: &Core,
    study: &Study,
    visitor: &Visitor,
    version: Option<&Digest>,
    device: Device,
) -> Result<Arrival> {
    if study.settings.verify_arrivals
        && let refused @ Arrival::Refused(_) = arrive_checked(core, study, visitor).await?
    {
        return Ok(refused);
    }
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    match look_up(&mut tx, &study, visitor).await? {
        Arrival::Consent {
            version: current, ..
        } if version.is_none_or(|seen| *seen == current) => {}
        other => return Ok(other),
    }
    let assignment = match visitor {
        Visitor::Participant(participant) => place(core, &mut tx, &study, participant).await?,
        Visitor::Preview => {
            let mut conditions = conditions::of_study(&mut tx, study.id).await?;
            conditions.retain(|condition| condition.spec.has_workers);
            core.random
                .with(|rng| conditions.choose(rng))
                .map(|chosen| Assignment::preview(chosen.id))
        }
    };
    let Some(assignment) = assignment else {
        return Ok(Arrival::Refused(Refusal::Full));
    };
    let token = begin(core, &mut tx, &study, assignment, device).await?;
    tx.commit().await?;
    Ok(Arrival::Working(token))
}

/// Starts a preview of one condition for staff, in a study of any state.
pub async fn try_condition(core: &Core, study: &Study, condition: ConditionId) -> Result<Uuid> {
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    if !conditions::of_study(&mut tx, study.id)
        .await?
        .iter()
        .any(|known| known.id == condition)
    {
        return Err(Error::not_found("condition"));
    }
    let token = begin(
        core,
        &mut tx,
        &study,
        Assignment::preview(condition),
        Device::Computer,
    )
    .await?;
    tx.commit().await?;
    Ok(token)
}

/// Works out what a visitor is to see: their own task, the consent text, or a refusal.
async fn look_up(conn: &mut Conn, study: &Study, visitor: &Visitor) -> Result<Arrival> {
    // This comes first, so that those at work can finish whatever has happened to the study.
    if let Visitor::Participant(participant) = visitor {
        match task::prior(conn, study.id, participant).await? {
            Some(prior) if prior.is_erased => return Ok(Arrival::Refused(Refusal::Erased)),
            Some(prior) if prior.both_ids_match => return Ok(Arrival::Working(prior.token)),
            Some(_) => return Ok(Arrival::Refused(Refusal::AlreadyTookPart)),
            None => {}
        }
    }
    if let Some(refusal) = refusal(conn, study, visitor).await? {
        return Ok(Arrival::Refused(refusal));
    }
    let text = study.settings.consent_text();
    Ok(Arrival::Consent {
        version: digest(&text),
        text,
    })
}

/// Says why a newcomer may not take part, if they may not.
async fn refusal(conn: &mut Conn, study: &Study, visitor: &Visitor) -> Result<Option<Refusal>> {
    if study.state == StudyState::Open
        && jobs::is_running(conn, study.id, JobKind::AssignImages).await?
    {
        return Ok(Some(Refusal::NotOpen));
    }
    let participant = match (study.state, visitor) {
        (StudyState::Draft, _) => return Ok(Some(Refusal::NotOpen)),
        (StudyState::Paused, _) => return Ok(Some(Refusal::Paused)),
        (StudyState::Closed, _) => return Ok(Some(Refusal::Closed)),
        (StudyState::Open, Visitor::Preview) => return Ok(None),
        (StudyState::Open, Visitor::Participant(participant)) => participant,
    };
    for other in &study.settings.exclude_participants_of {
        if task::took_part(conn, other, &participant.id).await? {
            return Ok(Some(Refusal::TookPartInRelatedStudy));
        }
    }
    Ok((!batches::any_to_do(conn, study.id).await?).then_some(Refusal::Full))
}

struct Assignment<'a> {
    condition: ConditionId,
    placement: Placement,
    holder: Option<(BatchId, &'a Participant)>,
}

impl Assignment<'_> {
    fn preview(condition: ConditionId) -> Self {
        Self {
            condition,
            placement: Placement::Preview,
            holder: None,
        }
    }
}

/// Chooses a batch for a newcomer, unless the study is full.
async fn place<'a>(
    core: &Core,
    tx: &mut Tx,
    study: &Study,
    participant: &'a Participant,
) -> Result<Option<Assignment<'a>>> {
    let assignment = |condition, batch, placement| Assignment {
        condition,
        placement,
        holder: Some((batch, participant)),
    };
    let live_since = study.live_since(core.clock.now());
    let openings = batches::openings(tx, study.id, live_since).await?;
    if let Some(free) = core.random.with(|rng| rules::choose_free(&openings, rng)) {
        return Ok(Some(assignment(
            free.condition,
            free.batch,
            Placement::Free,
        )));
    }
    let held = batches::held(tx, study.id, live_since).await?;
    Ok(rules::choose_shared(&held)
        .map(|held| assignment(held.condition, held.batch, Placement::Shared)))
}

/// Stores a new submission with an empty draft for each photo, and returns its token.
async fn begin(
    core: &Core,
    tx: &mut Tx,
    study: &Study,
    assignment: Assignment<'_>,
    device: Device,
) -> Result<Uuid> {
    let Assignment {
        condition,
        placement,
        holder,
    } = assignment;
    let now = core.clock.now();
    if holder.is_none() {
        task::delete_previews(tx, now - PREVIEW_LIFE, MAX_PREVIEWS - 1).await?;
    }
    let (token, consent_text) = (core.random.token(), study.settings.consent_text());
    let consent_digest = digest(&consent_text);
    let new = NewSubmission {
        token,
        study,
        condition,
        placement,
        holder,
        device,
        consent_digest,
        consent_text,
    };
    let submission = task::insert(tx, &new, now).await?;
    let mut author = None;
    let mut images = match holder {
        Some((batch, _)) => {
            author = Some(authors::add_participant(tx, study.id, submission).await?);
            layout::images_of_batch(tx, study.id, batch).await?
        }
        None => preview_images(tx, study).await?,
    };

    core.random.with(|rng| images.shuffle(rng));
    captions::insert(tx, submission, author, condition, &images).await?;
    Ok(token)
}

/// Asks Prolific whether it knows this participant and submission. Returns false only if Prolific
/// says no, since an outage there must not turn real workers away.
async fn may_be_real(core: &Core, link: &Participant) -> bool {
    let Ok(client) = core.prolific() else {
        return true;
    };
    match client.arrival(&link.submission).await {
        Ok(found) => found.is_some_and(|found| {
            let is_of_study = found.study.is_none()
                || link.study.is_some()
                    && [&found.study, &found.parent_study].contains(&&link.study);
            found.participant == link.id && is_of_study
        }),
        Err(failure) => {
            tracing::warn!("a worker was let in unchecked: {failure}");
            true
        }
    }
}

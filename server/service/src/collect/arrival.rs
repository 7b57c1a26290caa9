//! From a link to a batch: who may come in, and what consent gives them.

use tacit_domain::collect::device::Device;
use tacit_domain::collect::visitor::{KnownParticipant, Standing, Visit, Visitor};
use tacit_domain::id::ConditionId;
use tacit_domain::images::Digest;
use tacit_domain::jobs::JobKind;
use tacit_domain::participant::ParticipantId;
use tacit_domain::prolific::Participant;
use tacit_domain::study::{Settings, Study, StudyState};
use tacit_store::collect::participants::{self, By};
use tacit_store::collect::{batches, invitations};
use tacit_store::study::{conditions, studies};
use tacit_store::{Conn, jobs};
use uuid::Uuid;

use super::microphone;
use super::placement::{self, Assignment, Starter};
use crate::study::{budget, growth};
use crate::tasks::{self, Person};
use crate::{Core, Error, Result, digest, lookalikes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    NotOpen,
    Paused,
    Closed,
    Full,
    AlreadyTookPart,
    /// They have done all that they may, or all that is left for them.
    NoMorePhotos,
    Erased,
    /// Prolific knows no such participant and submission.
    NotReal,
    TookPartInRelatedStudy,
    /// Their invitation has just been withdrawn.
    NotInvited,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// They may begin a submission, under this consent text.
    Offered(Offer),
    /// They have a submission, at this token.
    Working(Uuid),
    /// Their browser remembers work that may be someone else's.
    AskWho,
    /// They have agreed, and must pass the check with this token before they get a batch.
    CheckMicrophone(Uuid),
    Refused(Refusal),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offer {
    pub text: String,
    /// Changes with the text, the estimate and the pay.
    pub version: Digest,
    /// They have agreed to this very text and pay before.
    pub has_agreed: bool,
    /// The estimate or the pay is not that of their last submission.
    pub has_new_terms: bool,
    /// They would start again on a batch that is unfinished in another browser.
    pub is_restart: bool,
    /// This is the token of their last submission, if their link may lead to it.
    pub last: Option<Uuid>,
}

/// Works out what a visitor is to see. Only consent takes a batch.
pub async fn arrive(core: &Core, study: &Study, visitor: &Visitor) -> Result<Arrival> {
    growth::catch_up_if_short(core, study).await?;
    let conn = &mut core.db.read().await?;
    let known = recognise(conn, study, visitor).await?;
    look_up(core, conn, study, visitor, known.as_ref()).await
}

/// Does as [`arrive`], and if the study asks for it, looks a newcomer up on Prolific.
pub async fn arrive_checked(core: &Core, study: &Study, visitor: &Visitor) -> Result<Arrival> {
    let arrival = arrive(core, study, visitor).await?;
    let is_checked = study.settings.verify_arrivals
        && core.prolific().is_ok()
        && matches!(arrival, Arrival::Offered(_));
    let is_real = match visitor.on_prolific() {
        _ if !is_checked => true,
        Some(participant) => may_be_real(core, participant).await,
        None => false,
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
    growth::catch_up_if_short(core, study).await?;
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    let known = recognise(&mut tx, &study, visitor).await?;
    let known = known.as_ref();
    let offer = match look_up(core, &mut tx, &study, visitor, known).await? {
        Arrival::Offered(offer) if version.is_none_or(|seen| *seen == offer.version) => offer,
        other => return Ok(other),
    };
    if study.has_speech
        && known.is_none()
        && let Some(check) = microphone::unpassed(core, &mut tx, &study, visitor).await?
    {
        tx.commit().await?;
        return Ok(Arrival::CheckMicrophone(check));
    }
    let assignment = match (visitor, known) {
        (Visitor::Preview, _) => placement::any_preview(core, &mut tx, &study).await?,
        (_, Some(known)) if offer.is_restart => Some(Assignment::again(known.last_visit())),
        _ => placement::choose(core, &mut tx, &study, Person { visitor, known }).await?,
    };
    let Some(assignment) = assignment else {
        return Ok(Arrival::Refused(Refusal::Full));
    };
    let token = placement::begin(
        core,
        &mut tx,
        &study,
        assignment,
        Starter {
            visitor,
            known,
            device,
        },
    )
    .await?;
    budget::commit_admission(core, tx, &study, visitor).await?;
    Ok(Arrival::Working(token))
}

/// Starts a preview of one condition for staff, in a study of any state.
pub async fn try_condition(core: &Core, study: &Study, condition: ConditionId) -> Result<Uuid> {
    growth::catch_up(core, study).await?;
    lookalikes::find_missing(core, study).await?;
    let mut tx = core.db.write().await?;
    let study = studies::lock(&mut tx, study.id).await?;
    if !conditions::of_study(&mut tx, study.id)
        .await?
        .iter()
        .any(|known| known.id == condition)
    {
        return Err(Error::not_found("condition"));
    }
    let starter = Starter {
        visitor: &Visitor::Preview,
        known: None,
        device: Device::Computer,
    };
    let token = placement::begin(
        core,
        &mut tx,
        &study,
        Assignment::preview(condition),
        starter,
    )
    .await?;
    tx.commit().await?;
    Ok(token)
}

/// Finds the participant that the visitor is, if they have consented before.
async fn recognise(
    conn: &mut Conn,
    study: &Study,
    visitor: &Visitor,
) -> Result<Option<KnownParticipant>> {
    let id = visitor.participant_id();
    let by_form = visitor.consent_key().map(By::ConsentKey);
    let clues = match *visitor {
        Visitor::Prolific(ref link) => [
            id.as_ref().map(By::Id),
            Some(By::ProlificSubmission(&link.submission)),
        ],
        Visitor::Panel(ref id, _) | Visitor::Invited(ref id, _) => [by_form, Some(By::Id(id))],
        Visitor::Anonymous(ref secrets) => [by_form, secrets.last_remembered().map(By::Token)],
        Visitor::SomeoneElse(_) => [by_form, None],
        Visitor::FromLastPage(token) => [Some(By::Token(token)), None],
        Visitor::Preview => [None, None],
    };
    for clue in clues.into_iter().flatten() {
        match participants::find(conn, study.id, clue).await? {
            // A shared computer must not be shut out because its last user's work was erased.
            Some(known) if known.is_erased() && is_only_remembered(&known, visitor) => {}
            Some(known) => return Ok(Some(known)),
            None => {}
        }
    }
    Ok(None)
}

/// Tells whether nothing but an open study's cookie says that the visitor is this participant.
fn is_only_remembered(known: &KnownParticipant, visitor: &Visitor) -> bool {
    matches!(visitor, Visitor::Anonymous(_)) && known.started_by(visitor).is_none()
}

/// Works out what a visitor is to see: their own task, an offer, or a refusal.
async fn look_up(
    core: &Core,
    conn: &mut Conn,
    study: &Study,
    visitor: &Visitor,
    known: Option<&KnownParticipant>,
) -> Result<Arrival> {
    let settings = &study.settings;
    let own = known.map_or(Vec::new(), |known| known.own_visits(visitor));
    let refusal = match known {
        None => newcomers_refusal(core, conn, study, visitor).await?,
        Some(known) if is_only_remembered(known, visitor) => return Ok(Arrival::AskWho),
        Some(known) if is_forged(conn, study, visitor, known).await? => {
            Some(Refusal::AlreadyTookPart)
        }
        // This does not look at the study's state first, so that those at work can always finish.
        Some(known) => match known.standing(settings.submissions_per_participant, visitor) {
            Standing::Resume(token) => return Ok(Arrival::Working(token)),
            // What is reserved for their unfinished work covers it only under the same terms.
            Standing::MayRestart
                if known.last_visit().terms != settings.terms
                    && !budget::has_room(conn, study).await? =>
            {
                Some(Refusal::Full)
            }
            Standing::MayRestart => {
                return Ok(Arrival::Offered(Offer {
                    is_restart: true,
                    has_agreed: false,
                    ..offer(study, &own)
                }));
            }
            Standing::Erased => return Ok(Arrival::Refused(Refusal::Erased)),
            Standing::MayDoNoMore if settings.lets_workers_return() => Some(Refusal::NoMorePhotos),
            Standing::MayDoNoMore => Some(Refusal::AlreadyTookPart),
            Standing::MayDoMore => returners_refusal(core, conn, study, visitor, known).await?,
        },
    };
    let Some(refusal) = refusal else {
        return Ok(Arrival::Offered(offer(study, &own)));
    };
    let is_unproven = known.is_some() && own.is_empty();
    Ok(match last_page(settings, &own) {
        Some(last) => Arrival::Working(last),
        // A finisher must learn how to reach their last page, and not be screened out.
        None if is_unproven && refusal != Refusal::Paused => {
            Arrival::Refused(Refusal::AlreadyTookPart)
        }
        None => Arrival::Refused(refusal),
    })
}

/// Returns the token of the last of a visitor's own submissions. On Prolific there is none to go
/// back to, since its code would pass for that of the new submission.
fn last_page(settings: &Settings, own: &[&Visit]) -> Option<Uuid> {
    let last = own.last().filter(|_| !settings.uses_prolific())?;
    Some(last.token)
}

fn offer(study: &Study, own: &[&Visit]) -> Offer {
    let settings = &study.settings;
    let text = study.consent_text();
    let text_digest = digest(&text);
    let terms = settings.terms;
    let pay = format!(
        "{} {} {} {}",
        terms.estimate.as_secs(),
        terms.hourly_rate.0,
        terms.bonus_cap.0,
        terms.currency
    );
    let has_new_terms = own.last().is_some_and(|last| last.terms != terms);
    Offer {
        version: digest(format!("{text_digest} {pay}")),
        text,
        has_agreed: !has_new_terms && own.iter().any(|visit| visit.consent_digest == text_digest),
        has_new_terms,
        is_restart: false,
        last: last_page(settings, own),
    }
}

/// Tells whether a Prolific link pairs one person's id with another's submission.
async fn is_forged(
    conn: &mut Conn,
    study: &Study,
    visitor: &Visitor,
    known: &KnownParticipant,
) -> Result<bool> {
    let Some(link) = visitor.on_prolific().filter(|_| !known.is_erased()) else {
        return Ok(false);
    };
    let owner =
        participants::find(conn, study.id, By::ProlificSubmission(&link.submission)).await?;
    Ok(owner.is_some_and(|owner| owner.id != visitor.participant_id()))
}

/// Says why the study starts no submission now, if it does not.
async fn state_refusal(conn: &mut Conn, study: &Study) -> Result<Option<Refusal>> {
    Ok(match study.state {
        StudyState::Draft => Some(Refusal::NotOpen),
        StudyState::Paused => Some(Refusal::Paused),
        StudyState::Closed | StudyState::Loaded => Some(Refusal::Closed),
        StudyState::Open => jobs::is_running(conn, study.id, JobKind::AssignImages)
            .await?
            .then_some(Refusal::NotOpen),
    })
}

async fn newcomers_refusal(
    core: &Core,
    conn: &mut Conn,
    study: &Study,
    visitor: &Visitor,
) -> Result<Option<Refusal>> {
    let by_state = state_refusal(conn, study).await?;
    if by_state.is_some() || *visitor == Visitor::Preview {
        return Ok(by_state);
    }
    // The study may have begun to admit only invited people since the link was read.
    if study.settings.is_by_invitation() || matches!(visitor, Visitor::Invited(..)) {
        let is_invited = match visitor {
            Visitor::Invited(name, _) => invitations::has(conn, study.id, name).await?,
            _ => false,
        };
        if !is_invited {
            return Ok(Some(Refusal::NotInvited));
        }
    }
    if let Some(id) = visitor.participant_id()
        && took_part_in_related_study(conn, study, &id).await?
    {
        return Ok(Some(Refusal::TookPartInRelatedStudy));
    }
    let has_work = if study.settings.task.description().groups_as_workers_come {
        placement::choose(
            core,
            conn,
            study,
            Person {
                visitor,
                known: None,
            },
        )
        .await?
        .is_some()
    } else {
        batches::any_to_do(conn, study.id).await?
    };
    lack_of_room(conn, study, has_work, Refusal::Full).await
}

/// Returns the refusal of someone for whom there is no work, or no money. `for_good` is the one unless more work is coming.
async fn lack_of_room(
    conn: &mut Conn,
    study: &Study,
    has_work: bool,
    for_good: Refusal,
) -> Result<Option<Refusal>> {
    if !has_work
        && tasks::of(study.settings.task)
            .expects_more(conn, study)
            .await?
    {
        return Ok(Some(Refusal::Paused));
    }
    if has_work && budget::has_room(conn, study).await? {
        return Ok(None);
    }
    let may_pass = has_work && budget::is_worth_waiting(conn, study).await?;
    Ok(Some(if may_pass { Refusal::Paused } else { for_good }))
}

async fn returners_refusal(
    core: &Core,
    conn: &mut Conn,
    study: &Study,
    visitor: &Visitor,
    known: &KnownParticipant,
) -> Result<Option<Refusal>> {
    if let Some(refusal) = state_refusal(conn, study).await? {
        return Ok(Some(refusal));
    }
    // Since their last visit, they may have been shown another study's instructions.
    if let Some(id) = &known.id
        && took_part_in_related_study(conn, study, id).await?
    {
        return Ok(Some(Refusal::TookPartInRelatedStudy));
    }
    let batch = placement::choose(
        core,
        conn,
        study,
        Person {
            visitor,
            known: Some(known),
        },
    )
    .await?;
    lack_of_room(conn, study, batch.is_some(), Refusal::NoMorePhotos).await
}

async fn took_part_in_related_study(
    conn: &mut Conn,
    study: &Study,
    id: &ParticipantId,
) -> Result<bool> {
    for other in &study.settings.exclude_participants_of {
        if participants::took_part(conn, other, id).await? {
            return Ok(true);
        }
    }
    Ok(false)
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

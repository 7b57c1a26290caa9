//! The microphone check. It comes before assignment, so that the conditions do not differ in who could take part.

use tacit_domain::collect::visitor::Visitor;
use tacit_domain::id::StudyId;
use tacit_domain::images::Digest;
use tacit_domain::speech::meter::Meter;
use tacit_domain::speech::microphone::MicrophoneOutcome;
use tacit_domain::speech::samples_in;
use tacit_domain::study::Study;
use tacit_store::speech::microphone;
use tacit_store::{Conn, Tx};
use uuid::Uuid;

use crate::{Core, Error, Result, digest};

/// All previews share one check, which is not counted.
fn previewer() -> Digest {
    digest("preview")
}

/// Returns the token of the visitor's check, unless they have passed it. A passed check is deleted with this transaction.
pub(super) async fn unpassed(
    core: &Core,
    tx: &mut Tx,
    study: &Study,
    visitor: &Visitor,
) -> Result<Option<Uuid>> {
    let person = match (visitor.participant_id(), visitor.consent_key()) {
        _ if *visitor == Visitor::Preview => previewer(),
        (Some(id), _) => digest(format!("{} {id}", study.id)),
        (None, Some(key)) => digest(key),
        (None, None) => {
            return Err(Error::invalid(
                "the consent form did not arrive whole; open the study’s link again",
            ));
        }
    };
    let check = microphone::find_or_begin(tx, study.id, &person, core.random.token()).await?;
    if check.outcome != MicrophoneOutcome::Heard {
        return Ok(Some(check.token));
    }
    microphone::delete(tx, check.token).await?;
    Ok(None)
}

/// What a browser has got from its try.
pub enum Try<'a> {
    Sound(&'a [u8]),
    Failed(MicrophoneOutcome),
}

/// Judges a try by the meter that recordings are held to. The sound is not kept.
pub async fn judge(core: &Core, token: Uuid, tried: Try<'_>) -> Result<MicrophoneOutcome> {
    let outcome = match tried {
        Try::Sound(bytes) if Meter::of(&samples_in(bytes)).has_heard_words() => {
            MicrophoneOutcome::Heard
        }
        Try::Sound(_) | Try::Failed(MicrophoneOutcome::Heard) => MicrophoneOutcome::Silent,
        Try::Failed(outcome) => outcome,
    };
    let mut tx = core.db.write().await?;
    if !microphone::record(&mut tx, token, outcome).await? {
        return Err(Error::not_found("microphone check"));
    }
    tx.commit().await?;
    Ok(outcome)
}

/// Counts those who got no further, by their last outcome.
pub(crate) async fn stopped(
    conn: &mut Conn,
    study: StudyId,
) -> Result<Vec<(MicrophoneOutcome, usize)>> {
    Ok(microphone::count(conn, study, &previewer()).await?)
}

pub(crate) async fn forget_people(tx: &mut Tx, study: StudyId) -> Result<()> {
    Ok(microphone::forget_people(tx, study, &previewer()).await?)
}

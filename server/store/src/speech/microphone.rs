//! The microphone checks of those who have yet to get a batch.

use tacit_domain::id::StudyId;
use tacit_domain::images::Digest;
use tacit_domain::speech::microphone::MicrophoneOutcome;
use uuid::Uuid;

use crate::db::{Conn, Result, Tx, from_row, sql};

pub struct Check {
    pub token: Uuid,
    pub outcome: MicrophoneOutcome,
}
from_row!(Check { token, outcome });

/// Returns the person's check. If they have none, it is begun with this token.
pub async fn find_or_begin(
    tx: &mut Tx,
    study: StudyId,
    person: &Digest,
    token: Uuid,
) -> Result<Check> {
    sql!(
        "INSERT INTO microphone_checks (study_id, person, token, outcome) VALUES ($1, $2, $3, $4)
         ON CONFLICT (study_id, person) DO UPDATE SET person = $2 RETURNING token, outcome",
        study,
        person,
        token,
        MicrophoneOutcome::Untried
    )
    .one(tx)
    .await
}

/// Stores the outcome of a try, unless an earlier one has passed. Tells whether there is such a check.
pub async fn record(tx: &mut Tx, token: Uuid, outcome: MicrophoneOutcome) -> Result<bool> {
    let update = sql!(
        "UPDATE microphone_checks SET outcome = CASE WHEN outcome = 'heard' THEN outcome ELSE $2 END WHERE token = $1",
        token,
        outcome
    );
    Ok(update.count_changed(tx).await? == 1)
}

pub async fn delete(tx: &mut Tx, token: Uuid) -> Result<()> {
    sql!("DELETE FROM microphone_checks WHERE token = $1", token)
        .change_any(tx)
        .await
}

/// Counts the people with each outcome, `but_for` one.
pub async fn count(
    conn: &mut Conn,
    study: StudyId,
    but_for: &Digest,
) -> Result<Vec<(MicrophoneOutcome, usize)>> {
    struct WithOutcome {
        outcome: MicrophoneOutcome,
        people: usize,
    }
    from_row!(WithOutcome { outcome, people });
    let query = sql!(
        "SELECT outcome, COUNT(*) AS people FROM microphone_checks WHERE study_id = $1 AND person IS DISTINCT FROM $2
         GROUP BY outcome ORDER BY outcome",
        study,
        but_for
    );
    let rows: Vec<WithOutcome> = query.all(conn).await?;
    Ok(rows
        .into_iter()
        .map(|row| (row.outcome, row.people))
        .collect())
}

/// Forgets who the people were, `but_for` one, and keeps their number.
pub async fn forget_people(tx: &mut Tx, study: StudyId, but_for: &Digest) -> Result<()> {
    sql!(
        "UPDATE microphone_checks SET person = NULL WHERE study_id = $1 AND person <> $2",
        study,
        but_for
    )
    .change_any(tx)
    .await
}

//! Every code that a study has had, since workers keep one after it has changed.

use tacit_domain::id::StudyId;
use tacit_domain::study::Study;

use crate::db::sql;
use crate::{Conn, Result, Tx};

/// Adds the study's present codes.
pub async fn remember(tx: &mut Tx, study: &Study) -> Result<()> {
    let settings = &study.settings;
    for (code, is_for_finishers) in [
        (&settings.completion_code, true),
        (&settings.no_consent_code, false),
        (&settings.screen_out_code, false),
    ] {
        let Some(code) = code else { continue };
        sql!(
            "INSERT INTO study_codes (study_id, code, is_for_finishers) VALUES ($1, $2, $3)
             ON CONFLICT DO NOTHING",
            study.id,
            code,
            is_for_finishers,
        )
        .change_any(tx)
        .await?;
    }
    Ok(())
}

pub async fn all(conn: &mut Conn, study: StudyId) -> Result<Vec<String>> {
    sql!("SELECT code FROM study_codes WHERE study_id = $1", study)
        .all(conn)
        .await
}

pub async fn for_finishers(conn: &mut Conn, study: StudyId) -> Result<Vec<String>> {
    sql!(
        "SELECT code FROM study_codes WHERE study_id = $1 AND is_for_finishers",
        study
    )
    .all(conn)
    .await
}

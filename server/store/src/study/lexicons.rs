//! A study's lexicon.

use tacit_domain::id::StudyId;
use tacit_domain::study::lexicon::{Lexicon, ReasoningType};

use crate::db::{from_row, insert_rows, params, sql};
use crate::{Conn, Result, Tx};

from_row!(ReasoningType {
    name,
    keywords,
    guide,
    is_exploratory
});

pub async fn of_study(conn: &mut Conn, study: StudyId) -> Result<Lexicon> {
    let types = sql!(
        "SELECT * FROM reasoning_types WHERE study_id = $1 ORDER BY position",
        study
    );
    Ok(Lexicon {
        types: types.all(conn).await?,
    })
}

/// Returns each type that the study has ever had as exploratory, with all the keywords that it has had.
pub async fn ever_exploratory(conn: &mut Conn, study: StudyId) -> Result<Lexicon> {
    let types = sql!(
        "SELECT name, keywords, '' AS guide, TRUE AS is_exploratory FROM found_types WHERE study_id = $1",
        study
    );
    Ok(Lexicon {
        types: types.all(conn).await?,
    })
}

/// Stores what [`ever_exploratory`] is to return.
pub async fn save_ever_exploratory(tx: &mut Tx, study: StudyId, found: &Lexicon) -> Result<()> {
    let rows = found
        .types
        .iter()
        .map(|one| params![study, &one.name, &one.keywords]);
    insert_rows(
        tx,
        "found_types (study_id, name, keywords)",
        "ON CONFLICT (study_id, name) DO UPDATE SET keywords = excluded.keywords",
        rows.collect(),
    )
    .await
}

pub async fn save(tx: &mut Tx, study: StudyId, lexicon: &Lexicon) -> Result<()> {
    sql!("DELETE FROM reasoning_types WHERE study_id = $1", study)
        .run(tx)
        .await?;
    let rows = lexicon.types.iter().enumerate().map(
        |(
            position,
            ReasoningType {
                name,
                keywords,
                guide,
                is_exploratory,
            },
        )| params![study, position, name, keywords, guide, is_exploratory],
    );
    insert_rows(
        tx,
        "reasoning_types (study_id, position, name, keywords, guide, is_exploratory)",
        "",
        rows.collect(),
    )
    .await
}

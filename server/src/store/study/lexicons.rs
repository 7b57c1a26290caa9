//! A study's lexicon.

use tacit_domain::id::StudyId;
use tacit_domain::study::lexicon::{Lexicon, ReasoningType};

use crate::store::db::{Row, insert_rows, params, sql};
use crate::store::{Conn, Result, Tx};

pub async fn of_study(conn: &mut Conn, study: StudyId) -> Result<Lexicon> {
    let read = |row: &Row| {
        Ok(ReasoningType {
            name: row.get("name")?,
            keywords: row.get("keywords")?,
            guide: row.get("guide")?,
        })
    };
    let types = sql!(
        "SELECT * FROM reasoning_types WHERE study_id = $1 ORDER BY position",
        study
    );
    Ok(Lexicon {
        types: types.all(conn, read).await?,
    })
}

pub async fn save(tx: &mut Tx, study: StudyId, lexicon: &Lexicon) -> Result<()> {
    sql!("DELETE FROM reasoning_types WHERE study_id = $1", study)
        .run(tx)
        .await?;
    let rows = lexicon
        .types
        .iter()
        .enumerate()
        .map(|(at, t)| params![study, at, t.name, t.keywords, t.guide]);
    insert_rows(
        tx,
        "reasoning_types (study_id, position, name, keywords, guide)",
        "",
        rows.collect(),
    )
    .await
}

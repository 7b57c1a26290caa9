//! A study's current version, and the next one while a job prepares it.

use tacit_domain::id::StudyId;
use tacit_domain::review::rules::ReviewRules;
use tacit_domain::versions::{Lifetime, Versions};

use super::db::{Json, from_row, sql};
use super::{Conn, Result, Tx};

from_row!(Lifetime { since, until });

/// The SQL for the current version of the study in `$1`.
pub(super) const CURRENT_VERSION: &str = "(SELECT version FROM studies WHERE id = $1)";

/// The filter for the rows whose condition belongs to the study in `$1`.
pub(super) const OF_STUDY: &str = "condition_id IN (SELECT id FROM conditions WHERE study_id = $1)";

/// Returns the filter for the rows of `table` that exist in `version`, which is SQL too.
pub(super) fn exists_in(table: &str, version: &str) -> String {
    format!("({table}.since <= {version} AND ({table}.until IS NULL OR {table}.until > {version}))")
}

/// Returns the filter for the rows of `table` that readers of the study in `$1` see.
pub(super) fn is_current(table: &str) -> String {
    exists_in(table, CURRENT_VERSION)
}

pub struct StudyVersion {
    current: i64,
    next_rules: Option<Json<ReviewRules>>,
}
from_row!(StudyVersion { current = "version", next_rules });

impl StudyVersion {
    pub fn numbers(&self) -> Versions {
        Versions {
            current: self.current,
            next: self.current + i64::from(self.next_rules.is_some()),
        }
    }

    /// Returns the rules of the next version, if one is being prepared.
    pub fn next_rules(self) -> Option<ReviewRules> {
        self.next_rules.map(|Json(rules)| rules)
    }
}

pub async fn of_study(conn: &mut Conn, study: StudyId) -> Result<StudyVersion> {
    sql!(
        "SELECT version, next_rules FROM studies WHERE id = $1",
        study
    )
    .one(conn)
    .await
}

/// Opens the next version. From now on, whatever changes hits writes to it too.
pub async fn open_next(tx: &mut Tx, study: StudyId, rules: ReviewRules) -> Result<()> {
    sql!(
        "UPDATE studies SET next_rules = $2 WHERE id = $1",
        study,
        Json(rules)
    )
    .change_one(tx)
    .await
}

/// Makes the next version the one that readers see.
pub async fn switch_to_next(tx: &mut Tx, study: StudyId) -> Result<()> {
    sql!(
        "UPDATE studies SET version = version + 1, next_rules = NULL WHERE id = $1",
        study
    )
    .change_one(tx)
    .await
}

pub async fn abandon_next(tx: &mut Tx, study: StudyId) -> Result<()> {
    sql!("UPDATE studies SET next_rules = NULL WHERE id = $1", study)
        .change_one(tx)
        .await
}

/// Clears away up to `limit` rows that only an earlier version, or an abandoned next one, had any
/// use for. Tells whether none is left. The next version must not be opened before then.
pub async fn clean_up_some(tx: &mut Tx, study: StudyId, limit: usize) -> Result<bool> {
    const BY_STUDY_ID: &str = "study_id = $1";
    let delete = |table: &str, filter: &str| {
        format!("DELETE FROM {table} WHERE id IN (SELECT id FROM {table} WHERE {filter} LIMIT $3)")
    };
    let keep = |table: &str, of_study: &str| {
        format!(
            "UPDATE {table} SET until = NULL
             WHERE id IN (SELECT id FROM {table} WHERE {of_study} AND until > $2 LIMIT $3)"
        )
    };
    let mut statements = Vec::new();
    for table in ["hit_states", "caption_counts"] {
        statements.push(delete(table, "study_id = $1 AND until <= $2"));
        // The index leaves out the rows of the first version.
        statements.push(delete(table, "study_id = $1 AND since > $2 AND since > 0"));
        statements.push(keep(table, BY_STUDY_ID));
    }
    statements.extend([
        delete("captions", &format!("{OF_STUDY} AND until <= $2")),
        delete(
            "captions",
            &format!("{OF_STUDY} AND origin <> 'worker' AND since > $2"),
        ),
        keep("captions", OF_STUDY),
        delete("conditions", "study_id = $1 AND since > $2"),
        // The labels of an import that was taken back stay, as history.
        delete(
            "labels",
            "import_id IN (SELECT id FROM label_imports WHERE study_id = $1 AND since > $2)",
        ),
        delete("label_imports", "study_id = $1 AND since > $2"),
        keep("label_imports", BY_STUDY_ID),
    ]);

    let version = of_study(tx, study).await?.current;
    let mut left = limit;
    for statement in statements {
        left -= sql!("{statement}", study, version, left)
            .count_changed(tx)
            .await?;
        if left == 0 {
            return Ok(false);
        }
    }
    Ok(true)
}

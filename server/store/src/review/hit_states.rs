//! What each hit is in each version of its study: its keywords, and what its labels come to.

use std::collections::HashMap;

use itertools::Itertools;
use tacit_domain::id::{HitId, SubmissionId};
use tacit_domain::review::history::HitState;
use tacit_domain::review::label::Inclusion;
use tacit_domain::study::lexicon::Matches;
use tacit_domain::versions::{Lifetime, Versioned, Versions};

use super::Owner;
use super::hits::Hit;
use crate::db::{IdList, from_row, insert_rows, params, sql};
use crate::{Conn, Result, Tx};

from_row!(Matches { keywords, repeats });
from_row!(HitState {
    matches,
    verdict,
    stage,
    labelled_by
});

/// A hit has no state in a version whose lexicon does not find it.
pub type States = Versioned<Option<HitState>>;

/// Returns the states of those of these hits that have any.
pub async fn of_hits(
    conn: &mut Conn,
    versions: Versions,
    hits: &[HitId],
) -> Result<HashMap<HitId, States>> {
    struct StateRow {
        hit_id: HitId,
        lifetime: Lifetime,
        state: HitState,
    }
    from_row!(StateRow {
        hit_id,
        lifetime,
        state
    });

    let listed = conn.ids_in("$1");
    let query = sql!(
        "SELECT hit_id, since, until, keywords, repeats, verdict, stage, labelled_by
         FROM hit_states WHERE hit_id IN {listed}",
        IdList(hits),
    );
    let rows: Vec<StateRow> = query.all_in_bulk(conn).await?;
    let by_hit = rows
        .into_iter()
        .map(|row| (row.hit_id, (row.lifetime, row.state)))
        .into_group_map();
    Ok(by_hit
        .into_iter()
        .map(|(hit, rows)| (hit, versions.pick(&rows)))
        .collect())
}

/// Tells whether any of the owner's hits has a verdict.
pub async fn any_verdict(conn: &mut Conn, owner: Owner) -> Result<bool> {
    let column = owner.column();
    let is_current = owner.is_current();
    sql!(
        "SELECT EXISTS (SELECT 1 FROM hit_states s WHERE {column} = $1 AND {is_current} AND verdict IS NOT NULL)",
        owner.id(),
    )
    .one(conn)
    .await
}

pub struct NewStates<'a> {
    pub hit: &'a Hit,
    pub inclusion: Inclusion,
    pub before: States,
    pub after: States,
}

/// Stores the states that these hits have `after` a change.
pub async fn replace(
    tx: &mut Tx,
    owner: Owner,
    versions: Versions,
    changes: &[NewStates<'_>],
) -> Result<()> {
    let mut ending = Vec::new();
    let mut replaced = Vec::new();
    let mut rows = Vec::new();
    for NewStates {
        hit,
        inclusion,
        before,
        after,
    } in changes
    {
        let keeps_current = before.changes_only_next(after);
        if !keeps_current {
            replaced.push(hit.id);
        } else if before.current.is_some() {
            ending.push(hit.id);
        }
        for (lifetime, state) in versions.rows(after) {
            if keeps_current && lifetime.includes(versions.current) {
                continue;
            }
            rows.push(params![
                owner.id(),
                hit.id,
                hit.place,
                inclusion,
                lifetime.since,
                lifetime.until,
                state.matches.keywords,
                state.matches.repeats,
                state.verdict,
                state.stage,
                state.labelled_by
            ]);
        }
    }
    let listed = tx.ids_in("$1");
    if !ending.is_empty() {
        sql!(
            "UPDATE hit_states SET until = $2 WHERE hit_id IN {listed}",
            IdList(&ending),
            versions.next
        )
        .change_any(tx)
        .await?;
    }
    if !replaced.is_empty() {
        sql!(
            "DELETE FROM hit_states WHERE hit_id IN {listed}",
            IdList(&replaced)
        )
        .change_any(tx)
        .await?;
    }
    let into = format!(
        "hit_states ({}, hit_id, place, inclusion, since, until, keywords, repeats, verdict, stage, labelled_by)",
        owner.column()
    );
    insert_rows(tx, &into, "", rows).await
}

/// Moves a submission's hits to the queue that its new status puts them in.
pub async fn set_inclusion(
    tx: &mut Tx,
    submission: SubmissionId,
    inclusion: Inclusion,
) -> Result<()> {
    sql!(
        "UPDATE hit_states SET inclusion = $2 WHERE inclusion <> $2 AND hit_id IN
             (SELECT h.id FROM captions c JOIN hits h ON h.caption_id = c.id WHERE c.submission_id = $1)",
        submission, inclusion,
    ).change_any(tx).await
}

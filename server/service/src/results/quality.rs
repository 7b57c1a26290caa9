//! Reads a study's checks and quality signals.

use tacit_domain::checks::results::{CheckResults, ConditionChecks};
use tacit_domain::results::quality::{ConditionSignals, Quality};
use tacit_domain::review::agreement::Agreement;
use tacit_domain::study::Study;
use tacit_store::Conn;
use tacit_store::checks::{results, source};
use tacit_store::results::signals;
use tacit_store::study::conditions;

use crate::{Core, Result};

/// Returns the figures of the study, or if it is a check those of the study that it checks.
pub async fn of(core: &Core, study: &Study) -> Result<Quality> {
    let conn = &mut core.db.snapshot().await?;
    let checked = source::of(conn, study).await?;
    read(conn, checked.as_ref().map_or(study, |source| &source.study)).await
}

/// The connection must be a snapshot.
pub(crate) async fn read(conn: &mut Conn, study: &Study) -> Result<Quality> {
    study.settings.require_captions()?;
    let mut quality = Quality {
        checks: checks(conn, study).await?,
        signals: Vec::new(),
    };
    for condition in conditions::of_study(conn, study.id).await? {
        let workers = signals::count_workers(conn, condition.id).await?;
        let flagged = signals::of_flagged(conn, study.id, condition.id).await?;
        quality
            .signals
            .extend((workers > 0).then_some(ConditionSignals {
                spec: condition.spec,
                workers,
                flagged,
            }));
    }
    Ok(quality)
}

async fn checks(conn: &mut Conn, study: &Study) -> Result<Option<CheckResults>> {
    if !source::has_checks(conn, study).await? {
        return Ok(None);
    }
    let mut by_condition = Vec::new();
    for condition in conditions::of_study(conn, study.id).await? {
        let unchecked = results::count_unchecked(conn, study.id, condition.id).await?;
        let checked = results::checked(conn, study.id, condition.id).await?;
        by_condition.push(ConditionChecks::new(condition.spec, unchecked, checked));
    }
    let mut checkers = Vec::new();
    for check in source::checks_of(conn, study).await? {
        checkers.extend(results::checkers(conn, check.id).await?);
    }
    let by_staff = results::by_staff(conn, study.id).await?;
    let found = CheckResults {
        conditions: by_condition,
        checkers,
        staff_checks: by_staff.checks,
        rulings: by_staff.rulings,
        agreement: Agreement::of(&results::doubled(conn, study.id).await?),
    };
    Ok(Some(found).filter(|found| found.checked().total() > 0 || !found.checkers.is_empty()))
}

//! Reads a study's checks and quality signals.

use tacit_domain::checks::results::{CheckResults, ConditionChecks};
use tacit_domain::results::Choices;
use tacit_domain::results::quality::{ConditionSignals, Quality};
use tacit_domain::review::agreement::Agreement;
use tacit_domain::study::Study;
use tacit_store::Conn;
use tacit_store::checks::{results, source};
use tacit_store::results::signals;
use tacit_store::study::conditions;

use crate::{Core, Result};

/// Returns the figures of the study, or if it is a check those of the study that it checks.
pub async fn of(core: &Core, study: &Study, choices: &Choices) -> Result<Quality> {
    let conn = &mut core.db.snapshot().await?;
    let checked = source::of(conn, study).await?;
    let study = checked.as_ref().map_or(study, |source| &source.study);
    read_with(conn, study, choices.without_flagged).await
}

/// The connection must be a snapshot.
pub(crate) async fn read(conn: &mut Conn, study: &Study) -> Result<Quality> {
    read_with(conn, study, false).await
}

async fn read_with(conn: &mut Conn, study: &Study, without_flagged: bool) -> Result<Quality> {
    study.settings.require_captions()?;
    let mut quality = Quality {
        checks: checks(conn, study, without_flagged).await?,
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

async fn checks(
    conn: &mut Conn,
    study: &Study,
    without_flagged: bool,
) -> Result<Option<CheckResults>> {
    if !source::has_checks(conn, study).await? {
        return Ok(None);
    }
    let scope = results::Scope {
        study: study.id,
        without_flagged,
    };
    let mut by_condition = Vec::new();
    for condition in conditions::of_study(conn, study.id).await? {
        let unchecked = results::count_unchecked(conn, scope, condition.id).await?;
        let checked = results::checked(conn, scope, condition.id).await?;
        by_condition.push(ConditionChecks::new(condition.spec, unchecked, checked));
    }
    let mut checkers = Vec::new();
    for check in source::checks_of(conn, study).await? {
        checkers.extend(results::checkers(conn, check.id).await?);
    }
    let by_staff = results::by_staff(conn, scope).await?;
    let found = CheckResults {
        conditions: by_condition,
        without_flagged,
        checkers,
        staff_checks: by_staff.checks,
        rulings: by_staff.rulings,
        agreement: Agreement::of(&results::doubled(conn, scope).await?),
    };
    Ok(Some(found).filter(|found| found.checked().total() > 0 || !found.checkers.is_empty()))
}

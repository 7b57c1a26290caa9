//! Payments. Rows are only ever added, but for a payment's copy of its last state.

use itertools::Itertools;
use tacit_domain::collect::submission::Grant;
use tacit_domain::id::{PaymentId, StudyId, SubmissionId};
use tacit_domain::pay::ledger::{Event, Line, Payment, PaymentState, Quote};

use crate::db::{from_row, insert_rows, params, sql};
use crate::{Conn, Result, Tx};

from_row!(Line { submission = "submission_id", amount, paid_before, adopted });
from_row!(Event { state, at = "made_at", actor, note });
from_row!(Quote { id = "quote_id", total = "quote_total" });
from_row!(Option<Quote> if "quote_id");

struct PaymentRow {
    id: PaymentId,
    quote: Option<Quote>,
}
from_row!(PaymentRow { id, quote });

struct LineRow {
    payment_id: PaymentId,
    line: Line,
}
from_row!(LineRow { payment_id, line });

struct EventRow {
    payment_id: PaymentId,
    event: Event,
}
from_row!(EventRow { payment_id, event });

/// Adds a payment that has no event yet. Until it has one it is not listed, and its lines count for
/// nothing, so they can be written in several transactions.
pub async fn insert_draft(tx: &mut Tx, study: StudyId) -> Result<PaymentId> {
    sql!(
        "INSERT INTO payments (study_id, state) VALUES ($1, $2) RETURNING id",
        study,
        PaymentState::Cancelled
    )
    .one(tx)
    .await
}

pub async fn add_lines(tx: &mut Tx, payment: PaymentId, lines: &[Line]) -> Result<()> {
    let rows = lines.iter().map(|line| {
        params![
            payment,
            line.submission,
            line.amount,
            line.paid_before,
            line.adopted
        ]
    });
    insert_rows(
        tx,
        "payment_lines (payment_id, submission_id, amount, paid_before, adopted)",
        "",
        rows.collect(),
    )
    .await
}

pub async fn add_event(
    tx: &mut Tx,
    payment: PaymentId,
    Event {
        state,
        at,
        actor,
        note,
    }: &Event,
) -> Result<()> {
    sql!(
        "UPDATE payments SET state = $2 WHERE id = $1",
        payment,
        state
    )
    .change_one(tx)
    .await?;
    sql!("INSERT INTO payment_events (payment_id, state, made_at, actor, note) VALUES ($1, $2, $3, $4, $5)", payment, state, at, actor, note).change_one(tx).await
}

pub async fn set_quote(tx: &mut Tx, payment: PaymentId, quote: &Quote) -> Result<()> {
    sql!(
        "UPDATE payments SET quote_id = $2, quote_total = $3 WHERE id = $1",
        payment,
        quote.id,
        quote.total
    )
    .change_one(tx)
    .await
}

/// Returns the study's payments with their lines and events, newest first. Drafts are left out.
pub async fn of_study(conn: &mut Conn, study: StudyId) -> Result<Vec<Payment>> {
    const OF_STUDY: &str = "payment_id IN (SELECT id FROM payments WHERE study_id = $1)";
    let payments: Vec<PaymentRow> = sql!(
        "SELECT * FROM payments WHERE study_id = $1 AND id IN (SELECT payment_id FROM payment_events) ORDER BY id DESC",
        study
    )
    .all(conn)
    .await?;
    let lines: Vec<LineRow> = sql!(
        "SELECT * FROM payment_lines WHERE {OF_STUDY} ORDER BY submission_id",
        study
    )
    .all_in_bulk(conn)
    .await?;
    let events: Vec<EventRow> = sql!(
        "SELECT * FROM payment_events WHERE {OF_STUDY} ORDER BY id",
        study
    )
    .all(conn)
    .await?;

    let mut lines = lines
        .into_iter()
        .map(|row| (row.payment_id, row.line))
        .into_group_map();
    let mut events = events
        .into_iter()
        .map(|row| (row.payment_id, row.event))
        .into_group_map();
    let assemble = |PaymentRow { id, quote }| Payment {
        id,
        quote,
        lines: lines.remove(&id).unwrap_or_default(),
        events: events.remove(&id).unwrap_or_default(),
    };
    Ok(payments.into_iter().map(assemble).collect())
}

/// Sets a bonus by hand. `None` goes back to what the worker earned.
pub async fn set_grant(tx: &mut Tx, id: SubmissionId, grant: Option<&Grant>) -> Result<()> {
    sql!(
        "UPDATE submissions SET granted_bonus = $2, grant_reason = $3, grant_is_early = $4, grant_is_whole = $5 WHERE id = $1",
        id, grant.map(|grant| grant.amount), grant.map(|grant| grant.reason.clone()), grant.is_some_and(|grant| grant.is_early),
        grant.is_some_and(|grant| grant.is_whole),
    )
    .change_one(tx)
    .await
}

pub async fn has_uncertain(conn: &mut Conn, study: StudyId) -> Result<bool> {
    sql!(
        "SELECT EXISTS (SELECT 1 FROM payments WHERE study_id = $1 AND state = 'uncertain')",
        study
    )
    .one(conn)
    .await
}

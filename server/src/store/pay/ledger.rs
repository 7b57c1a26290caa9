//! Payments. Rows are only ever added, but for a payment's copy of its last state.

use std::collections::BTreeMap;

use tacit_domain::collect::submission::Grant;
use tacit_domain::id::{PaymentId, StudyId, SubmissionId};
use tacit_domain::pay::ledger::{Event, Line, Payment, Quote};

use crate::store::db::{Row, insert_rows, params, sql};
use crate::store::{Conn, Result, Tx};

pub async fn insert(
    tx: &mut Tx,
    study: StudyId,
    lines: Vec<Line>,
    first: Event,
) -> Result<Payment> {
    let id: PaymentId = sql!(
        "INSERT INTO payments (study_id, state) VALUES ($1, $2) RETURNING id",
        study,
        first.state
    )
    .value(tx)
    .await?;
    let rows = lines.iter().map(|line| {
        params![
            id,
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
    .await?;
    add_event(tx, id, &first).await?;
    Ok(Payment {
        id,
        lines,
        quote: None,
        events: vec![first],
    })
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

/// Newest first.
pub async fn of_study(conn: &mut Conn, study: StudyId) -> Result<Vec<Payment>> {
    const OWN: &str = "payment_id IN (SELECT id FROM payments WHERE study_id = $1)";
    let payment = |row: &Row| {
        let quote = Option::zip(row.get("quote_id")?, row.get("quote_total")?)
            .map(|(id, total)| Quote { id, total });
        let id: PaymentId = row.get("id")?;
        Ok((
            id,
            Payment {
                id,
                lines: Vec::new(),
                quote,
                events: Vec::new(),
            },
        ))
    };
    let line = |row: &Row| {
        Ok((
            row.get("payment_id")?,
            Line {
                submission: row.get("submission_id")?,
                amount: row.get("amount")?,
                paid_before: row.get("paid_before")?,
                adopted: row.get("adopted")?,
            },
        ))
    };
    let event = |row: &Row| {
        Ok((
            row.get("payment_id")?,
            Event {
                state: row.get("state")?,
                at: row.get("made_at")?,
                actor: row.get("actor")?,
                note: row.get("note")?,
            },
        ))
    };

    let mut payments = BTreeMap::from_iter(
        sql!("SELECT * FROM payments WHERE study_id = $1", study)
            .all(conn, payment)
            .await?,
    );
    for (id, line) in sql!(
        "SELECT * FROM payment_lines WHERE {OWN} ORDER BY submission_id",
        study
    )
    .all(conn, line)
    .await?
    {
        payments
            .entry(id)
            .and_modify(|payment| payment.lines.push(line));
    }
    for (id, event) in sql!(
        "SELECT * FROM payment_events WHERE {OWN} ORDER BY id",
        study
    )
    .all(conn, event)
    .await?
    {
        payments
            .entry(id)
            .and_modify(|payment| payment.events.push(event));
    }
    Ok(payments.into_values().rev().collect())
}

/// `None` goes back to what the worker earned.
pub async fn set_grant(tx: &mut Tx, id: SubmissionId, grant: Option<&Grant>) -> Result<()> {
    sql!(
        "UPDATE submissions SET granted_bonus = $2, grant_reason = $3, grant_is_early = $4 WHERE id = $1",
        id, grant.map(|grant| grant.amount), grant.map(|grant| grant.reason.clone()), grant.is_some_and(|grant| grant.is_early),
    )
    .change_one(tx)
    .await
}

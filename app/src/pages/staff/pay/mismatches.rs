//! The pay page's tables of mismatches with Prolific.

use leptos::prelude::*;
use tacit_domain::money::Money;
use tacit_domain::pay::mismatch::Mismatch;
use tacit_domain::pay::payroll::Payroll;
use tacit_domain::study::Study;
use tacit_domain::words::grouped;

use crate::components::html::Prerender;
use crate::components::table::{Column, cells, table};
use crate::routes;

const MAX_LISTED: usize = 200;

/// Renders the open mismatches, and the cleared ones folded away.
pub(crate) fn tables(study: &Study, payroll: &Payroll) -> AnyView {
    let (cleared, open): (Vec<_>, Vec<_>) = payroll
        .mismatches()
        .into_iter()
        .partition(|mismatch| mismatch.is_cleared);
    let open = (!open.is_empty()).then(|| {
        view! {
            <h2>{format!("Mismatches with Prolific ({})", grouped(open.len()))}</h2>
            {mismatch_table("Mismatches", study, &open)}
        }
    });
    let cleared = (!cleared.is_empty()).then(|| {
        view! {
            <details>
                <summary>{format!("Cleared mismatches ({})", grouped(cleared.len()))}</summary>
                {mismatch_table("Cleared mismatches", study, &cleared)}
            </details>
        }
    });
    (open, cleared).prerender()
}

fn mismatch_table(title: &'static str, study: &Study, mismatches: &[Mismatch<'_>]) -> AnyView {
    let slug = &study.settings.slug;
    let row = |mismatch: &Mismatch<'_>| {
        let worker = mismatch.submission.map(|submission| {
            view! { <a href=routes::SUBMISSION.path(slug, submission.id)>{submission.name()}</a> }
        });
        let amount = (mismatch.amount > Money::ZERO)
            .then(|| study.settings.terms.currency.format(mismatch.amount));
        let action = if mismatch.is_cleared {
            "reopen"
        } else {
            "clear"
        };
        let label = if mismatch.is_cleared {
            "Reopen"
        } else {
            "Clear"
        };
        let form = view! {
            <form method="post" action=routes::PAY.path(slug) class="inline">
                <input type="hidden" name="submission" value=mismatch.id.clone() />
                <input type="hidden" name="kind" value=mismatch.kind.to_string() />
                <button name="action" value=action>
                    {label}
                </button>
            </form>
        };
        cells![
            view! { <code>{mismatch.id.clone()}</code> },
            worker,
            mismatch.kind.explanation(),
            amount,
            form
        ]
    };
    let columns = [
        Column::text("Submission"),
        Column::text("Worker"),
        Column::text("What differs"),
        Column::number("Sum"),
        Column::text("Dealt with?"),
    ];
    let more = (mismatches.len() > MAX_LISTED)
        .then(|| view! { <p class="hint">{format!("These are the first {MAX_LISTED}.")}</p> });
    (
        table(title, columns, mismatches.iter().take(MAX_LISTED).map(row)),
        more,
    )
        .prerender()
}

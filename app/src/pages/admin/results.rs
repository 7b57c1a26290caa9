//! The results table.

use leptos::prelude::*;

use super::NO_VALUE;
use crate::components::parts::Empty;
use crate::components::shell::Page;
use crate::components::table::{Column, cells, table};
use crate::domain::results::{ConditionResult, Results, TypeResult, percent};
use crate::domain::study::Study;
use crate::domain::words::{grouped, plural};
use crate::pages::staff::{Frame, Tab};
use crate::routes;

pub fn page(frame: &Frame, study: &Study, results: &Results) -> Page {
    if results.conditions.iter().all(|condition| condition.captions == 0) {
        let empty = view! {
            <Empty title="No results yet">
                <p>"The table fills as workers finish and their keyword hits are reviewed."</p>
            </Empty>
        };
        return frame.study_page(study, Tab::Results, empty);
    }
    let unlabelled = results.all_hits().unlabelled;
    let warning = (unlabelled > 0).then(|| {
        view! {
            <p class="notice warn">
                {format!("{} still without a label. Figures marked ≈ are estimates. ", plural(unlabelled, "hit"))}
                <a href=routes::REVIEW.path(&study.settings.slug)>"Review hits"</a>
            </p>
        }
    });
    let plain = results.conditions.iter().any(ConditionResult::has_plain_intervals).then_some(
        " A condition with one worker has plain Wilson intervals, which cannot allow for that.",
    );
    let body = view! {
        {warning}
        <h2>"True occurrence, %"</h2>
        <p class="muted">
            "The percentage of captions with at least one true occurrence. The 95% intervals allow for each worker writing in one style."
            {plain}
        </p>
        {by_type("True occurrence", results, true_occurrence)}
        <h2>"Keyword occurrence, %"</h2>
        <p class="muted">"The percentage of captions with a keyword, true or not. It is an upper bound."</p>
        {by_type("Keyword occurrence", results, occurrence)}
    };
    frame.study_page(study, Tab::Results, body)
}

fn by_type(label: &'static str, results: &Results, cell: fn(&TypeResult) -> AnyView) -> AnyView {
    let mut columns = vec![Column::text("Condition")];
    columns.extend(results.type_names.iter().map(Column::number));
    columns.extend(["Captions", "Workers", "Mean words"].map(Column::number));
    let row = |condition: &ConditionResult| {
        let mut row = cells![condition.name.clone()];
        row.extend(condition.types.iter().map(cell));
        row.extend(cells![
            grouped(condition.captions),
            grouped(condition.workers),
            condition.mean_words.map_or(NO_VALUE.into(), |words| format!("{words:.1}")),
        ]);
        row
    };
    table(label, columns, results.conditions.iter().map(row))
}

fn true_occurrence(result: &TypeResult) -> AnyView {
    let range = result.unsure_note();
    let Some(rate) = result.true_rate else {
        let reason = result.occurrence.map(|_| "not yet judged".to_owned());
        return figure(NO_VALUE.into(), reason.into_iter().chain(range));
    };
    let mark = if rate.is_estimate { "≈ " } else { "" };
    figure(
        format!("{mark}{}", percent(rate.share)),
        [rate.interval.in_percent()].into_iter().chain(range),
    )
}

fn occurrence(result: &TypeResult) -> AnyView {
    let counts = result.counts;
    let detail = format!("{} of {} labelled", grouped(counts.labelled()), grouped(counts.hits()));
    figure(
        result.occurrence.map_or(NO_VALUE.into(), percent),
        (counts.hits() > 0).then_some(detail),
    )
}

fn figure(value: String, details: impl IntoIterator<Item = String>) -> AnyView {
    let details = details.into_iter().map(|detail| view! { <small>{detail}</small> });
    view! { <strong>{value}</strong>{details.collect_view()} }.into_any()
}

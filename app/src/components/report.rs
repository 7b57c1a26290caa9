//! A table or a chart of results on a page, with its downloads.

use leptos::prelude::*;
use tacit_domain::report::{Chart, Figure, Table};

use super::table::{Column, table};

/// `download` gives the address of the table in the format with this extension.
pub fn report_table(report: Table, download: Option<&dyn Fn(&str) -> String>) -> AnyView {
    let Table {
        title,
        notes,
        shown,
        ..
    } = report;
    let column = |(at, heading): (usize, String)| {
        if at < shown.text_columns {
            Column::text(heading)
        } else {
            Column::number(heading)
        }
    };
    let columns: Vec<_> = shown.headings.into_iter().enumerate().map(column).collect();
    let cell = |figure: Figure| {
        let value = figure.text().to_owned();
        if figure.details.is_empty() {
            return value.into_any();
        }
        let details = figure
            .details
            .into_iter()
            .map(|detail| view! { <small>{detail}</small> });
        view! { <strong>{value}</strong>{details.collect_view()} }.into_any()
    };
    let rows = shown
        .rows
        .into_iter()
        .map(|row| row.into_iter().map(cell).collect());
    let link = |(extension, name): (&str, &'static str)| {
        download.map(|download| view! { <a href=download(extension) aria-label=format!("{name}: {title}")>{name}</a> })
    };
    let links = [("csv", "CSV"), ("md", "Markdown"), ("tex", "LaTeX")].map(link);
    view! {
        <section class="report">
            <div class="heading"><h2>{title.clone()}</h2><div class="actions chips">{links}</div></div>
            {table(title.clone(), columns, rows)}
            <p class="hint">{notes.join(" ")}</p>
        </section>
    }
    .into_any()
}

pub fn report_chart(chart: &Chart, download: String) -> AnyView {
    view! {
        <figure class="card chart">
            <div role="region" aria-label=chart.title.clone() tabindex="0" inner_html=super::chart::svg(chart)></div>
            <div class="chips"><a href=download aria-label=format!("SVG: {}", chart.title)>"SVG"</a></div>
        </figure>
    }
    .into_any()
}

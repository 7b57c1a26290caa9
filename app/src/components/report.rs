//! A table or a chart of results on a page, with its downloads.

use leptos::prelude::*;
use tacit_domain::drawing::bars::Layout;
use tacit_domain::report::{Chart, Figure, Scatter, Table};

use super::html::Prerender;
use super::parts::condition_label;
use super::table::{Column, table};

/// Renders a table with its notes. `download` gives the table's address in the format with this
/// extension.
pub fn report_table(report: Table, download: Option<&dyn Fn(&str) -> String>) -> AnyView {
    let Table {
        title,
        notes,
        shown,
        ..
    } = report;
    let column = |(index, heading): (usize, String)| {
        if index < shown.text_columns {
            Column::text(heading)
        } else {
            Column::number(heading)
        }
    };
    let columns: Vec<_> = shown.headings.into_iter().enumerate().map(column).collect();
    let cell = |figure: Figure| {
        let value = match &figure.condition {
            Some(condition) => condition_label(figure.text(), condition.series),
            None => figure.text().to_owned().prerender(),
        };
        if figure.details.is_empty() {
            return value;
        }
        let details = figure
            .details
            .into_iter()
            .map(|detail| view! { <small>{detail}</small> });
        view! {
            <strong>{value}</strong>
            {details.collect_view()}
        }
        .prerender()
    };
    let rows = shown
        .rows
        .into_iter()
        .map(|row| row.into_iter().map(cell).collect());
    let link = |(extension, name): (&str, &'static str)| {
        download.map(|download| {
            view! {
                <a href=download(extension) aria-label=format!("{name}: {title}")>
                    {name}
                </a>
            }
        })
    };
    let links = [("csv", "CSV"), ("md", "Markdown"), ("tex", "LaTeX")].map(link);
    view! {
        <section class="report">
            <div class="heading">
                <h2>{title.clone()}</h2>
                <div class="actions chips">{links}</div>
            </div>
            {table(title.clone(), columns, rows)}
            <p class="hint">{notes.join(" ")}</p>
        </section>
    }
    .prerender()
}

/// Renders a chart with a link to `download`, the address of its SVG file.
pub fn report_chart(chart: &Chart, download: String) -> AnyView {
    // The style sheet shows whichever suits the screen.
    let [wide, narrow] =
        [Layout::SCREEN, Layout::NARROW_SCREEN].map(|layout| super::chart::svg_in(layout, chart));
    let both = format!(r#"<div class="on-wide">{wide}</div><div class="on-narrow">{narrow}</div>"#);
    figure(&chart.title, both, download)
}

/// Does as [`report_chart`], for points on logarithmic axes.
pub fn report_scatter(chart: &Scatter, download: String) -> AnyView {
    figure(&chart.title, super::scatter::svg(chart), download)
}

fn figure(title: &str, svg: String, download: String) -> AnyView {
    view! {
        <figure class="card chart">
            <div role="region" aria-label=title.to_owned() tabindex="0" inner_html=svg></div>
            <div class="chips">
                <a href=download aria-label=format!("SVG: {title}")>
                    "SVG"
                </a>
            </div>
        </figure>
    }
    .prerender()
}

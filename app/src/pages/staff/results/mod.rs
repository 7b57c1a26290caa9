//! A study's results.

pub mod answers;
mod caption;
pub mod exports;
pub mod gallery;
pub mod objects;
pub mod photo;
pub mod quality;
pub mod words;

use leptos::prelude::*;
use tacit_domain::results::charts::ChartName;
use tacit_domain::results::judging::DEFAULT_MARGIN;
use tacit_domain::results::quality::Quality;
use tacit_domain::results::tables::TableName;
use tacit_domain::results::{Results, ReviewState};
use tacit_domain::review::console::Queue;
use tacit_domain::study::Study;
use tacit_domain::tags::TagName;
use tacit_domain::type_name::TypeName;
use tacit_domain::words::plural;

use super::frame::{Frame, Tab};
use crate::components::fields::{Field, checkbox};
use crate::components::html::Prerender;
use crate::components::parts::Empty;
use crate::components::report::{report_chart, report_table};
use crate::components::shell::Page;
use crate::routes;

/// What the reader can choose from, beyond the study itself.
pub struct Offered {
    /// The conditions of other studies.
    pub elsewhere: Vec<String>,
    pub tags: Vec<TagName>,
}

/// Shows the results. `query` holds the reader's choices, already escaped, so that the downloads
/// follow them.
pub fn page(
    frame: &Frame,
    study: &Study,
    results: &Results,
    quality: &Quality,
    offered: &Offered,
    query: &str,
) -> Page {
    let slug = &study.settings.slug;
    if results
        .conditions
        .iter()
        .all(|condition| condition.captions == 0)
        && !results.choices.everyone
        && !results.choices.without_flagged
    {
        return no_results(frame, study, quality);
    }

    let download = |name: &str, extension: &str| {
        format!(
            "{}?{query}",
            routes::RESULT_FILE.path(slug, format!("{name}.{extension}"))
        )
    };
    let table = |name: TableName| {
        let table = results.table(name);
        (!table.shown.rows.is_empty())
            .then(|| report_table(table, Some(&|extension| download(name.into(), extension))))
    };
    if !study.has_keywords {
        let body = (
            without_keywords(study, results),
            quality::flagged_notice(quality, results, query),
            quality::untranscribed_notice(quality),
            quality::guesses(study, quality, query),
            quality::speech(study, quality),
            quality::checks(study, quality, true, query),
            table(TableName::Length),
            table(TableName::Time),
            table(TableName::Effort),
            quality::signals(study, quality),
        );
        return frame.study_page(
            study,
            Tab::Results,
            view! { <div class="results">{body}</div> }.prerender(),
        );
    }
    let section = |title: &'static str, names: &[TableName]| {
        let tables: Vec<_> = names.iter().filter_map(|&name| table(name)).collect();
        (!tables.is_empty()).then(|| {
            view! {
                <details class="more-results">
                    <summary>{title}</summary>
                    {tables}
                </details>
            }
            .prerender()
        })
    };
    let by_tag = results.tag_finding().map(|finding| {
        let notice = view! { <p class="notice plain">{finding}</p> };
        (notice, [TableName::ByTag, TableName::TagEffects].map(table))
    });
    let chart = ChartName::TrueOccurrence;
    let sections = [
        quality::guesses(study, quality, query),
        section("Comparisons with the baseline", &[TableName::Comparisons]),
        section("Is it just length?", &[TableName::Density]),
        section("Estimates with a model as judge", &[TableName::Assisted]),
        section(
            "Keywords, and why hits were false",
            &[
                TableName::Occurrence,
                TableName::FalseHits,
                TableName::Missed,
                TableName::Keywords,
            ],
        ),
        section(
            "Length and time",
            &[TableName::Length, TableName::Time, TableName::Effort],
        ),
        section("Workers", &[TableName::Workers]).filter(|_| results.has_submissions()),
        quality::speech(study, quality),
        quality::checks(study, quality, false, query),
        quality::signals(study, quality),
        section("Agreement between reviewers", &[TableName::Agreement]),
    ];
    let body = view! {
        {finding(study, results, query)}
        {quality::flagged_notice(quality, results, query)}
        {quality::untranscribed_notice(quality)}
        {unsettled_notices(study, &results.review)}
        {confirmations(study, results)}
        {report_chart(&results.chart(chart), download(chart.into(), "svg"))}
        {table(TableName::TrueOccurrence)}
        {choices_form(results, offered)}
        {by_tag}
        {results.choices.paper.then(|| table(TableName::Paper))}
        {sections}
    };
    frame.study_page(
        study,
        Tab::Results,
        view! { <div class="results">{body.prerender()}</div> }.prerender(),
    )
}

fn no_results(frame: &Frame, study: &Study, quality: &Quality) -> Page {
    let import = routes::EXPORTS.path(&study.settings.slug);
    let empty = view! {
        {quality::untranscribed_notice(quality)}
        <Empty title="No results yet">
            <p>"The tables fill as workers finish."</p>
            <p>
                <a href=import>"Import captions from elsewhere"</a>
            </p>
            <p>
                <a href="?everyone=true">"Include surplus and excluded work"</a>
            </p>
        </Empty>
    };
    frame.study_page(study, Tab::Results, empty.prerender())
}

fn without_keywords(study: &Study, results: &Results) -> AnyView {
    view! {
        <section class="finding" aria-label="Finding">
            <div>
                <p class="lead">{results.finding()}</p>
                <p>
                    <a href=routes::LEXICON.path(&study.settings.slug)>"Look for keywords"</a>
                    " to compare how often the captions count, place or deny something."
                </p>
            </div>
        </section>
    }
    .prerender()
}

/// Says what differs from the baseline and how far to trust it, beside the button for the report.
fn finding(study: &Study, results: &Results, query: &str) -> AnyView {
    let slug = &study.settings.slug;
    let unlabelled = results.all_hits().unlabelled;
    let review =
        (unlabelled > 0).then(|| {
            let uncounted = results.choices.everyone.then(|| view! {
                " · "
                <a href=routes::queue(slug, Queue::Uncounted)>"Review surplus and excluded work"</a>
            });
            view! {
                {format!(" {} still without a label. ", plural(unlabelled, "hit"))}
                <a href=routes::REVIEW.path(slug)>"Review hits"</a>
                {uncounted}
            }
        });
    let report = (!results.choices.everyone && !results.choices.without_flagged).then(|| {
        view! {
            <a class="button primary" href=format!("{}?{query}", routes::REPORT.path(slug))>
                "Download the report"
            </a>
        }
    });
    view! {
        <section class="finding" aria-label="Finding">
            <div>
                <p class="lead">{results.finding()}</p>
                <p class="muted">{results.reliability()}{review}</p>
            </div>
            {report}
        </section>
    }
    .prerender()
}

/// Warns of the disputes, missing second labels and alike names that may still change the figures.
fn unsettled_notices(study: &Study, review: &ReviewState) -> AnyView {
    let slug = &study.settings.slug;
    let with_link = |text: String, queue: Queue, link: &'static str| {
        view! { <p class="notice warn">{text}" "<a href=routes::queue(slug, queue)>{link}</a></p> }
    };
    let merge = |text: String| {
        view! {
            <form method="post" action=routes::MERGE_REVIEWERS.path(slug) class="notice warn">
                {text}
                " "
                <button>"Merge them"</button>
            </form>
        }
    };
    view! {
        {review.disputes().map(|text| with_link(text, Queue::Disputed, "Adjudicate"))}
        {review.second_labels().map(|text| with_link(text, Queue::Counted, "Give second labels"))}
        {review.alike_names().map(merge)}
    }
    .prerender()
}

/// Offers a fresh study for each exploratory type.
fn confirmations(study: &Study, results: &Results) -> AnyView {
    let offer = |name: &TypeName| {
        view! {
            <form
                method="post"
                action=routes::CONFIRM.path(&study.settings.slug)
                class="notice plain"
            >
                {format!("“{name}” was found in these captions, so they cannot confirm it. ")}
                <button name="type" value=name.to_string()>
                    "Set up a fresh study"
                </button>
            </form>
        }
    };
    results
        .exploratory
        .iter()
        .map(offer)
        .collect_view()
        .prerender()
}

fn loss_field(results: &Results) -> AnyView {
    let chosen = results.margin_of_loss();
    let mut all: Vec<_> = [2, 5, 10, 15, 20]
        .into_iter()
        .chain(chosen)
        .chain(results.plan.margin)
        .collect();
    all.sort_unstable();
    all.dedup();
    let none = results
        .plan
        .margin
        .is_none()
        .then(|| ("0".into(), "none".into()));
    let options = all
        .into_iter()
        .map(|points| (points.to_string(), plural(points, "point")));
    Field::new("within", "Loss to rule out")
        .value(chosen.unwrap_or(0).to_string())
        .select(none.into_iter().chain(options))
}

fn choices_form(results: &Results, Offered { elsewhere, tags }: &Offered) -> AnyView {
    let by = Field::new("by", "For each kind of photo").value(
        results
            .by_tag
            .as_ref()
            .map(|by| by.tag.to_string())
            .unwrap_or_default(),
    );
    let options = results
        .own_conditions()
        .map(|condition| (condition.name().to_owned(), condition.label().to_owned()));
    let with = Field::new("with", "Add from another study")
        .value(results.choices.with.as_deref().unwrap_or_default());
    let baseline = results
        .baseline
        .map_or("", |index| results.conditions[index].name());
    view! {
        <form class="filters">
            {Field::new("baseline", "Baseline").value(baseline).select(options)}
            {(!elsewhere.is_empty()).then(|| with.choice(Some("none"), elsewhere))}
            {(!tags.is_empty()).then(|| by.choice(Some("no"), tags))}
            {(!results.comparisons.is_empty()).then(|| loss_field(results))}
            {checkbox("everyone", "Include excluded and extra work", results.choices.everyone)}
            {checkbox("paper", "The paper’s figures", results.choices.paper)}
            {(!results.judgings.is_empty()).then(|| margin_field(results.choices.margin))}
            {results
                .choices
                .without_flagged
                .then(|| checkbox("without_flagged", "Leave out flagged workers", true))}
            <input type="hidden" name="seed" value=results.choices.seed.to_string() />
            <button>"Update"</button>
        </form>
    }
    .prerender()
}

/// Renders the menu of the half-widths that a table of assisted figures can count labels for.
pub(super) fn margin_field(chosen: Option<usize>) -> AnyView {
    let options = [1, 2, 3, 5, 10]
        .map(|points| (points.to_string(), format!("±{}", plural(points, "point"))));
    Field::new("margin", "Margin wanted")
        .value(chosen.unwrap_or(DEFAULT_MARGIN).to_string())
        .select(options)
}

//! The checks, guesses, speech and quality signals among a study's results.

use leptos::prelude::*;
use tacit_domain::results::Results;
use tacit_domain::results::quality::{Quality, QualityTable};
use tacit_domain::study::Study;
use tacit_domain::words::{grouped, plural};

use crate::components::html::Prerender;
use crate::components::parts::Empty;
use crate::components::report::report_table;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};
use crate::routes;

/// A page shows this many rows of a table of people. Its downloads have all.
const MAX_ROWS: usize = 50;

fn table(study: &Study, quality: &Quality, name: QualityTable, query: &str) -> Option<AnyView> {
    let mut table = quality
        .table(name)
        .ok()
        .filter(|table| !table.shown.rows.is_empty())?;
    if table.shown.rows.len() > MAX_ROWS {
        table.notes.push(format!(
            "These are the first {MAX_ROWS} of {}; the downloads have all.",
            grouped(table.shown.rows.len())
        ));
        table.shown.rows.truncate(MAX_ROWS);
    }
    let name: &str = name.into();
    let download = |extension: &str| {
        let file = routes::RESULT_FILE.path(&study.settings.slug, format!("{name}.{extension}"));
        format!("{file}?{query}")
    };
    Some(report_table(table, Some(&download)))
}

pub(super) fn checks(
    study: &Study,
    quality: &Quality,
    is_open: bool,
    query: &str,
) -> Option<AnyView> {
    let finding = quality.checks.as_ref()?.finding();
    let tables = [
        QualityTable::Checks,
        QualityTable::Checkers,
        QualityTable::ChecksByWorker,
    ];
    let section = view! {
        <details class="more-results" open=is_open>
            <summary>"Right, edited and wrong"</summary>
            <p>
                {finding}
                " These figures leave out surplus and excluded work. The other results use each text as it was written."
            </p>
            {tables.map(|name| table(study, quality, name, query))}
        </details>
    };
    Some(section.prerender())
}

pub(super) fn guesses(study: &Study, quality: &Quality, query: &str) -> Option<AnyView> {
    let finding = quality.guessed().next()?.finding();
    let section = view! {
        <details class="more-results" open>
            <summary>"Could others pick the photo?"</summary>
            <p>{finding}</p>
            {table(study, quality, QualityTable::Guesses, query)}
        </details>
    };
    Some(section.prerender())
}

pub(super) fn speech(study: &Study, quality: &Quality) -> Option<AnyView> {
    let table = table(study, quality, QualityTable::Speech, "")?;
    Some(
        view! {
            <details class="more-results">
                <summary>"Speech"</summary>
                {table}
            </details>
        }
        .prerender(),
    )
}

pub(super) fn untranscribed_notice(quality: &Quality) -> Option<AnyView> {
    quality
        .untranscribed()
        .map(|text| view! { <p class="notice warn">{text}</p> }.prerender())
}

pub fn page_of_guess(frame: &Frame, guess: &Study, quality: &Quality) -> Page {
    let findings: Vec<_> = quality
        .guessed()
        .map(|one| view! { <p class="lead">{one.finding()}</p> })
        .collect();
    if findings.is_empty() {
        let empty = view! {
            <Empty title="No results yet">
                <p>"The table fills as workers finish."</p>
            </Empty>
        };
        return frame.study_page(guess, Tab::Results, empty.prerender());
    }
    let body = view! {
        <div class="results">
            <section class="finding" aria-label="Finding">
                <div>{findings}</div>
                <a class="button" href=routes::RESULTS.path(&guess.settings.source)>
                    "See the captions’ results and report"
                </a>
            </section>
            {table(guess, quality, QualityTable::Guesses, "")}
        </div>
    };
    frame.study_page(guess, Tab::Results, body.prerender())
}

pub(super) fn signals(study: &Study, quality: &Quality) -> Option<AnyView> {
    (quality.flagged() > 0).then(|| {
        let list = format!(
            "{}?show=signals",
            routes::SUBMISSIONS.path(&study.settings.slug)
        );
        view! {
            <details class="more-results">
                <summary>"Quality signals"</summary>
                {table(study, quality, QualityTable::Signals, "")}
                <p>
                    <a href=list>"See the flagged submissions"</a>
                </p>
            </details>
        }
        .prerender()
    })
}

/// Offers the results without the flagged workers, or with them again. `query` holds the reader's other choices.
pub(super) fn flagged_notice(quality: &Quality, results: &Results, query: &str) -> Option<AnyView> {
    let mut kept: Vec<_> = query
        .split('&')
        .filter(|pair| !pair.is_empty() && !pair.starts_with("without_flagged="))
        .collect();
    let flagged = plural(quality.flagged(), "worker");
    let (class, text, link) = if results.choices.without_flagged {
        (
            "notice warn",
            "Workers with a quality signal are left out of these results. ".into(),
            "Put them back",
        )
    } else if quality.flagged() > 0 {
        kept.push("without_flagged=true");
        (
            "hint",
            format!("These results include {flagged} with a quality signal. "),
            "See them without",
        )
    } else {
        return None;
    };
    Some(
        view! { <p class=class>{text}<a href=format!("?{}", kept.join("&"))>{link}</a></p> }
            .prerender(),
    )
}

/// Shows the results of a check, which are those of all checks of the study that it checks.
pub fn page_of_check(frame: &Frame, check: &Study, quality: &Quality) -> Page {
    let body = match &quality.checks {
        None => view! {
            <Empty title="No results yet">
                <p>"The tables fill as workers finish."</p>
            </Empty>
        }
        .prerender(),
        Some(results) => {
            let tables = [
                QualityTable::Checks,
                QualityTable::Checkers,
                QualityTable::ChecksByWorker,
            ];
            view! {
                <div class="results">
                    <section class="finding" aria-label="Finding">
                        <div>
                            <p class="lead">{results.finding()}</p>
                            <p class="muted">
                                "That takes in every check of these captions, here, by staff and in any other study."
                            </p>
                        </div>
                    </section>
                    {tables.map(|name| table(check, quality, name, ""))}
                </div>
            }
            .prerender()
        }
    };
    frame.study_page(check, Tab::Results, body)
}

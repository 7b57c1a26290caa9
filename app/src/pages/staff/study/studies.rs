//! The list of studies.

use leptos::prelude::*;
use tacit_domain::accounts::Role;
use tacit_domain::study::Study;

use crate::components::html::Prerender;
use crate::components::notice::Notice;
use crate::components::parts::{Empty, meter, moment};
use crate::components::shell::Page;
use crate::components::table::{Column, cells, table};
use crate::pages::staff::frame::{Frame, Section, nav_link, state_badge};
use crate::routes;

pub struct StudyRow {
    pub study: Study,
    pub batches: usize,
    pub counted: usize,
}

/// Lists the archived studies if `shows_archive`, and otherwise the current ones. A reviewer is shown
/// only those that can have hits.
pub fn page(frame: &Frame, all: Vec<StudyRow>, shows_archive: bool) -> Page {
    let (studies, others): (Vec<_>, Vec<_>) = all
        .into_iter()
        .filter(|row| frame.may(Role::Researcher) || row.study.settings.task.makes_captions())
        .partition(|row| row.study.is_archived == shows_archive);
    let chips = (shows_archive || !others.is_empty()).then(|| {
        view! {
            <nav class="chips" aria-label="Filter">
                {nav_link("?".into(), "Current", !shows_archive)}
                {nav_link("?archived=true".into(), "Archived", shows_archive)}
            </nav>
        }
    });
    let new = frame.may(Role::Researcher).then(|| {
        view! {
            <a class="button primary" href=routes::NEW_STUDY.path()>
                "New study"
            </a>
        }
    });
    let route = if frame.may(Role::Researcher) {
        routes::STUDY
    } else {
        routes::REVIEW
    };
    let row = |row: StudyRow| {
        let StudyRow {
            study,
            batches,
            counted,
        } = row;
        let slug = study.settings.slug;
        cells![
            view! { <a href=route.path(&slug)>{slug.to_string()}</a> },
            study.settings.title,
            state_badge(study.state),
            meter("Batches done", counted, batches),
            moment(study.created_at),
        ]
    };
    let list = if studies.is_empty() {
        let advice = if frame.may(Role::Researcher) {
            "Upload photos under Images, then make a new study from a preset."
        } else {
            "A study appears here once a researcher has made one."
        };
        view! {
            <Empty title=if chips.is_some() { "No studies here" } else { "No studies yet" }>
                <p>{advice}</p>
            </Empty>
        }
        .prerender()
    } else {
        let columns = ["Study", "Title", "State", "Batches done", "Created"].map(Column::text);
        table("Studies", columns, studies.into_iter().map(row))
    };
    let body = view! {
        <div class="heading">
            <h1>"Studies"</h1>
            <div class="actions">{new}</div>
        </div>
        {frame.jobs_on(None)}
        {frame.notice.as_ref().map(Notice::view)}
        {chips}
        {list}
    };
    frame.page(Section::Studies, "Studies", body.prerender())
}

//! The list of studies.

use leptos::prelude::*;
use tacit_domain::accounts::Role;
use tacit_domain::study::next_step::{ListedStudy, NextStep};

use crate::components::html::Prerender;
use crate::components::notice::Notice;
use crate::components::parts::{Empty, meter, photo_strip};
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Section, nav_link, state_badge};
use crate::routes;

/// Lists the archived studies if `shows_archive`, and otherwise the current ones. A reviewer is shown
/// only those that can have hits.
pub fn page(frame: &Frame, all: Vec<ListedStudy>, shows_archive: bool) -> Page {
    let (studies, others): (Vec<_>, Vec<_>) = all
        .into_iter()
        .filter(|listed| frame.may(Role::Researcher) || listed.study.has_keywords)
        .partition(|listed| listed.study.is_archived == shows_archive);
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
    let list = if studies.is_empty() {
        let advice = if frame.may(Role::Researcher) {
            "A new study takes some photos, your instructions and the people who will take part."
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
        let cards = studies.iter().map(|listed| card(frame, listed));
        view! { <ul class="covers">{cards.collect_view()}</ul> }.prerender()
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

fn card(frame: &Frame, listed: &ListedStudy) -> AnyView {
    let ListedStudy {
        study,
        batches,
        done,
        next_step,
        photos,
    } = listed;
    let slug = &study.settings.slug;
    let route = if frame.may(Role::Researcher) {
        routes::STUDY
    } else {
        routes::REVIEW
    };
    view! {
        <li class="card">
            {photo_strip(photos)} <div class="heading">
                <h2>
                    <a href=route.path(slug)>{slug.to_string()}</a>
                </h2>
                {state_badge(study.state, *batches > 0 && done == batches)}
            </div> <p class="hint">
                <bdi>{study.settings.title.clone()}</bdi>
                {study.created_at.format(" · made %-d %b %Y").to_string()}
            </p> {(*batches > 0).then(|| meter("Batches done", *done, *batches))}
            <p class=(*next_step == NextStep::UseTheData)
                .then_some("muted")>{next_step.to_string()}</p>
        </li>
    }
    .prerender()
}

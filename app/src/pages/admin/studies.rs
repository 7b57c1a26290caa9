//! The list of studies.

use leptos::prelude::*;

use crate::components::parts::{Empty, meter, moment};
use crate::components::shell::Page;
use crate::components::table::{Column, cells, table};
use crate::domain::account::Role;
use crate::domain::study::Study;
use crate::pages::staff::{Frame, Section, state_badge};
use crate::routes;

pub struct StudyRow {
    pub study: Study,
    pub batches: usize,
    pub counted: usize,
}

pub fn page(frame: &Frame, studies: Vec<StudyRow>) -> Page {
    let route = if frame.may(Role::Researcher) { routes::STUDY } else { routes::REVIEW };
    let row = |StudyRow { study, batches, counted }| {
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
        view! {
            <Empty title="No studies yet">
                <p>"Import some images, write a study file and apply it:"</p>
                <pre>"tacit images import coco-100 photos/\ntacit study init > paper.toml\ntacit study apply paper.toml"</pre>
            </Empty>
        }
        .into_any()
    } else {
        let columns = ["Study", "Title", "State", "Batches done", "Created"].map(Column::text);
        table("Studies", columns, studies.into_iter().map(row))
    };
    frame.page(
        Section::Studies,
        "Studies",
        view! { <div class="heading"><h1>"Studies"</h1></div>{list} },
    )
}

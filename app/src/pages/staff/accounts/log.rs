//! Who changed what.

use leptos::prelude::*;
use tacit_domain::change::Change;
use tacit_domain::study::Study;

use crate::components::parts::{Paging, moment};
use crate::components::shell::Page;
use crate::components::table::{Column, cells, table};
use crate::pages::staff::frame::{Frame, Section, Tab};

/// The changes to one study, or all of them.
pub fn page(frame: &Frame, study: Option<&Study>, changes: Vec<Change>, paging: Paging) -> Page {
    let row = |Change {
                   made_at,
                   actor,
                   study,
                   action,
               }| {
        cells![
            moment(made_at),
            actor,
            study.map(|slug| slug.to_string()),
            action
        ]
    };
    let columns = ["When", "Who", "Study", "What"].map(Column::text);
    let list = (
        table("Changes", columns, changes.into_iter().map(row)),
        paging.links(""),
    );
    match study {
        Some(study) => frame.study_page(study, Tab::Manage, (view! { <h2>"Log"</h2> }, list)),
        None => frame.page(
            Section::Log,
            "Log",
            view! { <div class="heading"><h1>"Log"</h1></div>{list} },
        ),
    }
}

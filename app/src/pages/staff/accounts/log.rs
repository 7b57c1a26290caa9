//! The log of who changed what.

use leptos::prelude::*;
use tacit_domain::change::Change;
use tacit_domain::study::Study;

use crate::components::html::Prerender;
use crate::components::paging::Paging;
use crate::components::parts::moment;
use crate::components::shell::Page;
use crate::components::table::{Column, cells, table};
use crate::pages::staff::frame::{Frame, Section, Tab};

/// Lists the changes to one study, or all changes.
pub fn page(frame: &Frame, study: Option<&Study>, changes: Vec<Change>, paging: Paging) -> Page {
    let row = |change: Change| {
        cells![
            moment(change.made_at),
            change.actor,
            change.study.map(|slug| slug.to_string()),
            change.action
        ]
    };
    let columns = ["When", "Who", "Study", "What"].map(Column::text);
    let list = (
        table("Changes", columns, changes.into_iter().map(row)),
        paging.links(""),
    );
    match study {
        Some(study) => frame.study_page(
            study,
            Tab::Manage,
            view! {
                <h2>"Log"</h2>
                {list}
            }
            .prerender(),
        ),
        None => frame.page(
            Section::Log,
            "Log",
            view! {
                <div class="heading">
                    <h1>"Log"</h1>
                </div>
                {list}
            }
            .prerender(),
        ),
    }
}

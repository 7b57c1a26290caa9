//! Downloads of a study's data.

use leptos::prelude::*;

use crate::components::shell::Page;
use crate::domain::study::Study;
use crate::pages::staff::{Frame, Tab};
use crate::routes;

pub fn page(frame: &Frame, study: &Study) -> Page {
    let card = |table: &'static str,
                title: &'static str,
                about: &'static str,
                all: &'static str| {
        view! {
            <form class="card download" action=routes::EXPORT.path(&study.settings.slug, table)>
                <h2>{title}</h2>
                <p>{about}</p>
                <label class="check"><input type="checkbox" name="all" value="true" />{all}</label>
                <label class="check">
                    <input type="checkbox" name="raw" value="true" />
                    "Raw, for programs: no byte-order mark and no guard against formulas"
                </label>
                <button class="primary">{format!("Download {table}")}</button>
            </form>
        }
    };
    let body = view! {
        <div class="grid">
            {card(
                "captions",
                "Captions",
                "One CSV row for each counted caption. Workers appear under pseudonyms.",
                "Add surplus, excluded and unfinished captions",
            )}
            {card(
                "workers",
                "Workers",
                "One CSV row for each finished submission, with time and pay. It holds Prolific ids, so keep it private.",
                "Add unfinished submissions",
            )}
        </div>
    };
    frame.study_page(study, Tab::Export, body)
}

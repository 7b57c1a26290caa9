//! The page on which a study is downloaded, duplicated, archived, purged or deleted.

use leptos::prelude::*;
use tacit_domain::study::{Study, StudyState};
use tacit_domain::words::plural;

use super::new_study::COPY_OF;
use super::settings::file_form;
use crate::components::fields::{checkbox, confirmation};
use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::parts::post_button;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};
use crate::routes;

/// Shows the page. `unapproved` counts the finishers of a closed study whom Tacit has not seen
/// approved, or outside Prolific the people who are owed pay.
pub fn page(frame: &Frame, study: &Study, unapproved: usize, error: Option<String>) -> Page {
    let slug = &study.settings.slug;
    let action = routes::MANAGE.path(slug);
    let waiting = if study.settings.uses_prolific() {
        format!(
            "{} may still await approval on Prolific. ",
            plural(unapproved, "finisher")
        )
    } else {
        format!("Pay is due to {}. ", plural(unapproved, "worker"))
    };
    let archive = if study.is_archived {
        post_button(
            action.clone(),
            ("action", "unarchive"),
            "",
            "Take out of the archive",
        )
    } else {
        post_button(action.clone(), ("action", "archive"), "", "Archive")
    };
    let despite_unapproved = move || {
        (unapproved > 0).then(|| {
            view! {
                <p class="notice warn">
                    {waiting.clone()}<a href=routes::PAY.path(slug)>"See the pay"</a>
                </p>
                {checkbox("despite_unapproved", "They have been dealt with", false)}
            }
        })
    };
    let has_ids = study.state != StudyState::Loaded;
    let purge = has_ids.then(|| purge_card(study, despite_unapproved().prerender()));
    let body = view! {
        {refusal(error)}
        <div class="grid">
            <section class="card">
                <h2>"Study file"</h2>
                <p>
                    "The settings and conditions as one TOML file. It holds the completion code, so publish it once the study has closed."
                </p>
                <p>
                    <a class="button" href=routes::STUDY_FILE.path(slug)>
                        "Download study file"
                    </a>
                </p>
                <hr />
                {file_form(routes::STUDY_FILE.path(slug), "Apply to this study", ().prerender())}
            </section>
            <section class="card">
                <h2>"Duplicate"</h2>
                <p>"A new draft with the same settings and conditions, and no data."</p>
                <a
                    class="button"
                    href=format!("{}?start={COPY_OF}{slug}", routes::NEW_STUDY.path())
                >
                    "Duplicate"
                </a>
                <hr />
                <h2>"Archive"</h2>
                <p>"An archived study leaves the list of studies, and keeps all its data."</p>
                <div class="actions">
                    {archive}<a href=routes::STUDY_LOG.path(slug)>"Log of changes"</a>
                </div>
            </section>
            {purge}
            <form method="post" action=action class="card">
                <h2>"Delete"</h2>
                <p>
                    "Deletes the study with all the work that it has collected, and its pay record. Its images stay. This cannot be undone."
                </p>
                {confirmation("confirm_delete", slug.as_str())}
                {despite_unapproved()}
                <button class="bad" name="action" value="delete">
                    "Delete the study"
                </button>
            </form>
        </div>
    };
    frame
        .study_page(study, Tab::Manage, body.prerender())
        .with_staff_islands()
}

fn purge_card(study: &Study, despite_unapproved: AnyView) -> AnyView {
    let slug = &study.settings.slug;
    let title = format!("Purge {}s", study.settings.recruitment.id_name());
    let form = if study.is_purged {
        view! { <p class="notice good">"They have been purged."</p> }.prerender()
    } else {
        view! {
            <form method="post" action=routes::MANAGE.path(slug)>
                {confirmation("confirm_purge", slug.as_str())}
                {despite_unapproved}
                <button class="bad" name="action" value="purge">
                    {title.clone()}
                </button>
            </form>
        }
        .prerender()
    };
    view! {
        <section class="card">
            <h2>{title}</h2>
            <p>
                "For a closed study whose workers are paid. Their work stays, under pseudonyms. Afterwards nobody can be paid, found by id or turned away for having taken part, and the study cannot reopen."
            </p>
            {form}
        </section>
    }
    .prerender()
}

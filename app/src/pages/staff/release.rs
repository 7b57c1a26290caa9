//! Making a release, and fetching those that have been made.

use leptos::prelude::*;
use tacit_domain::parse::Slug;
use tacit_domain::release::{Copies, Licence, Splits, StoredRelease};
use tacit_domain::study::Study;

use crate::components::fields::{Field, checkbox};
use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};
use crate::routes;

pub struct ReleasePage {
    pub study: Study,
    /// The other studies that have captions.
    pub others: Vec<Slug>,
    pub stored: Vec<StoredRelease>,
    /// The names and values of a form that was refused.
    pub typed: Vec<(String, String)>,
    pub error: Option<String>,
}

impl ReleasePage {
    pub fn page(self, frame: &Frame) -> Page {
        let body = view! {
            {refusal(self.error.clone())}
            <div class="with-aside">
                <div>{self.form()}</div>
                <div>{self.list()}</div>
            </div>
        };
        frame.study_page(&self.study, Tab::Release, body.prerender())
    }

    fn field(&self, name: &'static str, label: &'static str, usual: &str) -> Field {
        let typed = self.typed.iter().find(|(field, _)| field == name);
        Field::new(name, label).value(typed.map_or(usual, |(_, value)| value))
    }

    fn is_ticked(&self, name: &str, value: &str) -> bool {
        self.typed
            .iter()
            .any(|(field, ticked)| field == name && ticked == value)
    }

    fn form(&self) -> AnyView {
        let other = |slug: &Slug| {
            view! {
                <label class="check">
                    <input
                        type="checkbox"
                        name="with"
                        value=slug.to_string()
                        checked=self.is_ticked("with", slug.as_str())
                    />
                    {slug.to_string()}
                </label>
            }
        };
        let others = (!self.others.is_empty()).then(|| {
            view! {
                <fieldset>
                    <legend>"Join it with"</legend>
                    {self.others.iter().map(other).collect_view()}
                </fieldset>
            }
        });
        let copies = [
            (
                Copies::Licensed,
                "Uploads, and those whose licences allow copies",
            ),
            (Copies::All, "All: I have the right to"),
            (Copies::None, "None: give only their addresses"),
        ];
        view! {
            <form method="post" class="card">
                <h2>"A data set for Hugging Face"</h2>
                <p>
                    "It has each caption’s final text, and leaves out those that are wrong or disputed."
                </p>
                {self
                    .field("licence", "Licence of the captions", "")
                    .required()
                    .choice(Some("Choose one"), Licence::known())}
                {self.field("name", "Name", self.study.settings.slug.as_str()).required().text()}
                {self.field("version", "Version", "1.0.0").required().text()}
                {self
                    .field("authors", "Authors", "")
                    .hint("For the citation, with “and” between them.")
                    .text()}
                {checkbox(
                    "checked",
                    "Leave out unchecked captions too",
                    self.is_ticked("checked", "true"),
                )}
                {others}
                <details open=self.error.is_some()>
                    <summary>"Splits and photos"</summary>
                    {self.field("splits", "Training, validation and test, %", Splits::USUAL).text()}
                    {self
                        .field("seed", "Seed", "0")
                        .hint("With the same seed and percentages, a photo stays in its split.")
                        .text()}
                    {self
                        .field("photos", "Photos to copy into it", "")
                        .select(copies.map(|(value, text)| (value.to_string(), text.into())))}
                </details>
                <button class="primary">"Make the release"</button>
            </form>
        }
        .prerender()
    }

    fn list(&self) -> Option<AnyView> {
        let slug = &self.study.settings.slug;
        let line = |release: &StoredRelease| {
            let address = routes::RELEASE_FILE.path(slug, &release.name);
            view! {
                <form method="post" action=address.clone() class="actions">
                    <a class="button primary" href=address.clone()>
                        {release.name.clone()}
                    </a>
                    <span class="muted">{format!("{} MB", release.bytes.div_ceil(1_000_000))}</span>
                    <button
                        class="quiet"
                        data-confirm="Delete this release from the server?"
                        aria-label=format!("Delete {}", release.name)
                    >
                        "Delete"
                    </button>
                </form>
            }
        };
        (!self.stored.is_empty()).then(|| {
            view! {
                <section class="card">
                    <h2>"Releases on this server"</h2>
                    {self.stored.iter().map(line).collect_view()}
                    <p class="hint">
                        "Download yours. They are in no backup, and an erasure, a purge or a deletion removes them all."
                    </p>
                </section>
            }
            .prerender()
        })
    }
}

//! Saved audits: the list with Table 1, and one audit's counts.

mod upload;

use leptos::prelude::*;
use tacit_domain::accounts::Role;
use tacit_domain::audit::SavedAudit;
use tacit_domain::audit::comparison;
use tacit_domain::parse::Slug;
use tacit_domain::report::Table;
use tacit_domain::results::HitCounts;
use tacit_domain::results::export::Table as ExportTable;
use tacit_domain::words::grouped;

pub use self::upload::NewAudit;
use super::frame::{Frame, Section};
use super::results::exports::label_import_form;
use super::results::margin_field;
use crate::components::fields::{Field, checkbox, confirmation};
use crate::components::html::Prerender;
use crate::components::notice::{Notice, refusal};
use crate::components::parts::{Empty, meter, moment};
use crate::components::report::report_table;
use crate::components::shell::Page;
use crate::components::table::{Column, cells, table};
use crate::routes;

/// This comes before an audit's name in the name of the field for its weight in the mix.
pub const WEIGHT_PREFIX: &str = "weight-";

pub struct Audits {
    pub saved: Vec<SavedAudit>,
    /// This is `None` for a reviewer, who may not see it.
    pub comparison: Option<Comparison>,
    /// So is this.
    pub form: Option<NewAudit>,
}

/// The paper's Table 1, with the form that chooses its rows.
pub struct Comparison {
    pub table: Result<Table, String>,
    pub studies: Vec<Slug>,
    /// These are the names and values of the form as it was sent.
    pub choices: Vec<(String, String)>,
    /// This is the same form as an escaped query, for the links to downloads.
    pub query: String,
}

impl Audits {
    pub fn page(self, frame: &Frame) -> Page {
        let row = |saved: &SavedAudit| {
            let labels: HitCounts = saved.labels.iter().copied().sum();
            let route = if frame.may(Role::Researcher) {
                routes::AUDIT
            } else {
                routes::AUDIT_REVIEW
            };
            cells![
                view! { <a href=route.path(&saved.name)>{saved.name.to_string()}</a> },
                grouped(saved.audit.captions()),
                meter("Sampled hits labelled", labels.labelled(), labels.hits()),
                moment(saved.saved_at),
                view! { <a href=routes::AUDIT_REVIEW.path(&saved.name)>"Review"</a> },
            ]
        };
        let body = if self.saved.is_empty() {
            view! {
                <Empty title="No audits yet">
                    <p>
                        "An audit counts the keywords in a caption corpus, and keeps a sample of its hits to review."
                    </p>
                </Empty>
            }
            .prerender()
        } else {
            let columns = [
                Column::text("Audit"),
                Column::number("Captions"),
                Column::text("Sampled hits labelled"),
                Column::text("Saved"),
                Column::text("Hits"),
            ];
            (
                table("Audits", columns, self.saved.iter().map(row)),
                self.comparison
                    .map(|comparison| comparison.view(&self.saved)),
            )
                .prerender()
        };
        frame
            .page(
                Section::Audits,
                "Audits",
                view! {
                    <div class="heading">
                        <h1>"Audits"</h1>
                    </div>
                    {body}
                    {self.form.map(|form| form.view(self.saved.is_empty()))}
                }
                .prerender(),
            )
            .with_staff_islands()
    }
}

impl Comparison {
    fn view(self, saved: &[SavedAudit]) -> AnyView {
        let chosen = |name: &str| {
            self.choices
                .iter()
                .find(|(field, _)| field == name)
                .map_or("", |(_, value)| value)
        };
        let weight = |saved: &SavedAudit| {
            let name = format!("{WEIGHT_PREFIX}{}", saved.name);
            Field::new("", format!("Weight of {}", saved.name))
                .value(chosen(&name))
                .name(name)
                .text()
        };

        let download = |extension: &str| {
            format!(
                "{}?{}",
                routes::AUDITS_FILE.path(format!("audits.{extension}")),
                self.query
            )
        };
        let shown = match self.table {
            Ok(table) => Some(report_table(table, Some(&download))),
            Err(error) => refusal(Some(error)),
        };
        view! {
            {shown}
            <form class="card">
                <p class="muted">
                    "For a mix, give its corpora weights in proportion to how often training draws from each."
                </p>
                <div class="filters">
                    {(saved.len() > 1).then(|| saved.iter().map(weight).collect_view())}
                    {Field::new("study", "Beside the study")
                        .value(chosen("study"))
                        .choice(Some("none"), &self.studies)}
                    {checkbox("paper", "The paper’s figures", !chosen("paper").is_empty())}
                    <button>"Update"</button>
                </div>
            </form>
        }
        .prerender()
    }
}

/// An audit's assisted figures, and the margin that they were made for.
pub struct AssistedTable {
    pub table: Table,
    pub margin: Option<usize>,
}

/// Shows one audit's counts, and the form that deletes it.
pub fn audit(
    frame: &Frame,
    saved: &SavedAudit,
    assisted: AssistedTable,
    error: Option<String>,
) -> Page {
    let SavedAudit { name, audit, .. } = saved;
    let models = frame.has_models.then(|| {
        view! {
            <a class="button" href=routes::AUDIT_MODELS.path(name)>
                "Have a model judge it"
            </a>
        }
    });
    let assisted = (!assisted.table.shown.rows.is_empty()).then(|| {
        view! {
            {report_table(assisted.table, None)}
            <form class="filters">{margin_field(assisted.margin)}<button>"Update"</button></form>
        }
    });
    let [types, keywords, lengths] = audit.tables().map(|table| report_table(table, None));
    let body = view! {
        <div class="heading">
            <h1>{name.to_string()}</h1>
            <div class="actions">
                <a class="button primary" href=routes::AUDIT_REVIEW.path(name)>
                    "Review its sample"
                </a>
                {models}
            </div>
        </div>
        {frame.notice.as_ref().map(Notice::view)}
        {refusal(error)}
        {report_table(comparison::table_of_audit(saved), None)}
        {assisted}
        <div class="grid">
            <div>{types}{lengths}</div>
            <div>{keywords}</div>
        </div>
        <details>
            <summary>"Label its sample in a spreadsheet"</summary>
            <section class="card narrow-column">
                <p>
                    "Download the hits, fill in the label column with true, false or unsure, and import the file."
                </p>
                <p class="actions">
                    <a
                        class="button"
                        href=format!(
                            "{}?blind=true",
                            routes::AUDIT_EXPORT.path(name, ExportTable::Hits),
                        )
                    >
                        "Download hits"
                    </a>
                    <a class="button" href=routes::AUDIT_EXPORT.path(name, ExportTable::Labels)>
                        "Download labels"
                    </a>
                </p>
                {label_import_form(routes::AUDIT_LABELS.path(name))}
            </section>
        </details>
        <details>
            <summary>"Delete this audit"</summary>
            <form method="post" class="card narrow-column">
                {confirmation("confirm", name.as_str())}
                <button class="bad">"Delete the audit and its labels"</button>
            </form>
        </details>
    };
    frame
        .page(Section::Audits, name.as_str(), body.prerender())
        .with_staff_islands()
}

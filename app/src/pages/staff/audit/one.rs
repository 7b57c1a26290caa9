//! One audit's counts, and the forms that label and delete it.

use leptos::prelude::*;
use tacit_domain::audit::{SavedAudit, comparison};
use tacit_domain::import::LabelImport;
use tacit_domain::objects::Omissions;
use tacit_domain::parse::Slug;
use tacit_domain::report::Table;
use tacit_domain::results::HitCounts;
use tacit_domain::results::export::Table as ExportTable;

use crate::components::fields::confirmation;
use crate::components::html::Prerender;
use crate::components::notice::{Notice, refusal};
use crate::components::report::{report_chart, report_table};
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Section};
use crate::pages::staff::results::exports::{label_import_form, label_removal_form};
use crate::pages::staff::results::margin_field;
use crate::routes;

pub struct AuditPage {
    pub saved: SavedAudit,
    pub assisted: Table,
    /// The margin that the assisted figures were made for.
    pub margin: Option<usize>,
    pub label_imports: Vec<LabelImport>,
    pub error: Option<String>,
}

impl AuditPage {
    pub fn page(self, frame: &Frame) -> Page {
        let saved = &self.saved;
        let SavedAudit { name, audit, .. } = saved;
        let models = frame.has_models.then(|| {
            view! {
                <a class="button" href=routes::AUDIT_MODELS.path(name)>
                    "Have a model judge it"
                </a>
            }
        });
        let assisted = (!self.assisted.shown.rows.is_empty()).then(|| {
            view! {
                {report_table(self.assisted, None)}
                <form class="filters">{margin_field(self.margin)}<button>"Update"</button></form>
            }
        });
        let labels: HitCounts = saved.labels.iter().copied().sum();
        let outside_sample = labels
            .outside_sample
            .explanation()
            .map(|text| view! { <p class="notice warn">{text}</p> });
        let [types, keywords, lengths] = audit.tables().map(|table| report_table(table, None));
        let objects = audit
            .objects
            .as_ref()
            .map(|objects| omissions(name, objects));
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
            {frame.jobs_on_audit(saved.id)}
            {refusal(self.error)}
            {outside_sample}
            {report_table(comparison::table_of_audit(saved), None)}
            {assisted}
            {objects}
            <div class="grid">
                <div>{types}{lengths}</div>
                <div>{keywords}</div>
            </div>
            <details>
                <summary>"Label its sample in a spreadsheet"</summary>
                <section class="card narrow-column">
                    <p>
                        "Download the hits, fill in the label column from the top with true, false or unsure, and import the file."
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
                    {label_removal_form(
                        routes::REMOVE_AUDIT_LABELS.path(name),
                        name,
                        &self.label_imports,
                    )}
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
}

fn omissions(name: &Slug, objects: &Omissions) -> AnyView {
    let link = |category: &str| {
        format!(
            "{}?{}",
            routes::AUDIT_OBJECTS.path(name),
            routes::query([("category", category.to_owned())])
        )
    };
    view! {
        <h2>"What its captions leave out"</h2>
        <p>{objects.finding()} " Each row of the chart opens some that leave it out."</p>
        {report_chart(&objects.chart().linked(link), routes::AUDIT_OBJECTS_CHART.path(name))}
        {report_table(objects.size_table(), None)}
        {report_table(objects.counting_table(), None)}
        <details>
            <summary>"Every category, as a table"</summary>
            {report_table(objects.category_table(), None)}
        </details>
    }
    .prerender()
}

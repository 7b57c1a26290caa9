//! Saved audits: the list with Table 1.

mod one;
pub mod texts;
mod upload;

use leptos::prelude::*;
use tacit_domain::accounts::Role;
use tacit_domain::audit::SavedAudit;
use tacit_domain::jobs::JobKind;
use tacit_domain::parse::Slug;
use tacit_domain::report::Table;
use tacit_domain::results::HitCounts;
use tacit_domain::words::grouped;

pub use self::one::AuditPage;
pub use self::upload::NewAudit;
use super::frame::{Frame, Section};
use crate::components::fields::{Field, checkbox};
use crate::components::html::Prerender;
use crate::components::notice::refusal;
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
                self.comparison.map(|comparison| {
                    (
                        comparison.view(&self.saved),
                        texts::choice_of_two(&self.saved),
                    )
                }),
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
                    {frame.jobs_of(&[JobKind::AuditUpload, JobKind::SaveAudit])}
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

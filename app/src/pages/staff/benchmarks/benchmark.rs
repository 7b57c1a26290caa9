//! One benchmark: its models, the paper's Table 4 and Figure 3, and where people disagree with it.

use leptos::prelude::*;
use tacit_domain::audit::SavedAudit;
use tacit_domain::benchmarks::scaling::Target;
use tacit_domain::benchmarks::{BenchmarkResults, ModelAnswers, PeoplesChoices};
use tacit_domain::id::AnswerSetId;
use tacit_domain::limit::TABLE_FILE;
use tacit_domain::report::Table;
use tacit_domain::results::percent;
use tacit_domain::words::plural;

use super::parts::{description_fields, item_card, marked_option, messages};
use crate::components::encoding::encoding_field;
use crate::components::fields::{Field, checkbox, confirmation, hidden_fields, upload_form};
use crate::components::html::Prerender;
use crate::components::paging::Paging;
use crate::components::parts::Empty;
use crate::components::report::{report_scatter, report_table};
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Section};
use crate::routes;

const DISAGREEMENTS_PER_PAGE: usize = 20;

pub struct BenchmarkPage {
    pub results: BenchmarkResults,
    pub audits: Vec<SavedAudit>,
    /// These answers are the base of the comparison. Without any, the first model's are.
    pub base: Option<AnswerSetId>,
    pub target: Target,
    /// This is the page of the disagreements.
    pub page: Option<usize>,
    pub error: Option<String>,
}

impl BenchmarkPage {
    pub fn page(self, frame: &Frame) -> Page {
        let name = &self.results.benchmark.name;
        let facts = format!(
            "{} on {} · chance is {}%",
            plural(self.results.items.len(), "item"),
            plural(self.results.images(), "image"),
            percent(self.results.chance())
        );
        let models = match self.results.base(self.base) {
            Some(base) => (self.comparison(base), self.scaling(base)).prerender(),
            None => view! {
                <Empty title="No model has answered yet">
                    <p>
                        "Run a generative model that has been added. Or download the items, score them elsewhere, and upload the answers below. The download has a script for OpenCLIP models."
                    </p>
                </Empty>
            }
            .prerender(),
        };
        let body = view! {
            <div class="heading">
                <h1>{name.to_string()}</h1>
                <span class="muted">{facts}</span>
                <div class="actions">
                    <a class="button" href=routes::BENCHMARK_RUN.path()>
                        "Run a model"
                    </a>
                    <a class="button" href=routes::BENCHMARK_CONSOLE.path(name)>
                        "Answer items"
                    </a>
                    <a class="button" href=routes::BENCHMARK_FILE.path(name, "items.zip")>
                        "Download the items"
                    </a>
                </div>
            </div>
            {messages(frame, self.error.clone())}
            {models}
            {self.people()}
            {self.upload()}
            <details>
                <summary>"Remove this benchmark"</summary>
                <form method="post" action=routes::BENCHMARK.path(name) class="card narrow-column">
                    {confirmation("confirm", name.as_str())}
                    <button class="bad">"Remove it, with all answers to it"</button>
                </form>
            </details>
        };
        frame
            .page(Section::Benchmarks, name.as_str(), body.prerender())
            .with_staff_islands()
    }

    /// Returns the choices that have been made, for the links that must keep them.
    fn query(&self) -> String {
        let base = self
            .base
            .map(|base| format!("base={base}&"))
            .unwrap_or_default();
        format!("{base}target={}", self.target)
    }

    fn file(&self, name: &str) -> String {
        format!(
            "{}?{}",
            routes::BENCHMARK_FILE.path(&self.results.benchmark.name, name),
            self.query()
        )
    }

    fn table(&self, name: &str, table: Table) -> AnyView {
        report_table(
            table,
            Some(&|extension| self.file(&format!("{name}.{extension}"))),
        )
    }

    fn comparison(&self, base: &ModelAnswers) -> AnyView {
        let results = &self.results;
        let others = results.others_than(base);
        let options = results
            .models
            .iter()
            .map(|answers| (answers.id.to_string(), answers.model.label.clone()));
        let choice = view! {
            <form class="filters" action=routes::BENCHMARK.path(&results.benchmark.name)>
                {Field::new("base", "Base model").value(base.id.to_string()).select(options)}
                {hidden_fields(vec![("target".into(), self.target.to_string())])}
                <button>"Compare"</button>
            </form>
        };
        let link = |answers: &ModelAnswers| {
            view! {
                <a
                    class="button"
                    href=routes::MODEL_ANSWERS.path(&results.benchmark.name, answers.id)
                >
                    {answers.model.label.clone()}
                </a>
            }
        };
        view! {
            {self.table("comparison", results.comparison_table(base, &others, &self.audits))}
            {(!others.is_empty()).then(|| choice.prerender())}
            <h2>"What each model got wrong"</h2>
            <nav class="actions" aria-label="Models">
                {results.models.iter().map(link).collect_view()}
            </nav>
        }
        .prerender()
    }

    fn scaling(&self, base: &ModelAnswers) -> AnyView {
        let scaling = self.results.scaling();
        if let Err(reason) = scaling.require_fit() {
            let text = format!(
                "There is no figure yet: {}. A model’s compute is set on its own page.",
                reason.0.trim_end_matches('.')
            );
            return view! {
                <h2>"Scaling"</h2>
                <p class="muted">{text}</p>
            }
            .prerender();
        }
        view! {
            <h2>"Scaling"</h2>
            {report_scatter(&scaling.chart(), self.file("scaling.svg"))}
            {self.table("scaling", scaling.table(self.target))}
            <form class="filters" action=routes::BENCHMARK.path(&self.results.benchmark.name)>
                {Field::new("target", "Accuracy to reach, %").value(self.target.to_string()).text()}
                {hidden_fields(vec![("base".into(), base.id.to_string())])}
                <button>"Work out the compute"</button>
            </form>
            <details>
                <summary>"The figure’s points"</summary>
                {self.table("points", scaling.points_table())}
            </details>
        }
        .prerender()
    }

    fn people(&self) -> Option<AnyView> {
        let results = &self.results;
        let estimate = results.human_estimate()?.in_words(results.items.len());
        let disagreements = results.disagreements();
        let paging = Paging::new(self.page, DISAGREEMENTS_PER_PAGE, disagreements.len());
        let shown = disagreements
            .iter()
            .skip(paging.rows().start)
            .take(paging.per_page);
        let summary = format!(
            "People were {estimate}. Somebody disagrees with the file on {}.",
            plural(disagreements.len(), "item")
        );
        // It is folded, since whoever has yet to answer these items should not see them by accident.
        let list = view! {
            <details open=self.page.is_some()>
                <summary>"Show those items, with their right answers"</summary>
                <div class="chips">
                    <a href=self.file("disagreements.csv") aria-label="CSV: disagreements">
                        "CSV"
                    </a>
                </div>
                <ul class="items">{shown.map(disagreement).collect_view()}</ul>
                {paging.links(&self.query())}
            </details>
        };
        Some(
            view! {
                <h2>"People"</h2>
                <p>{summary}</p>
                {(!disagreements.is_empty()).then(|| list.prerender())}
            }
            .prerender(),
        )
    }

    fn upload(&self) -> AnyView {
        let audits: Vec<_> = self.audits.iter().map(|audit| audit.name.clone()).collect();
        let fields = [
            Field::new("answers", "Answers file").hint("JSON Lines or a table. A row has item, and one of choice, scores and reply. Places are counted from 0.").required().file(""),
            Field::new("label", "The model’s name in the tables").required().text(),
            description_fields(None, &audits),
            checkbox("replace", "Replace its earlier answers to this benchmark", false),
            encoding_field("answers"),
        ];
        let action = routes::BENCHMARK_ANSWERS.path(&self.results.benchmark.name);
        view! {
            <details open=self.results.models.is_empty()>
                <summary>"Upload a model’s answers"</summary>
                <section class="card narrow-column">
                    {upload_form(action, "Upload", TABLE_FILE, fields.prerender())}
                </section>
            </details>
        }
        .prerender()
    }
}

fn disagreement(answered: &PeoplesChoices<'_>) -> AnyView {
    let item = answered.item;
    let chosen = item
        .options
        .texts()
        .iter()
        .enumerate()
        .filter_map(|(option, text)| {
            let people = answered.people_choosing(option);
            (people > 0 && option != item.gold).then(|| {
                marked_option(
                    "warn",
                    format!("{people} of {} chose", answered.choices.len()),
                    text,
                )
            })
        });
    item_card(item, chosen.collect_view().prerender())
}

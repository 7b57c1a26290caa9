//! All benchmarks: the paper's Table 2, the list, and the upload.

use leptos::prelude::*;
use tacit_domain::accounts::Role;
use tacit_domain::benchmarks::Benchmark;
use tacit_domain::limit::IMAGE_UPLOAD;
use tacit_domain::report::Table;

use super::parts::messages;
use crate::components::encoding::encoding_field;
use crate::components::fields::{Field, checkbox, upload_form};
use crate::components::html::Prerender;
use crate::components::parts::{Empty, meter};
use crate::components::report::report_table;
use crate::components::shell::Page;
use crate::components::table::{Column, cells, table};
use crate::pages::staff::frame::{Frame, Section};
use crate::routes;

pub struct Overview {
    pub listed: Vec<Listed>,
    /// This is `None` for a reviewer, who may not see results.
    pub tables: Option<Tables>,
    pub error: Option<String>,
}

pub struct Listed {
    pub benchmark: Benchmark,
    /// The person who is looking has answered this many of its items.
    pub answered: usize,
}

pub struct Tables {
    pub accuracy: Table,
    pub training: Table,
    pub with_paper: bool,
}

impl Overview {
    pub fn page(self, frame: &Frame) -> Page {
        let is_researcher = frame.may(Role::Researcher);
        let is_empty = self.listed.is_empty();
        let run = (is_researcher && !is_empty).then(|| {
            view! {
                <a class="button" href=routes::BENCHMARK_RUN.path()>
                    "Run a model"
                </a>
            }
        });
        let content = if is_empty {
            view! {
                <Empty title="No benchmarks yet">
                    <p>
                        "A benchmark is a set of images, each with captions to choose from. It shows what a model has failed to learn."
                    </p>
                    <p>
                        "The paper’s four are in its authors’ repository, amitakamath/reporting_bias on GitHub."
                    </p>
                </Empty>
            }
            .prerender()
        } else {
            (
                self.tables.map(Tables::view),
                list(&self.listed, is_researcher),
            )
                .prerender()
        };
        let body = view! {
            <div class="heading">
                <h1>"Benchmarks"</h1>
                <div class="actions">{run}</div>
            </div>
            {messages(frame, self.error)}
            {content}
            {is_researcher.then(|| upload(is_empty))}
        };
        frame
            .page(Section::Benchmarks, "Benchmarks", body.prerender())
            .with_staff_islands()
    }
}

impl Tables {
    fn view(self) -> AnyView {
        let query = if self.with_paper { "?paper=true" } else { "" };
        let download = |name: &'static str| {
            move |extension: &str| {
                routes::BENCHMARKS_FILE.path(format!("{name}.{extension}{query}"))
            }
        };
        let has_training = !self.training.shown.rows.is_empty();
        view! {
            {report_table(self.accuracy, Some(&download("accuracy")))}
            <form class="filters">
                {checkbox("paper", "The paper’s figures", self.with_paper)}
                <button>"Update"</button>
            </form>
            {has_training.then(|| report_table(self.training, Some(&download("training"))))}
        }
        .prerender()
    }
}

fn list(listed: &[Listed], is_researcher: bool) -> AnyView {
    let row = |Listed {
                   benchmark,
                   answered,
               }: &Listed| {
        let name = &benchmark.name;
        let route = if is_researcher {
            routes::BENCHMARK
        } else {
            routes::BENCHMARK_CONSOLE
        };
        cells![
            view! { <a href=route.path(name)>{name.to_string()}</a> },
            benchmark.type_name.to_string(),
            meter(
                "Items that you have answered",
                *answered,
                benchmark.item_count
            ),
            view! { <a href=routes::BENCHMARK_CONSOLE.path(name) aria-label=format!("Answer items of {name}")>"Answer items"</a> },
        ]
    };
    let columns = [
        "Benchmark",
        "Type",
        "Items that you have answered",
        "For the human estimate",
    ]
    .map(Column::text);
    let hint = is_researcher.then(|| {
        view! {
            <p class="muted">
                "Open one to add a model’s answers, compare models, or see the scaling fits."
            </p>
        }
    });
    view! {
        <h2>"Each benchmark"</h2>
        {hint}
        {table("Benchmarks", columns, listed.iter().map(row))}
    }
    .prerender()
}

fn upload(is_open: bool) -> AnyView {
    let fields = [
        Field::new("name", "Name").required().text(),
        Field::new("items", "The items")
            .hint("A JSON list of objects with filename, caption_options and gold_index, or a file of What’sUp, SugarCrepe or MMBench.")
            .required()
            .file(".json,.jsonl,.tsv"),
        Field::new("files", "Their images, as a zip or as files")
            .hint(format!("Up to {IMAGE_UPLOAD} in all."))
            .files(".zip,image/*"),
        Field::new("folder", "Or a whole folder").folder(),
        Field::new("type", "Reasoning type")
            .hint("As audits name it. If you leave it empty, it is taken from the names above.")
            .text(),
        encoding_field("benchmark"),
    ];
    view! {
        <details open=is_open>
            <summary>"Import a benchmark"</summary>
            <section class="card narrow-column">
                {upload_form(
                    routes::BENCHMARKS.path().into(),
                    "Import",
                    IMAGE_UPLOAD,
                    fields.prerender(),
                )}
            </section>
        </details>
    }
    .prerender()
}

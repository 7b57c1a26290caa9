//! One model on one benchmark: its accuracy by right answer, and its answers.

use leptos::prelude::*;
use tacit_domain::benchmarks::{BenchmarkResults, ModelAnswers, Reading};
use tacit_domain::parse::Slug;

use super::parts::{description_fields, messages};
use super::readings::{List, Readings};
use crate::components::fields::confirmation;
use crate::components::html::Prerender;
use crate::components::report::report_table;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Section};
use crate::routes;

pub struct ModelPage {
    pub results: BenchmarkResults,
    pub answers: ModelAnswers,
    pub readings: Vec<Reading>,
    pub audits: Vec<Slug>,
    pub list: List,
    pub page: Option<usize>,
    pub error: Option<String>,
}

impl ModelPage {
    pub fn page(self, frame: &Frame) -> Page {
        let Self {
            results, answers, ..
        } = &self;
        let name = &results.benchmark.name;
        let label = &answers.model.label;
        let accuracy = results
            .score(&answers.model)
            .map(|score| score.accuracy.in_words(results.items.len()));
        let download = |extension: &str| {
            routes::BENCHMARK_FILE.path(name, format!("by-answer.{extension}?base={}", answers.id))
        };
        let every_answer =
            routes::BENCHMARK_FILE.path(name, format!("answers.csv?base={}", answers.id));
        let readings = Readings {
            address: self.address(),
            items: &results.items,
            all: &self.readings,
            list: self.list,
            page: self.page,
        };
        let body = view! {
            <div class="heading">
                <h1>
                    {label.clone()}" on "<a href=routes::BENCHMARK.path(name)>{name.to_string()}</a>
                </h1>
                <span class="muted">{accuracy}</span>
                <div class="actions">
                    <a class="button" href=every_answer>
                        "Download its answers"
                    </a>
                </div>
            </div>
            {messages(frame, self.error.clone())}
            {report_table(results.breakdown_table(answers), Some(&download))}
            {self.forms()}
            {readings.view()}
        };
        frame.page(
            Section::Benchmarks,
            &format!("{label} · {name}"),
            body.prerender(),
        )
    }

    fn address(&self) -> String {
        routes::MODEL_ANSWERS.path(&self.results.benchmark.name, self.answers.id)
    }

    fn forms(&self) -> AnyView {
        view! {
            <details>
                <summary>"The model’s compute, group and training data"</summary>
                <form method="post" action=self.address() class="card narrow-column">
                    {description_fields(Some(&self.answers.model), &self.audits)}
                    <button class="primary" name="action" value="describe">
                        "Save for all benchmarks"
                    </button>
                </form>
            </details>
            <details>
                <summary>"Remove these answers"</summary>
                <form method="post" action=self.address() class="card narrow-column">
                    {confirmation("confirm", self.results.benchmark.name.as_str())}
                    <button class="bad" name="action" value="remove">
                        "Remove the model’s answers to this benchmark"
                    </button>
                </form>
            </details>
        }
        .prerender()
    }
}

//! One model on one benchmark: its accuracy by right answer, and the items that it got wrong.

use leptos::prelude::*;
use tacit_domain::benchmarks::{Answer, BenchmarkResults, ModelAnswers, UnreadableAnswer};
use tacit_domain::parse::Slug;
use tacit_domain::words::{grouped, truncate};

use super::parts::{description_fields, item_card, marked_option, messages};
use crate::components::fields::confirmation;
use crate::components::html::Prerender;
use crate::components::parts::{Paging, badge};
use crate::components::report::report_table;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Section, nav_link};
use crate::routes;

const PER_PAGE: usize = 24;

pub struct ModelPage {
    pub results: BenchmarkResults,
    pub answers: ModelAnswers,
    pub unreadable: Vec<UnreadableAnswer>,
    pub audits: Vec<Slug>,
    /// The list is that of the unreadable answers, and not of the wrong choices.
    pub shows_unreadable: bool,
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
        let body = view! {
            <div class="heading">
                <h1>
                    {label.clone()}" on "<a href=routes::BENCHMARK.path(name)>{name.to_string()}</a>
                </h1>
                <span class="muted">{accuracy}</span>
            </div>
            {messages(frame, self.error.clone())}
            {report_table(results.breakdown_table(answers), Some(&download))}
            {self.forms()}
            {self.mistakes()}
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

    fn mistakes(&self) -> AnyView {
        let wrong = self.results.wrong_answers(&self.answers);
        let total = if self.shows_unreadable {
            self.unreadable.len()
        } else {
            wrong.len()
        };
        let paging = Paging::new(self.page, PER_PAGE, total);
        let rows = paging.rows().start..paging.rows().end.min(total);
        let (cards, query): (Vec<_>, _) = if self.shows_unreadable {
            (
                self.unreadable[rows]
                    .iter()
                    .map(|answer| self.unreadable_card(answer))
                    .collect(),
                "unreadable=true",
            )
        } else {
            (
                wrong[rows]
                    .iter()
                    .map(|answer| self.wrong_card(answer))
                    .collect(),
                "",
            )
        };
        view! {
            <h2 id="mistakes">"What it got wrong"</h2>
            <nav class="tabs" aria-label="Mistakes">
                {nav_link(
                    format!("{}#mistakes", self.address()),
                    format!("Wrong choices ({})", grouped(wrong.len())),
                    !self.shows_unreadable,
                )}
                {nav_link(
                    format!("{}?unreadable=true#mistakes", self.address()),
                    format!(
                        "Unreadable, and counted as wrong ({})",
                        grouped(self.unreadable.len()),
                    ),
                    self.shows_unreadable,
                )}
            </nav>
            <ul class="items">{cards}</ul>
            {paging.links(query)}
        }
        .prerender()
    }

    fn wrong_card(&self, answer: &Answer) -> AnyView {
        let item = &self.results.items[answer.item];
        let chosen = answer
            .choice
            .map(|choice| marked_option("warn", "chosen", &item.options.texts()[choice]));
        item_card(item, chosen.prerender())
    }

    fn unreadable_card(&self, answer: &UnreadableAnswer) -> AnyView {
        let text = match truncate(&answer.text, 2_000) {
            "" => "(no text)".into(),
            start if start.len() < answer.text.len() => format!("{start}…"),
            whole => whole.to_owned(),
        };
        let details = view! {
            <p>{badge("warn", answer.outcome.label())}</p>
            <pre class="raw-reply">{text}</pre>
        };
        item_card(&self.results.items[answer.item], details.prerender())
    }
}

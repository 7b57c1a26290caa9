//! Having a generative model answer benchmarks.

use leptos::prelude::*;
use tacit_domain::benchmarks::Benchmark;
use tacit_domain::models::{Model, Plan};
use tacit_domain::words::plural;

use super::parts::messages;
use crate::components::fields::{Field, checkbox};
use crate::components::html::Prerender;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Section};
use crate::pages::staff::models::{Chosen, model_field, no_model};
use crate::routes;

pub struct RunPage {
    pub models: Vec<Model>,
    pub benchmarks: Vec<Benchmark>,
    /// The form has been filled in, and waits to be confirmed.
    pub plan: Option<Plan>,
    pub chosen: Chosen,
    pub error: Option<String>,
}

impl RunPage {
    pub fn page(self, frame: &Frame) -> Page {
        let form = match &self.plan {
            Some(plan) => self
                .chosen
                .confirmation(plan, routes::BENCHMARK_RUN.path().into()),
            None if self.models.is_empty() => no_model(),
            None => self.form(),
        };
        let body = view! {
            <div class="heading">
                <h1>"Run a model on "<a href=routes::BENCHMARKS.path()>"benchmarks"</a></h1>
            </div>
            {messages(frame, self.error)}
            {form}
        };
        frame.page(Section::Benchmarks, "Run a model", body.prerender())
    }

    fn form(&self) -> AnyView {
        let benchmark = |benchmark: &Benchmark| {
            view! {
                <label class="check">
                    <input
                        type="checkbox"
                        name="benchmark"
                        value=benchmark.name.to_string()
                        checked=self.chosen.has_ticked("benchmark", benchmark.name.as_str())
                    />
                    {format!("{} ({})", benchmark.name, plural(benchmark.item_count, "item"))}
                </label>
            }
        };
        let limit = Field::new("limit", "Only a random sample of each").value(self.chosen.value("limit").unwrap_or_default()).hint(
            "A number of items, for a trial. The run is then marked as partial, and can be completed later.",
        );
        view! {
            <form class="card narrow-column">
                <p>
                    "The model gets each photo with its options shuffled and lettered, or is asked for a number if they differ only by a count."
                </p>
                {model_field(
                    &self.models,
                    "model".into(),
                    self.chosen.value("model").unwrap_or_default(),
                )}
                <fieldset>
                    <legend>"Benchmarks"</legend>
                    {self.benchmarks.iter().map(benchmark).collect_view()}
                </fieldset>
                {limit.text()}
                {checkbox(
                    "retry",
                    "Also ask again where a reply was cut off, empty or refused",
                    self.chosen.value("retry").is_some(),
                )}
                <button class="primary">"Plan the run"</button>
            </form>
        }
        .prerender()
    }
}

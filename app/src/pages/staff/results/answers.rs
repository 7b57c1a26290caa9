//! The results of a study whose workers answer a benchmark.

use leptos::prelude::*;
use tacit_domain::study::Study;
use tacit_domain::tasks::benchmark::results::AnswerResults;

use crate::components::html::Prerender;
use crate::components::report::report_table;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};
use crate::routes;

pub fn page(frame: &Frame, study: &Study, results: &AnswerResults) -> Page {
    let paragraphs = (results.questions.iter()).map(|text| view! { <p>{text.clone()}</p> });
    let questions = (!results.questions.is_empty()).then(|| {
        view! {
            <h2>"What workers were asked besides"</h2>
            {paragraphs.collect_view()}
        }
    });
    let body = view! {
        <section class="card next-step">
            <p class="lead">{results.finding()}</p>
            <a class="button" href=routes::BENCHMARK.path(&results.benchmark)>
                "Compare with models"
            </a>
        </section>
        {results.accuracy.map(|_| report_table(results.table(), None))}
        {questions}
    };
    frame.study_page(study, Tab::Results, body.prerender())
}

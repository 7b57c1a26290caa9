//! Pieces that several benchmark pages share.

use leptos::prelude::*;
use tacit_domain::benchmarks::{Item, ScoredModel};
use tacit_domain::jobs::JobKind;
use tacit_domain::parse::Slug;

use crate::components::fields::Field;
use crate::components::html::Prerender;
use crate::components::notice::{Notice, refusal};
use crate::components::parts::badge;
use crate::pages::staff::Frame;
use crate::routes;

/// Renders what the last action did or why it was refused, and the jobs on benchmarks.
pub fn messages(frame: &Frame, error: Option<String>) -> AnyView {
    let jobs = frame.jobs_of(&[
        JobKind::ImportBenchmark,
        JobKind::RemoveBenchmark,
        JobKind::AnswerWithModel,
    ]);
    (
        frame.notice.as_ref().map(Notice::view),
        refusal(error),
        jobs,
    )
        .prerender()
}

/// Renders an item for a `<ul class="items">`: its photo, its right answer, and `details`.
pub fn item_card(item: &Item, details: AnyView) -> AnyView {
    let digest = &item.photo.digest;
    let question = item
        .options
        .question()
        .map(|text| view! { <p dir="auto">{text.to_owned()}</p> });
    view! {
        <li>
            <a href=routes::PHOTO.path(digest)>
                <img
                    src=routes::THUMBNAIL.path(digest)
                    alt=format!("The photo of item {}", item.position)
                    loading="lazy"
                />
            </a>
            <div>
                <p class="hint">{format!("Item {} · {}", item.position, item.image)}</p>
                {question}
                {marked_option("good", "in the file", &item.options.texts()[item.gold])}
                {details}
            </div>
        </li>
    }
    .prerender()
}

pub fn marked_option(tone: &'static str, mark: impl ToString, text: &str) -> AnyView {
    view! { <p>{badge(tone, mark)}" "<bdi>{text.to_owned()}</bdi></p> }.prerender()
}

/// Renders the fields that describe a model, filled in if it is stored.
pub fn description_fields(model: Option<&ScoredModel>, audits: &[Slug]) -> AnyView {
    let stored =
        |text: fn(&ScoredModel) -> Option<String>| model.and_then(text).unwrap_or_default();
    let compute = Field::new("compute", "Training compute, GMACs")
        .value(stored(|model| Some(model.compute?.to_string())))
        .hint("Such as 1.8e10. Models that have one enter the scaling fits.");
    let group = Field::new("group", "Group")
        .value(stored(|model| model.group.clone()))
        .hint("Each group gets a fit of its own, such as the models of one training set.");
    let trained_on = Field::new("trained_on", "Audit of its training data")
        .value(stored(|model| Some(model.trained_on.as_ref()?.to_string())));
    (
        compute.text(),
        group.text(),
        trained_on.choice(Some("none"), audits),
    )
        .prerender()
}

//! Making a draft, from a preset, another study, a benchmark or a file.

use leptos::prelude::*;
use strum::VariantArray;
use tacit_domain::images::ImageSet;
use tacit_domain::parse::Slug;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::study::{Setting, StudyPreset};

use super::settings::{file_form, image_set_field, recruitment_field};
use crate::components::fields::Field;
use crate::components::html::Prerender;
use crate::components::keyed_form::KeyedForm;
use crate::components::notice::refusal;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Section, nav_link};
use crate::routes;

/// Before a study's short name in the `start` field.
pub const COPY_OF: &str = "copy-of-";

/// Before a benchmark's name in the `start` field.
pub const ANSWERS_TO: &str = "answers-to-";

/// Stands in the `excluded` field for turning nobody away. No short name can be like it.
pub const NO_STUDY: &str = "-";

pub struct NewStudy {
    /// A preset's name, `nothing`, [`COPY_OF`] a study, or [`ANSWERS_TO`] a benchmark.
    pub start: String,
    pub form: KeyedForm<Setting>,
    pub sets: Vec<ImageSet>,
    pub studies: Vec<Slug>,
    pub benchmarks: Vec<Slug>,
    pub error: Option<String>,
}

impl NewStudy {
    pub fn page(self, frame: &Frame) -> Page {
        let Self {
            start,
            form,
            sets,
            studies,
            benchmarks,
            error,
        } = self;
        let presets = [
            (
                StudyPreset::Paper.into(),
                "The paper’s study: four instruction sets",
            ),
            (
                StudyPreset::Length.into(),
                "The paper’s length experiment: 50 images, 50 words",
            ),
            ("nothing", "My own instructions, which I will add"),
        ];
        let presets = presets.map(|(value, text)| (value.to_owned(), text.to_owned()));
        let copies = studies
            .iter()
            .map(|slug| (format!("{COPY_OF}{slug}"), format!("A copy of {slug}")));
        let answers = (benchmarks.iter()).map(|name| {
            (
                format!("{ANSWERS_TO}{name}"),
                format!("Workers answer the benchmark {name}"),
            )
        });
        let presets = presets.into_iter().filter(|_| !sets.is_empty());

        let in_place_of_the_files = in_place_of_the_files(&sets, &studies);
        let from_scratch = if sets.is_empty() && benchmarks.is_empty() {
            view! {
                <section class="card">
                    <h2>"First, some photos"</h2>
                    <p>"A study draws on an image set, and there is none yet."</p>
                    <a class="button primary" href=routes::IMAGE_SETS.path()>
                        "Upload photos"
                    </a>
                </section>
            }
            .prerender()
        } else {
            view! {
                <form method="post" action=routes::NEW_STUDY.path() class="card">
                    {Field::new("start", "Start from")
                        .value(start)
                        .select(presets.chain(answers).chain(copies))}
                    {form.field(Setting::Slug).required().text()}
                    {form.field(Setting::Title).required().text()}
                    {(!sets.is_empty())
                        .then(|| {
                            view! { <div class="image-set">{image_set_field(&form, &sets)}</div> }
                        })}
                    {recruitment_field(
                        &form,
                        Recruitment::VARIANTS,
                        "You can change this until the first worker comes.",
                    )}
                    <button class="primary">"Create draft"</button>
                </form>
            }
            .prerender()
        };
        let body = view! {
            <div class="heading">
                <h1>"New study"</h1>
            </div>
            {ways_to_start(false)}
            {refusal(error)}
            <div class="with-aside">
                <div>{from_scratch}</div>
                <div>
                    <section class="card">
                        <h2>"Or from a study file"</h2>
                        {file_form(
                            routes::NEW_STUDY_FILE.path().into(),
                            "Create from file",
                            in_place_of_the_files,
                        )}
                    </section>
                </div>
            </div>
        };
        frame
            .page(Section::Studies, "New study", body)
            .with_staff_islands()
    }
}

/// Renders the links between the simple form and this one.
pub(super) fn ways_to_start(is_simple: bool) -> AnyView {
    let page = routes::NEW_STUDY.path();
    view! {
        <nav class="tabs" aria-label="Ways to start">
            {nav_link(page.into(), "My own instructions", is_simple)}
            {nav_link(
                format!("{page}?start={}", StudyPreset::Paper),
                "The paper’s study, a copy or a file",
                !is_simple,
            )}
        </nav>
    }
    .prerender()
}

/// A file from another install may name an image set or a study that this one lacks.
fn in_place_of_the_files(sets: &[ImageSet], studies: &[Slug]) -> AnyView {
    const UNCHANGED: &str = "As the file says";
    let set = Field::new("image_set", "Photos to use").id("file-image-set".into());
    let others = studies
        .iter()
        .map(|slug| (slug.to_string(), slug.to_string()));
    let excluded = [
        (String::new(), UNCHANGED.into()),
        (NO_STUDY.into(), "No study".into()),
    ]
    .into_iter()
    .chain(others);
    view! {
        <details>
            <summary>"Choose another image set or excluded study"</summary>
            {set.choice(Some(UNCHANGED), sets.iter().map(|set| &set.name))}
            {Field::new("excluded", "Turn away participants of").select(excluded)}
        </details>
    }
    .prerender()
}

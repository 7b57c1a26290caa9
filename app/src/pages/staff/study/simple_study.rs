//! The one form that makes a study from photos, instructions and people.

use leptos::prelude::*;
use tacit_domain::images::ImageSet;
use tacit_domain::limit::IMAGE_UPLOAD;
use tacit_domain::recruitment::Recruitment;
use tacit_domain::study::ConditionSpec;
use tacit_domain::study::simple::LETTERS;
use tacit_domain::words::plural;

use super::new_study::ways_to_start;
use crate::components::fields::{Field, checkbox, upload_form};
use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Section};
use crate::routes;

pub struct SimpleStudyPage<'a> {
    /// Gives what was typed into the field with this name.
    pub typed: &'a dyn Fn(&str) -> String,
    pub sets: Vec<ImageSet>,
    pub error: Option<String>,
}

/// Names the field for the instructions with this letter.
pub fn instructions_field(letter: &str) -> String {
    format!("instructions-{}", letter.to_lowercase())
}

impl SimpleStudyPage<'_> {
    pub fn page(self, frame: &Frame) -> Page {
        let fields = view! {
            <div class="card steps-in-order">
                <section>
                    <h2>"Photos"</h2>
                    {self.photos()}
                </section>
                <section>
                    <h2>"Instructions"</h2>
                    {self.instructions()}
                </section>
                <section>
                    <h2>"People"</h2>
                    {self.people()}
                </section>
            </div>
            {self.more()}
        };
        let form = upload_form(
            routes::NEW_SIMPLE_STUDY.path().into(),
            "Make the study",
            IMAGE_UPLOAD,
            fields.prerender(),
        );
        let body = view! {
            <div class="heading">
                <h1>"New study"</h1>
            </div>
            {ways_to_start(true)}
            {refusal(self.error.clone())}
            <div class="simple-study">{form}</div>
        };
        frame
            .page(Section::Studies, "New study", body)
            .with_staff_islands()
    }

    fn field(&self, name: &'static str, label: &'static str) -> Field {
        Field::new(name, label).value((self.typed)(name))
    }

    fn photos(&self) -> AnyView {
        let option = |set: &ImageSet| {
            (
                set.name.to_string(),
                format!("{} ({})", set.name, plural(set.images, "photo")),
            )
        };
        let sets = (!self.sets.is_empty()).then(|| {
            let new = [(String::new(), "New ones".to_owned())].into_iter();
            self.field("image_set", "Photos to use")
                .select(new.chain(self.sets.iter().map(option)))
        });
        let files = Field::new("files", "Drop the photos here, or choose them")
            .hint("Any number of photos, or a zip of them.");
        view! {
            {self
                .field("name", "Name of the study")
                .hint("For your own list, and part of the link.")
                .required()
                .text()}
            {sets}
            <div class="drop">{files.files(".zip,image/*")}</div>
        }
        .prerender()
    }

    fn box_for(&self, letter: &str) -> Field {
        let name = instructions_field(letter);
        Field::new("instructions", format!("Instructions {letter}"))
            .value((self.typed)(&name))
            .name(name)
    }

    fn instructions(&self) -> AnyView {
        let first = format!(
            "What to write about each photo. A caption needs at least {} words.",
            ConditionSpec::USUAL_MIN_WORDS
        );
        let second = "Only if you want to compare two. Each person gets one of them, and both get every photo.";
        (
            self.box_for(LETTERS[0]).hint(first).required().area(4),
            self.box_for(LETTERS[1]).hint(second).area(4),
        )
            .prerender()
    }

    fn people(&self) -> AnyView {
        let ways = [
            Recruitment::Invited,
            Recruitment::Open,
            Recruitment::Prolific,
        ];
        let options = ways.map(|way| (way.to_string(), way.label().to_owned()));
        let names = self
            .field("names", "Their names")
            .hint("One on each line. Each gets a link of their own.");
        let count = self
            .field("people", "How many people")
            .hint("Tacit shares the photos out among them.");
        view! {
            {self.field("recruitment", "Who takes part").select(options)}
            <div class="if-invited">{names.area(7)}</div>
            <div class="unless-invited">{count.input("number", "off")}</div>
        }
        .prerender()
    }

    fn more(&self) -> AnyView {
        let rate = self
            .field("hourly_rate", "Pay for an hour")
            .hint("If empty, the study is unpaid. On Prolific it then pays 15.");
        let further = LETTERS[2..]
            .iter()
            .map(|letter| self.box_for(letter).area(3));
        view! {
            <details>
                <summary>"Keywords, pay, your contact and more instructions"</summary>
                <div class="card">
                    {checkbox(
                        "keywords",
                        "Look for the paper’s keywords: position, counting, negation and time",
                        !(self.typed)("keywords").is_empty(),
                    )}
                    <div class="fields">
                        {rate.text()}
                        {self
                            .field("currency", "Currency")
                            .hint("Such as EUR. Without it, USD.")
                            .text()}
                        {self
                            .field("contact", "Your name and email address")
                            .hint("People see it before they agree.")
                            .text()} {further.collect_view()}
                    </div>
                </div>
            </details>
        }
        .prerender()
    }
}

//! The page on which a researcher translates or rewords what a study's workers read.

use leptos::prelude::*;
use tacit_domain::study::{Key, Kind, Study};
use tacit_domain::wording::Phrase;

use crate::components::html::Prerender;
use crate::components::keyed_form::KeyedForm;
use crate::components::notice::refusal;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};

pub struct WordingPage {
    pub study: Study,
    /// The study's workers can come to see these.
    pub phrases: Vec<Phrase>,
    pub form: KeyedForm<Phrase>,
    pub error: Option<String>,
}

impl WordingPage {
    pub fn page(self, frame: &Frame) -> Page {
        let section = |phrases: &[Phrase]| {
            view! {
                <section class="card wording">
                    <h2>{phrases[0].section().to_string()}</h2>
                    {phrases.iter().map(|&phrase| self.control(phrase)).collect_view()}
                </section>
            }
        };
        let sections = self
            .phrases
            .chunk_by(|a, b| a.section() == b.section())
            .map(section);
        let body = view! {
            {refusal(self.error.clone())}
            <h2>"What workers read"</h2>
            <p class="muted">
                "A text that you type takes the place of the English one. Keep the words in {braces} as they are. The title, your own consent text and the instructions are in Settings and Instructions."
            </p>
            <form method="post">
                {sections.collect_view()} {self.form.original_fields()} <div class="save-bar">
                    <button class="primary">"Save wording"</button>
                </div>
            </form>
        };
        frame.study_page(&self.study, Tab::Wording, body.prerender())
    }

    fn control(&self, phrase: Phrase) -> AnyView {
        let english = self.study.settings.english(phrase);
        // The browser would guess wrongly for a text that starts with a placeholder.
        let is_right_to_left = self.study.settings.language.is_right_to_left();
        let field = self
            .form
            .field(phrase)
            .label(english)
            .hint(phrase.name())
            .right_to_left(is_right_to_left);
        // A box for one line would drop the line ends of a text that came from a file.
        if phrase.kind() == Kind::Markdown || self.form.text(phrase).contains('\n') {
            field.area(5)
        } else {
            field.text()
        }
    }
}

//! The form that audits an uploaded file.

use leptos::prelude::*;
use tacit_domain::audit::SAMPLE_SIZE;
use tacit_domain::limit::CORPUS_UPLOAD;
use tacit_domain::parse::Slug;

use crate::components::encoding::encoding_field;
use crate::components::fields::{Field, upload_form};
use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::routes;

#[derive(Default)]
pub struct NewAudit {
    pub name: String,
    pub column: String,
    pub image_sets: Vec<Slug>,
    pub error: Option<String>,
}

impl NewAudit {
    pub(super) fn view(self, is_first: bool) -> AnyView {
        let is_open = is_first || self.error.is_some();
        let file_hint = format!(
            "Lines of text, CSV, JSON or Parquet, up to {CORPUS_UPLOAD}. For more, use the command tacit audit."
        );
        let fields = view! {
            {Field::new("name", "Name")
                .value(self.name)
                .hint("Such as coco-val.")
                .required()
                .text()}
            {Field::new("corpus", "File of captions").hint(file_hint).required().file("")}
            {Field::new("image_set", "Image set with its photos")
                .hint("Reviewers then see each hit’s photo.")
                .choice(Some("none"), &self.image_sets)}
            <details open=!self.column.is_empty()>
                <summary>"Column, keywords and sample size"</summary>
                {Field::new("column", "Column or path of the captions")
                    .value(self.column.clone())
                    .hint("Such as regions[].phrase. It is needed only if Tacit cannot tell.")
                    .text()}
                {Field::new("lexicon", "File of keywords")
                    .hint(
                        "A study file, or its types alone. Without one, the keywords are the paper’s.",
                    )
                    .file("")}
                {Field::new("sample", "Hits to sample for each type")
                    .value(SAMPLE_SIZE.to_string())
                    .text()}
            </details>
            <details>
                <summary>"What its captions leave out"</summary>
                {Field::new("objects", "COCO instances file")
                    .hint("It says which objects each photo shows.")
                    .file(".json")}
                {Field::new("names", "File of names")
                    .hint(
                        "A category on each line, with its other names after commas. Tacit has English ones for COCO’s.",
                    )
                    .file("")}
            </details>
            {encoding_field("corpus")}
        };
        view! {
            <details open=is_open>
                <summary>"Audit a file"</summary>
                <section class="card narrow-column">
                    {refusal(self.error)}
                    {upload_form(
                        routes::AUDITS.path().into(),
                        "Start the audit",
                        CORPUS_UPLOAD,
                        fields.prerender(),
                    )}
                </section>
            </details>
        }
        .prerender()
    }
}

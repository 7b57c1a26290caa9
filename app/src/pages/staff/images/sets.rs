//! The list of image sets, and the upload.

use leptos::prelude::*;
use tacit_domain::images::{Digest, ImageSet};
use tacit_domain::limit::IMAGE_UPLOAD;
use tacit_domain::words::plural;

use crate::components::encoding::encoding_field;
use crate::components::fields::{Field, upload_form};
use crate::components::html::Prerender;
use crate::components::notice::refusal;
use crate::components::parts::photo_strip;
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Section};
use crate::routes;

pub const PHOTOS_OF_EACH: usize = 4;

pub struct ListedSet {
    pub set: ImageSet,
    pub photos: Vec<Digest>,
}

/// The text fields of the upload.
#[derive(Clone, Debug, Default)]
pub struct UploadFields {
    pub set: String,
    pub licences: String,
    pub sample: String,
    pub seed: String,
}

pub fn page(frame: &Frame, sets: &[ListedSet], typed: UploadFields, error: Option<String>) -> Page {
    let card = |ListedSet { set, photos }: &ListedSet| {
        view! {
            <li class="card">
                {photo_strip(photos)} <div class="heading">
                    <h2>
                        <a href=routes::IMAGE_SET.path(&set.name)>{set.name.to_string()}</a>
                    </h2>
                    <span class="muted">{plural(set.images, "image")}</span>
                </div>
            </li>
        }
    };
    let list = (!sets.is_empty())
        .then(|| view! { <ul class="covers">{sets.iter().map(card).collect_view()}</ul> });
    let body = view! {
        <div class="heading">
            <h1>"Images"</h1>
        </div>
        {refusal(error)}
        <div class=(!sets.is_empty())
            .then_some(
                "with-aside",
            )>
            {list} <section class="card narrow-column">
                <h2>"Upload photos"</h2>
                {upload(typed)}
                <p class="hint">
                    "To download photos from COCO, or to import a very large folder, run "
                    <code>"tacit images import"</code>" on the server."
                </p>
            </section>
        </div>
    };
    frame
        .page(Section::Images, "Images", body)
        .with_staff_islands()
}

fn upload(typed: UploadFields) -> AnyView {
    let set = Field::new("set", "Image set").value(typed.set).required();
    let files = Field::new("files", "A zip, or photos");
    let has_options = [&typed.licences, &typed.sample]
        .iter()
        .any(|text| !text.is_empty());
    let fields = view! {
        {set.hint("A new name, or that of a set to add to.").text()}
        {files
            .hint(format!("JPEG, PNG, WebP, GIF, TIFF or BMP, up to {IMAGE_UPLOAD} in all."))
            .files(".zip,image/*")}
        {Field::new("folder", "Or a whole folder").folder()}
        <details open=has_options>
            <summary>"Take only some of them"</summary>
            {Field::new("list", "List of file names")
                .hint("One on each line, or a table or JSON. The set keeps this order.")
                .file("")}
            {Field::new("annotations", "COCO annotation file")
                .hint("Takes the images that it names, with their licences and sources.")
                .file(".json")}
            {Field::new("licences", "Licences")
                .value(typed.licences)
                .hint("Ids or names from the annotation file, with commas between.")
                .text()}
            <div class="pair">
                {Field::new("sample", "Random sample of").value(typed.sample).text()}
                {Field::new("seed", "Seed")
                    .value(typed.seed)
                    .hint("The same seed draws the same sample.")
                    .text()}
            </div>
        </details>
        {encoding_field("images")}
    };
    upload_form(
        routes::IMAGE_SETS.path().into(),
        "Upload",
        IMAGE_UPLOAD,
        fields.prerender(),
    )
}

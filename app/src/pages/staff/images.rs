//! Image sets: the list, the upload, and one set's thumbnails.

use leptos::prelude::*;
use tacit_domain::images::{Image, ImageSet, ImportProgress};
use tacit_domain::jobs::{JobKind, JobStatus};
use tacit_domain::limit::IMAGE_UPLOAD;
use tacit_domain::parse::Slug;
use tacit_domain::words::{grouped, plural};

use super::frame::{Frame, Section};
use crate::components::encoding::encoding_field;
use crate::components::fields::{Field, confirmation, upload_form};
use crate::components::html::Prerender;
use crate::components::notice::{refusal, sentence};
use crate::components::parts::Paging;
use crate::components::shell::Page;
use crate::components::table::{Column, cells, table};
use crate::islands::live::{LIVE, Refresh};
use crate::routes;

/// The text fields of the upload.
#[derive(Clone, Debug, Default)]
pub struct UploadFields {
    pub set: String,
    pub licences: String,
    pub sample: String,
    pub seed: String,
}

pub fn sets(
    frame: &Frame,
    sets: Vec<ImageSet>,
    typed: UploadFields,
    error: Option<String>,
) -> Page {
    let row = |set: ImageSet| {
        cells![
            view! { <a href=routes::IMAGE_SET.path(&set.name)>{set.name.to_string()}</a> },
            grouped(set.images)
        ]
    };
    let list = (!sets.is_empty()).then(|| {
        table(
            "Image sets",
            [Column::text("Set"), Column::number("Images")],
            sets.into_iter().map(row),
        )
    });
    let body = view! {
        <div class="heading">
            <h1>"Images"</h1>
        </div>
        {refusal(error)}
        <div class="grid">
            <section class="card">
                <h2>"Upload photos"</h2>
                {upload(typed)}
            </section>
            <div>
                {list}
                <p class="muted">
                    "To download photos from COCO, or to import a very large folder, run "
                    <code>"tacit images import"</code>" on the server."
                </p>
            </div>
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

pub struct SetPage {
    pub name: Slug,
    pub images: Vec<Image>,
    pub paging: Paging,
    pub import: Option<ImportProgress>,
    pub error: Option<String>,
}

impl SetPage {
    pub fn page(self, frame: &Frame) -> Page {
        let Self {
            name,
            images,
            paging,
            import,
            error,
        } = self;
        let is_importing = import.as_ref().is_some_and(|import| !import.has_ended);
        let url = format!("{}?page={}", routes::IMAGE_SET.path(&name), paging.page);
        let is_shown = |job: &&JobStatus| {
            is_importing
                && job.is_running()
                && job.kind == JobKind::ImportImages
                && job.subject == name.as_str()
        };
        let running = frame
            .jobs
            .statuses
            .iter()
            .filter(is_shown)
            .map(|job| frame.jobs.view(job, Some(url.clone())));
        let running: Vec<_> = running.collect();
        let new_study = (paging.total > 0 && !is_importing).then(|| {
            let href = format!("{}?image_set={name}", routes::NEW_STUDY.path());
            view! {
                <a class="button primary" href=href>
                    "New study with these"
                </a>
            }
        });
        let body = view! {
            <div id=LIVE data-refresh=is_importing>
                <div class="heading">
                    <h1>{name.to_string()}</h1>
                    <span class="muted">{plural(paging.total, "image")}</span>
                    <div class="actions">
                        <a class="button" href=routes::upload_to(&name)>
                            "Add photos"
                        </a>
                        {new_study}
                    </div>
                </div>
                {refusal(error)}
                {running}
                {import.filter(|_| paging.page == 1).map(|import| last_import(&import))}
                <ul class="thumbnails">{images.into_iter().map(thumbnail).collect_view()}</ul>
                {paging.links("")}
            </div>
            <details>
                <summary>"Delete this set"</summary>
                <form
                    method="post"
                    action=routes::DELETE_IMAGE_SET.path(&name)
                    class="card narrow-column"
                >
                    {confirmation("confirm", name.as_str())}
                    <button class="bad">"Delete the set"</button>
                </form>
            </details>
            <Refresh url seconds=1 />
        };
        frame
            .page(Section::Images, name.as_str(), body)
            .with_staff_islands()
    }
}

fn last_import(import: &ImportProgress) -> AnyView {
    let counts = if import.has_ended {
        "Last import"
    } else {
        "So far"
    };
    let failure = import
        .failure
        .as_deref()
        .map(|text| view! { <p class="error">{sentence(text)}</p> });
    let named = import.skipped_files.lines().count();
    let skipped = (named > 0).then(|| {
        let first = if named < import.skipped {
            format!("The first {named} skipped")
        } else {
            "Skipped".into()
        };
        view! {
            <details open=named <= 10>
                <summary>{first}" files"</summary>
                <pre>{import.skipped_files.clone()}</pre>
            </details>
        }
    });
    view! {
        <section class="card">
            <p>{format!("{counts}: {import}.")}</p>
            {failure}
            {skipped}
        </section>
    }
    .prerender()
}

fn thumbnail(
    Image {
        name,
        photo,
        licence,
        source,
        ..
    }: Image,
) -> AnyView {
    let credit = [licence, source]
        .into_iter()
        .flatten()
        .map(|text| view! { <small title=text.clone()>{text.clone()}</small> });
    view! {
        <li>
            <a href=routes::PHOTO.path(&photo.digest) title=name.clone()>
                <img src=routes::THUMBNAIL.path(&photo.digest) alt="" loading="lazy" />
                <span>{name.clone()}</span>
            </a>
            {credit.collect_view()}
        </li>
    }
    .prerender()
}

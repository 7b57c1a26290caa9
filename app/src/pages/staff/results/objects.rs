//! What a study's captions leave out, and the photos behind each bar.

use leptos::prelude::*;
use tacit_domain::objects::{Outline, OutlinedCaption, OutlinedPhoto};
use tacit_domain::results::Results;
use tacit_domain::results::charts::ChartName;
use tacit_domain::results::tables::TableName;
use tacit_domain::results::texts::ObjectResults;
use tacit_domain::study::Study;
use tacit_domain::words::{plural, truncate};

use crate::components::html::Prerender;
use crate::components::paging::Paging;
use crate::components::parts::{Empty, badge};
use crate::components::report::{report_chart, report_table};
use crate::components::shell::Page;
use crate::pages::staff::frame::{Frame, Tab};
use crate::routes;

/// `query` holds the reader's choices, already escaped.
pub fn page(frame: &Frame, study: &Study, results: &Results, query: &str) -> Page {
    let slug = &study.settings.slug;
    if results.objects.is_empty() {
        let set = routes::IMAGE_SET.path(&study.settings.source);
        let empty = view! {
            <Empty title="No objects yet">
                <p>
                    "This page needs captions of photos whose objects are known. "
                    <a href=set>"Give the image set a COCO instances file"</a>
                    ", or have a model list them."
                </p>
            </Empty>
        };
        return frame.study_page(study, Tab::Objects, empty.prerender());
    }
    let download = |name: &str, extension: &str| {
        format!(
            "{}?{query}",
            routes::RESULT_FILE.path(slug, format!("{name}.{extension}"))
        )
    };
    let table = |name: TableName| {
        let table = results.table(name);
        (!table.shown.rows.is_empty())
            .then(|| report_table(table, Some(&|extension| download(name.into(), extension))))
    };
    let of_source = |source: &ObjectResults| {
        let name = if source.is_by_model() {
            ChartName::OmissionsByModel
        } else {
            ChartName::Omissions
        };
        let link = |category: &str| {
            let own = routes::query([
                ("category", category.to_owned()),
                ("by_model", source.is_by_model().to_string()),
            ]);
            format!("{}?{own}&{query}", routes::OBJECTS.path(slug))
        };
        view! {
            <section
                class="finding of-objects"
                aria-label=format!("Objects that are {}", source.source())
            >
                <div>
                    <p class="lead">{results.omissions_finding(source)}</p>
                    {results.omissions_and_length(source).map(|text| view! { <p>{text}</p> })}
                    <p class="muted">"Each row of the chart opens its photos."</p>
                </div>
            </section>
            {report_chart(&results.chart(name).linked(link), download(name.into(), "svg"))}
        }
    };
    let folded = |title: &'static str, name| {
        table(name).map(|table| {
            view! {
                <details class="more-results">
                    <summary>{title}</summary>
                    {table}
                </details>
            }
        })
    };
    let body = view! {
        <div class="results">
            {results.objects.iter().map(of_source).collect_view()} {table(TableName::Omissions)}
            {table(TableName::OmissionsCompared)}
            {folded("Counting, by the number of boxes", TableName::Counting)}
            {folded("Every category, as a table", TableName::OmissionsByCategory)}
        </div>
    };
    frame.study_page(study, Tab::Objects, body.prerender())
}

pub struct CategoryPage {
    pub study: Study,
    pub category: String,
    pub by_model: bool,
    pub photos: Vec<OutlinedPhoto>,
    pub paging: Paging,
    /// This page's query without its number.
    pub query: String,
}

impl CategoryPage {
    pub fn page(self, frame: &Frame) -> Page {
        let slug = &self.study.settings.slug;
        let explanation = if self.by_model {
            "A model listed it, so there are no boxes, and it may not be there."
        } else {
            "Its boxes are outlined where a caption leaves it out."
        };
        let link = |photo: &OutlinedPhoto| Some(routes::PHOTO_CAPTIONS.path(slug, photo.image?));
        let body = view! {
            <div class="heading">
                <h2>
                    {format!(
                        "“{}” is in {}",
                        self.category,
                        plural(self.paging.total, "photo"),
                    )}
                </h2>
                <a href=routes::OBJECTS.path(slug)>"Back to the chart"</a>
            </div>
            <p class="muted">
                {explanation} " The photos whose captions leave it out most come first."
            </p>
            <ul class="outlined-photos">
                {self.photos.iter().map(|photo| outlined(frame, photo, link(photo))).collect_view()}
            </ul>
            {self.paging.links(&self.query)}
        };
        frame.study_page(&self.study, Tab::Objects, body.prerender())
    }
}

/// Renders a photo with its boxes and its first captions, as an item of a `<ul class="outlined-photos">`.
pub fn outlined(frame: &Frame, photo: &OutlinedPhoto, link: Option<String>) -> AnyView {
    const CAPTIONS_SHOWN: usize = 8;
    const EXCERPT_CHARS: usize = 400;

    let is_left_out = photo.captions.iter().any(|caption| !caption.is_named);
    let rectangle = |&Outline {
                         left,
                         top,
                         width,
                         height,
                     }: &Outline| {
        format!(r#"<rect x="{left}" y="{top}" width="{width}" height="{height}"/>"#)
    };
    let boxes: String = photo
        .boxes
        .iter()
        .filter(|_| is_left_out)
        .map(rectangle)
        .collect();
    let picture = match &photo.digest {
        Some(digest) => {
            view! { <img src=routes::PHOTO.path(digest) alt="" loading="lazy" /> }.prerender()
        }
        None => view! { <p class="missing">"The photo was not found."</p> }.prerender(),
    };
    let caption = |OutlinedCaption {
                       condition,
                       text,
                       is_named,
                   }: &OutlinedCaption| {
        let excerpt = truncate(text, EXCERPT_CHARS);
        view! {
            <p>
                {if *is_named { badge("good", "named") } else { badge("warn", "left out") }} " "
                {condition.as_ref().map(|name| frame.condition(name))} " "
                <span dir="auto" translate="no">
                    {excerpt.to_owned()}
                    {(excerpt.len() < text.len()).then_some("…")}
                </span>
            </p>
        }
    };
    let more = photo.captions.len().saturating_sub(CAPTIONS_SHOWN);
    view! {
        <li class="card">
            <div class="outlined">
                {picture}
                <svg
                    viewBox=format!("0 0 {0} {0}", Outline::WHOLE)
                    preserveAspectRatio="none"
                    aria-hidden="true"
                    inner_html=boxes
                ></svg>
            </div>
            <p class="muted">
                <a href=link>{photo.name.clone()}</a>
            </p>
            {photo.captions.iter().take(CAPTIONS_SHOWN).map(caption).collect_view()}
            {(more > 0)
                .then(|| {
                    view! {
                        <p class="muted">{format!("And {}.", plural(more, "more caption"))}</p>
                    }
                })}
        </li>
    }
    .prerender()
}

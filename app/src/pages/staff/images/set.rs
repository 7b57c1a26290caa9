//! One set's thumbnails, to search, tag and remove.

use leptos::prelude::*;
use tacit_domain::images::{ImportProgress, TaggedImage};
use tacit_domain::jobs::{JobKind, JobStatus};
use tacit_domain::limit::{CORPUS_UPLOAD, TABLE_FILE};
use tacit_domain::parse::Slug;
use tacit_domain::tags::{Tag, TagName};
use tacit_domain::words::{grouped, plural};

use super::tag_field;
use crate::components::encoding::encoding_field;
use crate::components::fields::{Field, confirmation, upload_form};
use crate::components::html::Prerender;
use crate::components::notice::{Notice, refusal, sentence};
use crate::components::paging::Paging;
use crate::components::parts::{Empty, thumbnail};
use crate::components::shell::Page;
use crate::islands::live::{LIVE, Refresh};
use crate::pages::staff::frame::{Frame, Section};
use crate::routes;

/// The images to show. An empty text is no filter.
#[derive(Clone, Debug, Default)]
pub struct ImageSearch {
    pub text: String,
    pub tag: Option<Tag>,
}

impl ImageSearch {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.tag.is_none()
    }

    fn query(&self) -> String {
        let text = Some(("text", self.text.clone())).filter(|_| !self.text.is_empty());
        routes::query(
            text.into_iter()
                .chain(self.tag.as_ref().map(|tag| ("tag", tag.as_filter()))),
        )
    }

    /// Returns the query that leads back to this page of the search.
    pub fn at_page(&self, page: usize) -> String {
        format!("?page={page}&{}", self.query())
            .trim_end_matches('&')
            .to_owned()
    }
}

pub struct SetPage {
    pub name: Slug,
    /// How many images the whole set has.
    pub total: usize,
    pub search: ImageSearch,
    pub images: Vec<TaggedImage>,
    pub paging: Paging,
    pub tag_names: Vec<TagName>,
    pub tag_choices: Vec<Tag>,
    /// How many images have annotated objects, and how many a model's.
    pub with_objects: [usize; 2],
    pub import: Option<ImportProgress>,
    pub error: Option<String>,
    /// The fields of a form that was refused, so that its ticks and its tag are kept.
    pub typed: Vec<(String, String)>,
}

impl SetPage {
    fn typed(&self, field: &str) -> impl Iterator<Item = &String> {
        let named = self.typed.iter().filter(move |(name, _)| name == field);
        named.map(|(_, value)| value)
    }

    fn tag_field(&self, name: &'static str, label: &'static str) -> AnyView {
        let typed = self.typed(name).next().cloned();
        Field::new(name, label)
            .value(typed.unwrap_or_default())
            .text()
    }

    pub fn page(self, frame: &Frame) -> Page {
        let name = &self.name;
        let is_importing = self.import.as_ref().is_some_and(|import| !import.has_ended);
        let url = routes::IMAGE_SET.path(name) + &self.search.at_page(self.paging.page);
        let is_shown = |job: &&JobStatus| {
            is_importing
                && job.is_running()
                && job.kind == JobKind::ImportImages
                && job.subject == name.as_str()
        };
        let running = frame.jobs.statuses.iter().filter(is_shown);
        let running: Vec<_> = running
            .map(|job| frame.jobs.view(job, Some(url.clone())))
            .collect();
        let new_study = (self.total > 0 && !is_importing).then(|| {
            let href = format!("{}?image_set={name}", routes::NEW_STUDY.path());
            view! {
                <a class="button primary" href=href>
                    "New study with these"
                </a>
            }
        });
        let is_first_page = self.paging.page == 1 && self.search.is_empty();
        let body = view! {
            <div id=LIVE data-refresh=is_importing>
                <div class="heading">
                    <h1>{name.to_string()}</h1>
                    <span class="muted">{plural(self.total, "image")}</span>
                    <div class="actions">
                        <a class="button" href=routes::upload_to(name)>
                            "Add photos"
                        </a>
                        {new_study}
                    </div>
                </div>
                {frame.notice.as_ref().map(Notice::view)}
                {refusal(self.error.clone())}
                {running}
                {self.import.as_ref().filter(|_| is_first_page).map(last_import)}
                {(self.total > 0).then(|| (self.search_form(), self.thumbnails()))}
                {self.paging.links_at(&routes::IMAGE_SET.path(name), &self.search.query())}
            </div>
            <section class="card folds">
                {self.tag_forms()}{self.object_forms()}{self.deletion()}
            </section>
            <Refresh url seconds=1 />
        };
        frame
            .page(Section::Images, name.as_str(), body)
            .with_staff_islands()
    }

    fn search_form(&self) -> AnyView {
        let found =
            (!self.search.is_empty()).then(|| format!("{} found", grouped(self.paging.total)));
        view! {
            <form class="filters" role="search" action=routes::IMAGE_SET.path(&self.name)>
                {Field::new("text", "File name").value(&self.search.text).input("search", "off")}
                {tag_field(&self.tag_choices, self.search.tag.as_ref())}
                <button>"Search"</button>
                <p class="muted">{found}</p>
            </form>
        }
        .prerender()
    }

    fn thumbnails(&self) -> AnyView {
        if self.images.is_empty() {
            return view! {
                <Empty title="No images here">
                    <p>"None passes this search."</p>
                </Empty>
            }
            .prerender();
        }
        let tile = |TaggedImage { id, image, tags }: &TaggedImage| {
            let tags: Vec<_> = tags.iter().map(ToString::to_string).collect();
            let notes = [
                Some(tags.join(" · ")).filter(|tags| !tags.is_empty()),
                image.licence.clone(),
            ];
            view! {
                <li>
                    <a href=routes::SET_IMAGE.path(&self.name, id) title=image.name.clone()>
                        {thumbnail(&image.photo.digest)}
                        <span>{image.name.clone()}</span>
                    </a>
                    <input
                        type="checkbox"
                        name="image"
                        value=id.to_string()
                        checked=self.typed("image").any(|ticked| *ticked == id.to_string())
                        aria-label=format!("Tick {}", image.name)
                    />
                    {notes
                        .map(|note| {
                            note.map(|note| {
                                view! { <small title=note.clone()>{note.clone()}</small> }
                            })
                        })}
                </li>
            }
        };
        let action = routes::SET_IMAGES.path(&self.name) + &self.search.at_page(self.paging.page);
        view! {
            <form method="post" action=action class="ticking">
                <ul class="tiles thumbnails">{self.images.iter().map(tile).collect_view()}</ul>
                <label class="check needs-script">
                    <input type="checkbox" data-ticks="image" />
                    "Tick all on this page"
                </label>
                <div class="filters for-ticked">
                    {self.tag_field("tag_name", "Tag, such as scene")}
                    {self.tag_field("tag_value", "Value, such as kitchen")}
                    <button class="primary" name="action" value="tag">
                        "Tag the ticked"
                    </button> <button name="action" value="untag">
                        "Take the tag off"
                    </button>
                    <button
                        class="bad"
                        name="action"
                        value="remove"
                        data-confirm="Remove the ticked photos for good?"
                    >
                        "Remove from the set"
                    </button>
                </div>
            </form>
        }
        .prerender()
    }

    fn tag_forms(&self) -> AnyView {
        let action = routes::SET_IMAGES.path(&self.name);
        let file = Field::new("tags", "CSV or Excel file")
            .hint("The column image has each file’s name. Each further column is a tag.")
            .required();
        let fields = (file.file(".csv,.tsv,.txt,.xlsx"), encoding_field("tags"));
        let removal = (!self.tag_names.is_empty()).then(|| {
            view! {
                <hr />
                <form method="post" action=action.clone()>
                    {Field::new("tag_name", "Tag to take off every photo")
                        .id("tag-to-remove".into())
                        .choice(None, &self.tag_names)}
                    <button class="bad" name="action" value="untag_all">
                        "Take it off"
                    </button>
                </form>
            }
        });
        view! {
            <details class="fold">
                <summary>"Tags from a table or from folders"</summary>
                <div class="grid">
                    {upload_form(
                        routes::SET_TAGS.path(&self.name),
                        "Import tags",
                        TABLE_FILE,
                        fields.prerender(),
                    )} <div>
                        <form method="post" action=action.clone()>
                            <p>
                                "Each photo can have the folder that it came from as its tag “folder”."
                            </p>
                            <button name="action" value="tag_by_folder">
                                "Tag by folder"
                            </button>
                        </form>
                        {removal}
                    </div>
                </div>
            </details>
        }
        .prerender()
    }

    fn object_forms(&self) -> AnyView {
        let [annotated, by_model] = self.with_objects;
        let fields = (
            Field::new("objects", "COCO instances file").hint("It says which objects each photo shows. Results then say which of them the captions leave out.").file(".json"),
            Field::new("names", "File of names").hint("A category on each line, with its other names after commas. Tacit has English ones for COCO’s.").file(".txt,.csv"),
            encoding_field("objects"),
        );
        let present = (annotated + by_model > 0).then(|| {
            view! {
                <form method="post" action=routes::SET_IMAGES.path(&self.name)>
                    <p>
                        {format!(
                            "Objects are annotated in {}, and listed by a model in {}.",
                            plural(annotated, "image"),
                            grouped(by_model),
                        )}
                    </p>
                    <button
                        class="bad"
                        name="action"
                        value="remove_objects"
                        data-confirm="Take all objects off?"
                    >
                        "Take all objects off"
                    </button>
                </form>
            }
        });
        view! {
            <details class="fold">
                <summary>"Objects in the photos"</summary>
                <div class="grid">
                    {upload_form(
                        routes::SET_OBJECTS.path(&self.name),
                        "Import objects",
                        CORPUS_UPLOAD,
                        fields.prerender(),
                    )} {present}
                </div>
            </details>
        }
        .prerender()
    }

    fn deletion(&self) -> AnyView {
        view! {
            <details class="fold">
                <summary>"Delete this set"</summary>
                <form
                    method="post"
                    action=routes::DELETE_IMAGE_SET.path(&self.name)
                    class="narrow-column"
                >
                    {confirmation("confirm", self.name.as_str())}
                    <button class="bad">"Delete the set"</button>
                </form>
            </details>
        }
        .prerender()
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
        <section class="last-import">
            <p>{format!("{counts}: {import}.")}</p>
            {failure}
            {skipped}
        </section>
    }
    .prerender()
}

//! One image set: browsing it, tagging and removing its images, and deleting it.

use axum::Form;
use axum::extract::{Path, Query, Request, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::components::notice::Notice;
use tacit_app::components::paging::Paging;
use tacit_app::pages::staff::images::image::{self, InStudy};
use tacit_app::pages::staff::images::set::{ImageSearch, SetPage};
use tacit_app::routes;
use tacit_domain::id::ImageId;
use tacit_domain::images::ImageSet;
use tacit_domain::limit::{CORPUS_UPLOAD, TABLE_FILE};
use tacit_domain::parse::Slug;
use tacit_domain::tags::Tag;
use tacit_domain::words;
use tacit_formats::images::{instances, tags_file};
use tacit_formats::text::Decoding;
use tacit_service::images::{self, browse, objects, tags};
use tacit_service::results::captions;
use tacit_service::{Actor, Core, Error, Result, blocking};

use crate::http::error::refusal;
use crate::http::page::{page, refused, see_other};
use crate::http::router::Routes;
use crate::http::staff::auth::Researcher;
use crate::http::staff::upload::{Upload, encoding_warning};
use crate::http::staff::{FormFields, value};

const PER_PAGE: usize = 60;

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::IMAGE_SET, show)
        .post(routes::SET_IMAGES, act)
        .get(routes::SET_IMAGE, show_image)
        .post(routes::SET_TAGS, import_tags)
        .post(routes::SET_OBJECTS, import_objects)
        .post(routes::DELETE_IMAGE_SET, delete)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SetQuery {
    page: Option<usize>,
    text: String,
    tag: String,
}

impl SetQuery {
    fn search(&self) -> Result<ImageSearch> {
        Ok(ImageSearch {
            text: words::clean(words::truncate(&self.text, 200)),
            tag: (!self.tag.is_empty())
                .then(|| self.tag.parse())
                .transpose()?,
        })
    }
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    Path(set): Path<String>,
    Query(query): Query<SetQuery>,
) -> Result<Response> {
    let set = set_page(&core, &set, &query).await?;
    Ok(page(|| set.page(&staff.frame)))
}

async fn show_image(
    staff: Researcher,
    State(core): State<Core>,
    Path((set, id)): Path<(String, ImageId)>,
) -> Result<Response> {
    let set = images::set(&core, &set_name(&set)?).await?;
    let image = browse::one(&core, &set, id).await?;
    let mut studies = Vec::new();
    for study in browse::studies_with_captions(&core, id).await? {
        let captions = captions::of_image(&core, &study, id).await?;
        studies.extend((!captions.is_empty()).then_some(InStudy {
            study: study.settings.slug,
            captions,
        }));
    }
    Ok(page(|| {
        image::page(&staff.frame, &set.name, &image, &studies)
    }))
}

async fn act(
    staff: Researcher,
    State(core): State<Core>,
    Path(set): Path<String>,
    Query(query): Query<SetQuery>,
    Form(fields): Form<FormFields>,
) -> Result<Response> {
    let set = images::set(&core, &set_name(&set)?).await?;
    let done = carry_out(&core, &staff.actor(), &set, &fields).await;
    report(
        &staff,
        &core,
        &set.name,
        &query,
        done.map(Notice::done),
        fields,
    )
    .await
}

/// Does what the form asks, and says what came of it.
async fn carry_out(
    core: &Core,
    actor: &Actor,
    set: &ImageSet,
    fields: &FormFields,
) -> Result<String> {
    let ticked = fields.iter().filter(|(name, _)| name == "image");
    let ticked: Vec<_> = ticked
        .filter_map(|(_, id)| id.parse().ok().map(ImageId))
        .collect();
    let name = || match value(fields, "tag_name").trim() {
        "" => Err(Error::invalid("type the tag’s name")),
        typed => Ok(typed.parse()?),
    };
    match value(fields, "action") {
        "tag_by_folder" => tags::from_folders(core, actor, set).await,
        "remove_objects" => Ok(objects::remove(core, actor, set).await?.text),
        "untag_all" => tags::remove_everywhere(core, actor, set, name()?).await,
        _ if ticked.is_empty() => Err(Error::invalid("tick some photos first")),
        "tag" => {
            tags::add(
                core,
                actor,
                set,
                &ticked,
                &Tag::new(name()?, value(fields, "tag_value"))?,
            )
            .await
        }
        "untag" => tags::remove(core, actor, set, &ticked, &name()?).await,
        "remove" => images::remove(core, actor, set, &ticked).await,
        _ => Err(Error::invalid("the form names no action")),
    }
}

async fn import_tags(
    staff: Researcher,
    State(core): State<Core>,
    Path(set): Path<String>,
    request: Request,
) -> Result<Response> {
    let set = images::set(&core, &set_name(&set)?).await?;
    let imported = async {
        let upload = Upload::read(&core, request, TABLE_FILE).await?;
        let decoding = upload.decoding()?;
        let rows = tags_file::read(&upload.bytes("tags")?, &decoding)?;
        let done = tags::from_table(&core, &staff.actor(), &set, rows).await?;
        Ok(Notice::done(done).with_warnings(encoding_warning("The file", &decoding)))
    };
    report(
        &staff,
        &core,
        &set.name,
        &SetQuery::default(),
        imported.await,
        Vec::new(),
    )
    .await
}

async fn import_objects(
    staff: Researcher,
    State(core): State<Core>,
    Path(set): Path<String>,
    request: Request,
) -> Result<Response> {
    let set = images::set(&core, &set_name(&set)?).await?;
    let imported = async {
        let upload = Upload::read(&core, request, CORPUS_UPLOAD).await?;
        let (names, warning) = upload.object_names()?;
        let report = match (upload.files("objects").next(), names) {
            (Some(file), names) => {
                let annotated = blocking(move || {
                    instances::read_text(&mut Decoding::default().reader(file.content))
                })
                .await?;
                let annotated = annotated.map_err(|error| {
                    Error::invalid(format!("the file of objects cannot be read: {error:#}"))
                })?;
                objects::import(&core, &staff.actor(), &set, &annotated, names).await?
            }
            (None, Some(names)) => objects::rename(&core, &staff.actor(), &set, names).await?,
            (None, None) => return Err(Error::invalid("choose a file")),
        };
        Ok(Notice::done(report.text)
            .with_warnings(report.warnings)
            .with_warnings(warning))
    };
    report(
        &staff,
        &core,
        &set.name,
        &SetQuery::default(),
        Box::pin(imported).await,
        Vec::new(),
    )
    .await
}

#[derive(Deserialize)]
struct DeleteForm {
    confirm: String,
}

async fn delete(
    staff: Researcher,
    State(core): State<Core>,
    Path(set): Path<String>,
    Form(form): Form<DeleteForm>,
) -> Result<Response> {
    let set = set_name(&set)?;
    match images::delete(&core, &staff.actor(), &set, &form.confirm).await {
        Ok(()) => Ok(see_other(routes::IMAGE_SETS.path())),
        Err(error) => {
            report(
                &staff,
                &core,
                &set,
                &SetQuery::default(),
                Err(error),
                Vec::new(),
            )
            .await
        }
    }
}

/// Leads back to the page that the form was on, which says what was done or why it was refused.
async fn report(
    staff: &Researcher,
    core: &Core,
    set: &Slug,
    query: &SetQuery,
    done: Result<Notice>,
    typed: FormFields,
) -> Result<Response> {
    match refusal(done)? {
        Ok(notice) => {
            let back =
                routes::IMAGE_SET.path(set) + &query.search()?.at_page(query.page.unwrap_or(1));
            staff.report(&back, notice).await
        }
        Err(error) => {
            let set = SetPage {
                error: Some(error),
                typed,
                ..set_page(core, set.as_str(), query).await?
            };
            Ok(refused(|| set.page(&staff.frame)))
        }
    }
}

fn set_name(typed: &str) -> Result<Slug> {
    typed.parse().map_err(|_| Error::not_found("image set"))
}

async fn set_page(core: &Core, name: &str, query: &SetQuery) -> Result<SetPage> {
    let name = set_name(name)?;
    let coverage = objects::coverage(core, &name).await?;
    let mut page = SetPage {
        with_objects: [coverage.annotated, coverage.by_model],
        import: images::last_import(core, &name).await?,
        search: query.search()?,
        total: 0,
        images: Vec::new(),
        paging: Paging::new(None, PER_PAGE, 0),
        tag_names: Vec::new(),
        tag_choices: tags::choices(core, &name).await?,
        error: None,
        typed: Vec::new(),
        name,
    };
    let set = match images::set(core, &page.name).await {
        // An import makes its set only with the first image.
        Err(Error::NotFound(_)) if page.import.is_some() => return Ok(page),
        set => set?,
    };
    page.total = set.images;
    page.tag_names = tags::names(core, &set.name).await?;
    if page.search.is_empty() {
        page.paging = Paging::new(query.page, PER_PAGE, set.images);
        page.images = browse::page(core, &set, page.paging.rows()).await?;
    } else {
        let found = browse::search(core, &set, &page.search.text, page.search.tag.as_ref()).await?;
        page.paging = Paging::new(query.page, PER_PAGE, found.len());
        page.images = browse::get(core, page.paging.of(&found)).await?;
    }
    Ok(page)
}

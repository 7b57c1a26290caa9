//! The list of image sets, and uploads.

use axum::extract::{Query, Request, State};
use axum::response::Response;
use serde::Deserialize;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::images::sets::{
    self as pages, ListedSet, PHOTOS_OF_EACH, UploadFields,
};
use tacit_app::routes;
use tacit_domain::limit::{IMAGE_UPLOAD, NAME_LIST};
use tacit_domain::parse::{self, Invalid, Slug};
use tacit_formats::images::{coco, image_files, name_list};
use tacit_service::images::{self, Candidate, Import, Selection, browse};
use tacit_service::{Actor, Core, Error, Result, blocking, jobs};

use crate::http::error::refusal;
use crate::http::page::{page, refused, see_other};
use crate::http::router::Routes;
use crate::http::staff::auth::Researcher;
use crate::http::staff::upload::{Upload, encoding_warning};

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::IMAGE_SETS, list)
        .post(routes::IMAGE_SETS, upload)
}

#[derive(Deserialize)]
struct ListQuery {
    #[serde(default)]
    set: String,
}

async fn list(
    staff: Researcher,
    State(core): State<Core>,
    Query(ListQuery { set }): Query<ListQuery>,
) -> Result<Response> {
    let sets = listed_sets(&core).await?;
    Ok(page(|| {
        pages::page(
            &staff.frame,
            &sets,
            UploadFields {
                set,
                ..UploadFields::default()
            },
            None,
        )
    }))
}

async fn upload(staff: Researcher, State(core): State<Core>, request: Request) -> Result<Response> {
    let upload = Upload::read(&core, request, IMAGE_UPLOAD).await?;
    let [set, licences, sample, seed] =
        ["set", "licences", "sample", "seed"].map(|field| upload.text(field).to_owned());
    let typed = UploadFields {
        set,
        licences,
        sample,
        seed,
    };
    match refusal(begin(&core, staff.actor(), upload, typed.clone()).await)? {
        Ok(Begun { set, warnings }) if warnings.is_empty() => {
            Ok(see_other(routes::IMAGE_SET.path(set)))
        }
        Ok(Begun { set, warnings }) => {
            let notice = Notice::done("The import has begun.").with_warnings(warnings);
            staff.report(&routes::IMAGE_SET.path(set), notice).await
        }
        Err(error) => {
            let sets = listed_sets(&core).await?;
            Ok(refused(|| {
                pages::page(&staff.frame, &sets, typed, Some(error))
            }))
        }
    }
}

struct Begun {
    set: Slug,
    /// These say in which encodings the files were read.
    warnings: Vec<String>,
}

struct Plan {
    candidates: Vec<Candidate>,
    warnings: Vec<String>,
}

/// Starts the import. It goes on by itself, so that closing the page does not stop it.
async fn begin(core: &Core, actor: Actor, upload: Upload, typed: UploadFields) -> Result<Begun> {
    let set: Slug = typed
        .set
        .parse()
        .or_else(|error| Slug::like(&typed.set).ok_or(error))?;
    let Plan {
        candidates,
        warnings,
    } = blocking(move || plan(&upload, &typed)).await??;
    let import = Import::begin(core, &actor, &set, candidates).await?;
    jobs::run_unattended(core, import.run(drop));
    Ok(Begun { set, warnings })
}

fn plan(upload: &Upload, typed: &UploadFields) -> Result<Plan> {
    let of_names = upload.decoding()?;
    let of_annotations = upload.decoding()?;
    let of_list = upload.decoding()?;
    let files = image_files::uploaded(
        upload.files("files").collect(),
        upload.files("folder").collect(),
        &of_names,
    );
    let files = files.map_err(|error| Error::invalid(error.to_string()))?;
    if files.is_empty() {
        return Err(Error::invalid("choose a zip, some photos or a folder"));
    }
    let annotations = upload.files("annotations").next().map(|file| {
        coco::read(file.content, &of_annotations)
            .map_err(|error| Invalid(format!("cannot read {}: {error}", file.path)))
    });
    let list = match upload.files("list").next() {
        Some(file) if file.content.size() > NAME_LIST.bytes() => {
            return Err(Error::too_large(format!(
                "{}: {}",
                file.path,
                NAME_LIST.exceeded()
            )));
        }
        Some(file) => {
            let names = name_list::read(&upload.bytes("list")?, &of_list);
            Some(names.map_err(|error| Invalid(format!("cannot read {}: {error}", file.path)))?)
        }
        None => None,
    };
    let number = |text: &str, least| {
        (!text.is_empty())
            .then(|| parse::whole_number(text, least..=u32::MAX as usize))
            .transpose()
    };
    let seed = number(&typed.seed, 0)?.unwrap_or(0) as u64;
    let licences = typed
        .licences
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty());
    let selection = Selection {
        files,
        annotations: annotations.transpose()?,
        list,
        download_from: None,
        licences: licences.map(str::to_owned).collect(),
        sample: number(&typed.sample, 1)?,
        seed,
    };
    let warnings = [
        encoding_warning("A name in the zip", &of_names),
        encoding_warning("The annotation file", &of_annotations),
        encoding_warning("The list", &of_list),
    ];
    Ok(Plan {
        candidates: images::plan(&selection)?,
        warnings: warnings.into_iter().flatten().collect(),
    })
}

async fn listed_sets(core: &Core) -> Result<Vec<ListedSet>> {
    let mut listed = Vec::new();
    for set in images::sets(core).await? {
        let photos = browse::first_photos(core, &set, PHOTOS_OF_EACH).await?;
        listed.push(ListedSet { set, photos });
    }
    Ok(listed)
}

//! Making a study from photos, instructions and people, in one form.

use axum::extract::{Request, State};
use axum::response::Response;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::study::simple_study::{SimpleStudyPage, instructions_field};
use tacit_app::routes;
use tacit_domain::collect::invitation;
use tacit_domain::limit::IMAGE_UPLOAD;
use tacit_domain::parse::{self, Invalid, Slug};
use tacit_domain::recruitment::Recruitment;
use tacit_domain::study::simple::{LETTERS, SimpleStudy};
use tacit_domain::study::{Key, Setting};
use tacit_formats::images::image_files;
use tacit_formats::text::Decoding;
use tacit_service::images::{self, Selection};
use tacit_service::study::simple::{self, Made, Photos};
use tacit_service::{Actor, Core, Error, Result, blocking};

use crate::http::error::refusal;
use crate::http::page::{page, refused};
use crate::http::router::Routes;
use crate::http::staff::auth::Researcher;
use crate::http::staff::upload::Upload;
use crate::http::staff::{FormFields, value};

const MAX_PEOPLE: usize = 100_000;

pub(crate) fn routes() -> Routes {
    Routes::default().post(routes::NEW_SIMPLE_STUDY, create)
}

pub(super) async fn show(staff: &Researcher, core: &Core, query: &FormFields) -> Result<Response> {
    let sets = images::sets(core).await?;
    let typed = &|name: &str| value(query, name).to_owned();
    Ok(page(|| {
        SimpleStudyPage {
            typed,
            sets,
            error: None,
        }
        .page(&staff.frame)
    }))
}

async fn create(staff: Researcher, State(core): State<Core>, request: Request) -> Result<Response> {
    let upload = Upload::read(&core, request, IMAGE_UPLOAD).await?;
    match refusal(made(&core, &staff.actor(), &upload).await)? {
        Ok(Made {
            study,
            summary,
            warnings,
        }) => {
            let notice = Notice::done(summary).with_warnings(warnings);
            staff
                .report(&routes::STUDY.path(&study.settings.slug), notice)
                .await
        }
        Err(error) => {
            let sets = images::sets(&core).await?;
            let typed = &|name: &str| upload.text(name).to_owned();
            Ok(refused(|| {
                SimpleStudyPage {
                    typed,
                    sets,
                    error: Some(error),
                }
                .page(&staff.frame)
            }))
        }
    }
}

async fn made(core: &Core, actor: &Actor, upload: &Upload) -> Result<Made> {
    let in_field = |label: &str, problem: Invalid| Invalid(format!("{label}: {problem}"));
    let name = upload.text("name");
    let problem = "needs some letters from a to z, or digits, since it becomes part of the link";
    let slug = Slug::like(name)
        .ok_or_else(|| in_field("Name of the study", Invalid::value(name, problem)))?;
    let recruitment = parse::variant(upload.text("recruitment"))?;
    let (names, people) = if recruitment == Recruitment::Invited {
        let names = invitation::read_names(upload.text("names"))
            .map_err(|problem| in_field("Their names", problem))?;
        let people = names.len();
        (names, people)
    } else {
        let people = parse::whole_number(upload.text("people"), 1..=MAX_PEOPLE);
        (
            Vec::new(),
            people.map_err(|problem| in_field("How many people", problem))?,
        )
    };
    let more = [Setting::HourlyRate, Setting::Currency, Setting::Contact];
    let study = SimpleStudy {
        slug,
        instructions: LETTERS
            .map(|letter| upload.text(&instructions_field(letter)).to_owned())
            .into(),
        recruitment,
        people,
        has_keywords: !upload.text("keywords").is_empty(),
        more: more
            .map(|key| (key, upload.text(key.name()).to_owned()))
            .into(),
    };
    Box::pin(simple::make(
        core,
        actor,
        &study,
        photos(upload).await?,
        &names,
    ))
    .await
}

async fn photos(upload: &Upload) -> Result<Photos> {
    if !upload.text("image_set").is_empty() {
        return Ok(Photos::InSet(upload.text("image_set").parse()?));
    }
    let uploaded = upload.files("files").collect();
    let plan = move || {
        let files = image_files::uploaded(uploaded, Vec::new(), &Decoding::default());
        let files = files.map_err(|error| Error::invalid(error.to_string()))?;
        if files.is_empty() {
            return Err(Error::invalid("choose some photos, or a zip of them"));
        }
        Ok(Photos::New(images::plan(&Selection {
            files,
            ..Selection::default()
        })?))
    };
    blocking(plan).await?
}

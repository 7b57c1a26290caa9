//! Making a study.

use axum::Form;
use axum::extract::{Query, Request, State};
use axum::response::Response;
use tacit_app::components::keyed_form::KeyedForm;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::study::new_study::{ANSWERS_TO, COPY_OF, NO_STUDY, NewStudy};
use tacit_app::routes;
use tacit_domain::limit::STUDY_FILE;
use tacit_domain::parse;
use tacit_domain::study::{Setting, Study, StudyPreset};
use tacit_formats::study::study_file;
use tacit_service::study::{self, Start};
use tacit_service::{Actor, Core, Error, Result, benchmarks, images};

use super::simple_study;
use crate::http::error::{mistakes, refusal};
use crate::http::page::{page, refused, see_other};
use crate::http::router::Routes;
use crate::http::staff::auth::Researcher;
use crate::http::staff::upload::{Upload, encoding_warning};
use crate::http::staff::{FormFields, value};

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::NEW_STUDY, show)
        .post(routes::NEW_STUDY, create)
        .post(routes::NEW_STUDY_FILE, create_from_file)
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    Query(query): Query<FormFields>,
) -> Result<Response> {
    if value(&query, "start").is_empty() {
        return simple_study::show(&staff, &core, &query).await;
    }
    let mut new = form_page(&core, &query).await?;
    let suggested = match start(&core, &new.start).await? {
        Start::CopyOf(study) => vec![
            (Setting::Slug, format!("{}-copy", study.settings.slug)),
            (Setting::ImageSet, study.settings.source.to_string()),
            (Setting::Recruitment, study.settings.recruitment.to_string()),
            (Setting::Title, study.settings.title),
        ],
        Start::Benchmark(_) => vec![(Setting::Title, StudyPreset::QUESTIONS_TITLE.into())],
        Start::Preset(_) | Start::Nothing => vec![(Setting::Title, StudyPreset::TITLE.into())],
    };
    new.form.typed.extend(suggested);
    Ok(page(|| new.page(&staff.frame)))
}

async fn create(
    staff: Researcher,
    State(core): State<Core>,
    Form(fields): Form<FormFields>,
) -> Result<Response> {
    let mut new = form_page(&core, &fields).await?;
    match mistakes(created(&core, &staff.actor(), &new).await)? {
        Ok(study) => return Ok(see_other(routes::STUDY.path(study.settings.slug))),
        Err((mistakes, error)) => (new.form.mistakes, new.error) = (mistakes, error),
    }
    Ok(refused(|| new.page(&staff.frame)))
}

async fn created(core: &Core, actor: &Actor, new: &NewStudy) -> Result<Study> {
    let origin = start(core, &new.start).await?;
    let mut spec = study::start(core, origin, new.form.text(Setting::ImageSet)).await?;
    let mut asked = [Setting::Slug, Setting::Title, Setting::Recruitment]
        .map(|key| (key, new.form.text(key).to_owned()))
        .to_vec();
    asked.retain(|(key, text)| *key != Setting::Recruitment || !text.is_empty());
    // The form suggested a title before it knew the task.
    asked.retain(|(key, text)| {
        *key != Setting::Title || text != StudyPreset::TITLE || spec.settings.task.makes_captions()
    });
    let written_for = spec.settings.recruitment;
    spec.settings = spec.settings.with(&asked).map_err(|mistakes| {
        // A copy in euros cannot go to Prolific, and this page has no field for the currency.
        let is_currency = mistakes.iter().any(|mistake| mistake.key == Setting::Currency);
        let problem = "Prolific pays only in USD and GBP, and the original is in another currency. Start from a preset, or edit the study’s file";
        if is_currency { Error::setting(Setting::Recruitment, problem) } else { mistakes.into() }
    })?;
    // The original keeps these, and the copy's checklist asks for them to be translated afresh.
    for phrase in spec
        .settings
        .replacements
        .unsuited(written_for, spec.settings.recruitment)
    {
        spec.settings.replacements.remove(phrase);
    }
    study::create(core, actor, spec, None).await
}

async fn create_from_file(
    staff: Researcher,
    State(core): State<Core>,
    request: Request,
) -> Result<Response> {
    let created = async {
        let upload = Upload::read(&core, request, STUDY_FILE).await?;
        let decoding = upload.decoding()?;
        let file = study_file::read_with(&upload.bytes("file")?, &decoding)?;
        let mut spec = file.spec.clone();
        if !upload.text("image_set").is_empty() && spec.settings.has(Setting::ImageSet) {
            spec.settings.source = upload.text("image_set").parse()?;
        }
        match upload.text("excluded") {
            "" => {}
            NO_STUDY => spec.settings.exclude_participants_of.clear(),
            slug => spec.settings.exclude_participants_of = vec![slug.parse()?],
        }
        let created = study::create(&core, &staff.actor(), spec, None).await;
        let overview =
            routes::STUDY.path(created.map_err(|error| error.in_file(&file))?.settings.slug);
        let warnings = [
            encoding_warning("The file", &decoding),
            file.unused_keys_warning(),
        ];
        if warnings.iter().all(Option::is_none) {
            return Ok(see_other(overview));
        }
        staff
            .report(
                &overview,
                Notice::done("The study is made.").with_warnings(warnings.into_iter().flatten()),
            )
            .await
    };
    match refusal(created.await)? {
        Ok(response) => Ok(response),
        Err(error) => {
            let new = NewStudy {
                error: Some(error),
                ..form_page(&core, &FormFields::new()).await?
            };
            Ok(refused(|| new.page(&staff.frame)))
        }
    }
}

async fn start(core: &Core, name: &str) -> Result<Start> {
    if let Some(name) = name.strip_prefix(ANSWERS_TO) {
        return Ok(Start::Benchmark(benchmarks::get(core, name).await?.name));
    }
    Ok(match (name, name.strip_prefix(COPY_OF)) {
        (_, Some(slug)) => Start::CopyOf(study::get(core, slug).await?.into()),
        ("nothing", None) => Start::Nothing,
        ("", None) => Start::Preset(StudyPreset::Paper),
        (preset, None) => Start::Preset(parse::variant(preset)?),
    })
}

async fn form_page(core: &Core, fields: &FormFields) -> Result<NewStudy> {
    Ok(NewStudy {
        start: value(fields, "start").into(),
        form: KeyedForm::new(tacit_domain::study::typed(fields)),
        sets: images::sets(core).await?,
        studies: study::all(core)
            .await?
            .into_iter()
            .map(|study| study.settings.slug)
            .collect(),
        benchmarks: (benchmarks::all(core).await?.into_iter())
            .map(|benchmark| benchmark.name)
            .collect(),
        error: None,
    })
}

//! A study's settings, its file, and what can be done to it as a whole.

use axum::Form;
use axum::extract::{Query, Request, State};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tacit_app::components::keyed_form::KeyedForm;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::study::manage;
use tacit_app::pages::staff::study::settings::SettingsPage;
use tacit_app::routes;
use tacit_domain::limit::STUDY_FILE;
use tacit_domain::study::{Setting, Study, StudyState};
use tacit_formats::study::study_file;
use tacit_service::study::{self, Applied, Confirmation};
use tacit_service::{Core, Result, Watcher, images, pay};

use crate::http::error::{mistakes, refusal};
use crate::http::page::{attachment, page, refused, see_other};
use crate::http::router::Routes;
use crate::http::staff::auth::{InStudy, Researcher};
use crate::http::staff::upload::{Upload, encoding_warning};
use crate::http::staff::{FormFields, notices};

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::SETTINGS, show)
        .post(routes::SETTINGS, save)
        .get(routes::STUDY_FILE, download)
        .post(routes::STUDY_FILE, upload)
        .get(routes::MANAGE, show_manage)
        .post(routes::MANAGE, act)
}

#[derive(Deserialize)]
struct SettingsQuery {
    #[serde(default)]
    every_way: bool,
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(query): Query<SettingsQuery>,
) -> Result<Response> {
    let texts = tacit_domain::study::texts(|key| study.settings.text(key));
    let settings = settings_page(&core, study, KeyedForm::new(texts), query).await?;
    Ok(page(|| settings.page(&staff.frame)))
}

async fn save(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Query(query): Query<SettingsQuery>,
    Form(fields): Form<FormFields>,
) -> Result<Response> {
    let form = KeyedForm::posted(&fields);
    let saved = study::edit(&core, &staff.actor(), &study, |spec| {
        spec.settings = spec.settings.with(&form.changed())?;
        Ok(())
    })
    .await;
    let (mistakes, error) = match mistakes(saved)? {
        Ok(saved) => return report_saved(&staff, saved, Vec::new()).await,
        Err(mistakes) => mistakes,
    };
    let mut settings = settings_page(&core, study, form, query).await?;
    settings.form.mistakes = mistakes;
    settings.error = error;
    Ok(refused(|| settings.page(&staff.frame)))
}

async fn report_saved(
    staff: &Researcher,
    saved: Applied,
    warnings: Vec<String>,
) -> Result<Response> {
    let overview = routes::STUDY.path(&saved.study.settings.slug);
    staff
        .report(
            &overview,
            notices::of_change("The study is saved.", saved).with_warnings(warnings),
        )
        .await
}

async fn settings_page(
    core: &Core,
    study: Study,
    form: KeyedForm<Setting>,
    query: SettingsQuery,
) -> Result<SettingsPage> {
    Ok(SettingsPage {
        has_begun: study::conditions(core, &study)
            .await?
            .iter()
            .any(|listed| listed.is_seen),
        offers_every_way: query.every_way,
        sets: images::sets(core).await?,
        form,
        study,
        error: None,
    })
}

async fn download(
    _: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
) -> Result<Response> {
    let file = study_file::write(&study::spec(&core, &study).await?);
    Ok((attachment(&format!("{}.toml", study.settings.slug)), file).into_response())
}

async fn upload(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    request: Request,
) -> Result<Response> {
    let applied = async {
        let upload = Upload::read(&core, request, STUDY_FILE).await?;
        let decoding = upload.decoding()?;
        let file = study_file::read_with(&upload.bytes("file")?, &decoding)?;
        Watcher::current().add_warnings(encoding_warning("The file", &decoding));
        let edited = study::edit(&core, &staff.actor(), &study, |spec| {
            *spec = file.spec.clone();
            Ok(())
        })
        .await;
        let saved = edited.map_err(|error| error.in_file(&file))?;
        let warnings = [
            encoding_warning("The file", &decoding),
            file.unused_keys_warning(),
        ];
        report_saved(&staff, saved, warnings.into_iter().flatten().collect()).await
    };
    Ok(match refusal(applied.await)? {
        Ok(response) => response,
        Err(error) => manage_page(&staff, &core, &study, Some(error)).await?,
    })
}

async fn show_manage(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
) -> Result<Response> {
    manage_page(&staff, &core, &study, None).await
}

async fn manage_page(
    staff: &Researcher,
    core: &Core,
    study: &Study,
    error: Option<String>,
) -> Result<Response> {
    let unapproved = match study.state {
        StudyState::Closed if study.settings.uses_prolific() => {
            pay::payroll(core, study).await?.undecided().count()
        }
        StudyState::Closed => pay::payroll(core, study).await?.count_due(),
        _ => 0,
    };
    let is_refused = error.is_some();
    let build = || manage::page(&staff.frame, study, unapproved, error);
    Ok(if is_refused {
        refused(build)
    } else {
        page(build)
    })
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Action {
    Archive,
    Unarchive,
    Purge {
        confirm_purge: String,
        despite_unapproved: Option<String>,
    },
    Delete {
        confirm_delete: String,
        despite_unapproved: Option<String>,
    },
}

async fn act(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Form(action): Form<Action>,
) -> Result<Response> {
    let actor = staff.actor();
    let done = match &action {
        Action::Archive => study::set_archived(&core, &actor, &study, true)
            .await
            .map(|()| Vec::new()),
        Action::Unarchive => study::set_archived(&core, &actor, &study, false)
            .await
            .map(|()| Vec::new()),
        Action::Purge {
            confirm_purge: typed,
            despite_unapproved,
        } => {
            let confirmation = Confirmation {
                typed,
                despite_unapproved: despite_unapproved.is_some(),
            };
            study::purge_ids(&core, &actor, &study, confirmation).await
        }
        Action::Delete {
            confirm_delete: typed,
            despite_unapproved,
        } => {
            let confirmation = Confirmation {
                typed,
                despite_unapproved: despite_unapproved.is_some(),
            };
            study::delete(&core, &actor, &study, confirmation).await
        }
    };
    let warnings = match refusal(done)? {
        Ok(warnings) => warnings,
        Err(error) => return manage_page(&staff, &core, &study, Some(error)).await,
    };
    let (next, done) = match action {
        Action::Delete { .. } => (routes::STUDIES.path().to_owned(), "The study is deleted."),
        _ => (
            routes::MANAGE.path(&study.settings.slug),
            "The ids are purged.",
        ),
    };
    if warnings.is_empty() {
        return Ok(see_other(next));
    }
    staff
        .report(&next, Notice::done(done).with_warnings(warnings))
        .await
}

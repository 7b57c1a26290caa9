//! The texts of a study's workers' pages.

use axum::Form;
use axum::extract::State;
use axum::response::Response;
use tacit_app::components::keyed_form::KeyedForm;
use tacit_app::components::notice::Notice;
use tacit_app::pages::staff::study::wording::WordingPage;
use tacit_app::routes;
use tacit_domain::study::Study;
use tacit_domain::wording::Phrase;
use tacit_service::{Core, Error, Result, study};

use crate::http::error::refusal;
use crate::http::page::{page, refused};
use crate::http::router::Routes;
use crate::http::staff::FormFields;
use crate::http::staff::auth::{InStudy, Researcher};

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::WORDING, show)
        .post(routes::WORDING, save)
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
) -> Result<Response> {
    let form = KeyedForm::new(study.settings.replacements.texts());
    let wording = wording_page(&core, study, form).await?;
    Ok(page(|| wording.page(&staff.frame)))
}

async fn save(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Form(fields): Form<FormFields>,
) -> Result<Response> {
    let mut form = KeyedForm::posted(&fields);
    let changed = form.changed();
    let saved = study::edit(&core, &staff.actor(), &study, |spec| {
        let replaced = spec.settings.replacements.with(&changed);
        spec.settings.replacements = replaced.map_err(|mistakes| {
            form.mistakes = mistakes;
            Error::invalid("nothing was saved; see the marked texts")
        })?;
        Ok(())
    })
    .await;
    let Err(error) = refusal(saved)? else {
        let address = routes::WORDING.path(&study.settings.slug);
        return staff
            .report(&address, Notice::done("The wording is saved."))
            .await;
    };
    let wording = WordingPage {
        error: Some(error),
        ..wording_page(&core, study, form).await?
    };
    Ok(refused(|| wording.page(&staff.frame)))
}

async fn wording_page(core: &Core, study: Study, form: KeyedForm<Phrase>) -> Result<WordingPage> {
    let phrases = study::spec(core, &study).await?.phrases();
    Ok(WordingPage {
        study,
        phrases,
        form,
        error: None,
    })
}

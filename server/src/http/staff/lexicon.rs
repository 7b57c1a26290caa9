//! Editing a study's lexicon.

use axum::Form;
use axum::extract::State;
use axum::response::Response;
use serde_json::json;
use strum::VariantArray;
use tacit_app::components::keyed_form::KeyedForm;
use tacit_app::domain::lexicon::{Lexicon, ReasoningType};
use tacit_app::domain::study::{self, TypeKey};
use tacit_app::pages::staff::lexicon::{self as pages, field_name};
use tacit_app::routes;
use xxhash_rust::xxh3::xxh3_64;

use super::auth::{InStudy, Researcher};
use super::{Pairs, notices, value};
use crate::http::error::refusal;
use crate::http::page::{page, refused};
use crate::http::router::Routes;
use crate::service::{Core, Error, Result, review, studies};

pub(super) fn routes() -> Routes {
    Routes::default().get(routes::LEXICON, show).post(routes::LEXICON, save)
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
) -> Result<Response> {
    let types = review::lexicon(&core, &study).await?.types;
    let forms = types.iter().map(|own| KeyedForm::new(study::texts(|key| own.text(key)))).collect();
    Ok(page(|| pages::page(&staff.0, &study, forms, &version(&types), None)))
}

async fn save(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Form(pairs): Form<Pairs>,
) -> Result<Response> {
    let form = |position| {
        let typed = TypeKey::VARIANTS
            .iter()
            .map(|&key| (key, value(&pairs, &field_name(position, key)).into()));
        let form = KeyedForm::new(typed.collect());
        [TypeKey::Name, TypeKey::Keywords]
            .iter()
            .any(|&key| !form.text(key).trim().is_empty())
            .then_some(form)
    };
    let mut forms: Vec<_> = (0..=Lexicon::MAX_TYPES).filter_map(form).collect();
    let read = |form: &mut KeyedForm<_>| {
        ReasoningType::read(&form.typed).map_err(|mistakes| form.mistakes = mistakes).ok()
    };
    let types: Vec<_> = forms.iter_mut().filter_map(read).collect();

    let seen = value(&pairs, "version");
    let mut current = seen.to_owned();
    let saved = studies::edit(&core, &staff.actor(), &study, |spec| {
        current = version(&spec.lexicon.types);
        if current != seen {
            return Err(Error::refused(
                "someone has changed the lexicon since this page was loaded. Look at it in another tab, or save again to replace it with what is below",
            ));
        }
        if types.len() < forms.len() {
            return Err(Error::refused("the lexicon was not saved: see below"));
        }
        if types.is_empty() {
            return Err(Error::refused("a lexicon needs at least one type"));
        }
        spec.lexicon = Lexicon::new(types)?;
        Ok(())
    })
    .await;
    Ok(match refusal(saved)? {
        Ok(saved) => {
            let notice = notices::of_change(
                "The lexicon is saved, and the hits have been found again.",
                saved,
            );
            staff.report(&routes::LEXICON.path(&study.settings.slug), notice).await?
        }
        Err(error) => refused(|| pages::page(&staff.0, &study, forms, &current, Some(error))),
    })
}

fn version(types: &[ReasoningType]) -> String {
    xxh3_64(json!(types).to_string().as_bytes()).to_string()
}

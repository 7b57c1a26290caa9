//! Editing a study's lexicon.

use axum::Form;
use axum::extract::State;
use axum::response::Response;
use tacit_app::components::keyed_form::KeyedForm;
use tacit_app::pages::staff::study::lexicon as pages;
use tacit_app::routes;
use tacit_domain::study::TypeKey;
use tacit_domain::study::lexicon::{Lexicon, ReasoningType};
use tacit_service::review::queue;
use tacit_service::{Core, Error, Result, study};

use crate::http::error::refusal;
use crate::http::page::{page, refused};
use crate::http::router::Routes;
use crate::http::staff::auth::{InStudy, Researcher};
use crate::http::staff::{FormFields, notices, value, version_of};

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::LEXICON, show)
        .post(routes::LEXICON, save)
}

fn form_of(reasoning_type: &ReasoningType) -> KeyedForm<TypeKey> {
    KeyedForm::new(tacit_domain::study::texts(|key| reasoning_type.text(key)))
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
) -> Result<Response> {
    let types = queue::lexicon(&core, &study).await?.types;
    let paper = Lexicon::paper().types;
    let forms = (if types.is_empty() { &paper } else { &types })
        .iter()
        .map(form_of)
        .collect();
    Ok(page(|| {
        pages::page(&staff.frame, &study, forms, &version_of(&types), None)
    }))
}

/// Replaces the lexicon with the posted types, unless it has changed since the page was loaded.
async fn save(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Form(fields): Form<FormFields>,
) -> Result<Response> {
    let mut forms = KeyedForm::posted_list(
        &fields,
        Lexicon::MAX_TYPES + 1,
        &[TypeKey::Name, TypeKey::Keywords],
    );
    let is_ticked = |ready: &&ReasoningType| {
        fields
            .iter()
            .any(|(field, name)| field == pages::READY_MADE_FIELD && ready.name == name.as_str())
    };
    forms.extend(
        Lexicon::ready_made()
            .types
            .iter()
            .filter(is_ticked)
            .map(form_of),
    );
    let read = |form: &mut KeyedForm<_>| {
        ReasoningType::read(&form.typed)
            .map_err(|mistakes| form.mistakes = mistakes)
            .ok()
    };
    let types: Vec<_> = forms.iter_mut().filter_map(read).collect();

    let seen = value(&fields, "version");
    let mut current = seen.to_owned();
    let jobs = &staff.frame.jobs.statuses;
    let is_being_changed = jobs.iter().any(|job| job.is_changing_rules_of(study.id));
    let saved = study::edit(&core, &staff.actor(), &study, |spec| {
        if is_being_changed {
            return Err(study::rules_are_being_changed());
        }
        current = version_of(&spec.lexicon.types);
        if current != seen {
            return Err(Error::conflict(
                "someone has changed the lexicon since this page was loaded. Look at it in another tab, or save again to replace it with what is below",
            ));
        }
        if types.len() < forms.len() {
            return Err(Error::invalid("the lexicon was not saved: see below"));
        }
        if types.is_empty() {
            return Err(Error::invalid("a lexicon needs at least one type"));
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
            staff
                .report(&routes::LEXICON.path(&study.settings.slug), notice)
                .await?
        }
        Err(error) => refused(|| pages::page(&staff.frame, &study, forms, &current, Some(error))),
    })
}

//! Editing a study's survey.

use axum::Form;
use axum::extract::State;
use axum::response::Response;
use tacit_app::components::keyed_form::KeyedForm;
use tacit_app::pages::staff::study::survey::SurveyEditor;
use tacit_app::routes;
use tacit_domain::study::survey::{Survey, SurveyKey, SurveyQuestion};
use tacit_domain::study::{Study, texts};
use tacit_service::{Core, Error, Result, study};

use crate::http::error::refusal;
use crate::http::page::{page, refused};
use crate::http::router::Routes;
use crate::http::staff::auth::{InStudy, Researcher};
use crate::http::staff::{FormFields, notices, value, version_of};

pub(crate) fn routes() -> Routes {
    Routes::default()
        .get(routes::SURVEY, show)
        .post(routes::SURVEY, save)
}

async fn show(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
) -> Result<Response> {
    let editor = editor(&core, study).await?;
    Ok(page(|| editor.page(&staff.frame)))
}

/// Replaces the survey with the posted questions, unless it has changed since the page was loaded.
async fn save(
    staff: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Form(fields): Form<FormFields>,
) -> Result<Response> {
    let mut forms = KeyedForm::posted_list(
        &fields,
        Survey::MAX_QUESTIONS,
        &[SurveyKey::Name, SurveyKey::Question],
    );
    let mut survey = Survey::default();
    for form in &mut forms {
        form.mistakes = match SurveyQuestion::read(&form.typed) {
            Ok(question) => survey.add(question).err().into_iter().collect(),
            Err(mistakes) => mistakes,
        };
    }
    let seen = value(&fields, "version");
    let mut current = seen.to_owned();
    let saved = study::edit(&core, &staff.actor(), &study, |spec| {
        current = version_of(&spec.settings.survey);
        if current != seen {
            return Err(Error::conflict(
                "someone has changed the survey since this page was loaded. Look at it in another tab, or save again to replace it with what is below",
            ));
        }
        if survey.all().len() < forms.len() {
            return Err(Error::invalid("the survey was not saved: see below"));
        }
        spec.settings.survey = survey;
        Ok(())
    })
    .await;
    match refusal(saved)? {
        Ok(saved) => {
            let notice = notices::of_change("The survey is saved.", saved);
            let address = routes::SURVEY.path(&study.settings.slug);
            staff.report(&address, notice).await
        }
        Err(error) => {
            let editor = SurveyEditor {
                questions: forms,
                version: current,
                error: Some(error),
                ..editor(&core, study).await?
            };
            Ok(refused(|| editor.page(&staff.frame)))
        }
    }
}

async fn editor(core: &Core, study: Study) -> Result<SurveyEditor> {
    let survey = &study.settings.survey;
    let form = |question: &SurveyQuestion| KeyedForm::new(texts(|key| question.value(key)));
    Ok(SurveyEditor {
        questions: survey.all().iter().map(form).collect(),
        answered: study::answered_questions(core, &study).await?,
        version: version_of(survey),
        error: None,
        study,
    })
}

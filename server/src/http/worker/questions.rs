//! The survey and the comprehension questions, which stand in for the task or the last page until
//! they are answered.

use axum::extract::State;
use axum::response::Response;
use tacit_app::pages::worker::{
    AFTER_TRIES_FIELD, ANSWER_ACTION, ComprehensionPage, DeadEnd, SKIP_ACTION, SURVEY_FIELD_PREFIX,
    SurveyPage, VERSION_FIELD, answer_field,
};
use tacit_app::routes;
use tacit_domain::collect::question_answers::SurveyStage;
use tacit_domain::study::questions::{Grade, Questions};
use tacit_domain::study::survey::When;
use tacit_domain::words;
use tacit_service::Result;
use tacit_service::collect::questions::{
    self, ComprehensionForm, DueQuestions, SurveyForm, SurveyOutcome,
};
use tacit_service::collect::task::{self, StoredTask};
use uuid::Uuid;

use super::form::Fields;
use super::stop::{Answer, Stop};
use super::token::{Token, not_saved_page, own_link};
use crate::http::App;
use crate::http::page::{page, refused, see_other};

/// Shows the next questions before the task, or tells a worker whom they have turned away what to do.
pub(super) async fn show(app: &App, loaded: StoredTask) -> Answer {
    let state = loaded.submission.questions;
    let dead_end = if state.survey == SurveyStage::ScreenedOut {
        DeadEnd::ScreenedOut(loaded.study.settings.screen_out_code.clone())
    } else if state.has_failed() {
        DeadEnd::FailedQuestions
    } else {
        let survey = due_survey(app, &loaded).await?;
        return Ok(survey.unwrap_or_else(|| page(|| comprehension_page(app, loaded).page())));
    };
    let id = loaded.participant_id.as_ref();
    Err(Stop::screened_out(&loaded.study, id, dead_end))
}

/// Shows the survey, if the worker has any of it to answer now.
pub(super) async fn due_survey(app: &App, loaded: &StoredTask) -> Result<Option<Response>> {
    let due = questions::due(&app.core, &loaded.study, &loaded.submission).await?;
    Ok(due.map(|due| page(|| survey_page(app, loaded, due).page())))
}

/// Takes either form that comes before the task.
pub(super) async fn answer(State(app): State<App>, Token(token): Token, fields: Fields) -> Answer {
    let answered = match survey_form(&fields, When::Before) {
        Some(form) => answer_survey(&app, token, &form).await,
        None => answer_comprehension(&app, token, &fields).await,
    };
    match answered {
        Ok(response) => Ok(response),
        Err(error) => not_saved_page(&app.core, token, error, fields).await,
    }
}

/// Reads the fields as a survey's form, if its button was pressed.
pub(super) fn survey_form(fields: &Fields, when: When) -> Option<SurveyForm<'_>> {
    let action = fields.get("action")?;
    let typed = fields.0.iter().filter_map(|(name, value)| {
        Some((name.strip_prefix(SURVEY_FIELD_PREFIX)?, value.as_str()))
    });
    [ANSWER_ACTION, SKIP_ACTION]
        .contains(&action)
        .then(|| SurveyForm {
            when,
            version: fields.get(VERSION_FIELD).and_then(|seen| seen.parse().ok()),
            typed: typed.collect(),
            is_skipped: action == SKIP_ACTION,
        })
}

pub(super) async fn answer_survey(
    app: &App,
    token: Uuid,
    form: &SurveyForm<'_>,
) -> Result<Response> {
    let (due, problems) = match questions::answer_survey(&app.core, token, form).await? {
        SurveyOutcome::Over => {
            return Ok(see_other(match form.when {
                When::Before => routes::TASK.path(token),
                When::After => routes::DONE.path(token),
            }));
        }
        SurveyOutcome::Outdated(due) => (due, None),
        SurveyOutcome::Refused(due, problems) => (due, Some(problems)),
    };
    let typed = due.questions.iter();
    let shown = SurveyPage {
        typed: typed
            .map(|question| words::clean(form.typed_for(question)))
            .collect(),
        has_changed: problems.is_none(),
        problems: problems.unwrap_or_default(),
        ..survey_page(app, &task::load(&app.core, token).await?, due)
    };
    Ok(refused(|| shown.page()))
}

async fn answer_comprehension(app: &App, token: Uuid, fields: &Fields) -> Result<Response> {
    let number = |name: &str| fields.get(name)?.parse().ok();
    let form = ComprehensionForm {
        chosen: (0..Questions::MAX)
            .map(|place| number(&answer_field(place)))
            .collect(),
        after_tries: number(AFTER_TRIES_FIELD),
    };
    if questions::answer_comprehension(&app.core, token, &form).await? != Some(Grade::Incomplete) {
        return Ok(see_other(routes::TASK.path(token)));
    }
    let shown = ComprehensionPage {
        incomplete: Some(form.chosen),
        ..comprehension_page(app, task::load(&app.core, token).await?)
    };
    Ok(refused(|| shown.page()))
}

fn survey_page(app: &App, loaded: &StoredTask, due: DueQuestions) -> SurveyPage {
    let route = match due.when {
        When::Before => routes::QUESTIONS,
        When::After => routes::DONE,
    };
    SurveyPage {
        title: loaded.study.settings.title.clone(),
        wording: loaded.study.settings.wording(),
        action: route.path(loaded.submission.token),
        is_preview: loaded.submission.is_preview(),
        own_link: own_link(app, loaded),
        when: due.when,
        questions: due.questions,
        version: due.version,
        typed: Vec::new(),
        problems: Vec::new(),
        has_changed: false,
    }
}

fn comprehension_page(app: &App, loaded: StoredTask) -> ComprehensionPage {
    ComprehensionPage {
        own_link: own_link(app, &loaded),
        action: routes::QUESTIONS.path(loaded.submission.token),
        is_preview: loaded.submission.is_preview(),
        wrong_tries: loaded.submission.questions.wrong_tries,
        incomplete: None,
        settings: loaded.study.settings,
        condition: loaded.condition.spec,
    }
}

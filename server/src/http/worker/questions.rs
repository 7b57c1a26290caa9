//! The comprehension questions, which stand in for the task until they are answered.

use axum::extract::State;
use tacit_app::pages::worker::{AFTER_TRIES_FIELD, DeadEnd, QuestionsPage, answer_field};
use tacit_app::routes;
use tacit_domain::study::questions::{Grade, Questions};
use tacit_service::collect::questions::{self, Answers};
use tacit_service::collect::task::StoredTask;

use super::form::Fields;
use super::stop::{Answer, Stop};
use super::token::{Token, load_task, own_link, stop_for};
use crate::http::App;
use crate::http::page::{page, refused, see_other};

/// Shows the questions, or tells a worker who has failed them what to do.
pub(super) fn show(app: &App, loaded: StoredTask) -> Answer {
    if loaded.submission.questions.has_failed() {
        let id = loaded.participant_id.as_ref();
        return Err(Stop::screened_out(
            &loaded.study,
            id,
            DeadEnd::FailedQuestions,
        ));
    }
    Ok(page(|| questions_page(app, loaded).page()))
}

pub(super) async fn answer(State(app): State<App>, Token(token): Token, fields: Fields) -> Answer {
    let number = |name: &str| fields.get(name)?.parse().ok();
    let answers = Answers {
        chosen: (0..Questions::MAX)
            .map(|place| number(&answer_field(place)))
            .collect(),
        after_tries: number(AFTER_TRIES_FIELD),
    };
    match questions::answer(&app.core, token, &answers).await {
        Ok(Some(Grade::Incomplete)) => {
            let shown = QuestionsPage {
                incomplete: Some(answers.chosen),
                ..questions_page(&app, load_task(&app.core, token).await?)
            };
            Ok(refused(|| shown.page()))
        }
        Ok(Some(Grade::Right | Grade::Wrong) | None) => Ok(see_other(routes::TASK.path(token))),
        Err(error) => Err(stop_for(&app.core, token, error).await),
    }
}

fn questions_page(app: &App, loaded: StoredTask) -> QuestionsPage {
    QuestionsPage {
        own_link: own_link(app, &loaded),
        action: routes::QUESTIONS.path(loaded.submission.token),
        is_preview: loaded.submission.is_preview(),
        wrong_tries: loaded.submission.questions.wrong_tries,
        incomplete: None,
        settings: loaded.study.settings,
        condition: loaded.condition.spec,
    }
}

//! Workers' requests. They need no script and no cookie: after consent, the unguessable token in
//! their address is all that identifies them.

mod arrival;
mod form;
mod last_page;
mod link;
mod questions;
mod remembered;
mod stop;
mod task;
mod token;

use tacit_app::routes;

use super::router::Routes;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::ARRIVE, arrival::arrive)
        .post(routes::ARRIVE, arrival::answer_consent)
        .get(routes::DECLINED, arrival::declined)
        .get(routes::START_ANEW, arrival::start_anew)
        .get(routes::TASK, task::show)
        .post(routes::TASK, task::submit)
        .post(routes::SAVE, task::save)
        .post(routes::QUESTIONS, questions::answer)
        .get(routes::QUESTIONS, task::show)
        .get(routes::DONE, last_page::show)
        .post(routes::DONE, last_page::comment)
        .get(routes::MORE, arrival::arrive)
        .post(routes::MORE, arrival::answer_consent)
}

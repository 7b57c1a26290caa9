//! Workers' requests. They need no script and no cookie: after consent, the unguessable token in
//! their address is all that identifies them.

mod arrival;
mod form;
mod last_page;
mod link;
mod questions;
mod remembered;
mod shared_computer;
mod sound;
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
        .get(routes::RESUME, shared_computer::resume)
        .get(routes::START_ANEW, arrival::arrive)
        .post(routes::START_ANEW, arrival::answer_consent)
        .get(routes::TASK, task::show)
        .post(routes::TASK, task::submit)
        .post(routes::SAVE, task::save)
        .get(routes::SOUND, sound::play)
        .post(routes::SOUND, sound::receive)
        .get(routes::TAKES, sound::state)
        .post(routes::TAKES, sound::change)
        .post(routes::MICROPHONE, sound::check_microphone)
        .post(routes::QUESTIONS, questions::answer)
        .get(routes::QUESTIONS, task::show)
        .get(routes::MORE, arrival::arrive)
        .post(routes::MORE, arrival::answer_consent)
}

/// Returns the only routes that read the staff's session, by which a preview may show the code.
pub(super) fn last_page_routes() -> Routes {
    Routes::default()
        .get(routes::DONE, last_page::show)
        .post(routes::DONE, last_page::submit)
}

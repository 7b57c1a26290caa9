//! Workers' requests. They need no script and no cookie: after consent, the unguessable token in
//! their address is all that identifies them.

mod arrival;
mod form;
mod stop;
mod task;

use tacit_app::routes;

use super::router::Routes;

pub(super) fn routes() -> Routes {
    Routes::default()
        .get(routes::ARRIVE, arrival::arrive)
        .post(routes::ARRIVE, arrival::answer_consent)
        .get(routes::DECLINED, arrival::declined)
        .get(routes::TASK, task::show)
        .post(routes::TASK, task::submit)
        .post(routes::SAVE, task::save)
        .get(routes::DONE, task::done)
        .post(routes::DONE, task::comment)
}

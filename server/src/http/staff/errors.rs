//! Shows an error to signed-in staff inside their navigation.

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use tacit_app::routes;
use tacit_service::{Core, Error, study};
use tower_sessions::Session;

use super::auth::frame_for;
use crate::http::error::ShownError;
use crate::http::page::page_with;
use crate::http::sessions::signed_in_user;

pub(super) async fn keep_navigation(
    State(core): State<Core>,
    session: Session,
    request: Request,
    next: Next,
) -> Response {
    let slug = routes::study_in(request.uri().path())
        .unwrap_or_default()
        .to_owned();
    let response = next.run(request).await;
    let Some(shown) = response.extensions().get::<ShownError>().cloned() else {
        return response;
    };
    let status = response.status();
    let in_frame = async {
        let Some(user) = signed_in_user(&core, &session).await? else {
            return Ok::<_, Error>(None);
        };
        let study = study::find(&core, &slug).await?;
        let frame = frame_for(&core, user, study.as_ref()).await?;
        Ok(Some(page_with(status, || {
            frame.error_page(study.as_ref(), shown.title, &shown.text)
        })))
    };
    // If the database is away, the plain page is all that can be had.
    in_frame.await.ok().flatten().unwrap_or(response)
}

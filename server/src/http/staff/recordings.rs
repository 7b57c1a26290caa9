//! Playing a worker's recording. A reviewer cannot, since a voice would tell them the condition and the person.

use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::response::Response;
use serde::Deserialize;
use tacit_app::routes;
use tacit_domain::id::ItemId;
use tacit_service::speech::playing;
use tacit_service::{Core, Result};

use super::auth::{InStudy, Researcher};
use crate::http::router::Routes;
use crate::http::wav;

pub(super) fn routes() -> Routes {
    Routes::default().get(routes::RECORDING, play)
}

#[derive(Deserialize)]
struct InPath {
    id: ItemId,
}

async fn play(
    _: Researcher,
    State(core): State<Core>,
    InStudy(study): InStudy,
    Path(InPath { id }): Path<InPath>,
    headers: HeaderMap,
) -> Result<Response> {
    Ok(wav::response(
        playing::for_staff(&core, &study, id).await?,
        &headers,
    ))
}

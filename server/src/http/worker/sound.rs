//! The requests of the recorder and of the microphone check.

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::{Path, Query, State};
use axum::http::HeaderMap;
use axum::response::Response;
use serde::Deserialize;
use tacit_domain::speech::MAX_BYTES_AT_ONCE;
use tacit_domain::speech::microphone::MicrophoneOutcome;
use tacit_domain::speech::recording::RecordingState;
use tacit_service::collect::microphone::{self, Try};
use tacit_service::speech::playing;
use tacit_service::speech::receiving::{self, Arriving};
use tacit_service::{Core, Error};
use uuid::Uuid;

use crate::http::error::JsonError;
use crate::http::wav;

type Item = Path<(String, String)>;

fn item(Path((token, position)): Item) -> Result<(Uuid, usize), Error> {
    token
        .parse()
        .ok()
        .zip(position.parse().ok())
        .ok_or_else(|| Error::not_found("task"))
}

/// A body that was cut off on its way is a conflict, after which the recorder sends it again.
async fn read(body: Body) -> Result<Bytes, Error> {
    let bytes = axum::body::to_bytes(body, MAX_BYTES_AT_ONCE).await;
    bytes.map_err(|_| {
        Error::conflict(format!(
            "the request was cut off, or has more than {MAX_BYTES_AT_ONCE} bytes"
        ))
    })
}

#[derive(Deserialize)]
pub(super) struct SoundQuery {
    take: Uuid,
    start: u32,
    began: u32,
    #[serde(default)]
    last: bool,
}

pub(super) async fn receive(
    State(core): State<Core>,
    path: Item,
    Query(query): Query<SoundQuery>,
    body: Body,
) -> Result<Json<RecordingState>, JsonError> {
    let (token, position) = item(path)?;
    let arriving = Arriving {
        position,
        take: query.take,
        first_sample: query.start as usize,
        began: query.began,
        is_last: query.last,
    };
    Ok(Json(
        receiving::receive(&core, token, arriving, &read(body).await?).await?,
    ))
}

pub(super) async fn state(
    State(core): State<Core>,
    path: Item,
) -> Result<Json<RecordingState>, JsonError> {
    let (token, position) = item(path)?;
    Ok(Json(receiving::state(&core, token, position).await?))
}

pub(super) async fn change(
    State(core): State<Core>,
    path: Item,
    body: Body,
) -> Result<Json<RecordingState>, JsonError> {
    let (token, position) = item(path)?;
    let changes = serde_json::from_slice(&read(body).await?)
        .map_err(|error| JsonError::malformed(format!("the change is malformed: {error}")))?;
    Ok(Json(
        receiving::change(&core, token, position, &changes).await?,
    ))
}

pub(super) async fn play(
    State(core): State<Core>,
    headers: HeaderMap,
    path: Item,
) -> Result<Response, Error> {
    let (token, position) = item(path)?;
    Ok(wav::response(
        playing::for_worker(&core, token, position).await?,
        &headers,
    ))
}

#[derive(Deserialize)]
pub(super) struct TryQuery {
    /// Why the browser got no sound, if it got none.
    failure: Option<MicrophoneOutcome>,
}

pub(super) async fn check_microphone(
    State(core): State<Core>,
    Path((_, check)): Path<(String, String)>,
    Query(query): Query<TryQuery>,
    body: Body,
) -> Result<Json<MicrophoneOutcome>, JsonError> {
    let check = check
        .parse()
        .map_err(|_| Error::not_found("microphone check"))?;
    let sound = read(body).await?;
    let tried = query.failure.map_or(Try::Sound(&sound), Try::Failed);
    Ok(Json(microphone::judge(&core, check, tried).await?))
}

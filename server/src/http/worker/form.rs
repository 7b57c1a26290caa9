//! Reads a worker's form so that one bad field never costs the others: an enormous field is cut as
//! it streams in, and bytes that are not text are replaced.

use std::collections::HashMap;

use axum::extract::{FromRequest, Request};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, StatusCode};
use axum::response::Response;
use futures_util::StreamExt;
use tacit_app::islands::task::{REPORT_FIELD, caption_field, problem_field};
use tacit_domain::collect::draft::Draft;
use tacit_domain::study::Settings;
use tacit_domain::words;

use crate::http::error::error_page;
use crate::service::collect::task::Posted;

/// Room for the longest draft in any script, at twelve bytes for each escaped character.
const MAX_FIELD_BYTES: usize = 1_000_000;
const MAX_KEPT_BYTES: usize = 16_000_000;
const MAX_READ_BYTES: usize = 200_000_000;
const MAX_FIELDS: usize = 1_000;

pub(super) struct Fields(pub HashMap<String, String>);

impl<S: Sync> FromRequest<S> for Fields {
    type Rejection = Response;

    async fn from_request(request: Request, _: &S) -> Result<Self, Response> {
        let refuse = |status, reason: &str| {
            let text =
                format!("{reason}. Go back and try again: what was saved before is still there");
            error_page(status, "That was not saved", &text)
        };
        let content_type = request
            .headers()
            .get(CONTENT_TYPE)
            .map(HeaderValue::as_bytes);
        if !content_type
            .is_some_and(|value| value.starts_with(b"application/x-www-form-urlencoded"))
        {
            return Err(refuse(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "the request was not a form",
            ));
        }
        let mut body = request.into_body().into_data_stream();
        let (mut kept, mut read, mut field_length) = (Vec::new(), 0, 0);
        while let Some(chunk) = body.next().await {
            let chunk = chunk
                .map_err(|_| refuse(StatusCode::BAD_REQUEST, "the form did not arrive whole"))?;
            for (index, part) in chunk.split(|&byte| byte == b'&').enumerate() {
                if index > 0 {
                    kept.push(b'&');
                    field_length = 0;
                }
                let part = &part[..part.len().min(MAX_FIELD_BYTES - field_length)];
                kept.extend_from_slice(part);
                field_length += part.len();
            }
            read += chunk.len();
            if kept.len() > MAX_KEPT_BYTES || read > MAX_READ_BYTES {
                return Err(refuse(
                    StatusCode::PAYLOAD_TOO_LARGE,
                    "the form holds far too much text",
                ));
            }
        }
        Ok(Self(
            form_urlencoded::parse(&kept)
                .into_owned()
                .take(MAX_FIELDS)
                .collect(),
        ))
    }
}

impl Fields {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Anything but a finish is taken as a save, which can do no harm.
    pub fn task(&self) -> Posted {
        let draft = |position| {
            let text = words::clean(self.get(&caption_field(position))?);
            Some(Draft {
                text,
                problem: self
                    .get(&problem_field(position))
                    .and_then(|problem| problem.parse().ok()),
            })
        };
        Posted {
            drafts: (0..Settings::MAX_IMAGES_PER_WORKER).map(draft).collect(),
            report: self
                .get(REPORT_FIELD)
                .and_then(|report| serde_json::from_str(report).ok()),
            finish: self.get("action") == Some("finish"),
        }
    }
}

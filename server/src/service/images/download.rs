//! Fetches photos for an import.

use std::time::Duration;

use reqwest::{Client, Response, StatusCode};

use crate::formats::images::image_files::{MAX_FILE_BYTES, too_large};
use crate::service::{Error, Result};

const ATTEMPTS: u32 = 3;

pub(super) fn client() -> Result<Client> {
    let builder = Client::builder()
        .connect_timeout(Duration::from_secs(15))
        .read_timeout(Duration::from_mins(1));
    Ok(builder
        .user_agent(concat!("tacit/", env!("CARGO_PKG_VERSION")))
        .build()
        .map_err(anyhow::Error::from)?)
}

/// The inner error is about this one photo. The outer one means that the host cannot be reached, so
/// that going on would only fail for every other photo too.
pub(super) async fn fetch(client: &Client, url: &str) -> Result<Result<Vec<u8>, String>> {
    let mut attempt = 1;
    loop {
        let error = match client
            .get(url)
            .send()
            .await
            .and_then(Response::error_for_status)
        {
            Ok(response) => match body(response).await {
                Ok(body) => return Ok(body.ok_or_else(|| too_large().to_string())),
                Err(error) => error,
            },
            Err(error) => error,
        };
        let is_lasting = |status: StatusCode| {
            status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS
        };
        match error.status() {
            Some(status) if is_lasting(status) || attempt == ATTEMPTS => {
                return Ok(Err(format!("{url} answered {status}")));
            }
            None if error.is_builder() => return Ok(Err(format!("{url} is not a web address"))),
            None if attempt == ATTEMPTS => {
                let cause = anyhow::Error::from(error).root_cause().to_string();
                return Err(Error::outside(format!(
                    "cannot download {url}: {cause}. Run this again to resume"
                )));
            }
            _ => tokio::time::sleep(Duration::from_millis(300) * attempt).await,
        }
        attempt += 1;
    }
}

/// `None` past the limit on a file's size.
async fn body(mut response: Response) -> reqwest::Result<Option<Vec<u8>>> {
    let stated = response.content_length().unwrap_or(0);
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if stated.max((body.len() + chunk.len()) as u64) > MAX_FILE_BYTES {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}

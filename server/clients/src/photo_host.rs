//! Downloads photos from a web server, such as COCO's.

use std::collections::HashMap;
use std::time::Duration;

use reqwest::{Client, StatusCode};
use tacit_domain::address::is_loopback;
use tokio::sync::Mutex;
use url::Url;

use super::http;
use super::retry::{self, Policy, Transient};

const RETRIES: Policy = Policy {
    attempts: 3,
    first_pause: Duration::from_millis(300),
    longest_pause: Duration::from_secs(20),
    deadline: Duration::from_mins(10),
};

/// Why a photo was not downloaded.
#[derive(Debug)]
pub enum Failure {
    NotAnAddress,
    TooLarge,
    Answered {
        status: StatusCode,
        retry_after: Duration,
    },
    /// The host cannot be reached, or the connection broke.
    NoAnswer(reqwest::Error),
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_builder() {
            Self::NotAnAddress
        } else {
            Self::NoAnswer(error)
        }
    }
}

impl Transient for Failure {
    fn is_transient(&self) -> bool {
        match self {
            Self::NotAnAddress | Self::TooLarge => false,
            Self::Answered { status, .. } => retry::is_transient_status(*status),
            Self::NoAnswer(_) => true,
        }
    }

    fn retry_after(&self) -> Duration {
        match self {
            Self::Answered { retry_after, .. } => *retry_after,
            _ => Duration::ZERO,
        }
    }
}

/// Downloads from any hosts, and keeps its connections to them.
#[derive(Default)]
pub struct Downloader {
    /// One client for this machine and one for all others, by [`is_loopback`].
    clients: Mutex<HashMap<bool, Client>>,
}

impl Downloader {
    /// Downloads a file of at most `max_bytes`, and tries again after a failure that may pass.
    pub async fn download(&self, url: &str, max_bytes: u64) -> Result<Vec<u8>, Failure> {
        let url = Url::parse(url).map_err(|_| Failure::NotAnAddress)?;
        let client = self.client_for(&url).await.map_err(Failure::NoAnswer)?;
        RETRIES
            .run(|| download_once(&client, &url, max_bytes))
            .await
    }

    async fn client_for(&self, url: &Url) -> reqwest::Result<Client> {
        let mut clients = self.clients.lock().await;
        if let Some(client) = clients.get(&is_loopback(url)) {
            return Ok(client.clone());
        }
        let client = http::client_for(url)
            .connect_timeout(Duration::from_secs(15))
            .read_timeout(Duration::from_mins(1))
            // A host that sends a byte now and then would otherwise hold an import for ever.
            .timeout(RETRIES.deadline)
            .build()?;
        clients.insert(is_loopback(url), client.clone());
        Ok(client)
    }
}

async fn download_once(client: &Client, url: &Url, max_bytes: u64) -> Result<Vec<u8>, Failure> {
    let mut response = client.get(url.clone()).send().await?;
    let status = response.status();
    if status.is_client_error() || status.is_server_error() {
        let retry_after = retry::retry_after(response.headers());
        return Err(Failure::Answered {
            status,
            retry_after,
        });
    }
    http::read_body(&mut response, max_bytes)
        .await?
        .ok_or(Failure::TooLarge)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use axum::Router;
    use tokio::net::TcpListener;

    use super::*;

    /// Downloads from a local host that answers with these statuses in turn, and with five bytes.
    async fn download_after(statuses: &'static [u16], max_bytes: u64) -> Result<Vec<u8>, Failure> {
        let requests = Arc::new(AtomicUsize::new(0));
        let answer = move || {
            let status = statuses[requests.fetch_add(1, Ordering::Relaxed)];
            std::future::ready((StatusCode::from_u16(status).unwrap(), "photo"))
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        Downloader::default().download(&url, max_bytes).await
    }

    #[tokio::test]
    async fn a_busy_host_is_asked_again_but_not_for_a_missing_or_oversized_photo() {
        assert_eq!(download_after(&[503, 429, 200], 5).await.unwrap(), b"photo");
        let missing = download_after(&[404, 200], 5).await;
        assert!(matches!(missing, Err(Failure::Answered { status, .. }) if status == 404));
        let oversized = download_after(&[200], 4).await;
        assert!(matches!(oversized, Err(Failure::TooLarge)));
    }
}

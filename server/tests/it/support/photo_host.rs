//! A stand-in for COCO's image server.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::routing::get;
use tacit_imaging::scenes;
use tokio::net::TcpListener;

/// Serves a scene of its own for any name but `gone.jpg`.
pub struct PhotoHost {
    pub url: String,
    pub requests: Arc<AtomicUsize>,
}

impl PhotoHost {
    pub async fn start() -> Self {
        let requests = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&requests);
        let photo = move |Path(name): Path<String>| async move {
            counter.fetch_add(1, Ordering::Relaxed);
            let mut hasher = DefaultHasher::new();
            name.hash(&mut hasher);
            (name != "gone.jpg")
                .then(|| scenes::draw(hasher.finish()))
                .ok_or(StatusCode::NOT_FOUND)
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/train2017/", listener.local_addr().unwrap());
        tokio::spawn(
            axum::serve(
                listener,
                Router::new().route("/train2017/{name}", get(photo)),
            )
            .into_future(),
        );
        Self { url, requests }
    }
}

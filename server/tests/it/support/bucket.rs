//! A stand-in for S3, which can keep requests waiting and can lack what some providers lack.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use tokio::net::TcpListener;
use tokio::sync::watch;

use super::Install;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Access {
    #[default]
    Full,
    /// Without the permission `s3:ListBucket`, a missing key is answered with 403.
    NoListing,
    Denied,
}

#[derive(Clone, Copy, Default)]
pub struct Rules {
    pub lacks_bulk_delete: bool,
    pub access: Access,
    pub delays_deletions: bool,
    /// Uploads wait once it holds this many photos, not counting their thumbnails.
    pub delays_photos_after: Option<usize>,
}

#[derive(Default)]
struct Shared {
    objects: Mutex<BTreeMap<String, Bytes>>,
    rules: watch::Sender<Rules>,
    delayed: watch::Sender<usize>,
}

pub struct Bucket {
    shared: Arc<Shared>,
    /// The shell's commands that lead Tacit here.
    pub variables: String,
}

impl Bucket {
    /// Starts one, with an install that keeps its photos in it.
    pub async fn with_install() -> (Self, Install) {
        let shared = Arc::<Shared>::default();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let variables = format!(
            "export TACIT_IMAGES_URL=s3://bucket AWS_ENDPOINT=http://{} AWS_ALLOW_HTTP=true \
             AWS_REGION=local AWS_ACCESS_KEY_ID=tacit AWS_SECRET_ACCESS_KEY=for-tests-only
             unset AWS_ENDPOINT_URL AWS_ENDPOINT_URL_S3",
            listener.local_addr().unwrap()
        );
        let router = Router::new().fallback(receive).with_state(shared.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        let mut install = Install::new().await;
        install.set_up_shell(&variables);
        (Self { shared, variables }, install)
    }

    pub fn change(&self, change: impl FnOnce(&mut Rules)) {
        self.shared.rules.send_modify(change);
    }

    pub async fn wait_for_delayed_request(&self) {
        let mut delayed = self.shared.delayed.subscribe();
        let waiting = delayed.wait_for(|&count| count > 0);
        let waited = tokio::time::timeout(std::time::Duration::from_mins(1), waiting).await;
        assert!(waited.is_ok(), "no request came");
    }

    /// Goes back to the default rules, and carries out the requests that were waiting.
    pub async fn stop_delaying(&self) {
        self.change(|rules| *rules = Rules::default());
        let mut delayed = self.shared.delayed.subscribe();
        delayed.wait_for(|&count| count == 0).await.unwrap();
    }

    /// Counts the photos and the thumbnails.
    pub fn files(&self) -> usize {
        self.shared.count("/photos/") + self.shared.count("/thumbnails/")
    }

    pub fn lose_everything(&self) {
        self.shared.objects.lock().unwrap().clear();
    }
}

impl Shared {
    fn count(&self, folder: &str) -> usize {
        let objects = self.objects.lock().unwrap();
        objects.keys().filter(|key| key.contains(folder)).count()
    }

    fn delays(&self, rules: &Rules, method: &Method, key: &str) -> bool {
        match *method {
            Method::DELETE | Method::POST => rules.delays_deletions,
            Method::PUT if key.contains("/photos/") => rules
                .delays_photos_after
                .is_some_and(|photos| self.count("/photos/") >= photos),
            _ => false,
        }
    }

    fn answer(&self, method: &Method, key: &str, body: Bytes) -> Response {
        let rules = *self.rules.borrow();
        let mut objects = self.objects.lock().unwrap();
        let headers = [
            (header::ETAG, "\"1\""),
            (header::LAST_MODIFIED, "Mon, 02 Mar 2026 12:00:00 GMT"),
        ];
        match *method {
            _ if rules.access == Access::Denied => StatusCode::FORBIDDEN.into_response(),
            Method::PUT => {
                objects.insert(key.into(), body);
                headers.into_response()
            }
            Method::DELETE => {
                objects.remove(key);
                StatusCode::NO_CONTENT.into_response()
            }
            Method::POST if rules.lacks_bulk_delete => StatusCode::BAD_REQUEST.into_response(),
            Method::POST => {
                let named = str::from_utf8(&body).unwrap();
                objects.retain(|key, _| !named.contains(key.trim_start_matches("/bucket/")));
                "<DeleteResult><Deleted><Key>all</Key></Deleted></DeleteResult>".into_response()
            }
            _ => match objects.get(key) {
                Some(content) => (headers, content.clone()).into_response(),
                None if rules.access == Access::NoListing => StatusCode::FORBIDDEN.into_response(),
                None => StatusCode::NOT_FOUND.into_response(),
            },
        }
    }
}

async fn receive(
    State(shared): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    body: Bytes,
) -> Response {
    // A request that has arrived is carried out even if its sender has died.
    let carry_out = async move {
        let mut rules = shared.rules.subscribe();
        let may_pass = |rules: &Rules| !shared.delays(rules, &method, uri.path());
        let delayed = usize::from(!may_pass(&rules.borrow()));
        shared.delayed.send_modify(|count| *count += delayed);
        rules.wait_for(may_pass).await.unwrap();
        let response = shared.answer(&method, uri.path(), body);
        shared.delayed.send_modify(|count| *count -= delayed);
        response
    };
    tokio::spawn(carry_out).await.unwrap()
}

//! What is meant for one host reaches no proxy, and no reader.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::http::StatusCode;
use tokio::net::TcpListener;

use crate::support::PhotoHost;
use crate::support::bucket::Bucket;
use crate::support::endpoint::{Answer, Endpoint};

#[tokio::test(flavor = "multi_thread")]
async fn no_client_takes_a_proxy_to_this_machine() {
    let requests = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&requests);
    let refuse = move || {
        counter.fetch_add(1, Ordering::Relaxed);
        std::future::ready(StatusCode::FORBIDDEN)
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let proxy = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().fallback(refuse)).into_future());

    let (bucket, mut install) = Bucket::with_install().await;
    install.set_up_shell(&format!(
        "{}\nunset NO_PROXY no_proxy\nexport HTTP_PROXY={proxy} http_proxy={proxy} KEY=secret",
        bucket.variables
    ));
    let endpoint = Endpoint::start(|_| Answer::text("Two shapes")).await;
    let host = PhotoHost::start().await;
    install.write("names.txt", "a.jpg");
    for (number, name) in ["127.0.0.1", "localhost"].into_iter().enumerate() {
        let [model, photos] = [&endpoint.url, &host.url].map(|url| url.replace("127.0.0.1", name));
        for command in [
            format!("models add m{number} --url {model} --model the-model --key-env KEY"),
            format!("models check m{number}"),
            format!("images import s{number} --list names.txt --download --coco-url {photos}"),
        ] {
            let output = install.command(&command).output().unwrap();
            assert_eq!(requests.load(Ordering::Relaxed), 0, "{command}");
            assert!(output.status.success(), "{command}: {output:?}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_password_of_a_photo_host_is_not_kept_as_the_source_of_its_photos() {
    let site = crate::support::Site::start().await;
    let host = PhotoHost::start().await;
    let url = host.url.replace("//", "//ann:secret@");
    site.install.write("names.txt", "a.jpg");
    site.install.run(&format!(
        "images import set --list names.txt --download --coco-url {url}"
    ));
    let set = "set".parse().unwrap();
    let set = tacit_service::images::set(&site.core, &set).await.unwrap();
    let images = tacit_service::images::browse::page(&site.core, &set, 0..1).await;
    assert_eq!(
        images.unwrap()[0].image.source,
        Some(format!("{}a.jpg", host.url))
    );
}

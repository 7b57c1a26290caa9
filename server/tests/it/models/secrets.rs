//! What is kept back from readers and from the network.

use std::fs;

use serde_json::json;
use tokio::net::TcpListener;

use super::CAPTION;
use crate::benchmarks::import_places;
use crate::support::{Install, Site, assert_has};

#[tokio::test(flavor = "multi_thread")]
async fn no_output_has_the_folder_of_a_local_model() {
    // llama.cpp names the file that it has loaded, whatever was asked for.
    let reply = json!({
        "model": "/home/alice/weights/smol.gguf",
        "choices": [{ "message": { "content": "Two shapes" }, "finish_reason": "stop" }],
    });
    let router =
        axum::Router::new().fallback(move || std::future::ready(axum::Json(reply.clone())));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());

    let site = Site::small().await;
    let install = &site.install;
    import_places(install, 1);
    install.run(&format!(
        "models add vlm --url {url} --model /home/alice/smolvlm"
    ));
    for command in [
        CAPTION,
        "benchmarks run places --model vlm",
        "report pilot --output report",
    ] {
        install.run(command);
    }
    for entry in walkdir::WalkDir::new(install.path("report")) {
        let path = entry.unwrap().into_path();
        let content = fs::read(&path).unwrap_or_default();
        assert!(
            !String::from_utf8_lossy(&content).contains("alice"),
            "{}",
            path.display()
        );
    }
    let methods = fs::read_to_string(install.path("report/methods.md")).unwrap();
    assert_has(&methods, "(smolvlm)");
    for command in ["models requests pilot", "benchmarks requests places"] {
        let printed = install.run(command).0;
        assert!(
            printed.contains("smol.gguf") && !printed.contains("alice"),
            "{printed}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_model_on_another_machine_needs_https_unless_plain_http_is_asked_for() {
    let install = Install::new().await;
    // Adding a model sends nothing to it.
    let add = "models add vlm --url http://gpu.invalid:8000/v1 --model the-model";
    assert_has(&install.fail(add), "--allow-http");
    assert!(!install.run("models list").0.contains("vlm"));
    install.run(&format!("{add} --allow-http"));
}

#[tokio::test(flavor = "multi_thread")]
async fn no_output_has_the_login_or_the_token_in_a_photos_address() {
    let site = Site::small().await;
    site.worker(1).await.finish().await;
    let install = &site.install;
    install
        .execute(
            "UPDATE images SET source = 'https://ann:SECRET@photos.invalid/get?id=5&token=SECRET'",
        )
        .await;
    fs::create_dir(install.path("out")).unwrap();
    install.run("report pilot --output out/report");
    install.run("export captions pilot --format coco --output out/coco.json");
    install.run("export captions pilot --format imagefolder --output out/folder");
    let mut with_source = 0;
    for entry in walkdir::WalkDir::new(install.path("out")) {
        let path = entry.unwrap().into_path();
        let text = fs::read_to_string(&path).unwrap_or_default();
        assert!(!text.contains("SECRET"), "{}", path.display());
        with_source += usize::from(text.contains("https://photos.invalid/get?id=5"));
    }
    assert_eq!(with_source, 3);
}

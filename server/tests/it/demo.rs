//! `tacit demo`, with a local server standing in for COCO.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::atomic::Ordering;

use crate::support::{Browser, Install, PhotoHost, Worker, column, link, rows};

/// A running demo, and what it printed.
struct Demo {
    process: Child,
    browser: Browser,
    link: String,
    password: String,
}

impl Demo {
    fn start(install: &Install, arguments: &str) -> Self {
        let mut command = install.command(format!("demo --listen 127.0.0.1:0 {arguments}").trim());
        let mut process = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap())
            .lines()
            .map(Result::unwrap);
        let url = lines.find(|line| line.contains("PROLIFIC_PID")).unwrap();
        let password = lines
            .find_map(|line| Some(line.split_once("password: ")?.1.to_owned()))
            .unwrap();
        let (base, link) = url.trim().split_at(url.trim().find("/s/").unwrap());
        Self {
            process,
            browser: Browser::new(base),
            link: link.to_owned(),
            password,
        }
    }
}

impl Drop for Demo {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_demo_needs_no_answers_and_keeps_its_data() {
    let install = Install::new().await;
    let demo = Demo::start(&install, "");
    let worker = Worker::consent(demo.browser.clone(), &demo.link).await;
    let photos = worker.page().await.attributes("img", "src");
    assert_eq!(photos.len(), 10);
    assert_eq!(
        demo.browser.get(&photos[0]).await.header("content-type"),
        "image/jpeg"
    );
    worker.finish().await.assert_says(200, "Return to Prolific");
    drop(demo);

    let demo = Demo::start(&install, "");
    let staff = demo.browser.clone().sign_in("demo", &demo.password).await;
    staff.get("/admin").await.assert_says(200, "1 of 40");
    for (tab, words) in [
        ("results", "“Ours” has more"),
        ("submissions/7", "generated-07"),
        ("pay", "Pay is due to 26 workers"),
        ("payments/1", "No money was paid"),
        ("captions", "240 captions"),
        ("review", "Unsure"),
    ] {
        staff
            .get(&format!("/admin/studies/sample/{tab}"))
            .await
            .assert_says(200, words);
    }
    let benchmark = staff.get("/admin/benchmarks/generated-counting").await;
    benchmark.assert_says(200, "Models beside Generated: tiny");
    assert_eq!(benchmark.texts("svg circle").len(), 5);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_authors_photos_are_downloaded_once_and_keep_their_order() {
    let install = Install::new().await;
    let host = PhotoHost::start().await;
    let arguments = format!("--coco --coco-url {}", host.url);
    drop(Demo::start(&install, &arguments));
    let demo = Demo::start(&install, &arguments);
    assert_eq!(host.requests.load(Ordering::Relaxed), 100);

    Worker::consent(demo.browser.clone(), &demo.link)
        .await
        .finish()
        .await;
    let mut images = column(
        &rows(install.run("export captions demo-paper").0.as_bytes()),
        "image",
    );
    let mut first_ten: Vec<_> = tacit_formats::images::coco::STUDY_IMAGES
        .lines()
        .take(10)
        .collect();
    images.sort();
    first_ten.sort_unstable();
    assert_eq!(images, first_ten);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_default_limit_lets_a_lecture_hall_in_from_one_address() {
    let install = Install::new().await;
    let demo = Demo::start(&install, "");
    for number in 1..=500 {
        assert_eq!(
            demo.browser
                .post(&link("demo", number), &[("consent", "yes")])
                .await
                .status,
            303
        );
    }
}

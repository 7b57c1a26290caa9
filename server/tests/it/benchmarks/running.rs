//! A generative model's run, against a stand-in for its endpoint.

use std::time::Duration;

use serde_json::json;
use tacit_domain::accounts::Role::Researcher;

use super::{add_model, counts, import_places, printed_json};
use crate::support::endpoint::{Answer, Endpoint};
use crate::support::{Install, Site, assert_has};

const RUN: &str = "benchmarks run places --model vlm";

fn cut_off(content: &str) -> Answer {
    Answer::choice(
        &json!({ "role": "assistant", "content": content }),
        "length",
    )
}

#[tokio::test(flavor = "multi_thread")]
async fn each_kind_of_reply_is_counted_and_only_those_that_were_not_whole_are_asked_again() {
    let install = Install::new().await;
    import_places(&install, 6);
    let endpoint = Endpoint::added(&install, "--concurrency 1", |request| {
        match request.number {
            0 => Answer::text(" A"),
            1 => cut_off(" (B) A cat un"),
            2 => Answer::text("A cat sits there."),
            3 => cut_off("Let me think about (D) and"),
            4 => Answer::error(400, "invalid_image", "That image is too small."),
            _ => Answer::choice(
                &json!({ "content": null, "refusal": "I cannot help." }),
                "stop",
            ),
        }
    })
    .await;
    assert_has(
        &install.run(&format!("{RUN} --dry-run")).1,
        "This makes 6 requests",
    );
    assert!(endpoint.received().is_empty());

    let (_, said) = install.run(RUN);
    assert_has(&said, "Stored 5 answers from 6 requests");
    assert_has(
        &said,
        "Counted as wrong: 1 unreadable, 1 refused, 1 cut off.",
    );
    assert_has(&said, "partial: 1 rejected");
    assert_has(
        &endpoint.received()[0].prompt,
        "(A) A cat on a box\n(B) A cat under a box\n",
    );
    assert_eq!(counts(&install, "vlm"), [5, 2, 3]);
    assert_has(
        &install.run("benchmarks show places vlm").0,
        "I cannot help.",
    );

    endpoint.answer_with(|_| Answer::text("D"));
    assert_has(&install.run(RUN).1, "This makes 1 request.");
    assert_has(
        &install.run(&format!("{RUN} --retry")).1,
        "This makes 1 request.",
    );
    assert_eq!(counts(&install, "vlm"), [6, 3, 2]);
    assert_eq!(
        install.run("benchmarks requests places").0.lines().count(),
        8
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_limit_gives_a_partial_run_and_a_killed_run_resumes_with_nothing_stored_twice() {
    let install = Install::new().await;
    import_places(&install, 12);
    let slow = |_: &_| Answer::text("A").after(Duration::from_millis(100));
    let endpoint = Endpoint::added(&install, "--concurrency 1", slow).await;
    install.run(&format!("{RUN} --limit 2"));
    assert_eq!(counts(&install, "vlm"), [2, 1, 0]);

    let mut process = install
        .command(RUN)
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    endpoint.wait_for_requests(6).await;
    process.kill().unwrap();
    process.wait().unwrap();
    assert_has(
        &install.fail("benchmarks remove places --confirm places"),
        "is answering benchmarks",
    );
    install.run(RUN);
    assert_eq!(counts(&install, "vlm"), [12, 3, 0]);
    assert_eq!(
        install.run("benchmarks requests places").0.lines().count(),
        12
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn answers_of_different_origins_are_never_mixed_under_one_label() {
    let install = Install::new().await;
    import_places(&install, 2);
    let endpoint = Endpoint::added(&install, "", |_| {
        Answer::error(401, "invalid_api_key", "Wrong key.")
    })
    .await;
    install.fail(RUN);
    assert_eq!(printed_json(&install, "table")["models"], json!([]));

    endpoint.answer_with(|_| Answer::text("A"));
    add_model(&install, "VLM", 1, |_| true);
    assert_has(&install.fail(RUN), "came in a file");
    install.run("benchmarks remove places --model vlm --confirm places");
    install.run(&format!("{RUN} --limit 1"));
    assert_has(
        &install.fail("benchmarks answers places answers.jsonl --model vlm"),
        "from a run",
    );
    install.run("models remove vlm");
    install.run(&format!(
        "models add vlm --url {} --model another",
        endpoint.url
    ));
    assert_has(&install.fail(RUN), "stood for the-model");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_page_says_what_it_will_send_before_it_sends_anything() {
    let site = Site::start().await;
    import_places(&site.install, 4);
    let endpoint = Endpoint::added(&site.install, "", |_| Answer::text("B")).await;
    let staff = site.staff(Researcher).await;
    let plan = staff
        .get("/admin/benchmark-run?model=vlm&benchmark=places&limit=3")
        .await;
    plan.assert_says(
        200,
        "This makes 3 requests. Photos and instructions will go to 127.0.0.1",
    );
    assert!(endpoint.received().is_empty());
    let sent = staff
        .submit("/admin/benchmark-run", &plan, &[("requests", "3")])
        .await;
    staff
        .follow(sent)
        .await
        .assert_says(200, "Stored 3 answers from 3 requests");
    assert_eq!(counts(&site.install, "vlm"), [3, 1, 0]);
}

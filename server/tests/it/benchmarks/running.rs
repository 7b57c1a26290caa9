//! A generative model's run, against a stand-in for its endpoint.

use std::time::Duration;

use serde_json::{Value, json};
use tacit_domain::accounts::Role::Researcher;

use super::{PLACES, add_model, counts, import_places, item, printed_json, score, write_places};
use crate::support::endpoint::{Answer, Endpoint, Received};
use crate::support::{Install, Site, assert_has, column, rows};

const RUN: &str = "benchmarks run places --model vlm";

/// Imports the benchmark `places`, in which the first option is always right.
fn import_all_with_first_right(install: &Install, items: usize) {
    write_places(install, 1, 1);
    let all: Value = (0..items).map(|_| item("photos/0.png", 0)).collect();
    install.write("set/places.json", all.to_string());
    install.run("benchmarks import places set/places.json");
}

fn cut_off(content: &str) -> Answer {
    Answer::choice(
        &json!({ "role": "assistant", "content": content }),
        "length",
    )
}

/// Names the option that is first in the file, wherever the prompt has it.
fn first_option(request: &Received) -> Answer {
    Answer::text(&format!("Answer: {}", request.letter_of(PLACES[0])))
}

/// Lists the items that the model has answered.
fn answered(install: &Install) -> Vec<String> {
    let printed = install
        .run("benchmarks show places vlm --answers --format csv")
        .0;
    column(&rows(printed.as_bytes()), "item")
}

#[tokio::test(flavor = "multi_thread")]
async fn each_kind_of_reply_is_counted_and_only_those_that_were_not_whole_are_asked_again() {
    let install = Install::new().await;
    import_all_with_first_right(&install, 7);
    let endpoint = Endpoint::added(&install, "--concurrency 1", |request| {
        match request.number {
            _ if request.is_check() => Answer::text("Shapes."),
            0 => first_option(request),
            1 => cut_off(&format!(" ({}) A cat o", request.letter_of(PLACES[0]))),
            2 => Answer::text("A cat sits there."),
            3 => cut_off("Let me think about (D) and"),
            4 => Answer::error(400, "invalid_image", "That image is too small."),
            5 => Answer::choice(
                &json!({ "content": null, "refusal": "I cannot help." }),
                "stop",
            ),
            _ => Answer::provider_fault_in_a_200(""),
        }
    })
    .await;
    assert_has(
        &install.run(&format!("{RUN} --dry-run")).1,
        "This makes 7 requests",
    );
    assert!(endpoint.received().is_empty());

    let (_, said) = install.run(RUN);
    assert_has(&said, "Stored 4 answers from 7 requests");
    assert_has(&said, "Counted as wrong: 1 cut off, 1 unreadable.");
    assert_has(
        &said,
        "partial: 1 refused, 1 rejected by the endpoint, 1 failed at the endpoint.",
    );
    assert_eq!(counts(&install, "vlm"), [4, 2, 2]);
    assert_eq!(score(&install, "vlm")["refused_or_failed"], 3);
    assert_has(
        &install.run("benchmarks show places vlm").0,
        "I cannot help.",
    );

    endpoint.answer_with(first_option);
    assert_has(&install.run(RUN).1, "This makes 2 requests.");
    assert_has(
        &install.run(&format!("{RUN} --retry")).1,
        "This makes 2 requests.",
    );
    assert_eq!(counts(&install, "vlm"), [7, 6, 1]);
    assert_eq!(
        install.run("benchmarks requests places").0.lines().count(),
        11
    );

    install
        .execute("UPDATE model_requests SET reader = 0")
        .await;
    install.execute("UPDATE answers SET choice = NULL").await;
    assert_eq!(counts(&install, "vlm"), [7, 6, 1]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_model_that_always_says_a_scores_no_better_than_chance() {
    let install = Install::new().await;
    import_all_with_first_right(&install, 240);
    Endpoint::added(&install, "", |_| Answer::text("A")).await;
    install.run(RUN);
    let [answered, correct, _] = counts(&install, "vlm");
    assert!(answered == 240 && (40..=80).contains(&correct), "{correct}");
    assert_eq!(score(&install, "vlm")["prompt"], "shuffled");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_limit_takes_the_same_random_sample_anywhere_and_a_larger_one_extends_it() {
    let mut samples = Vec::new();
    for limits in [&[10][..], &[4, 10]] {
        let install = Install::new().await;
        import_all_with_first_right(&install, 100);
        let endpoint = Endpoint::added(&install, "", first_option).await;
        for limit in limits {
            install.run(&format!("{RUN} --limit {limit}"));
        }
        assert_eq!(endpoint.received().len(), 10);
        samples.push(answered(&install));
    }
    assert_eq!(samples[0], samples[1]);
    assert!(
        samples[0]
            .iter()
            .any(|item| item.parse::<usize>().unwrap() >= 50)
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn structured_output_is_used_where_the_server_has_it() {
    let install = Install::new().await;
    import_all_with_first_right(&install, 6);
    let endpoint = Endpoint::added(&install, "", |request| {
        Answer::text(&json!({ "answer": request.letter_of(PLACES[0]) }).to_string())
    })
    .await;
    install.run(&format!("{RUN} --limit 3"));
    for request in endpoint.received() {
        assert_eq!(request.allowed_answers().unwrap()[..], ["A", "B", "C", "D"]);
    }

    endpoint.answer_with(|request| match request.allowed_answers() {
        Some(_) => Answer::unsupported_field("response_format"),
        None => first_option(request),
    });
    install.run(RUN);
    assert_eq!(endpoint.received().len(), 7);
    assert_eq!(counts(&install, "vlm"), [6, 6, 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_limit_gives_a_partial_run_and_a_killed_run_resumes_with_nothing_stored_twice() {
    let install = Install::new().await;
    import_places(&install, 12);
    let slow = |request: &_| first_option(request).after(Duration::from_millis(100));
    let endpoint = Endpoint::added(&install, "--concurrency 1", slow).await;
    install.run(&format!("{RUN} --limit 2"));
    assert_eq!(answered(&install).len(), 2);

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
    import_all_with_first_right(&site.install, 4);
    let endpoint = Endpoint::added(&site.install, "", first_option).await;
    let staff = site.staff(Researcher).await;
    let plan = staff
        .get("/admin/benchmark-run?model=vlm&benchmark=places&limit=3")
        .await;
    plan.assert_says(
        200,
        "This makes 3 requests. Photos and instructions will go to 127.0.0.1",
    );
    plan.assert_says(
        200,
        "is to answer a random sample of up to 3 items of “places”",
    );
    assert!(endpoint.received().is_empty());
    let sent = staff
        .submit("/admin/benchmark-run", &plan, &[("requests", "3")])
        .await;
    staff
        .follow(sent)
        .await
        .assert_says(200, "Stored 3 answers from 3 requests");
    assert_eq!(counts(&site.install, "vlm"), [3, 3, 0]);
}

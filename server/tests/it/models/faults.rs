//! Failures that lie with one input, and those that lie with the whole endpoint.

use std::process::Stdio;

use itertools::Itertools;
use tacit_domain::accounts::Role::Researcher;
use tacit_domain::results::export::Table;

use super::{CAPTION, MODELS, WHOLE, assert_has, requests};
use crate::support::endpoint::{Answer, Endpoint, Received};
use crate::support::{Install, Site, column};

type Fault = fn() -> Answer;

/// Fails for the first `count` photos that it is shown, each time, and captions all others.
fn failing_for_first(count: usize, failure: Fault) -> impl Fn(&Received) -> Answer {
    let bad = std::sync::Mutex::new(Vec::new());
    move |request| {
        let mut bad = bad.lock().unwrap();
        if bad.len() < count && !request.is_check() && !bad.contains(&request.jpeg) {
            bad.push(request.jpeg.clone());
        }
        if bad.contains(&request.jpeg) && !request.is_check() {
            failure()
        } else {
            Answer::text(WHOLE)
        }
    }
}

fn condition_names(site: &Site) -> Vec<String> {
    let results = site.results("");
    let conditions = results["conditions"].as_array().unwrap().iter();
    conditions
        .map(|condition| condition["name"].as_str().unwrap().into())
        .collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn with_two_conditions_a_rejected_photo_is_named_with_each() {
    let site = Site::with_study(4, &["coco", "ours"], "").await;
    let rejecting = failing_for_first(1, Answer::flagged_by_openrouter);
    let _endpoint = Endpoint::added(&site.install, "", rejecting).await;
    let said = site.install.run(CAPTION).1;
    for condition in ["named-coco-vlm", "named-ours-vlm"] {
        assert_has(
            &said,
            &format!("scene-001.png in “{condition}” (rejected by the endpoint)"),
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_photo_that_always_fails_is_named_and_counted_and_the_run_goes_on() {
    let failures: [(Fault, &str); 6] = [
        (Answer::flagged_by_openrouter, "rejected by the endpoint"),
        (Answer::filtered_by_azure, "rejected by the endpoint"),
        (
            || Answer::error(403, "forbidden", "No."),
            "rejected by the endpoint",
        ),
        (Answer::llama_cpp_crash, "failed at the endpoint"),
        (
            || Answer::provider_fault_in_a_200("Two sha"),
            "failed at the endpoint",
        ),
        (
            || Answer::loop_aborted_by_ollama("no no no"),
            "failed at the endpoint",
        ),
    ];
    for (failure, label) in failures {
        let site = Site::with_study(4, &["coco"], "").await;
        let endpoint = Endpoint::added(&site.install, "", failing_for_first(1, failure)).await;
        let said = site.install.run(CAPTION).1;
        assert_has(&said, "Stored 3 captions from 4 requests");
        assert_has(&said, &format!("Not used: 1 {label}."));
        assert_has(
            &said,
            &format!("No usable reply for: scene-001.png ({label})."),
        );
        assert_eq!(
            column(&site.export(Table::Captions, true).await, "caption"),
            [WHOLE; 3]
        );

        endpoint.answer_with(|_| Answer::text(WHOLE));
        assert_has(
            &site.install.run(CAPTION).1,
            "Stored 1 caption from 1 request",
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn many_bad_photos_in_a_row_block_neither_a_run_nor_the_next() {
    let site = Site::with_study(9, &["coco"], "").await;
    let forbidden = || Answer::error(403, "forbidden", "No.");
    Endpoint::added(
        &site.install,
        "--concurrency 1",
        failing_for_first(7, forbidden),
    )
    .await;
    assert_has(
        &site.install.run(CAPTION).1,
        "Stored 2 captions from 9 requests",
    );
    assert_has(&site.install.run(CAPTION).1, "Not used: 7 rejected");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_endpoint_that_fails_for_everything_stops_the_run_and_leaves_nothing_behind() {
    let site = Site::with_study(9, &["coco", "ours"], "").await;
    let endpoint = Endpoint::added(&site.install, "", |_| Answer::text(WHOLE)).await;
    let before = condition_names(&site);
    let failures: [(Fault, &str, usize); 6] = [
        (Answer::wrong_key_at_gemini, "did not accept the key", 1),
        (
            Answer::spending_cap_at_anthropic,
            "spending cap is reached",
            1,
        ),
        (
            || Answer::error(403, "forbidden", "No."),
            "did not accept the key",
            2,
        ),
        (
            || Answer::error(400, "invalid", "It takes no images."),
            "takes no images",
            2,
        ),
        (
            || Answer::loop_aborted_by_ollama("no no"),
            "broke the reply off",
            2,
        ),
        (Answer::llama_cpp_crash, "failed to process image", 5),
    ];
    for (failure, cause, sent) in failures {
        let earlier = endpoint.received().len();
        endpoint.answer_with(move |_| failure());
        assert_has(&site.install.fail(CAPTION), cause);
        assert_eq!(endpoint.received().len() - earlier, sent, "{cause}");
        assert!(requests(&site).is_empty());
        assert_eq!(condition_names(&site), before);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_endpoint_that_breaks_midway_has_no_photo_blamed_for_it() {
    let site = Site::with_study(9, &["coco", "ours"], "").await;
    let endpoint = Endpoint::added(&site.install, "--concurrency 1", |request| {
        match request.number {
            0..3 => Answer::text(WHOLE),
            _ => Answer::error(403, "forbidden", "No."),
        }
    })
    .await;
    assert_has(
        &site.install.fail(CAPTION),
        "Stored 3 captions from 3 requests",
    );
    assert_eq!(endpoint.received().len(), 5);
    assert_eq!(
        condition_names(&site),
        ["named-coco", "named-ours", "named-coco-vlm"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_wait_for_a_rate_limit_is_shown_on_the_page_and_by_the_command() {
    let site = Site::with_study(1, &["coco"], "").await;
    Endpoint::added(&site.install, "", |request| match request.number {
        0 => Answer::minutes_quota_at_alibaba(),
        _ => Answer::rate_limit_at_gemini(600),
    })
    .await;
    let run = site
        .install
        .command(CAPTION)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let waiting = "Waiting 600 seconds to try again, since the endpoint’s rate limit is reached";
    let staff = site.staff(Researcher).await;
    let shown = async {
        while !staff.get(MODELS).await.text().contains(waiting) {
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
    };
    let shown = tokio::time::timeout(std::time::Duration::from_mins(1), shown).await;
    let cancel = &staff.get(MODELS).await.attributes(".job form", "action")[0];
    staff.post(cancel, &[("action", "cancel")]).await;
    let output = run.wait_with_output().unwrap();
    shown.unwrap();
    assert_has(&String::from_utf8(output.stderr).unwrap(), waiting);
}

#[tokio::test(flavor = "multi_thread")]
async fn no_thinking_tag_or_refusal_is_stored_as_a_caption() {
    let site = Site::with_study(7, &["coco"], "").await;
    let denying = "There is no dog; I can't see its owner";
    Endpoint::added(
        &site.install,
        "--concurrency 1",
        move |request| match request.number {
            0 => Answer::text(&format!("◁think▷Not three.◁/think▷{WHOLE}")),
            1 => Answer::text(&format!("Not three.[/THINK]{WHOLE}")).with_hidden_thinking(500),
            2 => Answer::text(&format!("<thought>Not three.</thought>\n{WHOLE}")),
            3 => Answer::text(&format!(
                "<answer><|begin_of_box|>{WHOLE}<|end_of_box|></answer>"
            )),
            4 => Answer::text("I’m sorry, I can’t assist with that."),
            5 => Answer::recitation_at_gemini("Two shapes"),
            _ => Answer::text(denying),
        },
    )
    .await;
    let said = site.install.run(CAPTION).1;
    assert_has(&said, "Not used: 2 refused.");
    assert_has(&said, "Tokens: 700 in and 570 out");
    let captions = column(&site.export(Table::Captions, true).await, "caption");
    assert_eq!(
        captions.iter().dedup_with_count().collect_vec(),
        [(4, &WHOLE.to_owned()), (1, &denying.to_owned())]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_temperature_is_sent_and_work_at_two_temperatures_is_never_mixed() {
    let site = Site::small().await;
    let endpoint =
        Endpoint::added(&site.install, "--temperature 0.7", |_| Answer::text(WHOLE)).await;
    assert_has(&site.install.run(CAPTION).1, "at temperature 0.7");
    assert_eq!(endpoint.received()[0].body["temperature"], 0.7);

    site.install.run("models remove vlm");
    let add = format!("models add vlm --url {} --model the-model", endpoint.url);
    assert_has(
        &site.install.fail(&format!("{add} --temperature 3")),
        "from 0 to 2",
    );
    site.install.run(&add);
    assert_has(
        &site.install.fail(CAPTION),
        "stood for the-model at temperature 0.7",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn azure_gets_its_version_and_its_key() {
    let install = Install::new().await;
    let endpoint = Endpoint::start(|_| Answer::text(WHOLE)).await;
    install.run(&format!(
        "models add vlm --url {} --model the-model --key-env VLM_KEY",
        endpoint.url_as_azure()
    ));
    let check = install
        .command("models check vlm")
        .env("VLM_KEY", "k")
        .output()
        .unwrap();
    assert!(check.status.success());
    assert_eq!(endpoint.received().len(), 1);
}

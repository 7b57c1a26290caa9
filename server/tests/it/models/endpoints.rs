//! Adding and checking a model, its key, and the faults of its endpoint.

use std::time::Duration;

use itertools::Itertools;
use serde_json::json;
use tacit_domain::accounts::Role::Admin;
use tacit_domain::results::export::Table;

use super::{CAPTION, MODELS, WHOLE, assert_has, requests};
use crate::support::endpoint::{Answer, Endpoint};
use crate::support::{Install, Site, column};

const KEY: &str = "sk-test-0123456789abcdef";

#[tokio::test(flavor = "multi_thread")]
async fn a_check_says_what_is_wrong() {
    let install = Install::new().await;
    let endpoint = Endpoint::added(&install, "", |_| Answer::text(" Three shapes.")).await;
    assert_eq!(install.run("models check VLM").0, "Three shapes.\n");
    assert_has(&install.run("models list").0, &endpoint.url);

    for (status, code, wanted) in [
        (401, "invalid_api_key", "did not accept the key"),
        (429, "insufficient_quota", "credit is spent"),
        (
            404,
            "model_not_found",
            "does not know this address or model",
        ),
        (400, "invalid_image", "may not take images"),
        (503, "loading", "busy or at fault"),
    ] {
        endpoint.answer_with(move |_| Answer::error(status, code, "No."));
        assert_has(&install.fail("models check vlm"), wanted);
    }
    endpoint.answer_with(|_| Answer::text("A house."));
    assert_has(
        &install.run("models check vlm").1,
        tacit_imaging::scenes::things(1)[0].name,
    );
    endpoint.answer_with(|_| Answer::choice(&json!({ "content": "" }), "length"));
    assert_has(&install.fail("models check vlm"), "higher --max-tokens");
    endpoint.answer_with(|_| Answer {
        body: json!("a web page"),
        ..Answer::text("")
    });
    assert_has(
        &install.fail("models check vlm"),
        "does not seem to be an OpenAI-compatible API",
    );

    let without_v1 = endpoint.url.replace("/v1", "");
    install.run(&format!(
        "models add other --url {without_v1} --model the-model"
    ));
    assert_has(&install.fail("models check other"), "end in /v1");
    assert_has(
        &install.fail(&format!("models add vlm --url {without_v1} --model m")),
        "already a model",
    );
    install.run("models remove vlm");
    assert_has(
        &install.fail("models check vlm"),
        "is not a model that has been added",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_key_is_sent_and_never_stored_or_shown() {
    let site = Site::small().await;
    let quoting = |key: &Option<String>| format!("Bad request from {}", key.as_ref().unwrap());
    let endpoint = Endpoint::added(
        &site.install,
        "--key-env VLM_KEY",
        move |request| match request.number {
            0 => Answer::text(WHOLE),
            _ => Answer::error(400, "invalid_image", &quoting(&request.key)),
        },
    )
    .await;
    assert_has(&site.install.fail(CAPTION), "VLM_KEY, which should hold");
    assert!(endpoint.received().is_empty());

    let output = site
        .install
        .command(CAPTION)
        .env("VLM_KEY", KEY)
        .output()
        .unwrap();
    assert!(output.status.success());
    assert_eq!(endpoint.received()[0].key.as_deref(), Some(KEY));
    let page = site.staff(Admin).await.get(MODELS).await;
    page.assert_says(200, "Bad request from [key]");
    let stored = json!(requests(&site)).to_string();
    assert_has(&stored, "Bad request from [key]");
    for text in [page.body, stored, String::from_utf8(output.stderr).unwrap()] {
        assert!(!text.contains(KEY), "{text}");
    }
    let mistyped = format!(
        "models add other --url {} --model m --key-env {KEY}",
        endpoint.url
    );
    assert!(!site.install.fail(&mistyped).contains(KEY));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_wrong_key_or_spent_credit_stops_the_run_at_once() {
    let site = Site::with_study(6, &["coco"], "").await;
    let endpoint = Endpoint::added(&site.install, "--concurrency 1", |_| {
        Answer::error(401, "invalid_api_key", "No.")
    })
    .await;
    assert_has(&site.install.fail(CAPTION), "did not accept the key");
    assert_eq!(endpoint.received().len(), 1);

    endpoint.answer_with(|request| match request.number {
        1 | 2 => Answer::text(WHOLE),
        _ => Answer::error(
            429,
            "insufficient_quota",
            "You exceeded your current quota.",
        ),
    });
    let error = site.install.fail(CAPTION);
    assert_has(&error, "credit is spent");
    assert_has(&error, "Stored 2 captions");
    assert_eq!(endpoint.received().len(), 4);

    endpoint.answer_with(|_| Answer::text(WHOLE));
    assert_has(&site.install.run(CAPTION).1, "This makes 4 requests");
    assert_eq!(site.export(Table::Captions, false).await.len(), 6);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_busy_or_loading_endpoint_is_asked_again_no_sooner_than_it_says() {
    let site = Site::with_study(1, &["coco"], "").await;
    let endpoint = Endpoint::added(&site.install, "", |request| match request.number {
        0 => Answer {
            retry_after: Some(3),
            ..Answer::error(429, "rate_limit_exceeded", "Slow down.")
        },
        1 => Answer::error(503, "unavailable", "Loading model"),
        _ => Answer::text(WHOLE).after(Duration::from_millis(1_500)),
    })
    .await;
    assert_has(
        &site.install.run(CAPTION).1,
        "Stored 1 caption from 1 request",
    );
    let received = endpoint.received();
    assert_eq!(received.len(), 3);
    assert!(received[1].at - received[0].at >= Duration::from_secs(3));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reasoning_model_gets_the_parameters_that_it_takes() {
    let site = Site::with_study(3, &["coco"], "").await;
    let endpoint = Endpoint::added(&site.install, "--max-tokens 500", |request| {
        if request.body.get("max_tokens").is_some() {
            Answer::error(400, "unsupported_parameter", "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
        } else if request.body.get("temperature").is_some() {
            Answer::error(400, "unsupported_value", "Unsupported value: 'temperature' does not support 0 with this model. Only the default (1) value is supported.")
        } else {
            Answer::text(WHOLE)
        }
    })
    .await;
    let said = site.install.run(CAPTION).1;
    assert_has(&said, "Stored 3 captions");
    assert_has(&said, "refused the temperature of 0");
    assert_eq!(endpoint.received().len(), 5);
    for request in requests(&site) {
        assert_eq!(
            request["settings"],
            r#"{"model":"the-model","max_completion_tokens":500,"stream":false}"#
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn only_a_whole_reply_becomes_a_caption_and_the_others_are_counted() {
    let site = Site::with_study(8, &["coco"], "").await;
    let endpoint = Endpoint::added(&site.install, "--concurrency 1", |request| {
        match request.number {
            0 => Answer::choice(&json!({ "content": "Two shapes stand und" }), "length"),
            1 => Answer::choice(&json!({ "content": "Two shapes" }), "content_filter"),
            2 => Answer::choice(&json!({ "content": null, "refusal": "I cannot." }), "stop"),
            3 => Answer::text(""),
            4 => Answer::text("<think>It might be"),
            5 => Answer::text(&format!("<think>Hm.</think>\n{WHOLE}")),
            _ => {
                let mut answer = Answer::text(WHOLE);
                answer.body.as_object_mut().unwrap().remove("usage");
                answer
            }
        }
    })
    .await;
    let said = site.install.run(CAPTION).1;
    assert_has(
        &said,
        "Stored 3 captions from 8 requests. Tokens: 600 in and 60 out, and not reported for 2 requests.",
    );
    assert_has(&said, "Not used: 2 refused, 1 empty, 2 cut off.");
    assert_eq!(
        column(&site.export(Table::Captions, true).await, "caption"),
        [WHOLE; 3]
    );
    assert_has(
        requests(&site)[0]["raw_reply"].as_str().unwrap(),
        "Two shapes stand und",
    );
    assert_has(
        &site
            .install
            .run("results pilot")
            .0
            .split_whitespace()
            .join(" "),
        "no usable reply for 5 photos",
    );

    // Asking again would select among the replies, so it takes a flag.
    assert_has(&site.install.run(CAPTION).1, "nothing to ask");
    assert_has(
        &site.install.run(&format!("{CAPTION} --retry")).1,
        "Stored 5 captions",
    );
    assert_eq!(endpoint.received().len(), 13);
}

#[tokio::test(flavor = "multi_thread")]
async fn photos_that_are_always_rejected_do_not_stop_a_later_run() {
    let site = Site::with_study(7, &["coco", "ours"], "").await;
    Endpoint::added(&site.install, "--concurrency 1", |request| {
        match request.number {
            1..=12 => Answer::error(400, "content_filter", "This image was filtered."),
            _ => Answer::text(WHOLE),
        }
    })
    .await;
    assert_has(
        &site
            .install
            .run(&format!("{CAPTION} --condition named-coco"))
            .1,
        "6 rejected",
    );
    assert_has(
        &site.install.run(CAPTION).1,
        "Stored 7 captions from 13 requests",
    );
}

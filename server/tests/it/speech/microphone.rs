//! Consent to being recorded, and the check that comes before assignment.

use tacit_domain::study::StudyState;
use tacit_service::{Actor, study};

use super::{SPOKEN, at_check, check_url, post, speaker, speaker_at};
use crate::support::transcriber::{silence, spoken};
use crate::support::{Site, agree, assert_has, link, study_file};

async fn mixed(settings: &str) -> Site {
    let site = Site::start().await;
    site.import(2).await;
    site.open(&(study_file("pilot", &["coco"], settings) + SPOKEN))
        .await;
    site
}

#[tokio::test(flavor = "multi_thread")]
async fn even_a_researchers_own_consent_text_says_that_the_voice_is_recorded() {
    let site = mixed("consent = 'Our own words.'").await;
    let page = site.stranger().get(&link("pilot", 1)).await;
    page.assert_says(200, "your voice is then recorded");
    page.assert_says(200, "recordings are not published");
    let typed = Site::small().await;
    assert!(
        !typed
            .stranger()
            .get(&link("pilot", 1))
            .await
            .text()
            .contains("voice")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn nobody_is_assigned_until_the_server_has_heard_them_and_the_others_are_counted_once() {
    let site = mixed("").await;
    let browser = site.stranger();
    for (number, query, sound) in [
        (1, "?failure=refused", silence(0)),
        (2, "", silence(3)),
        (3, "?failure=heard", silence(0)),
    ] {
        let page = at_check(&site, &link("pilot", number)).await;
        assert_ne!(
            post(&browser, &(check_url(&page) + query), &sound)
                .await
                .body,
            "\"heard\""
        );
        agree(&browser, &page)
            .await
            .assert_says(200, "Check your microphone");
        at_check(&site, &link("pilot", number)).await;
    }
    at_check(&site, &link("pilot", 4)).await;
    at_check(&site, "/s/pilot?PROLIFIC_PID=preview&SESSION_ID=preview").await;
    assert!(site.workers("status").await.is_empty());

    // The first allows it after all, and both conditions are reached through the check.
    for number in [1, 5] {
        speaker(&site, number).await;
    }
    let mut conditions = site.workers("condition").await;
    conditions.sort();
    assert_eq!(conditions, ["named-coco", "spoken"]);
    let stopped = &site.results("")["speech"]["stopped_at_microphone_check"];
    assert_eq!(*stopped, serde_json::json!({ "silent": 2, "untried": 1 }));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_open_study_checks_each_visitor_and_a_second_press_leads_to_the_same_work() {
    let site = mixed("recruitment = 'open'").await;
    let page = at_check(&site, "/s/pilot").await;
    post(&site.stranger(), &check_url(&page), &spoken("two dogs")).await;
    let first = agree(&site.stranger(), &page).await;
    assert_eq!(
        agree(&site.stranger(), &page).await.location(),
        first.location()
    );
    assert_ne!(speaker_at(&site, "/s/pilot").await.path, first.location());
}

#[tokio::test(flavor = "multi_thread")]
async fn speech_cannot_join_a_study_that_workers_have_begun_nor_open_without_its_transcriber() {
    let site = Site::small().await;
    site.worker(1).await;
    let refusal = site
        .apply(&(study_file("pilot", &["coco"], "") + SPOKEN))
        .await
        .unwrap_err();
    assert_has(&refusal.to_string(), "begun without a microphone check");

    let draft = site
        .apply(&study_file(
            "other",
            &[],
            &format!("transcriber = 'whisper'\n{SPOKEN}"),
        ))
        .await
        .unwrap();
    let refusal = study::set_state(&site.core, &Actor::command_line(), &draft, StudyState::Open)
        .await
        .unwrap_err();
    assert_has(
        &refusal.to_string(),
        "“whisper” is not a model that has been added",
    );

    site.install.write(
        "typed.toml",
        study_file("typed", &["coco"], "") + "min_seconds = 5",
    );
    assert_has(
        &site.install.fail("study apply typed.toml"),
        "this goes with input = \"speech\"",
    );
}

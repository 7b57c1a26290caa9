//! Links, consent and dead ends.

use std::num::NonZero;

use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;

use crate::support::{CODE, EIGHT_WORDS, PRESETS, Site, Worker, frequencies, link, study_file};

#[tokio::test(flavor = "multi_thread")]
async fn looking_and_declining_take_no_batch_and_never_show_the_code() {
    let site = Site::with_study(
        2,
        &["coco"],
        "contact = 'lab_1@example.org'\nprotocol = 'IRB-7'",
    )
    .await;
    let visitor = site.stranger();
    let consent = visitor.get(&link("pilot", 1)).await;
    for words in [
        "lab_1@example.org",
        "IRB-7",
        "To withdraw",
        "IP address are not stored",
    ] {
        consent.assert_says(200, words);
    }
    assert!(!consent.headers.contains_key("set-cookie"));
    assert_eq!(consent.header("referrer-policy"), "same-origin");

    let action = &consent.attributes("form", "action")[0];
    let declined = visitor
        .follow(visitor.post(action, &[("consent", "no")]).await)
        .await;
    declined.assert_says(200, "Cancel participation");
    assert!(!consent.body.contains(CODE) && !declined.body.contains(CODE));
    assert!(site.workers("status").await.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn declining_gives_the_no_consent_code_if_there_is_one() {
    let site = Site::with_study(2, &["coco"], "no_consent_code = 'NOPE1'").await;
    let visitor = site.stranger();
    let declined = visitor
        .follow(visitor.post(&link("pilot", 1), &[("consent", "no")]).await)
        .await;
    assert_eq!(
        declined.attributes("main a", "href"),
        ["https://app.prolific.com/submissions/complete?cc=NOPE1"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn declining_after_consent_says_how_to_withdraw() {
    let site = Site::with_study(2, &["coco"], "no_consent_code = 'NOPE1'").await;
    site.worker(1).await;
    let answer = site
        .stranger()
        .post(&link("pilot", 1), &[("consent", "no")])
        .await;
    answer.assert_says(200, "You agreed to take part earlier");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slash_at_the_end_of_a_link_is_forgiven() {
    let site = Site::small().await;
    assert_eq!(
        site.stranger().get(&link("pilot/", 1)).await.location(),
        link("pilot", 1)
    );
    assert_eq!(site.stranger().get("//example.org/").await.status, 404);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_broken_link_sends_the_visitor_back_to_prolific() {
    let site = Site::small().await;
    for path in [
        "/s/pilot",
        "/s/pilot?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
        "/s/pilot?PROLIFIC_PID=undefined&STUDY_ID=undefined&SESSION_ID=undefined",
        "/s/pilot?PROLIFIC_PID=%00&SESSION_ID=%FF",
    ] {
        site.stranger()
            .get(path)
            .await
            .assert_says(400, "open the study again from Prolific");
        assert_eq!(
            site.stranger()
                .post(path, &[("consent", "yes")])
                .await
                .status,
            400
        );
    }
    for path in [
        "/s/other",
        "/s/%00",
        "/w/nonsense",
        "/w/00000000-0000-4000-8000-000000000000/done",
    ] {
        site.stranger()
            .get(path)
            .await
            .assert_says(404, "open the study again by the link that you were given");
    }
    site.stranger()
        .get(&link("other", 1))
        .await
        .assert_says(404, "open the study again from Prolific");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_same_link_resumes_but_a_participant_id_alone_opens_nothing() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    worker.submit("save", &["half a thought"], &[]).await;

    assert_eq!(
        site.stranger().get(&link("pilot", 1)).await.location(),
        worker.path
    );
    assert_eq!(site.worker(1).await.texts().await, ["half a thought"; 2]);
    for (real, guessed) in [("SESSION_ID=b", "SESSION_ID=f"), ("PID=a", "PID=f")] {
        let guess = link("pilot", 1).replace(real, guessed);
        site.stranger()
            .post(&guess, &[("consent", "yes")])
            .await
            .assert_says(200, "already taken part");
    }
    assert_eq!(site.workers("status").await, ["unfinished"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn pausing_and_closing_stop_newcomers_and_let_the_rest_finish() {
    let site = Site::with_study(
        4,
        &["coco"],
        "images_per_worker = 1\ndebrief = 'There was a **bonus**.'",
    )
    .await;
    let first = site.worker(1).await;
    let second = site.worker(2).await;

    site.install.run("study pause pilot");
    site.stranger()
        .post(&link("pilot", 3), &[("consent", "yes")])
        .await
        .assert_says(200, "Please come back");
    let done = first.finish().await;
    done.assert_says(200, CODE);
    assert!(!done.body.contains("bonus"));

    site.install.run("study close pilot");
    site.stranger()
        .get(&link("pilot", 3))
        .await
        .assert_says(200, "is closed");
    assert!(
        !second.page().await.body.contains("bonus"),
        "it would change what they write"
    );
    second.finish().await.assert_says(200, CODE);
    first.page().await.assert_says(200, "There was a bonus.");
}

#[tokio::test(flavor = "multi_thread")]
async fn previews_work_to_the_end_and_touch_nothing() {
    let site = Site::with_study(4, &PRESETS, "images_per_worker = 2").await;
    let preview = format!(
        "/s/pilot?PROLIFIC_PID=a{:023x}&STUDY_ID=x&SESSION_ID=0k3xq9zr7mwt",
        1
    );
    for _ in 0..6 {
        site.stranger()
            .get(&preview)
            .await
            .assert_says(200, "This is a preview");
        let worker = Worker::consent(site.stranger(), &preview).await;
        let finished = worker
            .submit("finish", &[&format!("{EIGHT_WORDS}, not two")], &[])
            .await;
        worker
            .browser
            .follow(finished)
            .await
            .assert_says(200, "This is a preview");
    }
    assert!(site.export(Table::Captions, true).await.is_empty());
    let staff = site.staff(Role::Researcher).await;
    staff
        .get("/admin/studies/pilot/review")
        .await
        .assert_says(200, "No hits to review yet");

    for number in 1..=4 {
        site.worker(number).await;
    }
    assert_eq!(frequencies(site.workers("condition").await), [1; 4]);
    assert_eq!(site.workers("placement").await, ["free"; 4]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_study_starts_fresh_unless_it_turns_the_first_ones_workers_away() {
    let site = Site::small().await;
    site.open(&study_file("second", &["ours"], "").replace(CODE, "OTHER1"))
        .await;
    site.open(&study_file(
        "main",
        &["ours"],
        "exclude_participants_of = ['pilot']",
    ))
    .await;
    site.worker(1).await.finish().await;

    let again = Worker::consent(site.stranger(), &link("second", 1)).await;
    assert_eq!(again.texts().await, [""; 2]);
    again.finish().await.assert_says(200, "OTHER1");
    site.stranger()
        .get(&link("main", 1))
        .await
        .assert_says(200, "a related study");
    site.stranger()
        .get(&link("main", 2))
        .await
        .assert_says(200, "I agree");
}

#[tokio::test(flavor = "multi_thread")]
async fn consent_is_to_the_text_on_the_page_and_is_kept_with_the_device() {
    let site = Site::with_study(2, &["coco"], "consent = 'First wording'").await;
    let phone = site
        .stranger()
        .with_header("user-agent", "Mozilla/5.0 (iPhone) Mobile/15E148");
    let version = phone
        .get(&link("pilot", 1))
        .await
        .attributes("[name=version]", "value")
        .remove(0);

    site.open(&study_file(
        "pilot",
        &["coco"],
        "consent = 'Second wording'",
    ))
    .await;
    let stale = phone
        .post(
            &link("pilot", 1),
            &[("consent", "yes"), ("version", &version)],
        )
        .await;
    stale.assert_says(422, "Second wording");
    Worker::consent(phone, &link("pilot", 1)).await;
    site.open(&study_file("pilot", &["coco"], "consent = 'Third wording'"))
        .await;

    let record = site
        .staff(Role::Researcher)
        .await
        .get("/admin/studies/pilot/submissions/1")
        .await;
    for words in [
        "Second wording",
        "important parts",
        "phone",
        "2 Mar 2026, 12:00 UTC",
    ] {
        record.assert_says(200, words);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn consents_are_limited_by_address_and_a_claimed_address_counts_only_behind_a_proxy() {
    for behind_proxy in [false, true] {
        let site = Site::start_with(|config| {
            config.consents_per_minute = NonZero::new(2).unwrap();
            config.behind_proxy = behind_proxy;
        })
        .await;
        site.import(1).await;
        site.open(&study_file("pilot", &["coco"], "")).await;
        let consent = async |number, address| {
            let browser = site.stranger().with_header("x-forwarded-for", address);
            browser
                .post(&link("pilot", number), &[("consent", "yes")])
                .await
        };
        assert_eq!(
            [
                consent(1, "192.0.2.1").await.status,
                consent(2, "192.0.2.1").await.status
            ],
            [303; 2]
        );
        consent(3, "192.0.2.9, 192.0.2.1")
            .await
            .assert_says(429, "try again in a minute");
        assert_eq!(
            consent(4, "192.0.2.2").await.status,
            if behind_proxy { 303 } else { 429 }
        );
        site.wait(30);
        assert_eq!(consent(3, "192.0.2.1").await.status, 303);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_query_is_forgiven_and_a_cut_off_id_is_no_preview() {
    let site = Site::small().await;
    let whole = link("pilot", 1);
    for cut in [1, 12, 23] {
        let page = site
            .stranger()
            .post(&whole[..whole.len() - cut], &[("consent", "yes")])
            .await;
        page.assert_says(400, "This link does not work");
    }
    Worker::consent(site.stranger(), &format!("{whole}?campaign=x"))
        .await
        .finish()
        .await;
    assert_eq!(site.workers("status").await, ["counted"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_two_codes_must_differ_by_more_than_letter_case() {
    let site = Site::small().await;
    for code in ["C1A2B3C4", "c1a2b3c4"] {
        site.install.write(
            "study.toml",
            study_file("pilot", &["coco"], &format!("no_consent_code = '{code}'")),
        );
        assert!(
            site.install
                .fail("study apply study.toml")
                .contains("must differ")
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flood_of_previews_is_slowed_and_cannot_fill_the_database() {
    let site = Site::small().await;
    let preview = async || {
        site.stranger()
            .post(
                "/s/pilot?PROLIFIC_PID=x&SESSION_ID=y",
                &[("consent", "yes")],
            )
            .await
    };
    let first = preview().await;
    for _ in 1..60 {
        assert_eq!(preview().await.status, 303);
    }
    assert_eq!(preview().await.status, 429);
    let worker = site.worker(1).await;

    site.wait(60);
    for _ in 0..41 {
        assert_eq!(preview().await.status, 303);
    }
    assert_eq!(
        site.stranger().get(first.location()).await.status,
        404,
        "only 100 are kept"
    );
    assert_eq!(worker.page().await.status, 200);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_preview_shows_the_code_only_to_a_researcher_who_is_signed_in() {
    let site = Site::small().await;
    let made_up = "/s/pilot?PROLIFIC_PID=x&SESSION_ID=y";
    let preview = Worker::consent(site.stranger(), made_up).await;
    let done = preview.finish().await;
    assert!(!done.body.contains(CODE));
    done.assert_says(200, "only to a researcher who is signed in");

    let last_page = format!("{}/done", preview.path);
    let long = "x".repeat(5_001);
    let refusal = preview
        .browser
        .post(&last_page, &[("comment", &long)])
        .await;
    assert!(refusal.status == 422 && !refusal.body.contains(CODE));
    for (role, sees_code) in [(Role::Reviewer, false), (Role::Researcher, true)] {
        let page = site.staff(role).await.get(&last_page).await;
        assert_eq!(page.body.contains(CODE), sees_code);
    }
}

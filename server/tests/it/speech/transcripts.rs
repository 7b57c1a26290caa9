//! How transcripts become captions, in time or late.

use std::time::Duration;

use itertools::Itertools;
use tacit_domain::accounts::Role;
use tacit_service::collect::decisions::Decision;
use tacit_service::speech::transcribing;

use super::{SAID, put_in_box, say, site_with, speaker, state};
use crate::support::transcriber::{WORDS, silence, spoken};
use crate::support::{EIGHT_WORDS, Site, Worker, assert_has, column};

const TRANSCRIBER: &str = "transcriber = 'whisper'";
const PURGE: &str = "study purge pilot --confirm pilot --despite-unapproved";

fn exported(site: &Site) -> Vec<[String; 3]> {
    let rows = site.exported("captions pilot");
    rows.iter()
        .map(|row| ["caption", "transcript", "transcript_use"].map(|name| row[name].clone()))
        .collect()
}

/// Has a worker finish with an empty box, before their one take is transcribed.
async fn finish_untranscribed(site: &Site, number: usize) {
    let worker = speaker(site, number).await;
    say(&worker, 1, &spoken(SAID)).await;
    worker.submit("finish", &[""], &[]).await;
}

async fn await_transcript(worker: &Worker) -> String {
    let waiting = async {
        loop {
            let now = state(
                &worker
                    .browser
                    .get(&format!("{}/sound/0/takes", worker.path))
                    .await,
            );
            if let Some(text) = now["takes"][0]["transcript"].as_str() {
                return text.to_owned();
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::time::timeout(Duration::from_mins(1), waiting)
        .await
        .unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn the_server_transcribes_all_of_a_long_take_and_keeps_that_beside_the_corrected_caption() {
    let (site, _transcriber) = site_with(TRANSCRIBER).await;
    tokio::spawn(transcribing::run(site.core.clone()));
    let worker = speaker(&site, 1).await;
    site.wait(100);
    let sentence = WORDS.join(" ");
    let sound = [
        silence(35),
        [spoken(&sentence), silence(1)].concat().repeat(8),
        silence(35),
    ]
    .concat();
    say(&worker, 1, &sound).await;
    let transcript = await_transcript(&worker).await;
    assert_eq!(transcript, [sentence.as_str(); 8].join(" "));

    put_in_box(&worker, 1, &transcript).await;
    let corrected = transcript.replacen("two", "three", 1);
    worker.submit("finish", &[&corrected], &[]).await;
    assert_eq!(
        exported(&site),
        [[corrected, transcript, "corrected".into()]]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn with_a_dead_transcriber_workers_finish_and_are_paid_and_their_captions_come_later() {
    let (site, transcriber) = site_with(TRANSCRIBER).await;
    let partly = speaker(&site, 1).await;
    say(&partly, 1, &spoken(SAID)).await;
    site.install.run("models transcribe pilot");
    put_in_box(&partly, 1, SAID).await;
    transcriber.set_down(true);
    say(&partly, 2, &spoken("at dusk")).await;
    assert_eq!(partly.submit("finish", &[SAID], &[]).await.status, 303);
    for (number, typed) in [(2, ""), (3, EIGHT_WORDS)] {
        let worker = speaker(&site, number).await;
        say(&worker, 1, &spoken(SAID)).await;
        let last_page = worker
            .browser
            .follow(worker.submit("finish", &[typed], &[]).await)
            .await;
        last_page.assert_says(200, "Return to Prolific");
    }
    assert_eq!(site.workers("status").await, ["counted"; 3]);
    assert_eq!(site.workers("pay_hold").await, [""; 3]);

    assert_has(
        &site.install.fail("models transcribe pilot"),
        "Down for repairs",
    );
    assert_eq!(exported(&site), [[EIGHT_WORDS, "", "typed"]]);
    for command in [
        "export captions pilot",
        "results pilot",
        "report pilot --output report",
        "release pilot --licence mit --output release",
    ] {
        assert_has(
            &site.install.run(command).1,
            "in no results or exports yet: 2 spoken captions",
        );
    }
    let staff = site.staff(Role::Researcher).await;
    staff
        .get("/admin/studies/pilot")
        .await
        .assert_says(200, "Down for repairs");

    transcriber.set_down(false);
    assert_has(&site.install.run("models transcribe pilot").1, "3 takes");
    assert_has(&site.install.run("models transcribe pilot").1, "0 takes");
    let whole = format!("{SAID} at dusk");
    assert_eq!(
        exported(&site),
        [
            [whole.as_str(), &whole, "unseen"],
            [SAID, SAID, "unseen"],
            [EIGHT_WORDS, SAID, "typed"]
        ]
    );
    let condition = &site.results("")["conditions"][0];
    assert_eq!(
        (
            &condition["captions"],
            &condition["types"]["counting"]["hits"]
        ),
        (&3.into(), &2.into())
    );
    assert_eq!(site.results("")["speech"]["conditions"][0]["unseen"], 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_transcript_that_the_page_never_showed_joins_the_caption_and_one_that_it_did_is_not_doubled()
 {
    let (site, _transcriber) = site_with(TRANSCRIBER).await;
    for number in [1, 2] {
        let worker = speaker(&site, number).await;
        say(&worker, 1, &spoken(SAID)).await;
        site.install.run("models transcribe pilot");
        if number == 2 {
            put_in_box(&worker, 1, SAID).await;
        }
        worker
            .submit("finish", &[["", SAID][number - 1]], &[])
            .await;
    }
    assert_eq!(
        exported(&site),
        [[SAID, SAID, "unseen"], [SAID, SAID, "accepted"]]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_take_that_goes_on_after_it_was_transcribed_is_transcribed_again_whole() {
    let (site, _transcriber) = site_with(TRANSCRIBER).await;
    let worker = speaker(&site, 1).await;
    say(&worker, 1, &spoken("two dogs run")).await;
    site.install.run("models transcribe pilot");
    assert_eq!(
        say(&worker, 1, &spoken(SAID)).await["takes"][0]["transcript"],
        serde_json::Value::Null
    );
    site.install.run("models transcribe pilot");
    assert_eq!(await_transcript(&worker).await, SAID);
    assert_has(
        &site.install.run("models check whisper --speech").1,
        "answers as a transcriber",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_late_caption_of_excluded_work_does_not_count_until_that_is_restored() {
    let (site, _transcriber) = site_with(TRANSCRIBER).await;
    finish_untranscribed(&site, 1).await;
    site.decide("pilot", 1, Decision::Exclude("Generated"))
        .await;
    site.install.run("models transcribe pilot");
    assert_eq!(site.results("")["conditions"][0]["captions"], 0);
    assert_eq!(
        column(&site.exported("captions pilot --all"), "status")
            .iter()
            .join(""),
        "excluded"
    );
    site.decide("pilot", 1, Decision::Restore).await;
    assert_eq!(site.results("")["conditions"][0]["captions"], 1);
}

/// Returns a worker whose box has the transcript of one take, and who has then said `more`.
async fn with_second_take(site: &Site, number: usize, more: &str) -> Worker {
    let worker = speaker(site, number).await;
    say(&worker, 1, &spoken(SAID)).await;
    site.install.run("models transcribe pilot");
    put_in_box(&worker, 1, SAID).await;
    say(&worker, 2, &spoken(more)).await;
    worker
}

#[tokio::test(flavor = "multi_thread")]
async fn a_late_take_is_not_lost_to_a_correction_or_to_words_that_were_said_before() {
    let (site, _transcriber) = site_with(TRANSCRIBER).await;
    let more = "their owner at dusk without a sandy beach";
    let corrected = format!("{SAID} on a grey and cloudy day");
    let typed_out = format!(
        "{SAID} and their owner is there at dusk, but not on a sandy beach with the two of them"
    );
    for (number, more, text) in [
        (1, more, corrected.as_str()),
        (2, "beach", SAID),
        (3, more, &typed_out),
    ] {
        with_second_take(&site, number, more)
            .await
            .submit("finish", &[text], &[])
            .await;
    }
    site.install.run("models transcribe pilot");
    assert_eq!(
        exported(&site)
            .into_iter()
            .map(|[caption, _, how]| (caption, how))
            .collect_vec(),
        [
            (format!("{corrected} {more}"), "unseen".into()),
            (format!("{SAID} beach"), "unseen".into()),
            (typed_out, "typed".to_owned())
        ]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_empty_or_endless_transcript_is_counted_and_tried_again() {
    let (site, transcriber) = site_with(TRANSCRIBER).await;
    finish_untranscribed(&site, 1).await;
    for reply in [String::new(), "dogs ".repeat(3_000)] {
        transcriber.always_say(Some(reply));
        for command in ["models transcribe pilot", "export captions pilot"] {
            assert_has(
                &site.install.run(command).1,
                "No caption came of 1 recording",
            );
        }
        assert!(exported(&site).is_empty());
    }
    transcriber.always_say(None);
    site.install.run("models transcribe pilot");
    assert_eq!(exported(&site), [[SAID, SAID, "unseen"]]);
    assert_eq!(site.results("")["speech"]["failed_captions"], 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_purge_that_gives_up_on_transcripts_keeps_what_the_boxes_held() {
    let (site, _transcriber) = site_with(TRANSCRIBER).await;
    let corrected = SAID.replace("two", "six");
    with_second_take(&site, 1, "at dusk")
        .await
        .submit("finish", &[&corrected], &[])
        .await;
    finish_untranscribed(&site, 2).await;
    assert_has(
        &site.install.fail("models remove whisper"),
        "transcriber of the study “pilot”",
    );

    site.install.run("study close pilot");
    site.install.run("models remove whisper");
    let file = site.install.run("study show pilot").0;
    for text in [file.clone(), file.replace("transcriber = \"whisper\"", "")] {
        site.install.write("study.toml", text);
        site.install.run("study apply study.toml");
    }
    site.install.run(PURGE);
    assert_eq!(exported(&site), [[corrected.as_str(), SAID, "corrected"]]);
    assert_eq!(site.results("")["speech"]["failed_captions"], 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_purge_keeps_a_good_transcript_beside_an_endless_one() {
    let (site, transcriber) = site_with(TRANSCRIBER).await;
    let worker = speaker(&site, 1).await;
    say(&worker, 1, &spoken(SAID)).await;
    site.install.run("models transcribe pilot");
    say(&worker, 2, &spoken("at dusk")).await;
    worker.submit("finish", &[""], &[]).await;
    transcriber.always_say(Some("dogs ".repeat(3_000)));
    site.install.run("models transcribe pilot");

    site.install.run("study close pilot");
    site.install.run(PURGE);
    assert_eq!(exported(&site), [[SAID, SAID, "unseen"]]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_purge_waits_for_a_transcript_that_is_tried_again() {
    let (site, transcriber) = site_with(TRANSCRIBER).await;
    finish_untranscribed(&site, 1).await;
    transcriber.always_say(Some(String::new()));
    site.install.run("models transcribe pilot");
    transcriber.set_down(true);
    site.install.fail("models transcribe pilot");

    site.install.run("study close pilot");
    assert_has(
        &site.install.fail(PURGE),
        "1 spoken caption would never be transcribed",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failed_run_says_what_is_missing_and_only_a_transcriber_is_tried_again() {
    let (site, transcriber) = site_with(TRANSCRIBER).await;
    finish_untranscribed(&site, 1).await;
    transcriber.set_down(true);
    let printed = site.install.fail("models transcribe pilot");
    assert_has(&printed, "exports yet: 1 spoken caption");
    assert_has(&printed, "is tried again");

    let file = site.install.run("study show pilot").0;
    site.install
        .write("study.toml", file.replace("transcriber = \"whisper\"", ""));
    site.install.run("study apply study.toml");
    let warnings = site.install.run("export captions pilot").1;
    assert_has(&warnings, "exports yet: 1 spoken caption");
    assert!(!warnings.contains("is tried again"), "{warnings}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_study_is_not_called_finished_while_captions_await_transcripts() {
    let (site, _transcriber) = site_with(TRANSCRIBER).await;
    for number in 1..=4 {
        finish_untranscribed(&site, number).await;
    }
    let staff = site.staff(Role::Researcher).await;
    for path in ["/admin/studies/pilot", "/admin"] {
        let page = staff.follow(staff.get(path).await).await;
        page.assert_says(200, "Waiting for the transcripts of 4 spoken captions");
        assert!(!page.text().contains("Collection is over"));
    }
    site.install.run("models transcribe pilot");
    staff
        .get("/admin/studies/pilot")
        .await
        .assert_says(200, "Collection is over");
}

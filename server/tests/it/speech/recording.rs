//! Taking sound in, and what it counts for.

use reqwest::Method;
use serde_json::json;
use tacit_domain::speech::SAMPLES_PER_SECOND;
use uuid::Uuid;

use super::{SAID, change, download, say, send, site_with, speaker, state};
use crate::support::transcriber::{samples_of, silence, spoken};
use crate::support::{EIGHT_WORDS, Page, Site, Worker};

async fn heard(worker: &Worker) -> Vec<i16> {
    samples_of(&download(&worker.browser, &format!("{}/sound/0", worker.path)).await)
}

#[tokio::test(flavor = "multi_thread")]
async fn sound_that_is_sent_twice_or_in_overlapping_parts_is_kept_once() {
    let (site, _) = site_with("").await;
    let worker = speaker(&site, 1).await;
    let sound = spoken(SAID);
    for part in [
        0..40_000,
        0..40_000,
        20_000..100_000,
        0..8_000,
        100_000..sound.len(),
    ] {
        state(&send(&worker, 1, part.start, &sound[part]).await);
    }
    let more = spoken("at dusk");
    let both = tokio::join!(send(&worker, 2, 0, &more), send(&worker, 2, 0, &more));
    assert!([both.0.status, both.1.status].contains(&200));
    assert!(heard(&worker).await == [sound, more].concat());

    let request = worker
        .browser
        .request(Method::GET, &format!("{}/sound/0", worker.path));
    let part = Page::of(request.header("range", "bytes=0-3")).await;
    assert_eq!((part.status, part.body.as_str()), (206, "RIFF"));
}

#[tokio::test(flavor = "multi_thread")]
async fn neither_typing_nor_silence_nor_too_little_speech_finishes() {
    let (site, _) = site_with("").await;
    let worker = speaker(&site, 1).await;
    let finish = async || worker.submit("finish", &[EIGHT_WORDS], &[]).await;
    finish().await.assert_says(422, "Record more");
    assert_eq!(say(&worker, 1, &silence(30)).await["spoken_seconds"], 0);
    assert_eq!(
        say(&worker, 2, &spoken("two dogs run")).await["spoken_seconds"],
        2
    );
    finish().await.assert_says(422, "Record more");
    say(&worker, 3, &spoken("along a beach")).await;
    // Without a transcriber, the words must be typed.
    worker
        .submit("finish", &[""], &[])
        .await
        .assert_says(422, "at least 8 words");
    assert_eq!(finish().await.status, 303);
    let row = &site.exported("captions pilot")[0];
    let columns =
        ["caption", "spoken_seconds", "transcript", "transcript_use"].map(|name| &row[name]);
    assert_eq!(columns, [EIGHT_WORDS, "5", "", "typed"]);
    assert_eq!(send(&worker, 4, 0, &spoken("dusk")).await.status, 422);
}

#[tokio::test(flavor = "multi_thread")]
async fn starting_again_drops_the_sound_and_whatever_of_it_is_still_on_its_way() {
    let (site, _) = site_with("").await;
    let worker = speaker(&site, 1).await;
    let sound = spoken(SAID);
    send(&worker, 1, 0, &sound[..100_000]).await;
    change(
        &worker,
        json!({ "discarded": [Uuid::from_u128(1).to_string()] }),
    )
    .await;
    assert_eq!(
        state(&send(&worker, 1, 100_000, &sound[100_000..]).await)["recorded_samples"],
        0
    );
    say(&worker, 2, &spoken("at dusk")).await;
    assert!(heard(&worker).await == spoken("at dusk"));
}

#[tokio::test(flavor = "multi_thread")]
async fn speaking_is_active_time_and_a_recorder_left_running_is_not() {
    let (site, _) = site_with("idle_after = '20s'").await;
    let worker = speaker(&site, 1).await;
    say(&worker, 1, &[spoken(SAID), silence(100)].concat()).await;
    let report = json!({ "spans": [], "pasted": [], "untyped": [500] }).to_string();
    worker
        .submit("finish", &[SAID], &[("report", &report)])
        .await;
    assert_eq!(site.workers("seconds").await, ["25"]);
    assert_eq!(site.workers("signals").await, [""]);
}

#[tokio::test(flavor = "multi_thread")]
async fn sound_past_a_limit_or_for_a_typed_item_is_refused() {
    let (site, _) = site_with("").await;
    let worker = speaker(&site, 1).await;
    send(&worker, 1, 0, &silence(31))
        .await
        .assert_says(409, "more than 960000 bytes");
    send(&worker, 1, 611 * SAMPLES_PER_SECOND, &silence(1))
        .await
        .assert_says(413, "at most 600 seconds");
    say(&worker, 1, &silence(125)).await;
    send(&worker, 2, 0, &silence(10))
        .await
        .assert_says(409, "more sound than there has been time");
    site.wait(10);
    state(&send(&worker, 2, 0, &silence(10)).await);

    let typed = Site::small().await;
    let typist = typed.worker(1).await;
    assert_eq!(send(&typist, 1, 0, &spoken("dusk")).await.status, 404);
    assert!(!typist.page().await.body.contains("recorder"));
}

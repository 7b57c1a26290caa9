//! Captions by voice.

mod microphone;
mod presets;
mod privacy;
mod recording;
mod transcripts;

use reqwest::Method;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::support::transcriber::{Transcriber, spoken};
use crate::support::{Browser, Page, Site, Worker, agree, link, study_file};

pub const SAID: &str = "two dogs run along a sandy beach without their owner";
pub const SPOKEN: &str = "[[conditions]]\nname = 'spoken'\ninstructions = 'Describe it.'\ninput = 'speech'\nmin_seconds = 5\n";

/// Starts a site whose open study has one spoken condition, with one photo for each of four workers.
async fn site_with(settings: &str) -> (Site, Transcriber) {
    let site = Site::start().await;
    site.import(4).await;
    let transcriber = Transcriber::added(&site.install).await;
    site.open(&study_file(
        "pilot",
        &[],
        &format!("images_per_worker = 1\n{settings}\n{SPOKEN}"),
    ))
    .await;
    (site, transcriber)
}

async fn post(browser: &Browser, path: &str, samples: &[i16]) -> Page {
    let bytes: Vec<_> = samples
        .iter()
        .flat_map(|sample| sample.to_le_bytes())
        .collect();
    Page::of(browser.request(Method::POST, path).body(bytes)).await
}

/// Agrees to take part, and returns the page of the microphone check.
async fn at_check(site: &Site, link: &str) -> Page {
    agree(&site.stranger(), &site.stranger().get(link).await).await
}

fn check_url(page: &Page) -> String {
    page.attributes(".microphone-check", "data-url").remove(0)
}

/// Takes a worker through consent and the microphone check, and lets enough time pass for them to speak.
pub async fn speaker_at(site: &Site, link: &str) -> Worker {
    let page = at_check(site, link).await;
    post(&site.stranger(), &check_url(&page), &spoken("two dogs")).await;
    let worker = Worker::after(site.stranger(), &agree(&site.stranger(), &page).await).await;
    site.wait(120);
    worker
}

async fn speaker(site: &Site, number: usize) -> Worker {
    speaker_at(site, &link("pilot", number)).await
}

/// Sends sound of the first item's take with this number, from this sample on.
async fn send(worker: &Worker, take: u128, start: usize, samples: &[i16]) -> Page {
    let path = format!(
        "{}/sound/0?take={}&start={start}&began=1000",
        worker.path,
        Uuid::from_u128(take)
    );
    post(&worker.browser, &path, samples).await
}

fn state(page: &Page) -> Value {
    assert_eq!(page.status, 200, "{}", page.body);
    serde_json::from_str(&page.body).unwrap()
}

/// Sends a whole take in parts, as a browser does, and returns the recording's state.
pub async fn say(worker: &Worker, take: u128, samples: &[i16]) -> Value {
    const PART: usize = 80_000;
    for (number, part) in samples.chunks(PART).enumerate() {
        state(&send(worker, take, number * PART, part).await);
    }
    let path = format!(
        "{}/sound/0?take={}&start={}&began=1000&last=true",
        worker.path,
        Uuid::from_u128(take),
        samples.len()
    );
    state(&post(&worker.browser, &path, &[]).await)
}

async fn change(worker: &Worker, changes: Value) -> Value {
    let request = worker
        .browser
        .request(Method::POST, &format!("{}/sound/0/takes", worker.path));
    state(&Page::of(request.body(changes.to_string())).await)
}

/// Tells the server that the box has a take's transcript.
async fn put_in_box(worker: &Worker, take: u128, transcript: &str) {
    change(
        worker,
        json!({ "in_box": [[Uuid::from_u128(take).to_string(), transcript]] }),
    )
    .await;
}

pub async fn download(browser: &Browser, path: &str) -> Vec<u8> {
    let response = browser.request(Method::GET, path).send().await.unwrap();
    response
        .error_for_status()
        .unwrap()
        .bytes()
        .await
        .unwrap()
        .to_vec()
}

/// Records something in a study of its own, and returns the end of its address for staff.
pub async fn recorded_elsewhere(site: &Site) -> String {
    site.open(&study_file(
        "spoken",
        &[],
        &format!("first_images = 1\n{SPOKEN}"),
    ))
    .await;
    let worker = speaker_at(site, &link("spoken", 900)).await;
    say(&worker, 1, &spoken(SAID)).await;
    worker.finish().await;
    format!(
        "spoken/recordings/{}",
        site.exported("captions spoken")[0]["caption_id"]
    )
}

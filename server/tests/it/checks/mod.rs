//! The second pass.

mod changes;
mod dealing;
mod erasure;
mod staff;
mod workers;

use itertools::{Itertools, izip};

use crate::support::{Page, Rows, Site, Worker, column, link};

const CONSOLE: &str = "/admin/studies/pilot/checks";

fn check_file(slug: &str, source: &str, settings: &str) -> String {
    format!(
        "slug = '{slug}'\ntitle = 'Check'\ntask = 'check'\ncaptions_from = '{source}'\nestimate = '4m'\n\
         hourly_rate = '15.00'\ncompletion_code = 'CHECKED1'\n{settings}\n"
    )
}

/// Returns a caption that names its writer and its photo, so that a test can tell what it is shown.
fn caption(writer: &str, photo: &str) -> String {
    format!(
        "Writer {writer} says that photo p{} shows two dogs",
        mark(photo)
    )
}

/// Returns a few characters of a photo's address that no other has.
fn mark(photo: &str) -> &str {
    &photo["/photos/".len()..][..6]
}

pub async fn write(worker: &Worker, name: &str) {
    let photos = worker.page().await.attributes("fieldset img", "src");
    let texts = photos
        .iter()
        .map(|photo| caption(name, photo))
        .collect_vec();
    let answer = worker
        .submit(
            "finish",
            &texts.iter().map(String::as_str).collect_vec(),
            &[],
        )
        .await;
    assert_eq!(answer.status, 303, "{}", answer.text());
}

/// Starts a site on which `writers` people have captioned four photos each, of the study's `photos`.
pub async fn written(photos: u64, writers: usize) -> Site {
    let site = Site::with_study(photos, &["coco"], "images_per_worker = 4").await;
    for number in 1..=writers {
        let worker = site.worker(number).await;
        site.wait(300);
        write(&worker, &format!("n{number}")).await;
    }
    site
}

pub async fn open_check(site: &Site, settings: &str) {
    site.open(&check_file("check", "pilot", settings)).await;
}

pub async fn checker(site: &Site, number: usize) -> Worker {
    Worker::consent(site.stranger(), &link("check", number)).await
}

pub struct Item {
    pub text: String,
    pub is_planted: bool,
}

fn items(page: &Page) -> Vec<Item> {
    let item = |(photo, text): (String, String)| Item {
        is_planted: !text.contains(mark(&photo)),
        text,
    };
    izip!(
        page.attributes("fieldset img", "src"),
        page.texts("fieldset textarea")
    )
    .map(item)
    .collect()
}

/// Finishes with what `say` makes of each item and its place: a choice, or else an edited text.
pub async fn answer(worker: &Worker, say: impl Fn(usize, &Item) -> String) -> Page {
    answer_on(worker, &worker.page().await, say).await
}

async fn answer_on(worker: &Worker, page: &Page, say: impl Fn(usize, &Item) -> String) -> Page {
    let mut fields = vec![("action".to_owned(), "finish".to_owned())];
    for (place, (item, text_box)) in items(page)
        .iter()
        .zip(page.attributes("fieldset textarea", "name"))
        .enumerate()
    {
        let said = say(place, item);
        let choice = text_box.replace("caption", "choice");
        if ["right", "wrong", "edited"].contains(&said.as_str()) {
            fields.push((choice, said));
        } else {
            fields.extend([(choice, "edited".into()), (text_box, said)]);
        }
    }
    let fields = fields
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_str()))
        .collect_vec();
    let answer = worker.browser.submit(&worker.path, page, &fields).await;
    worker.browser.follow(answer).await
}

async fn say_of_all(worker: &Worker, verdict: &str) {
    answer(worker, |_, _| verdict.into())
        .await
        .assert_says(200, "Thank you");
}

fn sorted(rows: &Rows, name: &str) -> Vec<String> {
    column(rows, name).into_iter().sorted().collect()
}

fn outcomes(site: &Site) -> Vec<String> {
    sorted(&site.exported("captions pilot"), "check")
}

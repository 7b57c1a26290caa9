//! Captions with a purpose: writing among lookalikes, and guessing the photo.

pub mod guessing;
mod tag_text;
mod writing;

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::support::{Page, Site, Worker, study_file};

const GAME: &str = "[[conditions]]\nname = 'game'\ninstructions = 'Describe it.'\namong = 4\n";

/// Starts a site with eight photos, of which every second has one scene.
async fn tagged() -> Site {
    let site = Site::start().await;
    site.import(8).await;
    let rows = (1..=8)
        .map(|number| format!("scene-00{number}.png,{}", ["even", "odd"][number % 2]))
        .join("\n");
    site.install
        .write("tags.csv", format!("image,scene\n{rows}"));
    site.install.run("images tag set tags.csv");
    site
}

/// Opens a study of a plain condition and one among lookalikes, each of two batches.
async fn open(site: &Site, settings: &str) {
    site.open(
        &(study_file(
            "pilot",
            &["coco"],
            &format!("images_per_worker = 4\n{settings}"),
        ) + GAME),
    )
    .await;
}

/// Returns the photos of each item, in the order of the page.
fn photos(page: &Page) -> Vec<Vec<String>> {
    let of_item = |number| page.attributes(&format!("#item-{number} img"), "src");
    (1..=page.texts("fieldset").len()).map(of_item).collect()
}

fn as_sets(groups: &[Vec<String>]) -> BTreeSet<BTreeSet<String>> {
    groups
        .iter()
        .map(|group| group.iter().cloned().collect())
        .collect()
}

/// Returns a few characters of a photo's address that no other has.
fn mark(photo: &str) -> String {
    format!("p{}", &photo["/photos/".len()..][..6])
}

/// Finishes with captions that name their writer, and among lookalikes their photo too.
async fn write(worker: &Worker, name: &str) {
    let page = worker.page().await;
    let is_game = !page.texts(".among").is_empty();
    let caption = |photo: &String| {
        format!(
            "Writer {name} says that photo {} shows two dogs",
            if is_game {
                mark(photo)
            } else {
                "unknown".into()
            }
        )
    };
    let texts = page
        .attributes("a.photo img", "src")
        .iter()
        .map(caption)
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

//! From an unknown gap to a confirmed finding: objects, words, plans and the reviewer's questions.

mod objects;
mod plan;
mod questions;
mod words;

use itertools::Itertools;
use serde_json::Value;

use crate::support::{Site, assert_has, study_file};

const STUDY: &str = "/admin/studies/pilot";
const PHOTOS: usize = 24;

/// Starts a site whose study `pilot` is a draft, with two photos for each worker. `tables` follow its conditions.
async fn draft(tables: &str) -> Site {
    let site = Site::start().await;
    site.import(PHOTOS as u64).await;
    site.install.write("study.toml", file(tables));
    site.install.run("study apply study.toml");
    site
}

fn file(tables: &str) -> String {
    study_file("pilot", &["coco", "ours"], "images_per_worker = 2") + tables
}

/// Imports a caption of each photo, two by each of twelve workers, or all by nobody in particular.
fn import(site: &Site, condition: &str, has_workers: bool, caption: impl Fn(usize) -> String) {
    let row = |photo: usize| {
        let worker = if has_workers {
            format!("{condition}{}", (photo - 1) / 2)
        } else {
            String::new()
        };
        format!(
            "{condition},scene-{photo:03}.png,\"{}\",{worker}",
            caption(photo)
        )
    };
    site.import_table(
        "captions",
        "condition,image,caption,worker",
        (1..=PHOTOS).map(row),
    );
}

fn label_all_true(site: &Site) {
    let hits = site.exported("hits pilot").into_iter();
    site.import_table(
        "labels",
        "caption_id,type,label,reviewer",
        hits.map(|hit| format!("{},{},true,generated", hit["caption_id"], hit["type"])),
    );
}

fn comparison(results: &Value, type_name: &str) -> Value {
    let all = results["comparisons"].as_array().unwrap().iter();
    all.filter(|one| one["type"] == type_name)
        .exactly_one()
        .unwrap()
        .clone()
}

/// Writes the report, has it loaded and checked as the study `copy`, and returns its methods.
fn report_and_load(site: &Site, arguments: &str) -> String {
    site.install
        .run(format!("report pilot --output report {arguments}").trim());
    let said = site
        .install
        .run("study load report --slug copy --image-set other")
        .1;
    assert_has(&said, "Its results are the same");
    std::fs::read_to_string(site.install.path("report/methods.md")).unwrap()
}

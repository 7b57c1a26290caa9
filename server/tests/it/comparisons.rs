//! Comparisons on the same photos, the reasons for false hits, and how conditions are shown.

use serde_json::{Value, json};
use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;

use crate::support::{Site, assert_has, study_file};

/// Imports one caption of each of the first photos, and labels every hit true.
fn import(site: &Site, slug: &str, condition: &str, photos: usize, caption: &str, workers: usize) {
    let worker = |photo: usize| {
        if workers == 0 {
            String::new()
        } else {
            format!("{condition}{}", photo % workers)
        }
    };
    let rows: Vec<_> = (1..=photos)
        .map(|photo| {
            format!(
                "{condition},scene-{photo:03}.png,{caption},{}",
                worker(photo)
            )
        })
        .collect();
    site.install.write(
        "captions.csv",
        format!("condition,image,caption,worker\n{}", rows.join("\n")),
    );
    site.install.run(&format!(
        "captions import {slug} captions.csv --add-conditions"
    ));
    let hits = crate::support::rows(
        site.install
            .run(&format!("export hits {slug}"))
            .0
            .as_bytes(),
    );
    if !hits.is_empty() {
        let labels: Vec<_> = hits
            .iter()
            .map(|hit| format!("{},{},true", hit["caption_id"], hit["type"]))
            .collect();
        site.install.write(
            "labels.csv",
            format!("caption_id,type,label\n{}", labels.join("\n")),
        );
        site.install.run(&format!(
            "labels import {slug} labels.csv --reviewer generated"
        ));
    }
}

fn counting(results: &Value, condition: &str) -> Value {
    let is_wanted = |comparison: &&Value| {
        comparison["condition"] == condition && comparison["type"] == "counting"
    };
    results["comparisons"]
        .as_array()
        .unwrap()
        .iter()
        .find(is_wanted)
        .unwrap()
        .clone()
}

#[tokio::test(flavor = "multi_thread")]
async fn captions_without_authors_are_compared_by_photo_and_change_no_other_p() {
    let site = Site::with_study(12, &["coco", "ours"], "").await;
    import(&site, "pilot", "named-coco", 12, "a dog", 12);
    import(&site, "pilot", "named-ours", 12, "two dogs", 12);
    let before = counting(&site.results(""), "named-ours");
    assert_eq!(before["unit"], "worker");
    site.staff(Role::Admin)
        .await
        .post(
            "/admin/studies/pilot/conditions/1",
            &[("action", "present"), ("display_name", "named-ours")],
        )
        .await
        .assert_says(422, "would be shown as “named-ours”");

    import(&site, "pilot", "web", 10, "two cats", 0);
    let results = site.results("");
    assert_eq!(counting(&results, "named-ours"), before);
    let by_photo = counting(&results, "web");
    assert_eq!(
        [
            &by_photo["unit"],
            &by_photo["shared_photos"],
            &by_photo["difference_pct"]
        ],
        [&json!("photo"), &json!(10), &json!(100.0)]
    );
    assert!(by_photo["p_holm"].as_f64().unwrap() < 0.05, "{by_photo}");
    site.staff(Role::Researcher)
        .await
        .get("/admin/studies/pilot/results")
        .await
        .assert_says(
            200,
            "“web” has more counting language (+100.0 points) on the 10 photos that they share",
        );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_condition_of_another_study_is_compared_on_the_shared_photos() {
    let site = Site::with_study(12, &["coco"], "").await;
    site.apply(&study_file("longer", &["ours"], ""))
        .await
        .unwrap();
    import(&site, "pilot", "named-coco", 8, "a dog", 8);
    import(&site, "pilot", "named-coco", 12, "a dog", 12);
    import(&site, "longer", "named-ours", 8, "two dogs", 8);
    let comparison = counting(
        &site.results("--with longer:named-ours"),
        "longer:named-ours",
    );
    assert_eq!(
        [&comparison["unit"], &comparison["shared_photos"]],
        [&json!("photo"), &json!(8)]
    );
    assert!(comparison["p"].as_f64().unwrap() < 0.05, "{comparison}");
    assert_has(
        &site.install.fail("results pilot --with longer"),
        "STUDY:CONDITION",
    );
    assert_has(
        &site.install.fail("results pilot --with longer:named-our"),
        "“named-ours”?",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn false_hits_are_counted_by_their_reason() {
    let site = Site::small().await;
    site.import_table(
        "captions",
        "condition,image,caption",
        (1..=4).map(|number| format!("named-coco,scene-001.png,two dogs n{number}")),
    );
    let hits = site.export(Table::Hits, false).await;
    let reasons = ["wrong_sense", "not_in_image", "not_in_image", ""];
    site.import_table(
        "labels",
        "caption_id,type,label,reason,reviewer",
        hits.iter().zip(reasons).map(|(hit, reason)| {
            format!("{},counting,false,{reason},generated", hit["caption_id"])
        }),
    );
    assert_eq!(
        site.results("")["conditions"][0]["types"]["counting"]["false_reasons"],
        json!({ "wrong_sense": 1, "not_in_image": 2, "no_reason": 1 })
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_condition_that_workers_have_seen_can_still_get_a_display_name_and_a_row_of_the_paper() {
    let site = Site::small().await;
    site.worker(1).await.finish().await;
    let staff = site.staff(Role::Researcher).await;
    let name = "The <b>authors’</b> own instructions, word for word";
    let saved = staff
        .post(
            "/admin/studies/pilot/conditions/1",
            &[
                ("action", "present"),
                ("display_name", name),
                ("replicates", "ours"),
            ],
        )
        .await;
    assert_eq!(saved.status, 303);
    for page in ["", "/conditions", "/photos/1", "/results", "/pay"] {
        let page = staff.get(&format!("/admin/studies/pilot{page}")).await;
        assert_eq!(page.texts(".condition-label")[0], name);
        assert_eq!(
            page.attributes(".condition-label rect", "fill")[0],
            "#56b4e9"
        );
    }
    let page = staff.get("/admin/studies/pilot/results").await;
    page.assert_says(200, "paper: 52");
    assert_has(
        &page
            .texts(".chart text")
            .iter()
            .map(|line| line.trim())
            .collect::<Vec<_>>()
            .join(" "),
        name,
    );
    assert_has(
        &site.install.run("study show pilot").0,
        "replicates = \"ours\"",
    );
}

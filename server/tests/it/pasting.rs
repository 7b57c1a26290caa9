//! Signs of a model's text, and the results without the workers who show any.

use serde_json::json;
use tacit_domain::accounts::Role::Researcher;

use crate::checks::{answer, checker, open_check};
use crate::support::{Site, assert_has, column};

const TEXTS: [&str; 5] = [
    "Two dogs run along a sandy beach at noon",
    "A red bus has stopped in front of a church",
    "Some rice and beans lie on a white plate",
    "A cat sleeps on the sofa beside a window",
    "People wait for their train in a large hall",
];

/// Has a worker finish with this report, and with a mark on each caption that is theirs alone.
async fn finish(site: &Site, number: usize, first: &str, mut report: serde_json::Value) {
    let worker = site.worker(number).await;
    site.wait(300);
    report["spans"] = json!([{ "start": 0, "end": 300_000 }]);
    let texts =
        [first, TEXTS[1], TEXTS[2], TEXTS[3], TEXTS[4]].map(|text| format!("{text} n{number}"));
    worker
        .submit(
            "finish",
            &texts.each_ref().map(String::as_str),
            &[("report", &report.to_string())],
        )
        .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn one_pasted_caption_of_five_is_flagged_and_exported_and_can_be_left_out_of_the_results() {
    let site = Site::with_study(5, &["coco"], "captions_per_image = 4").await;
    finish(&site, 1, TEXTS[0], json!({ "pasted": [43, 0, 9] })).await;
    finish(
        &site,
        2,
        TEXTS[0],
        json!({ "pasted": [], "untyped": [0, 99] }),
    )
    .await;
    finish(
        &site,
        3,
        "Certainly! Here is a detailed description of two dogs",
        json!({ "pasted": [] }),
    )
    .await;
    finish(
        &site,
        4,
        "A dog runs along a sandy beach at noon",
        json!({ "pasted": [9] }),
    )
    .await;
    assert_eq!(
        site.workers("signals").await,
        ["pasted", "untyped", "assistant_words", ""]
    );
    let captions = site.exported("captions pilot");
    assert_eq!(
        column(&captions, "pasted_percent")[..5],
        ["100", "0", "20", "0", "0"]
    );
    assert_eq!(column(&captions, "untyped_percent")[5..7], ["0", "100"]);

    let counting = |arguments| {
        let condition = &site.results(arguments)["conditions"][0];
        json!([
            condition["captions"],
            condition["types"]["counting"]["hits"]
        ])
    };
    assert_eq!(
        [counting(""), counting("--without-flagged")],
        [json!([20, 3]), json!([5, 0])]
    );
    assert_eq!(site.results("")["signals"][0]["flagged"], 3);

    let staff = site.staff(Researcher).await;
    let page = staff.get("/admin/studies/pilot/results").await;
    page.assert_says(200, "These results include 3 workers with a quality signal");
    let without = format!(
        "/admin/studies/pilot/results{}",
        page.attributes("a[href*=without_flagged]", "href")[0]
    );
    staff
        .get(&without)
        .await
        .assert_says(200, "are left out of these results");

    open_check(&site, "items_per_worker = 20\nplanted_percent = 0").await;
    answer(&checker(&site, 11).await, |_, _| "right".into()).await;
    let page = staff.get(&without).await;
    page.assert_says(
        200,
        "People checked 5 of 5 captions by writers with no quality signal",
    );

    site.install.run("report pilot --output report");
    let methods = std::fs::read_to_string(site.install.path("report/methods.md")).unwrap();
    assert_has(&methods, "flagged 3 of the 4 workers whose captions count");
}

#[tokio::test(flavor = "multi_thread")]
async fn without_a_script_pasting_is_unknown_and_not_zero() {
    let site = Site::small().await;
    site.worker(1).await.finish().await;
    assert_eq!(
        column(&site.exported("captions pilot"), "pasted_percent"),
        ["", ""]
    );
}

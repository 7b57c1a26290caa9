//! What a journal's reviewer asks: is it length, what does it cost, and does it hold for each kind of photo?

use itertools::Itertools;
use tacit_domain::accounts::Role::{Researcher, Reviewer};
use tacit_domain::review::console::{Exchange, ReviewHit};

use super::{PHOTOS, STUDY, comparison, draft, import, label_all_true, report_and_load};
use crate::support::{Page, Site, assert_has};

const COUNTED: &str = "Two dogs run here.";
const ALWAYS_ACTIVE: &str = r#"{ "spans": [{ "start": 0, "end": 4000000000 }], "pasted": [] }"#;
const PLAIN: &str = "Some dogs run here.";

#[tokio::test(flavor = "multi_thread")]
async fn joined_captions_differ_only_in_length_and_denser_ones_do_not() {
    for (has_workers, joined, density) in [
        (true, [COUNTED, PLAIN, PLAIN, PLAIN], 0.0),
        (false, [COUNTED, PLAIN, PLAIN, PLAIN], 0.0),
        (true, [COUNTED; 4], 18.75),
    ] {
        let site = draft("").await;
        import(&site, "named-coco", has_workers, |photo| {
            if photo % 4 == 0 { COUNTED } else { PLAIN }.into()
        });
        import(&site, "named-ours", has_workers, |_| joined.join(" "));
        label_all_true(&site);
        let counting = comparison(&site.results(""), "counting");
        assert_eq!(
            [
                &counting["difference_pct"],
                &counting["density"]["difference"]
            ],
            [75.0, density]
        );
        assert_eq!(
            counting["density"]["p_adjusted"].as_f64().unwrap() < 0.05,
            density > 0.0
        );
        let [low, high] = [0, 1].map(|end| counting["ci95_pct"][end].as_f64().unwrap());
        assert!(
            30.0 < low && low < 75.0 && 75.0 < high && high <= 100.0,
            "{counting}"
        );
        let finding = site
            .staff(Researcher)
            .await
            .get(&format!("{STUDY}/results"))
            .await
            .texts(".lead")
            .concat();
        assert_eq!(
            finding.contains("For counting, the difference seems to be only one of length"),
            density == 0.0,
            "{finding}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn time_and_the_cost_of_a_true_caption_are_compared() {
    let site = Site::with_study(12, &["coco", "ours"], "images_per_worker = 2").await;
    for number in 1..=12 {
        let worker = site.worker(number).await;
        let is_ours = site.workers("condition").await[number - 1] == "named-ours";
        site.wait(if is_ours { 20 * 60 } else { 5 * 60 });
        let second = if is_ours { COUNTED } else { PLAIN };
        worker
            .submit(
                "finish",
                &[&COUNTED.repeat(4), &second.repeat(4)],
                &[("report", ALWAYS_ACTIVE)],
            )
            .await;
    }
    label_all_true(&site);
    let results = site.results("");
    let seconds = &results["efforts"][0]["seconds"];
    assert_eq!(
        [
            &seconds["value"],
            &seconds["baseline_value"],
            &seconds["p_adjusted"]
        ],
        [1200.0, 300.0, 2.0 / 64.0]
    );
    // Twenty minutes earn $5 for two true captions, and five minutes the base of $2.50 for one.
    let cost = &comparison(&results, "counting")["cost_per_true_caption"];
    assert_eq!([&cost["value"], &cost["baseline_value"]], [2.5, 2.5]);
    report_and_load(&site, "");
    assert_has(
        &std::fs::read_to_string(site.install.path("report/tables/effort.md")).unwrap(),
        "USD for a true counting caption",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_effect_on_one_kind_of_photo_is_told_from_one_on_all() {
    let site = draft("").await;
    let kind = |photo: usize| {
        if photo.is_multiple_of(2) {
            "farm"
        } else {
            "city"
        }
    };
    let rows = (1..=PHOTOS)
        .map(|photo| format!("scene-{photo:03}.png,{}", kind(photo)))
        .join("\n");
    site.install
        .write("tags.csv", format!("image,scene\n{rows}"));
    site.install.run("images tag set tags.csv");
    import(&site, "named-coco", true, |_| PLAIN.into());
    import(&site, "named-ours", true, |photo| {
        format!(
            "Under a tree. {}",
            if kind(photo) == "farm" {
                COUNTED
            } else {
                PLAIN
            }
        )
    });
    label_all_true(&site);

    let (table, finding) = site.install.run("results pilot --by Scene --format csv");
    assert_has(&table, "named-ours,counting,farm,12,100.0000,");
    assert_has(&table, "named-ours,counting,city,12,0.0000,");
    assert_has(
        &finding,
        "these effects differ: that of “named-ours” on counting.",
    );
    assert_has(
        &site.install.fail("results pilot --by scenes"),
        "is not a tag of the image set",
    );
    report_and_load(&site, "--by scene");
    assert!(site.install.path("report/tables/tag-effects.tex").exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reviewer_gets_all_of_a_captions_hits_together() {
    let site = draft("").await;
    import(&site, "named-ours", true, |photo| {
        format!("Two dogs under x{photo}, not cats")
    });
    let request = Exchange {
        wanted: 4,
        ..Exchange::default()
    };
    let exchange = site
        .staff(Reviewer)
        .await
        .request(reqwest::Method::POST, &format!("{STUDY}/review/exchange"));
    let hits: Vec<ReviewHit> = serde_json::from_str(
        &Page::of(exchange.body(serde_json::to_string(&request).unwrap()))
            .await
            .body,
    )
    .unwrap();
    let texts = hits
        .iter()
        .map(|hit| hit.caption.iter().map(|segment| &segment.text).join(""));
    assert_eq!(
        texts.dedup_with_count().map(|(hits, _)| hits).collect_vec(),
        [3, 3]
    );
}

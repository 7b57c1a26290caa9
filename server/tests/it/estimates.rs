//! Which labels may speak for the unlabelled hits, and what small designs can find.

use serde_json::{Value, json};
use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;

use crate::support::{Site, assert_has, study_file};

const LEXICON: &str = "/admin/studies/pilot/lexicon";

/// Makes 200 hits, of which the first 60 are about dogs and true.
async fn with_hits() -> Site {
    let site = Site::with_study(1, &["coco"], "").await;
    let rows = (1..=200).map(|number| {
        let things = if number <= 60 { "dogs" } else { "pounds" };
        format!("named-coco,scene-001.png,two {things} of kind k{number}")
    });
    site.import_table("captions", "condition,image,caption", rows);
    site
}

/// Labels the first rows of the exported hits.
async fn label_from_the_top(site: &Site, rows: usize) {
    let hits = site.export(Table::Hits, false).await;
    let labels = hits.iter().take(rows).map(|hit| {
        let is_true = hit["caption"].contains("dogs");
        format!("{},{},{is_true},generated", hit["caption_id"], hit["type"])
    });
    site.import_table("labels", "caption_id,type,label,reviewer", labels);
}

fn counting(site: &Site) -> Value {
    site.results("")["conditions"][0]["types"]["counting"].take()
}

fn assert_estimates_30(counting: &Value) {
    let estimate = counting["true_pct"].as_f64().unwrap();
    assert!((18.0..42.0).contains(&estimate), "{counting}");
}

#[tokio::test(flavor = "multi_thread")]
async fn chosen_labels_give_bounds_until_the_top_of_the_sheet_is_labelled() {
    let site = with_hits().await;
    let hits = site.export(Table::Hits, false).await;
    // The first hit is left out, since chosen labels are at the top of the queue once in a while.
    let chosen = hits[1..]
        .iter()
        .filter(|hit| hit["caption"].contains("dogs"));
    let labels = chosen
        .take(40)
        .map(|hit| format!("{},counting,true", hit["caption_id"]));
    site.import_table("labels", "caption_id,type,label", labels);
    let found = counting(&site);
    assert_eq!(
        [
            &found["true_pct"],
            &found["bounds_pct"],
            &found["outside_sample"]
        ],
        [&Value::Null, &json!([20.0, 100.0]), &json!(40)]
    );
    let (table, said) = site.install.run("results pilot");
    assert_has(&table, "between 20.0 and 100.0");
    assert_has(&said, "leaves out 40 labelled hits");

    label_from_the_top(&site, 120).await;
    assert_estimates_30(&counting(&site));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_labels_that_a_further_keyword_spares_give_no_estimate() {
    let site = with_hits().await;
    label_from_the_top(&site, 120).await;
    let before = counting(&site);
    assert_estimates_30(&before);
    let staff = site.staff(Role::Researcher).await;
    let more = [("keywords-1", "two, pounds")];
    staff
        .submit(LEXICON, &staff.get(LEXICON).await, &more)
        .await;
    let after = counting(&site);
    assert_eq!(
        [&after["false"], &after["true_pct"]],
        [&json!(0), &Value::Null]
    );
    let page = staff.get("/admin/studies/pilot/results").await;
    page.assert_says(200, "Labelling on in the queue mends this");

    label_from_the_top(&site, 120).await;
    assert_eq!(counting(&site)["true_pct"], before["true_pct"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn joining_captions_leaves_the_hits_per_100_words_as_they_were() {
    let site = Site::with_study(1, &["coco", "ours"], "").await;
    let parts = [
        "two dogs on grass",
        "a cat on grass",
        "two cows on grass",
        "three hens on grass",
    ];
    let short = parts.map(|part| format!("named-coco,scene-001.png,{part}"));
    let joined = format!("named-ours,scene-001.png,{}", parts.join(" "));
    site.import_table(
        "captions",
        "condition,image,caption",
        short.into_iter().chain([joined]),
    );
    let results = site.results("");
    let rates = [0, 1]
        .map(|index| &results["conditions"][index]["types"]["counting"]["hits_per_100_words"]);
    assert_eq!(rates, [18.75; 2]);
}

/// Makes three conditions and eight types. In the last condition alone, every caption counts.
async fn with_a_large_effect(workers: usize) -> Site {
    let site = Site::start().await;
    site.import(90).await;
    let types: Vec<_> = (1..=8)
        .map(|number| format!("[[types]]\nname = \"t{number}\"\nkeywords = [\"k{number}\"]\n"))
        .collect();
    let file = study_file("pilot", &["coco", "llava", "ours"], "");
    site.apply(&format!("{file}\n{}", types.concat()))
        .await
        .unwrap();
    let row = |(condition, photo): (&str, usize)| {
        let effect = if condition == "ours" || photo % 25 == 0 {
            "k1"
        } else {
            ""
        };
        let other = 2 + (photo * photo + condition.len()) % 11;
        let worker = photo / 10;
        format!(
            "named-{condition},scene-{:03}.png,a {effect} k{other},{condition}{worker}",
            photo + 1
        )
    };
    let rows = itertools::iproduct!(["coco", "llava", "ours"], 0..10 * workers).map(row);
    site.import_table("captions", "condition,image,caption,worker", rows);
    let hits = site.export(Table::Hits, false).await;
    let labels = hits
        .iter()
        .map(|hit| format!("{},{},true", hit["caption_id"], hit["type"]));
    site.import_table("labels", "caption_id,type,label", labels);
    site
}

fn effect(site: &Site) -> Value {
    let results = site.results("");
    let mut comparisons = results["comparisons"].as_array().unwrap().iter();
    let is_wanted = |one: &&Value| one["condition"] == "named-ours" && one["type"] == "t1";
    comparisons.find(is_wanted).unwrap().clone()
}

#[tokio::test(flavor = "multi_thread")]
async fn nine_workers_a_side_show_a_large_effect_among_eight_types() {
    let site = with_a_large_effect(9).await;
    let found = effect(&site);
    assert_eq!(found["p_holm"], 0.0625);
    assert!(found["p_adjusted"].as_f64().unwrap() < 0.02, "{found}");
    let staff = site.staff(Role::Researcher).await;
    let page = staff.get("/admin/studies/pilot/results").await;
    page.assert_says(200, "has more t1 language (+95.6 points)");

    // A late worker's hits are in no sample, but cannot undo the difference.
    let late = (1..=10).map(|photo| format!("named-coco,scene-{photo:03}.png,late k1,late"));
    site.import_table("captions", "condition,image,caption,worker", late);
    site.install
        .execute("UPDATE hits SET place = 0 WHERE id NOT IN (SELECT hit_id FROM labels)")
        .await;
    let found = effect(&site);
    assert_eq!(
        [&found["at_least"], &found["difference_pct"]],
        [&json!(true), &json!(86.0)]
    );
    let page = staff.get("/admin/studies/pilot/results").await;
    page.assert_says(200, "has more t1 language (≥ +86.0 points)");
}

#[tokio::test(flavor = "multi_thread")]
async fn too_few_workers_are_named_as_the_reason_before_and_after() {
    let site = with_a_large_effect(5).await;
    let staff = site.staff(Role::Researcher).await;
    let page = staff.get("/admin/studies/pilot/results").await;
    page.assert_says(200, "to be clear, however large");
    staff
        .get("/admin/studies/pilot")
        .await
        .assert_says(200, "51 points");

    let file = study_file("small", &["coco", "ours"], "images_per_worker = 18");
    site.install.write("small.toml", file);
    assert_has(
        &site.install.run("study apply small.toml").1,
        "With 5 workers in each condition, no difference",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn lapsed_rulings_leave_no_estimate_either() {
    let site = with_hits().await;
    let labels = (1..=200).map(|id| format!("{id},counting,true,ann,false"));
    let rulings = (61..=200).map(|id| format!("{id},counting,false,cy,true"));
    site.import_table(
        "labels",
        "caption_id,type,label,reviewer,ruling",
        labels.chain(rulings),
    );
    assert_eq!(counting(&site)["true_pct"], 30.0);
    let staff = site.staff(Role::Researcher).await;
    let more = [("keywords-1", "two, pounds")];
    staff
        .submit(LEXICON, &staff.get(LEXICON).await, &more)
        .await;
    let after = counting(&site);
    assert_eq!(
        [&after["true_pct"], &after["bounds_pct"]],
        [&Value::Null, &json!([30.0, 100.0])]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn skipping_the_false_hits_gives_no_estimate() {
    const REVIEW: &str = "/admin/studies/pilot/review";
    let site = with_hits().await;
    let staff = site.staff(Role::Researcher).await;
    let mut page = staff.get(REVIEW).await;
    let mut labelled = 0;
    while labelled < 12 {
        let is_true = page.text().contains("dogs of kind");
        labelled += usize::from(is_true);
        let verdict = if is_true { "true" } else { "skip" };
        page = staff
            .follow(staff.submit(REVIEW, &page, &[("verdict", verdict)]).await)
            .await;
    }
    let found = counting(&site);
    assert_eq!(
        [&found["true"], &found["true_pct"]],
        [&json!(12), &Value::Null]
    );
}

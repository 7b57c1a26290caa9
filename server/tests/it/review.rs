//! From hits to results.

use serde_json::{Value, json};
use tacit_app::domain::account::Role;

use crate::support::{Browser, EIGHT_WORDS, Site};

const REVIEW: &str = "/admin/studies/pilot/review";

/// Labels the next hit false if it is about a price, and otherwise true. Returns its marked words.
async fn judge(reviewer: &Browser) -> Vec<String> {
    let page = reviewer.get(REVIEW).await;
    assert!(
        !["named-", "w000", "a0000"].iter().any(|clue| page.body.contains(clue)),
        "review is blind"
    );
    let verdict = if page.texts(".caption")[0].contains('$') { "false" } else { "true" };
    let hit = page.attributes("[name=hit]", "value").remove(0);
    assert_eq!(reviewer.post(REVIEW, &[("hit", &hit), ("verdict", verdict)]).await.status, 303);
    page.texts("mark")
}

fn results(site: &Site) -> Value {
    serde_json::from_str::<Value>(&site.install.run("results pilot --json").0).unwrap()["conditions"][0].take()
}

#[tokio::test]
async fn labels_on_the_counted_hits_make_the_results() {
    let site = Site::with_study(4, &["coco"], "").await;
    let (counted, surplus) = (site.worker(1).await, site.worker(2).await);
    let texts = [
        "A cat sleeps Under the table and it isn’t awake",
        "A sign offers hats for under $25 in the window",
        EIGHT_WORDS,
        "A tennis player waits for another serve this afternoon",
    ];
    counted.submit("finish", &texts, &[]).await;
    surplus.submit("finish", &["Two dogs wait under a tree before the rain"], &[]).await;

    let before = results(&site);
    assert_eq!((&before["captions"], &before["workers"]), (&json!(4), &json!(1)));
    assert_eq!(before["types"]["spatial"]["occurrence_pct"], 50.0);
    assert_eq!(before["types"]["spatial"]["true_pct"], Value::Null);
    assert_eq!(before["types"]["counting"]["true_pct"], 0.0);

    let reviewer = site.staff(Role::Reviewer).await;
    let mut marked =
        [judge(&reviewer).await, judge(&reviewer).await, judge(&reviewer).await].concat();
    marked.sort();
    assert_eq!(marked, ["Under", "n’t", "under"]);
    reviewer.get(REVIEW).await.assert_says(200, "Every hit has a label");

    let spatial = &results(&site)["types"]["spatial"];
    let figures =
        ["hits", "labelled", "true", "true_pct"].map(|name| spatial[name].as_f64().unwrap());
    assert_eq!(figures.map(|figure| figure.to_string()), ["2", "2", "1", "25"]);
    // The plain Wilson interval for 1 in 4.
    assert!(site.install.run("results pilot").0.contains("25.0 (4.6–69.9)"));
    let page = site.staff(Role::Researcher).await.get("/admin/studies/pilot/results").await;
    page.assert_says(200, "4.6–69.9");
    page.assert_says(200, "plain Wilson");
}

#[tokio::test]
async fn a_reviewers_last_word_holds_and_a_disputed_hit_gives_a_range() {
    let site = Site::small().await;
    site.worker(1)
        .await
        .submit("finish", &["Two dogs run along a wide sandy beach", EIGHT_WORDS], &[])
        .await;
    let (first, second) = (site.staff(Role::Reviewer).await, site.staff(Role::Admin).await);
    first.post(REVIEW, &[("hit", "1"), ("verdict", "false")]).await;
    first.post(REVIEW, &[("hit", "1"), ("verdict", "true")]).await;
    assert_eq!(results(&site)["types"]["counting"]["true_pct"], 50.0);

    second.post(REVIEW, &[("hit", "1"), ("verdict", "false")]).await;
    let counting = &results(&site)["types"]["counting"];
    assert_eq!(
        (&counting["true_pct"], &counting["unsure_range_pct"]),
        (&Value::Null, &json!([0.0, 50.0]))
    );
}

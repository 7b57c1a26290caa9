//! From hits to results.

mod lexicon;

use std::collections::HashSet;

use reqwest::Method;
use serde_json::{Value, json};
use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;
use tacit_domain::review::console::{Exchange, MAX_HELD_HITS, ReviewHit};

use crate::support::{Browser, EIGHT_WORDS, Page, Site, column, frequencies, study_file};

const REVIEW: &str = "/admin/studies/pilot/review";

/// Labels the next hit false if it is about a price, and otherwise true. Returns its marked words.
async fn judge(reviewer: &Browser) -> Vec<String> {
    let page = reviewer.get(REVIEW).await;
    assert!(
        !["named-", "w000", "a0000"]
            .iter()
            .any(|clue| page.body.contains(clue)),
        "review is blind"
    );
    let verdict = if page.texts(".caption")[0].contains('$') {
        "false"
    } else {
        "true"
    };
    let hit = page.attributes("[name=hit]", "value").remove(0);
    assert_eq!(
        reviewer
            .post(REVIEW, &[("hit", &hit), ("verdict", verdict)])
            .await
            .status,
        303
    );
    page.texts(".caption mark")
}

fn results(site: &Site) -> Value {
    site.results("")["conditions"][0].take()
}

#[tokio::test(flavor = "multi_thread")]
async fn labels_on_the_counted_hits_make_the_results() {
    let site = Site::with_study(4, &["coco"], "").await;
    let counted = site.worker(1).await;
    let surplus = site.worker(2).await;
    let texts = [
        "A cat sleeps Under the table and it isn’t awake",
        "A sign offers hats for under $25 in the window",
        EIGHT_WORDS,
        "A tennis player waits for another serve this afternoon",
    ];
    counted.submit("finish", &texts, &[]).await;
    surplus
        .submit(
            "finish",
            &["Two dogs wait under a tree before the rain"],
            &[],
        )
        .await;

    let before = results(&site);
    assert_eq!(
        (&before["captions"], &before["workers"]),
        (&json!(4), &json!(1))
    );
    assert_eq!(before["types"]["spatial"]["occurrence_pct"], 50.0);
    assert_eq!(before["types"]["spatial"]["true_pct"], Value::Null);
    assert_eq!(before["types"]["counting"]["true_pct"], 0.0);

    let reviewer = site.staff(Role::Reviewer).await;
    let mut marked = [
        judge(&reviewer).await,
        judge(&reviewer).await,
        judge(&reviewer).await,
    ]
    .concat();
    marked.sort();
    assert_eq!(marked, ["Under", "n’t", "under"]);
    reviewer
        .get(REVIEW)
        .await
        .assert_says(200, "Every hit has a label");

    let spatial = &results(&site)["types"]["spatial"];
    let figures =
        ["hits", "labelled", "true", "true_pct"].map(|name| spatial[name].as_f64().unwrap());
    assert_eq!(
        figures.map(|figure| figure.to_string()),
        ["2", "2", "1", "25"]
    );
    // The plain Wilson interval for 1 in 4.
    assert!(
        site.install
            .run("results pilot")
            .0
            .contains("25.0 (4.6–69.9)")
    );
    let page = site
        .staff(Role::Researcher)
        .await
        .get("/admin/studies/pilot/results")
        .await;
    page.assert_says(200, "4.6–69.9");
    page.assert_says(200, "plain Wilson");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reviewers_last_word_holds_and_a_disputed_hit_gives_a_range() {
    let site = Site::small().await;
    site.worker(1)
        .await
        .submit(
            "finish",
            &["Two dogs run along a wide sandy beach", EIGHT_WORDS],
            &[],
        )
        .await;
    let first = site.staff(Role::Reviewer).await;
    let second = site.staff(Role::Admin).await;
    first
        .post(REVIEW, &[("hit", "1"), ("verdict", "false")])
        .await;
    first
        .post(REVIEW, &[("hit", "1"), ("verdict", "true")])
        .await;
    assert_eq!(results(&site)["types"]["counting"]["true_pct"], 50.0);

    second
        .post(REVIEW, &[("hit", "1"), ("verdict", "false")])
        .await;
    let counting = &results(&site)["types"]["counting"];
    assert_eq!(
        (&counting["true_pct"], &counting["unsure_range_pct"]),
        (&Value::Null, &json!([0.0, 50.0]))
    );
}

/// Starts a site with a study that has imported these captions.
async fn with_captions(settings: &str, captions: &[&str]) -> Site {
    let site = Site::with_study(1, &["coco"], settings).await;
    let rows = captions
        .iter()
        .map(|caption| format!("named-coco,scene-001.png,{caption}"));
    site.import_table("captions", "condition,image,caption", rows);
    site
}

/// Asks for this many cards, as the console does.
async fn deal(reviewer: &Browser, wanted: usize) -> Vec<ReviewHit> {
    let body = serde_json::to_string(&Exchange {
        wanted,
        ..Exchange::default()
    })
    .unwrap();
    let answer = Page::of(
        reviewer
            .request(Method::POST, &format!("{REVIEW}/exchange"))
            .body(body),
    )
    .await;
    serde_json::from_str(&answer.body).unwrap()
}

/// Gives the hit on screen this verdict, and returns its id. `None` if there is none.
async fn give(reviewer: &Browser, path: &str, verdict: &str) -> Option<String> {
    let hit = reviewer
        .get(path)
        .await
        .attributes("[name=hit]", "value")
        .pop()?;
    reviewer
        .post(
            path,
            &[("hit", &hit), ("verdict", verdict), ("note", " hm ")],
        )
        .await;
    Some(hit)
}

#[tokio::test(flavor = "multi_thread")]
async fn reviewers_at_once_get_different_hits_until_one_falls_silent() {
    let site = with_captions("", &["two dogs"; 6]).await;
    let first = site.staff(Role::Reviewer).await;
    let second = site.staff(Role::Admin).await;
    let (a, b) = tokio::join!(deal(&first, MAX_HELD_HITS), deal(&second, MAX_HELD_HITS));
    assert_eq!(frequencies(a.iter().chain(&b).map(|card| card.id)), [1; 6]);

    let third = site.staff(Role::Researcher).await;
    third
        .get(REVIEW)
        .await
        .assert_says(200, "with other reviewers");
    site.wait(5 * 60);
    assert_eq!(deal(&third, 100).await.len(), MAX_HELD_HITS);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_chosen_share_is_labelled_twice_and_by_two_people() {
    let site = with_captions("double_label_percent = 30", &["two dogs"; 60]).await;
    let first = site.staff(Role::Reviewer).await;
    let second = site.staff(Role::Admin).await;
    let mut labelled = [0, 0];
    for (count, reviewer) in labelled.iter_mut().zip([&first, &second]) {
        while give(reviewer, REVIEW, "true").await.is_some() {
            *count += 1;
        }
    }
    assert!(
        labelled[0] == 60 && (5..=32).contains(&labelled[1]),
        "{labelled:?}"
    );
    assert_eq!(
        site.results("")["agreement"]["counting"]["hits"],
        labelled[1]
    );

    site.apply(&study_file(
        "pilot",
        &["coco"],
        "double_label_percent = 100",
    ))
    .await
    .unwrap();
    first
        .get(REVIEW)
        .await
        .assert_says(200, &format!("{} of yours still need", 60 - labelled[1]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_skipped_hit_comes_back_last_and_an_undone_label_stays_in_the_history() {
    let site = with_captions("", &["two dogs"; 3]).await;
    let reviewer = site.staff(Role::Reviewer).await;
    let skipped = give(&reviewer, REVIEW, "skip").await.unwrap();
    let undone = give(&reviewer, REVIEW, "wrong_sense").await.unwrap();
    let back = reviewer
        .follow(
            reviewer
                .post(REVIEW, &[("last", &undone), ("verdict", "undo")])
                .await,
        )
        .await;
    assert_eq!(back.attributes("[name=hit]", "value"), [undone.as_str()]);
    assert_eq!(results(&site)["types"]["counting"]["labelled"], 0);

    let mut order = Vec::new();
    while let Some(hit) = give(&reviewer, REVIEW, "true").await {
        order.push(hit);
    }
    assert_eq!((order.len(), &order[0], &order[2]), (3, &undone, &skipped));
    assert_eq!(
        column(&site.export(Table::Labels, false).await, "label"),
        ["true"; 3]
    );
    let first = &site.export(Table::Labels, true).await[0];
    assert_eq!(
        ["reviewer", "reason", "note", "holds"].map(|name| &first[name]),
        ["reviewer", "wrong_sense", "hm", "false"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn only_an_adjudicator_sees_others_labels_and_a_ruling_settles_the_hit() {
    let site = with_captions("double_label_percent = 100", &["two dogs"]).await;
    let disputed = format!("{REVIEW}?queue=disputed");
    let first = site.staff(Role::Reviewer).await;
    let second = site.staff(Role::Researcher).await;
    give(&first, REVIEW, "not_in_image").await;
    let blind = second.get(REVIEW).await;
    assert_eq!(blind.texts(".caption"), ["two dogs"]);
    assert!(!blind.body.contains("reviewer: false"));
    give(&second, REVIEW, "true").await;

    first
        .get(&disputed)
        .await
        .assert_says(403, "Only a researcher");
    second
        .get(&disputed)
        .await
        .assert_says(200, "reviewer: false (not so in the image), “hm”");
    give(&second, &disputed, "false").await;
    second
        .get(&disputed)
        .await
        .assert_says(200, "Nothing to adjudicate");
    assert_eq!(results(&site)["types"]["counting"]["false"], 1);
    assert_eq!(
        site.results("")["agreement"]["counting"],
        json!({ "hits": 1, "kappa": 0.0, "alpha": 0.0 })
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_caption_browser_filters_and_compares() {
    let site = with_captions(
        "",
        &["two cats under a 50% sign", "three cats", "not a 500 sign"],
    )
    .await;
    site.import_table(
        "labels",
        "caption_id,type,label",
        ["2,counting,false".into()],
    );
    let staff = site.staff(Role::Researcher).await;
    let found = async |query: &str| {
        let page = staff
            .get(&format!("/admin/studies/pilot/captions?{query}"))
            .await;
        assert_eq!(page.status, 200, "{query}");
        page.texts(".caption")
            .iter()
            .map(|text| text.split(' ').next().unwrap().to_owned())
            .collect::<HashSet<_>>()
    };
    // A photo's tile shows the first of its captions that were found.
    staff
        .get("/admin/studies/pilot/captions?text=CATS&condition=named-coco")
        .await
        .assert_says(200, "2 captions of 1 photo");
    for (query, first_words) in [
        ("text=CATS&condition=named-coco", "two"),
        ("text=50%25", "two"),
        ("type=counting&label=unlabelled", "two"),
        ("label=false", "three"),
        ("keyword=not&type=", "not"),
        ("keyword=under&type=counting", ""),
    ] {
        assert_eq!(
            found(query).await,
            first_words
                .split_terminator(' ')
                .map(String::from)
                .collect(),
            "{query}"
        );
    }
    staff
        .get("/admin/studies/pilot/photos/1")
        .await
        .assert_says(200, "(command line): false");
}

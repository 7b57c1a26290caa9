//! What becomes of labels and rulings when keywords change, or when a step is undone.

use reqwest::Method;
use serde_json::{Value, json};
use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;

use crate::support::{Browser, Page, Site, column};

const REVIEW: &str = "/admin/studies/pilot/review";
const RULE: &str = "/admin/studies/pilot/review?queue=disputed";
const LEXICON: &str = "/admin/studies/pilot/lexicon";

async fn with_one_hit() -> (Site, Browser) {
    let site = Site::with_study(1, &["coco"], "").await;
    site.import_table(
        "captions",
        "condition,image,caption",
        ["named-coco,scene-001.png,not a cat and never a dog".into()],
    );
    let staff = site.staff(Role::Researcher).await;
    (site, staff)
}

/// Presses a button on the page that shows the hit. Returns the page that follows.
async fn press(staff: &Browser, queue: &str, verdict: &str) -> Page {
    let page = staff
        .get(&format!(
            "{queue}{}hit=1",
            if queue.contains('?') { '&' } else { '?' }
        ))
        .await;
    staff
        .follow(staff.submit(queue, &page, &[("verdict", verdict)]).await)
        .await
}

async fn set_negations(staff: &Browser, keywords: &str) -> Page {
    staff
        .follow(
            staff
                .submit(
                    LEXICON,
                    &staff.get(LEXICON).await,
                    &[("keywords-2", keywords)],
                )
                .await,
        )
        .await
}

async fn verdict(site: &Site) -> String {
    column(&site.export(Table::Hits, false).await, "label").remove(0)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_lapsed_ruling_sends_the_hit_back_to_adjudication() {
    let (site, staff) = with_one_hit().await;
    press(&staff, REVIEW, "true").await;
    press(&staff, RULE, "false").await;
    let saved = set_negations(&staff, "not, never").await;
    assert_eq!(verdict(&site).await, "unsure");
    saved.assert_says(200, "1 label lapsed");
    staff
        .get(RULE)
        .await
        .assert_says(200, "ruled: false, before the keywords changed");

    set_negations(&staff, "not")
        .await
        .assert_says(200, "1 label that had lapsed will count again");
    assert_eq!(verdict(&site).await, "false");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_ruling_that_is_given_again_overrides_a_colleagues() {
    let (site, staff) = with_one_hit().await;
    press(&staff, RULE, "false").await;
    press(&site.staff(Role::Admin).await, RULE, "true").await;
    press(&staff, RULE, "false").await;
    assert_eq!(verdict(&site).await, "false");
}

#[tokio::test(flavor = "multi_thread")]
async fn undo_restores_the_ruling_before_however_often_it_is_sent() {
    let (site, staff) = with_one_hit().await;
    press(&staff, REVIEW, "unsure").await;
    press(&staff, RULE, "false").await;
    for repeated in ["true", "false"] {
        let after = press(&staff, RULE, repeated).await;
        for _ in 0..2 {
            staff.submit(RULE, &after, &[("verdict", "undo")]).await;
            assert_eq!(verdict(&site).await, "false");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_page_left_open_files_nothing_under_the_next_person() {
    let (site, staff) = with_one_hit().await;
    let page = staff.get(REVIEW).await;
    let next_person = site.staff(Role::Admin).await;
    next_person
        .submit(REVIEW, &page, &[("verdict", "true")])
        .await
        .assert_says(409, "opened by researcher");

    let step = json!({ "hit": 1, "action": "true", "note": "" });
    let exchange: Value =
        json!({ "reviewer": "researcher", "steps": [step], "held": [], "wanted": 0 });
    let request = next_person.request(Method::POST, &format!("{REVIEW}/exchange"));
    let refusal = Page::of(request.body(exchange.to_string())).await;
    refusal.assert_says(409, "opened by researcher");
    assert_eq!(refusal.header("content-type"), "application/json");
    assert!(site.export(Table::Labels, true).await.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_verdict_is_about_the_keywords_that_its_card_showed() {
    let (site, staff) = with_one_hit().await;
    let page = staff.get(REVIEW).await;
    set_negations(&staff, "not, never").await;
    staff.submit(REVIEW, &page, &[("verdict", "false")]).await;
    assert_eq!(
        column(&site.export(Table::Labels, true).await, "keywords"),
        ["not"]
    );
    assert_eq!(staff.get(REVIEW).await.texts("mark"), ["not", "never"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn emptied_keywords_do_not_bring_the_papers_back() {
    let (_site, staff) = with_one_hit().await;
    set_negations(&staff, "never").await;
    set_negations(&staff, " ")
        .await
        .assert_says(422, "needs at least one keyword");
    assert_eq!(staff.get(REVIEW).await.texts("mark"), ["never"]);
}

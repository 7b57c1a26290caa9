//! Staff answering items.

use serde_json::json;
use tacit_domain::accounts::Role::{Researcher, Reviewer};

use super::{add_model, import_places, printed_json};
use crate::support::{Browser, Site, assert_has};

const CONSOLE: &str = "/admin/benchmarks/places/console";

/// Answers the item that is shown, and returns which it was.
async fn answer(browser: &Browser, choice_for: impl Fn(usize) -> usize) -> usize {
    let page = browser.get(CONSOLE).await;
    let item = page.attributes("[name=item]", "value")[0].parse().unwrap();
    let choice = choice_for(item).to_string();
    assert_eq!(
        browser
            .submit(CONSOLE, &page, &[("choice", &choice)])
            .await
            .status,
        303
    );
    item
}

#[tokio::test(flavor = "multi_thread")]
async fn people_give_the_human_estimate_and_show_where_the_file_may_be_wrong() {
    let site = Site::start().await;
    import_places(&site.install, 4);
    let first = site.staff(Reviewer).await;
    let second = site.staff(Researcher).await;
    let before = second.get(CONSOLE).await.texts(".answering");
    let doubted = answer(&first, |item| (item + 1) % 4).await;
    assert_eq!(second.get(CONSOLE).await.texts(".answering"), before);
    for _ in 0..3 {
        answer(&first, |item| item).await;
    }
    first
        .get(CONSOLE)
        .await
        .assert_says(200, "You have answered every item");
    assert_eq!(answer(&second, |item| item).await, doubted);

    let people = &printed_json(&site.install, "table")["benchmarks"]["places"]["people"];
    assert_eq!(
        [&people["answered"], &people["accuracy_pct"]],
        [&json!(4), &json!(87.5)]
    );
    let page = second.get("/admin/benchmarks/places").await;
    page.assert_says(200, "1 of 2 chose");
    assert_eq!(
        page.texts(".items .hint"),
        [format!("Item {doubted} · photos/{doubted}.png")]
    );
    assert_has(
        &site
            .install
            .run("benchmarks disagreements places --format csv")
            .0,
        &format!("{doubted},photos/{doubted}.png,"),
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reviewer_sees_no_name_of_an_image_and_no_results() {
    let site = Site::start().await;
    import_places(&site.install, 2);
    add_model(&site.install, "secret-model", 2, |_| true);
    let reviewer = site.staff(Reviewer).await;
    let console = reviewer.get(CONSOLE).await;
    assert_eq!(console.texts(".options button").len(), 4);
    assert!(!console.body.contains(".png") && !console.body.contains("gold"));
    assert!(
        !reviewer
            .get("/admin/benchmarks")
            .await
            .body
            .contains("secret-model")
    );
    assert_has(
        &site
            .staff(Researcher)
            .await
            .get("/admin/benchmarks")
            .await
            .body,
        "secret-model",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_press_changes_nothing_and_undo_puts_the_item_again() {
    let site = Site::start().await;
    import_places(&site.install, 3);
    let reviewer = site.staff(Reviewer).await;
    let page = reviewer.get(CONSOLE).await;
    let item = answer(&reviewer, |item| item).await;
    reviewer.submit(CONSOLE, &page, &[("choice", "3")]).await;
    let people = || printed_json(&site.install, "table")["benchmarks"]["places"]["people"].clone();
    assert_eq!(
        [&people()["answered"], &people()["accuracy_pct"]],
        [&json!(1), &json!(100.0)]
    );
    reviewer
        .submit(CONSOLE, &page, &[("choice", "4")])
        .await
        .assert_says(422, "no such item or option");
    site.staff(Researcher)
        .await
        .submit(CONSOLE, &page, &[("choice", "0")])
        .await
        .assert_says(409, "nothing was stored");

    let next = reviewer.get(CONSOLE).await;
    assert_eq!(next.attributes("[name=undo]", "value"), [item.to_string()]);
    reviewer
        .submit(CONSOLE, &next, &[("undo", &item.to_string())])
        .await;
    assert!(people().is_null());
    assert_eq!(answer(&reviewer, |item| item).await, item);
}

#[tokio::test(flavor = "multi_thread")]
async fn undo_before_the_next_page_has_come_takes_back_the_slip_and_nothing_else() {
    let site = Site::start().await;
    import_places(&site.install, 3);
    let reviewer = site.staff(Reviewer).await;
    let first = answer(&reviewer, |item| item).await.to_string();
    let page = reviewer.get(CONSOLE).await;
    answer(&reviewer, |item| item + 1).await;
    reviewer.submit(CONSOLE, &page, &[("undo", &first)]).await;
    let people = &printed_json(&site.install, "table")["benchmarks"]["places"]["people"];
    assert_eq!(
        [&people["answered"], &people["accuracy_pct"]],
        [&json!(1), &json!(100.0)]
    );
}

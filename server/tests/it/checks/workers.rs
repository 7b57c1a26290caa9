//! What workers' checks do to the captions, the exports and the results.

use serde_json::json;
use tacit_domain::accounts::Role::Researcher;

use super::*;
use crate::support::{assert_has, ids};

#[tokio::test(flavor = "multi_thread")]
async fn checks_give_final_captions_and_leave_the_text_and_the_experiment_as_written() {
    let site = written(4, 1).await;
    let (before, figures) = (site.exported("captions pilot"), site.results(""));
    open_check(&site, "items_per_worker = 4\nplanted_percent = 0").await;
    let worker = checker(&site, 11).await;
    let page = worker.page().await;
    assert_eq!(
        page.attributes("#item-1 label [type=radio]", "value"),
        ["right", "edited", "wrong"]
    );
    assert!(
        !page.body.contains("w0001")
            && !page.body.contains("named-coco")
            && !page.body.contains("scene-")
    );

    site.wait(120);
    let typed = format!("Three cats, says {} with CHECKED1", ids(11).participant);
    let said = ["right", "right", typed.as_str(), "wrong"];
    answer(&worker, |place, _| said[place].into())
        .await
        .assert_says(200, "CHECKED1");

    let after = site.exported("captions pilot");
    assert_eq!(column(&after, "caption"), column(&before, "caption"));
    assert_eq!(outcomes(&site), ["edited", "right", "right", "wrong"]);
    let (csv, told) = site.install.run("export captions pilot --checked");
    assert_has(
        &told,
        "kept: 2 right and 1 edited. Left out: 1 wrong, 0 disputed and 0 unchecked",
    );
    let checked = crate::support::rows(csv.as_bytes());
    let edited = checked.iter().find(|row| row["check"] == "edited").unwrap();
    assert!(
        edited["caption"].starts_with("Three cats, says")
            && edited["caption"] == edited["final_caption"]
    );
    assert!(checked.len() == 3 && !csv.contains(&ids(11).participant) && !csv.contains("CHECKED1"));

    let answers = site.exported("answers check");
    assert_eq!(sorted(&answers, "item"), sorted(&after, "caption_id"));
    assert_eq!(column(&answers, "correct"), ["", "", "", ""]);
    assert_eq!(site.exported("workers check")[0]["base"], "1.00");

    let mut results = site.results("");
    let checks = results.as_object_mut().unwrap().remove("checks").unwrap();
    assert_eq!(results, figures);
    assert_eq!(checks["conditions"][0]["right"]["pct"], 50.0);
    assert_eq!(checks["workers"][0]["wrong"]["captions"], 1);
    assert_has(&site.install.run("results check").0, "50.0 (15.0–85.0)");

    site.install.run("report pilot --output report");
    let methods = std::fs::read_to_string(site.install.path("report/methods.md")).unwrap();
    assert_has(
        &methods,
        "People checked 4 of 4 captions: 2 right, 1 edited, 1 wrong and 0 disputed.",
    );
    site.install.run("study load report --slug copy");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_choice_that_contradicts_the_box_is_refused_and_the_text_is_kept() {
    let site = written(4, 1).await;
    open_check(&site, "items_per_worker = 1").await;
    let worker = checker(&site, 11).await;
    answer(&worker, |_, _| "edited".into())
        .await
        .assert_says(422, "The description is unchanged");
    let refused = worker
        .submit("finish", &["One dog"], &[("choice-1", "right")])
        .await;
    refused.assert_says(422, "You have changed the description");
    assert_eq!(worker.texts().await, ["One dog"]);
    let done = answer(&worker, |_, _| "edited".into()).await;
    assert!(done.text().contains("CHECKED1") && !done.text().contains("another version"));
}

#[tokio::test(flavor = "multi_thread")]
async fn planted_items_expose_a_careless_checker_and_never_touch_the_data() {
    let site = written(16, 4).await;
    open_check(&site, "items_per_worker = 10\nplanted_percent = 20").await;
    let [careful, careless] = [checker(&site, 11).await, checker(&site, 12).await];
    let shown = items(&careful.page().await);
    assert_eq!(
        (
            shown.len(),
            shown.iter().filter(|item| item.is_planted).count()
        ),
        (10, 2)
    );
    assert!(shown.iter().map(|item| &item.text).all_unique());
    assert!(
        careful
            .page()
            .await
            .attributes("fieldset img", "src")
            .iter()
            .all_unique()
    );

    let pages = [careful.page().await, careless.page().await];
    site.wait(300);
    answer_on(&careful, &pages[0], |_, item| {
        if item.is_planted { "wrong" } else { "right" }.into()
    })
    .await;
    answer_on(&careless, &pages[1], |_, _| "right".into()).await;
    // With no script to time it, work on boxes that came full is credited as other work is.
    assert_eq!(
        column(&site.exported("workers check"), "seconds"),
        ["300", "300"]
    );
    assert_eq!(outcomes(&site), ["right"; 16]);
    assert_eq!(
        column(&site.exported("workers check"), "signals"),
        ["", "missed_planted"]
    );
    let planted = site
        .exported("answers check")
        .into_iter()
        .filter(|row| row["planted"] == "true");
    assert_eq!(
        column(&planted.collect(), "correct"),
        ["true", "true", "false", "false"]
    );
    let checkers = &site.results("")["checks"]["checkers"];
    assert_eq!(
        [&checkers[0]["accuracy_pct"], &checkers[1]["accuracy_pct"]],
        [&json!(100.0), &json!(0.0)]
    );

    site.install
        .run("study exclude check w0006 --reason careless");
    assert_eq!(
        outcomes(&site)
            .iter()
            .filter(|outcome| outcome.is_empty())
            .count(),
        8
    );
    say_of_all(&checker(&site, 13).await, "wrong").await;
    assert_eq!(
        site.results("")["checks"]["conditions"][0]["wrong"]["captions"],
        8
    );
    assert_has(&site.exported("workers check")[2]["signals"], "all_wrong");
    site.install.run("study restore check w0006");
    assert_eq!(outcomes(&site), ["right"; 16]);
}

#[tokio::test(flavor = "multi_thread")]
async fn two_checkers_see_one_text_and_dispute_it_if_they_differ() {
    let site = written(4, 1).await;
    open_check(
        &site,
        "items_per_worker = 4\nplanted_percent = 0\nanswers_per_item = 2",
    )
    .await;
    let first = checker(&site, 11).await;
    let shown = first.texts().await.into_iter().sorted().collect_vec();
    let place = |item: &Item| shown.iter().position(|text| *text == item.text).unwrap();
    answer(&first, |_, item| {
        ["right", "wrong", "Same edit", "One edit"][place(item)].into()
    })
    .await;
    let second = checker(&site, 12).await;
    answer(&second, |_, item| {
        ["right", "wrong", "Same edit", "right"][place(item)].into()
    })
    .await;
    assert_eq!(outcomes(&site), ["disputed", "edited", "right", "wrong"]);
    // Of eight verdicts 3 are right, 3 edited and 2 wrong, and one pair differs: 1 − 2 × 7 ÷ 42.
    assert_eq!(
        site.results("")["checks"]["agreement"],
        json!({ "texts": 4, "alpha": 0.666_667 })
    );
    assert_eq!(site.exported("checks pilot").len(), 8);
}

#[tokio::test(flavor = "multi_thread")]
async fn one_button_sets_a_check_up_and_another_has_its_edits_checked() {
    let site = written(4, 1).await;
    let staff = site.staff(Researcher).await;
    for _ in 0..2 {
        let made = staff.post("/admin/studies/pilot/checks/new", &[]).await;
        assert!(made.location().starts_with("/admin/studies/pilot-check?"));
    }
    site.install.run("study open pilot-check");
    let editor = Worker::consent(site.stranger(), &link("pilot-check", 11)).await;
    let shown = items(&editor.page().await);
    let edited = shown.iter().position(|item| !item.is_planted).unwrap();
    answer(&editor, |place, _| {
        if place == edited {
            "A first edit"
        } else {
            "right"
        }
        .into()
    })
    .await;

    staff
        .post("/admin/studies/pilot-check/checks/new", &[])
        .await;
    site.install.run("study open pilot-check-again");
    for own in [1, 11] {
        site.stranger()
            .get(&link("pilot-check-again", own))
            .await
            .assert_says(200, "This study is full");
    }
    let next = Worker::consent(site.stranger(), &link("pilot-check-again", 12)).await;
    assert_eq!(next.texts().await, ["A first edit"]);
    answer(&next, |_, _| "A second edit".into()).await;
    assert!(
        column(&site.exported("captions pilot"), "final_caption").contains(&"A second edit".into())
    );
    let versions = site
        .exported("checks pilot")
        .into_iter()
        .filter(|row| row["verdict"] == "edited")
        .collect();
    assert_eq!(
        column(&versions, "edited_caption"),
        ["A first edit", "A second edit"]
    );
    assert_eq!(versions[1]["shown_check_id"], versions[0]["check_id"]);

    site.install.run("backup all.zip");
    let copy = crate::support::Install::new().await;
    copy.run(&format!(
        "restore {}",
        site.install.path("all.zip").display()
    ));
    assert_eq!(
        copy.run("export checks pilot").0,
        site.install.run("export checks pilot").0
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn setting_a_wrong_caption_aside_does_not_hide_it_from_the_shares() {
    let site = written(4, 1).await;
    open_check(&site, "items_per_worker = 4\nplanted_percent = 0").await;
    say_of_all(&checker(&site, 11).await, "wrong").await;
    let caption = &site.exported("captions pilot")[0]["caption_id"];
    let fields = [
        ("caption", caption.as_str()),
        ("submission", "1"),
        ("reason", "untrue"),
    ];
    site.staff(Researcher)
        .await
        .post("/admin/studies/pilot/photos/1", &fields)
        .await;
    assert_eq!(outcomes(&site).len(), 3);
    assert_eq!(
        site.results("")["checks"]["conditions"][0]["wrong"]["captions"],
        4
    );
}

//! Checks by staff and by models.

use tacit_domain::accounts::Role::{Admin, Researcher};

use super::*;
use crate::support::endpoint::{Answer, Endpoint};
use crate::support::{Browser, assert_has};

async fn press(staff: &Browser, page: &Page, fields: &[(&str, &str)]) -> Page {
    let address = &page.attributes("form.answering", "action")[0];
    staff
        .follow(staff.submit(address, page, fields).await)
        .await
}

#[tokio::test(flavor = "multi_thread")]
async fn the_console_is_blind_stores_a_form_once_and_takes_a_check_back() {
    let site = written(4, 1).await;
    let staff = site.staff(Researcher).await;
    let first = staff.get(CONSOLE).await;
    assert!(!first.body.contains("w0001") && !first.body.contains("named-coco"));
    let refused = press(&staff, &first, &[("check", "right"), ("text", "My words")]).await;
    refused.assert_says(422, "The text has been changed");
    assert_eq!(refused.texts("textarea"), ["My words"]);

    press(&staff, &refused, &[("check", "edited")]).await;
    let second = press(&staff, &refused, &[("check", "edited")]).await;
    assert_ne!(second.texts("textarea"), first.texts("textarea"));
    let third = press(&staff, &second, &[("check", "wrong")]).await;
    assert_eq!(outcomes(&site), ["", "", "edited", "wrong"]);
    assert_eq!(site.exported("checks pilot --all").len(), 2);

    let back = press(
        &staff,
        &third,
        &[("undo", &third.attributes("[name=undo]", "value")[0])],
    )
    .await;
    assert_eq!(back.texts("textarea"), second.texts("textarea"));
    assert_eq!(outcomes(&site), ["", "", "", "edited"]);
    // Going back to an old page changes one's mind, and starts no dispute with oneself.
    press(&staff, &first, &[("check", "right")]).await;
    assert_eq!(outcomes(&site), ["", "", "", "right"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_ruling_shows_edits_as_differences_and_is_refused_if_a_colleague_was_quicker() {
    let site = written(1, 1).await;
    open_check(&site, "answers_per_item = 2").await;
    for (number, count) in [(11, "three"), (12, "four")] {
        answer(&checker(&site, number).await, |_, item| {
            item.text.replace("two", count)
        })
        .await;
    }
    let [staff, colleague] = [site.staff(Researcher).await, site.staff(Admin).await];
    let queue = format!("{CONSOLE}?queue=disputed");
    let [page, stale] = [staff.get(&queue).await, colleague.get(&queue).await];
    assert_eq!(
        (page.texts("del"), page.texts("ins")),
        (
            vec!["two".to_owned(); 2],
            vec!["three".into(), "four".into()]
        )
    );

    let ruled = press(
        &staff,
        &page,
        &[("use", &page.attributes("[name=use]", "value")[1])],
    )
    .await;
    ruled.assert_says(200, "No caption is waiting here");
    press(&colleague, &stale, &[("check", "wrong")])
        .await
        .assert_says(422, "Someone else has checked");
    assert!(site.exported("captions pilot --checked")[0]["caption"].ends_with("four dogs"));

    let photo = "/admin/studies/pilot/photos/1";
    let in_gallery = colleague.get(photo).await;
    let field = |name| {
        in_gallery
            .attributes(&format!(".check-form [name={name}]"), "value")
            .remove(0)
    };
    colleague
        .post(
            photo,
            &[
                ("caption", &field("caption")),
                ("last_seen", &field("last_seen")),
                ("use", "0"),
            ],
        )
        .await;
    assert_eq!(outcomes(&site), ["right"]);
    assert_eq!(
        column(&site.exported("checks pilot"), "ruling"),
        ["false", "false", "true", "true"]
    );
    let count = async |outcome| {
        colleague
            .get(&format!("/admin/studies/pilot/captions?check={outcome}"))
            .await
            .attributes("main img", "src")
            .len()
    };
    assert_eq!([count("right").await, count("wrong").await], [1, 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_models_verdicts_order_the_queue_and_pass_for_no_persons_nor_bias_the_shares() {
    let site = written(8, 2).await;
    let endpoint = Endpoint::added(&site.install, "", |request| {
        Answer::text(if request.prompt.contains("n2 ") {
            "Answer: false"
        } else {
            "true"
        })
    })
    .await;
    assert_has(
        &site
            .install
            .run("models check-captions pilot --model vlm")
            .1,
        "8 verdicts",
    );
    site.install.run("models check-captions pilot --model vlm");
    assert_eq!(endpoint.received().len(), 8);
    let rows = site.exported("captions pilot");
    assert_eq!(
        sorted(&rows, "model_check"),
        [["right"; 4], ["wrong"; 4]].concat()
    );
    assert_eq!(outcomes(&site), [""; 8]);
    assert!(
        site.exported("captions pilot --checked").is_empty()
            && site.results("")["checks"].is_null()
    );

    let staff = site.staff(Researcher).await;
    let mut page = staff.get(CONSOLE).await;
    for checked in 0..8 {
        let is_doubted = checked < 4;
        assert_eq!(page.texts("textarea")[0].contains("n2 "), is_doubted);
        page = press(
            &staff,
            &page,
            &[("check", if is_doubted { "wrong" } else { "right" })],
        )
        .await;
        let share = &site.results("")["checks"]["conditions"][0]["wrong"]["pct"];
        assert_eq!(share.as_f64(), (checked == 7).then_some(50.0));
    }

    site.install.run("report pilot --output report");
    site.install.run("study load report --slug copy");
    site.install.run("study erase pilot w0002 --confirm w0002");
    assert!(!site.install.run("models requests pilot").0.contains("n2 "));
}

#[tokio::test(flavor = "multi_thread")]
async fn workers_check_a_models_captions_without_being_told() {
    let site = written(2, 0).await;
    let _endpoint = Endpoint::added(&site.install, "", |_| {
        Answer::text("Two shapes stand under a plain grey sky")
    })
    .await;
    site.install.run("models caption pilot --model vlm");
    site.install.run("study close pilot");
    open_check(&site, "").await;
    let worker = checker(&site, 11).await;
    assert!(!worker.page().await.text().contains("vlm"));
    answer(&worker, |_, item| item.text.replace("Two", "Three")).await;
    let rows = site.exported("captions pilot --checked");
    assert_eq!(column(&rows, "model"), ["vlm", "vlm"]);
    assert!(rows[0]["caption"].starts_with("Three"));
}

//! Background saves, and how they meet plain forms.

use serde_json::Value;
use tacit_app::islands::task::WORK_IS_GONE;
use tacit_domain::accounts::Role;
use tacit_domain::collect::draft::{Draft, Edit, SaveRequest, Stamp};
use tacit_domain::results::export::Table;

use crate::support::{EIGHT_WORDS, Site, column};

fn typed(text: &str, base: u32, tab: u32, typed_at: i64) -> SaveRequest {
    let draft = Draft {
        text: text.into(),
        ..Draft::default()
    };
    let edit = Edit {
        draft,
        base,
        stamp: Stamp { tab, typed_at },
        ..Edit::default()
    };
    SaveRequest {
        edits: vec![edit],
        seen: vec![base, 0],
        ..SaveRequest::default()
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn late_repeated_and_stale_saves_never_overwrite_newer_text() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    let older = typed("a kat", 0, 1, 10);
    let newer = typed("a cat asleep", 0, 1, 20);
    for request in [&older, &newer, &older, &newer] {
        worker.save(request).await;
    }
    let answer = worker.save(&typed("from a stale tab", 0, 2, 30)).await;

    assert_eq!(
        (
            answer.drafts[0].draft.text.as_str(),
            answer.drafts[0].revision
        ),
        ("a cat asleep", 2)
    );
    let page = worker.page().await;
    assert_eq!(page.texts("textarea")[0], "a cat asleep");
    assert_eq!(page.texts("blockquote"), ["from a stale tab"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn every_text_of_a_conflict_stays_recoverable() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    let mut chosen = typed("chosen", 1, 2, 40);
    chosen.edits[0].overrules = true;
    for request in [
        typed("overruled", 0, 1, 10),
        typed("set aside", 0, 2, 30),
        typed("an older save, late", 0, 2, 20),
        chosen,
        typed("the newest", 2, 3, 50),
        typed("set aside later", 2, 2, 60),
    ] {
        worker.save(&request).await;
    }
    assert_eq!(
        worker.page().await.texts("blockquote"),
        ["set aside later", "overruled", "set aside"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_form_wins_however_old_its_page_and_what_it_replaced_is_kept() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    worker.save(&typed("typed on a phone", 0, 1, 10)).await;
    worker.submit("save", &["from an old page"], &[]).await;
    worker
        .save(&typed("typed on a phone, and late", 1, 1, 20))
        .await;

    let page = worker.page().await;
    assert_eq!(page.texts("textarea")[0], "from an old page");
    assert_eq!(
        page.texts("blockquote"),
        ["typed on a phone, and late", "typed on a phone"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_changes_a_finished_caption_but_late_text_is_kept() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    worker.finish().await;
    assert!(worker.save(&typed("a late save", 1, 1, 10)).await.finished);
    worker.submit("save", &["a late form"], &[]).await;

    assert_eq!(
        column(&site.export(Table::Captions, false).await, "caption"),
        [EIGHT_WORDS; 2]
    );
    let record = site
        .staff(Role::Researcher)
        .await
        .get("/admin/studies/pilot/submissions/1")
        .await;
    record.assert_says(200, "a late save");
    record.assert_says(200, "a late form");
}

#[tokio::test(flavor = "multi_thread")]
async fn saving_keeps_a_batch_from_being_abandoned() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    site.wait(40 * 60);
    worker.save(&typed("still here", 0, 1, 10)).await;
    site.wait(40 * 60);
    site.worker(2).await;
    assert_eq!(site.workers("placement").await, ["free", "shared"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn of_a_tabs_many_edits_in_one_save_the_newest_is_kept_up_to_a_limit() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    worker.save(&typed("the caption", 0, 1, 10)).await;
    let stale = |count: i64| SaveRequest {
        edits: (1..=count)
            .rev()
            .flat_map(|at| typed(&format!("stale {at}"), 0, 2, at).edits)
            .collect(),
        ..typed("", 0, 2, 0)
    };
    let too_many = serde_json::to_string(&stale(1_001)).unwrap();
    worker
        .browser
        .post_raw(&format!("{}/save", worker.path), too_many)
        .await
        .assert_says(422, "at most 1000 edits");
    worker.save(&stale(1_000)).await;
    assert_eq!(worker.page().await.texts("blockquote"), ["stale 1000"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failed_save_answers_in_json_unless_the_work_is_gone() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    let malformed = worker.save_raw("{".into()).await;
    let body: Value = serde_json::from_str(&malformed.body).unwrap();
    assert_eq!(malformed.status, 400);
    assert_eq!(body["error"]["kind"], "invalid");

    // Pages that are already open compare the whole body with these words.
    site.install.run("study erase pilot w0001 --confirm w0001");
    let request = serde_json::to_string(&typed("too late", 0, 1, 10)).unwrap();
    let gone = worker.save_raw(request).await;
    assert_eq!(gone.status, 404);
    assert_eq!([gone.body.as_str(), WORK_IS_GONE], ["this work is gone"; 2]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_page_that_back_has_led_to_changes_only_what_is_typed_on_it() {
    let site = Site::with_study(3, &["coco"], "").await;
    let worker = site.worker(1).await;
    worker.submit("save", &["", "first try", ""], &[]).await;
    let old_page = worker.page().await;
    let later = ["a dog runs", "second try", "a later caption"];
    worker.submit("save", &later, &[]).await;

    // The browser puts back what was typed on the old page, too.
    for action in ["save", "finish"] {
        let typed = [("caption-1", "a dog"), ("action", action)];
        let answer = worker.browser.submit(&worker.path, &old_page, &typed).await;
        assert_eq!(worker.browser.follow(answer).await.texts("textarea"), later);
    }
    let typed = [("caption-1", "a cat"), ("action", "save")];
    worker.browser.submit(&worker.path, &old_page, &typed).await;
    assert_eq!(worker.texts().await, ["a cat", later[1], later[2]]);

    let emptied = [("caption-3", ""), ("action", "save")];
    let page = worker.page().await;
    worker.browser.submit(&worker.path, &page, &emptied).await;
    assert_eq!(worker.texts().await, ["a cat", later[1], ""]);
}

#[tokio::test(flavor = "multi_thread")]
async fn words_that_were_deleted_on_an_old_page_are_never_handed_in_unseen() {
    let site = Site::with_study(1, &["coco"], "").await;
    let worker = site.worker(1).await;
    let old_page = worker.page().await;
    worker
        .submit("save", &[&format!("{EIGHT_WORDS}. I am Ann Lee")], &[])
        .await;

    let typed = [("caption-1", EIGHT_WORDS), ("action", "finish")];
    let asked = worker.browser.submit(&worker.path, &old_page, &typed).await;
    asked.assert_says(422, "that page was an old one");
    asked.assert_says(422, "Ann Lee");
    worker.browser.submit(&worker.path, &asked, &typed).await;
    assert_eq!(
        column(&site.export(Table::Captions, false).await, "caption"),
        [EIGHT_WORDS]
    );
}

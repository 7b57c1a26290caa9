//! Taking work out and putting it back, and what the pages then say.

use tacit_domain::accounts::Role::Researcher;

use crate::support::{Browser, EIGHT_WORDS, Site, assert_has, link};

const STUDY: &str = "/admin/studies/pilot";
const FIRST: &str = "/admin/studies/pilot/submissions/1";
const RESTORE: [(&str, &str); 1] = [("decision", "restore")];

/// Starts a site whose one worker is excluded, as the first of their two batches was before.
async fn excluded_twice() -> (Site, Browser) {
    let settings = "recruitment = 'panel'\nimages_per_worker = 1\nsubmissions_per_participant = 3";
    let site = Site::with_study(3, &["coco"], settings).await;
    let first = site.panelist("ana-0123456789abcdef").await;
    first.finish().await;
    site.panelist("ana-0123456789abcdef").await.finish().await;
    let staff = site.staff(Researcher).await;
    let one_batch = [
        ("decision", "exclude"),
        ("reason", "tired"),
        ("only_this_batch", "true"),
    ];
    staff.post(FIRST, &one_batch).await;
    site.install.run("study exclude pilot w0001 --reason bot");
    (site, staff)
}

#[tokio::test(flavor = "multi_thread")]
async fn restoring_one_batch_leaves_its_worker_excluded() {
    let (site, staff) = excluded_twice().await;
    let button = staff
        .get(FIRST)
        .await
        .attributes("[value^=restore]", "value");
    let click = [("decision", button[0].as_str())];
    let page = staff.follow(staff.post(FIRST, &click).await).await;
    staff.post(FIRST, &click).await;
    assert_eq!(site.workers("status").await, ["excluded"; 2]);
    assert_eq!(site.workers("exclusion_reason").await, ["bot"; 2]);
    page.assert_says(200, "w0001 is still excluded as a person");

    staff.post(FIRST, &RESTORE).await;
    assert_eq!(site.workers("status").await, ["counted"; 2]);
}

#[tokio::test(flavor = "multi_thread")]
async fn restoring_a_worker_by_command_leaves_a_batchs_own_exclusion() {
    let (site, _) = excluded_twice().await;
    for _repeated in 0..2 {
        let said = site.install.run("study restore pilot w0001").1;
        assert_eq!(site.workers("status").await, ["excluded", "counted"]);
        assert_has(&said, "w0001/1 is excluded by itself");
    }
    site.install.run("study restore pilot w0001/1");
    assert_eq!(site.workers("status").await, ["counted"; 2]);
}

#[tokio::test(flavor = "multi_thread")]
async fn restoring_says_whose_work_becomes_surplus_before_and_after() {
    let site = Site::small().await;
    site.finish_after(1, [1]).await;
    let exclude = || site.install.run("study exclude pilot w0001 --reason bot");
    exclude();
    site.finish_after(1, [2]).await;
    let staff = site.staff(Researcher).await;
    let page = staff.get(FIRST).await;
    page.assert_says(200, "Worker w0002 has since done this batch");

    let said = "The work of w0002 is now surplus";
    let page = staff.follow(staff.post(FIRST, &RESTORE).await).await;
    page.assert_says(200, said);
    assert_eq!(site.workers("status").await, ["counted", "surplus"]);
    exclude();
    assert_has(&site.install.run("study restore pilot w0001").1, said);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_full_study_does_not_claim_captions_that_are_missing() {
    let site = Site::with_study(3, &["coco"], "").await;
    let texts = ["", EIGHT_WORDS, EIGHT_WORDS];
    let worker = site.worker(1).await;
    worker
        .submit("finish", &texts, &[("problem-1", "not_loading")])
        .await;
    let staff = site.staff(Researcher).await;
    staff.post(FIRST, &[("decision", "accept")]).await;
    let assert_lacks = async |words| {
        let page = staff.get(STUDY).await;
        page.assert_says(200, words);
        assert!(!page.text().contains("Collection is over"));
    };
    assert_lacks("1 of 3 captions is missing").await;

    let set_aside = [
        ("decision", "set_aside"),
        ("caption", "2"),
        ("reason", "wrong photo"),
    ];
    staff.post(FIRST, &set_aside).await;
    assert_lacks("2 of 3 captions are missing").await;
    let turned_away = site.stranger().get(&link("pilot", 2)).await;
    turned_away.assert_says(200, "This study is full");
    assert!(!turned_away.text().contains("Every photo"));
}

#[tokio::test(flavor = "multi_thread")]
async fn restoring_a_batch_twice_by_command_leaves_its_worker_excluded() {
    let (site, _) = excluded_twice().await;
    for _repeated in 0..2 {
        site.install.run("study restore pilot w0001/1");
        assert_eq!(site.workers("status").await, ["excluded"; 2]);
    }
}

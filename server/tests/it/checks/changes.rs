//! What becomes of checks when something else changes: an exclusion, a further check, a deletion.

use super::*;
use crate::support::{assert_has, rows};

const PLAIN: &str = "items_per_worker = 4\nplanted_percent = 0";
const DESPITE: &str = "--despite-unapproved";

async fn in_study(site: &Site, slug: &str, number: usize) -> Worker {
    Worker::consent(site.stranger(), &link(slug, number)).await
}

async fn edit_all(worker: &Worker, ending: &str) {
    answer(worker, |_, item| format!("{} {ending}", item.text))
        .await
        .assert_says(200, "Thank you");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_restored_writers_captions_get_the_check_that_they_missed() {
    let site = written(8, 2).await;
    open_check(&site, "items_per_worker = 8\nplanted_percent = 0").await;
    say_of_all(&checker(&site, 11).await, "wrong").await;
    site.install
        .run("study exclude check w0003 --reason careless");
    site.install
        .run("study exclude pilot w0001 --reason careless");
    say_of_all(&checker(&site, 12).await, "right").await;
    site.install.run("study restore pilot w0001");

    say_of_all(&checker(&site, 13).await, "right").await;
    assert_eq!(outcomes(&site), ["right"; 8]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_restored_writers_captions_get_their_second_check() {
    let site = written(4, 1).await;
    open_check(&site, &format!("{PLAIN}\nanswers_per_item = 2")).await;
    say_of_all(&checker(&site, 11).await, "right").await;
    site.install
        .run("study exclude pilot w0001 --reason careless");
    site.stranger().get(&link("check", 12)).await;
    site.install.run("study restore pilot w0001");

    say_of_all(&checker(&site, 12).await, "wrong").await;
    assert_eq!(outcomes(&site), ["disputed"; 4]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_check_of_edits_starts_over_when_their_editor_is_excluded() {
    let site = written(4, 1).await;
    open_check(&site, PLAIN).await;
    site.open(&check_file(
        "again",
        "check",
        &format!("{PLAIN}\nanswers_per_item = 2"),
    ))
    .await;
    edit_all(&checker(&site, 11).await, "badly").await;
    say_of_all(&in_study(&site, "again", 12).await, "right").await;
    site.install
        .run("study exclude check w0002 --reason careless");
    edit_all(&checker(&site, 13).await, "well").await;

    let texts = in_study(&site, "again", 14).await.texts().await;
    assert!(
        texts.len() == 4 && texts.iter().all(|text| text.ends_with("well")),
        "{texts:?}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_check_knows_the_first_ones_workers_and_keeps_it_from_being_deleted_or_purged() {
    let site = written(4, 1).await;
    open_check(&site, PLAIN).await;
    let first = |place, item: &Item| match place {
        0 => format!("{} and a cat", item.text),
        _ => "right".into(),
    };
    answer(&checker(&site, 11).await, first).await;
    site.open(&check_file("second", "pilot", PLAIN)).await;
    site.stranger()
        .get(&link("second", 11))
        .await
        .assert_says(200, "This study is full");
    say_of_all(&in_study(&site, "second", 12).await, "right").await;

    site.install.run("study close check");
    let refusal = |verb| {
        site.install
            .fail(&format!("study {verb} check --confirm check {DESPITE}"))
    };
    assert_has(&refusal("purge"), "“second” needs the ids");
    assert_has(&refusal("delete"), "“second” has checked its edits");
}

#[tokio::test(flavor = "multi_thread")]
async fn agreement_and_shares_leave_out_the_same_writers() {
    let site = written(8, 2).await;
    open_check(
        &site,
        "items_per_worker = 8\nplanted_percent = 0\nanswers_per_item = 2",
    )
    .await;
    for number in [11, 12] {
        say_of_all(&checker(&site, number).await, "right").await;
    }
    site.install
        .run("study exclude pilot w0001 --reason careless");
    let table = site.install.run("results pilot --table checks").0;
    assert_has(&table, "On the 4 texts");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_checkers_id_and_code_are_taken_out_of_the_captions_that_they_check() {
    let site = Site::with_study(1, &["coco"], "").await;
    open_check(&site, "recruitment = 'panel'\nplanted_percent = 0").await;
    let text = "A dog that ann_jones77 saw, who has the code CHECKED1";
    site.worker(1).await.submit("finish", &[text], &[]).await;
    let worker = Worker::consent(site.stranger(), "/s/check?id=ann_jones77").await;
    let clean = "A dog that [id] saw, who has the code [code]";
    assert_eq!(worker.texts().await, [clean]);
    assert_eq!(sorted(&site.exported("captions pilot"), "caption"), [clean]);
    let told = site
        .install
        .run("release pilot --licence mit --output out")
        .1;
    assert_has(&told, "is replaced in 1 caption, such as #");
}

#[tokio::test(flavor = "multi_thread")]
async fn removing_imported_captions_counts_the_checks_that_go_with_them() {
    let site = written(4, 0).await;
    site.install.run("study close pilot");
    site.import_table(
        "captions",
        "condition,image,caption",
        ["named-coco,scene-001.png,A dog".to_owned()],
    );
    open_check(&site, PLAIN).await;
    say_of_all(&checker(&site, 11).await, "right").await;
    let told = site
        .install
        .run("captions remove pilot named-coco --confirm pilot")
        .1;
    assert_has(&told, "with 0 labels and 1 check");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_labs_check_lets_its_few_people_do_all_the_batches() {
    let site = Site::with_study(40, &["coco"], "recruitment = 'open'").await;
    site.install.write("names.txt", "Ann\nBo");
    assert_eq!(
        rows(
            site.install
                .run("study invite pilot names.txt")
                .0
                .as_bytes()
        )
        .len(),
        2
    );
    let staff = site.staff(tacit_domain::accounts::Role::Admin).await;
    let made = staff.post("/admin/studies/pilot/checks/new", &[]).await;
    let page = staff.follow(made).await;
    page.assert_says(200, "This draft checks");
    assert!(!page.text().contains("Invite more"));

    let file = site.install.run("study show pilot-check").0;
    site.apply(&file.replace("submissions_per_participant = 200", ""))
        .await
        .unwrap();
    let page = staff.get("/admin/studies/pilot-check").await;
    page.assert_says(200, "This takes 5 workers, and you have invited 2.");
}

//! Adding photos to a running study, and collecting one again.

use itertools::Itertools;
use tacit_domain::accounts::Role::Researcher;

use crate::checks::{answer, checker, open_check, write, written};
use crate::support::{Site, Worker, assert_has, frequencies, link, study_file};

/// Sends workers, from this number on, until the study is full.
async fn fill(site: &Site, first: usize) {
    for number in first.. {
        let answer = site
            .stranger()
            .post(&link("pilot", number), &[("consent", "yes")])
            .await;
        if answer.status != 303 {
            return;
        }
        Worker::after(site.stranger(), &answer).await.finish().await;
    }
}

/// Counts the captions of each photo in each condition.
fn coverage(site: &Site) -> Vec<usize> {
    frequencies(
        site.exported("captions pilot")
            .iter()
            .map(|row| (row["image"].clone(), row["condition"].clone())),
    )
}

#[tokio::test(flavor = "multi_thread")]
async fn added_photos_get_exactly_their_captions_and_work_under_way_is_kept() {
    let site = Site::with_study(
        5,
        &["coco", "ours"],
        "images_per_worker = 3\ncaptions_per_image = 2",
    )
    .await;
    site.worker(1).await.finish().await;
    let at_work = site.worker(2).await;
    assert_has(&site.install.run("study grow pilot").1, "Nothing was added");
    site.import(12).await;
    let staff = site.staff(Researcher).await;
    staff
        .get("/admin/studies/pilot")
        .await
        .assert_says(200, "until you add the 7 new ones");
    let added = staff
        .follow(staff.post("/admin/studies/pilot/add-photos", &[]).await)
        .await;
    added.assert_says(200, "Added 7 photos, which takes 12 more submissions.");
    assert_has(&site.install.run("study grow pilot").1, "Nothing was added");

    at_work.finish().await;
    fill(&site, 3).await;
    assert_eq!(coverage(&site), [2; 24]);
    site.install.run("report pilot --output report");
    assert_has(
        &std::fs::read_to_string(site.install.path("report/methods.md")).unwrap(),
        "we added 7 photos",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pilots_number_of_photos_can_rise_but_not_fall() {
    let file = |first: usize, rounds: usize| {
        study_file(
            "pilot",
            &["coco"],
            &format!(
                "images_per_worker = 2\nfirst_images = {first}\ncaptions_per_image = {rounds}"
            ),
        )
    };
    let site = Site::start().await;
    site.import(9).await;
    site.open(&file(4, 1)).await;
    fill(&site, 1).await;
    assert_has(
        &site.apply(&file(3, 1)).await.unwrap_err().to_string(),
        "fewer than 4",
    );
    site.apply(&file(7, 2)).await.unwrap();
    fill(&site, 10).await;
    assert_eq!(coverage(&site), [2; 7]);
}

#[tokio::test(flavor = "multi_thread")]
async fn wrong_and_set_aside_captions_share_one_new_batch_that_their_writer_does_not_get() {
    let site = written(4, 1).await;
    site.apply(&study_file(
        "pilot",
        &["coco"],
        "images_per_worker = 4\nsubmissions_per_participant = 3",
    ))
    .await
    .unwrap();
    open_check(&site, "planted_percent = 0").await;
    answer(&checker(&site, 11).await, |place, _| {
        if place == 0 { "wrong" } else { "right" }.into()
    })
    .await;
    assert_has(
        &site.install.run("study collect-again pilot").1,
        "1 photo will be collected again, which takes 1 more submission.",
    );

    let before = site.exported("captions pilot");
    let [wrong, right] = ["wrong", "right"]
        .map(|outcome| before.iter().find(|row| row["check"] == outcome).unwrap());
    let again = format!(
        "study collect-again pilot --caption {}",
        right["caption_id"]
    );
    assert_has(&site.install.run(&again).1, "Nothing was added");
    let staff = site.staff(Researcher).await;
    staff
        .post(
            "/admin/studies/pilot/photos/1",
            &[
                ("caption", &right["caption_id"]),
                ("submission", "1"),
                ("reason", "rude"),
            ],
        )
        .await;
    assert_has(
        &site.install.run(&again).1,
        "in a batch that was waiting already",
    );
    assert_has(
        &site.install.run("study collect-again pilot").1,
        "Nothing was added",
    );

    let returning = link("pilot", 1).replace("SESSION_ID=b", "SESSION_ID=c");
    site.stranger()
        .get(&returning)
        .await
        .assert_says(200, "no more photos");
    write(&site.worker(2).await, "again").await;
    let new = site
        .exported("captions pilot")
        .into_iter()
        .filter(|row| row["caption"].contains("again"));
    let images = new.map(|row| row["image"].clone()).sorted().collect_vec();
    assert_eq!(
        images,
        [wrong, right]
            .map(|row| row["image"].clone())
            .into_iter()
            .sorted()
            .collect_vec()
    );
    site.stranger()
        .get(&link("pilot", 3))
        .await
        .assert_says(200, "This study is full");
    assert_eq!(checker(&site, 12).await.texts().await.len(), 2);
    assert!(
        !staff
            .get("/admin/studies/pilot")
            .await
            .text()
            .contains("missing")
    );

    site.install.run("report pilot --output report");
    site.install.run("study load report --slug copy");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_photo_is_not_collected_again_once_its_caption_is_no_longer_wrong() {
    let site = written(4, 1).await;
    open_check(&site, "planted_percent = 0").await;
    answer(&checker(&site, 11).await, |_, _| "wrong".into()).await;
    site.install.run("study collect-again pilot");
    let staff = site.staff(Researcher).await;
    // The plan counts the further batch.
    staff
        .get("/admin/studies/pilot")
        .await
        .assert_says(200, "$5.00 pay");

    site.install
        .run("study exclude check w0002 --reason careless");
    site.stranger()
        .get(&link("pilot", 2))
        .await
        .assert_says(200, "This study is full");
    site.install.run("report pilot --output report");
    let methods = std::fs::read_to_string(site.install.path("report/methods.md")).unwrap();
    assert_has(
        &methods,
        "withdrew, as no longer needed, the request for 4 further captions",
    );
}

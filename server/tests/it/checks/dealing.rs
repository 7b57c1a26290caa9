//! Which captions a checker gets, and when.

use futures_util::future::join_all;

use super::*;
use crate::support::{agree, assert_has, ids};

#[tokio::test(flavor = "multi_thread")]
async fn a_lab_of_three_check_each_other_and_nobody_gets_their_own() {
    let site = written(12, 3).await;
    open_check(
        &site,
        "items_per_worker = 5\nplanted_percent = 20\nsubmissions_per_participant = 5",
    )
    .await;
    for visit in 0..12 {
        let number = visit % 3 + 1;
        let address =
            link("check", number).replace("SESSION_ID=b0", &format!("SESSION_ID=c{visit:x}"));
        let answer = site.stranger().post(&address, &[("consent", "yes")]).await;
        if answer.status == 303 {
            let worker = Worker::after(site.stranger(), &answer).await;
            assert!(
                worker
                    .texts()
                    .await
                    .iter()
                    .all(|text| !text.contains(&format!("n{number} ")))
            );
            say_of_all(&worker, "right").await;
        }
    }
    assert_eq!(outcomes(&site), ["right"; 12]);
    assert_eq!(site.exported("checks pilot --all").len(), 12);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_check_follows_its_source_as_that_collects_and_covers_each_caption_once() {
    let site = written(24, 0).await;
    open_check(&site, "items_per_worker = 4\nplanted_percent = 0").await;
    let come = async |number| site.stranger().get(&link("check", number)).await;
    come(11)
        .await
        .assert_says(200, "come back in a few minutes");
    write(&site.worker(1).await, "n1").await;
    come(1).await.assert_says(200, "come back in a few minutes");
    let first = checker(&site, 11).await;
    come(12)
        .await
        .assert_says(200, "come back in a few minutes");
    say_of_all(&first, "right").await;

    for number in 2..=6 {
        write(&site.worker(number).await, "other").await;
    }
    let crowd = join_all((12..17).map(|number| checker(&site, number))).await;
    join_all(crowd.iter().map(|worker| say_of_all(worker, "right"))).await;
    come(20).await.assert_says(200, "This study is full");
    assert_eq!(
        sorted(&site.exported("answers check --all"), "item"),
        sorted(&site.exported("captions pilot"), "caption_id")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn captions_that_no_longer_count_are_not_given_out() {
    let site = written(8, 2).await;
    open_check(&site, "items_per_worker = 4\nplanted_percent = 0").await;
    site.install
        .run("study exclude pilot w0001 --reason careless");
    site.install.run("study close pilot");
    let worker = checker(&site, 11).await;
    assert!(worker.texts().await.iter().all(|text| text.contains("n2 ")));
    say_of_all(&worker, "right").await;
    site.stranger()
        .get(&link("check", 12))
        .await
        .assert_says(200, "This study is full");
    assert_has(&site.install.run("study list").0, "1 of 1");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_imported_worker_is_known_by_their_id_and_sees_no_typed_id() {
    let site = written(4, 0).await;
    site.install.run("study close pilot");
    let rows = [1, 2].map(|number| {
        format!(
            "named-coco,scene-00{number}.png,Text n{number} by {0},{0}",
            ids(number).participant
        )
    });
    site.import_table("captions", "condition,image,caption,worker", rows);
    open_check(&site, "planted_percent = 0").await;
    let texts = checker(&site, 1).await.texts().await;
    assert!(
        texts.len() == 1
            && texts[0].starts_with("Text n2 by")
            && !texts[0].contains(&ids(2).participant),
        "{texts:?}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn without_ids_the_browser_tells_whose_captions_they_are() {
    let site = Site::with_study(8, &["coco"], "images_per_worker = 4\nrecruitment = 'open'").await;
    let mut writers = Vec::new();
    for name in ["first", "second"] {
        writers.push(Worker::consent(site.stranger(), "/s/pilot").await);
        write(writers.last().unwrap(), name).await;
    }
    open_check(&site, "recruitment = 'open'\nitems_per_worker = 4\nplanted_percent = 0\nsubmissions_per_participant = 2").await;
    let browser = &writers[0].browser;
    let answer = agree(browser, &browser.get("/s/check").await).await;
    let worker = Worker::at(site.stranger(), answer.location().into()).await;
    assert!(
        worker
            .texts()
            .await
            .iter()
            .all(|text| text.contains("second"))
    );
    say_of_all(&worker, "right").await;
    let more = site
        .stranger()
        .post(&format!("{}/more", worker.path), &[("consent", "yes")])
        .await;
    assert_eq!(more.location(), worker.path);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_check_needs_another_study_and_keeps_that_from_being_deleted_or_purged() {
    let site = written(4, 0).await;
    for source in ["check", "pilto"] {
        let refusal = site
            .apply(&check_file("check", source, ""))
            .await
            .unwrap_err();
        assert_has(&refusal.to_string(), "is not another study with captions");
    }
    open_check(&site, "").await;
    site.install.run("study close pilot");
    assert_has(
        &site.install.fail("study delete pilot --confirm pilot"),
        "“check” checks its captions",
    );
    assert_has(
        &site.install.fail("study purge pilot --confirm pilot"),
        "“check” needs the ids",
    );
    let shown = site.install.run("study show check").0;
    site.install.write("again.toml", &shown);
    site.install.run("study apply again.toml");
    assert_eq!(site.install.run("study show check").0, shown);
}

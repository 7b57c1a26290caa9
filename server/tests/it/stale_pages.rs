//! Staff pages that are out of date or out of range, and changes that meet each other.

use futures_util::future::join_all;
use tacit_domain::accounts::Role;

use crate::support::{PASSWORD, Site, column, frequencies, link, study_file};

const CONDITIONS: &str = "/admin/studies/pilot/conditions";

#[tokio::test(flavor = "multi_thread")]
async fn a_retired_condition_is_given_to_nobody_new_and_its_workers_can_finish() {
    let site = Site::with_study(3, &["coco", "ours"], "images_per_worker = 1").await;
    let at_work = [site.worker(1).await, site.worker(2).await];
    let staff = site.staff(Role::Researcher).await;
    let second = format!("{CONDITIONS}/2");
    staff
        .follow(staff.post(&second, &[("action", "retire")]).await)
        .await
        .assert_says(200, "Newcomers no longer get this condition");
    staff
        .get(CONDITIONS)
        .await
        .assert_says(200, "Give it out again");
    staff
        .get("/admin/studies/pilot")
        .await
        .assert_says(200, "not given to workers");
    staff
        .post(&format!("{CONDITIONS}/1"), &[("action", "retire")])
        .await
        .assert_says(422, "pause it");

    site.finish_after(1, 3..=4).await;
    join_all(at_work.iter().map(crate::support::Worker::finish)).await;
    assert_eq!(frequencies(site.workers("condition").await), [1, 3]);
    site.stranger()
        .get(&link("pilot", 5))
        .await
        .assert_says(200, "This study is full");
    assert!(site.install.run("study list").0.contains("4 of 4"));
    staff
        .get("/admin/studies/pilot")
        .await
        .assert_says(200, "Places4");

    staff.post(&second, &[("action", "resume")]).await;
    site.finish_after(1, 5..=6).await;
    let captions = site
        .export(tacit_domain::results::export::Table::Captions, false)
        .await;
    assert_eq!(frequencies(column(&captions, "image")), [2; 3]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_old_condition_page_does_not_undo_a_colleagues_change() {
    let site = Site::with_study(1, &["coco", "ours"], "").await;
    let staff = site.staff(Role::Researcher).await;
    let path = format!("{CONDITIONS}/2");
    let old = staff.get(&path).await;
    staff.submit(&path, &old, &[("workers", "false")]).await;
    staff.submit(&path, &old, &[("min_words", "12")]).await;
    let file = site.install.run("study show pilot").0;
    assert!(
        file.contains("min_words = 12") && file.contains("\nworkers = false"),
        "{file}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn of_several_creates_of_one_slug_one_makes_the_study() {
    let site = Site::small().await;
    let staff = site.staff(Role::Researcher).await;
    let create = async |number: usize| {
        let file = study_file("main", &["coco"], "")
            .replace("Describe photos", &format!("Number {number}"));
        staff
            .upload(
                "/admin/new-study/file",
                &[],
                &[("file", "study.toml", file.as_bytes())],
            )
            .await
            .status
    };
    let statuses = join_all((0..6).map(create)).await;
    let winner = statuses.iter().position(|&status| status == 303).unwrap();
    assert_eq!(
        statuses.iter().filter(|&&status| status == 422).count(),
        5,
        "{statuses:?}"
    );
    assert!(
        site.install
            .run("study list")
            .0
            .contains(&format!("Number {winner}"))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_form_outlives_its_sign_in() {
    let site = Site::small().await;
    let path = "/admin/studies/pilot/settings";
    let staff = site
        .staff(Role::Researcher)
        .await
        .with_header("accept", "text/html");
    let settings = staff.get(path).await;
    site.wait(15 * 24 * 60 * 60);
    let kept = staff
        .submit(path, &settings, &[("consent", "A long\n“text” <b>")])
        .await;
    kept.assert_says(403, "Nothing has been saved yet");

    let again = site.stranger().sign_in("researcher", PASSWORD).await;
    assert_eq!(again.submit(path, &kept, &[]).await.status, 303);
    assert_eq!(
        site.study().await.settings.consent.unwrap(),
        "A long\n“text” <b>"
    );

    let password = staff
        .post("/admin/account", &[("password", "never on a page")])
        .await;
    assert_eq!(password.location(), "/login");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_page_number_out_of_range_shows_a_page() {
    let site = Site::small().await;
    let staff = site.staff(Role::Admin).await;
    for list in [
        "log",
        "images/set",
        "studies/pilot/submissions",
        "studies/pilot/captions",
        "studies/pilot/pay",
    ] {
        for (number, status) in [("0", 200), ("999", 200), ("-1", 400), ("last", 400)] {
            let page = staff.get(&format!("/admin/{list}?page={number}")).await;
            assert_eq!(
                (page.status, page.texts("main").len()),
                (status, 1),
                "{list}, {number}"
            );
        }
    }
}

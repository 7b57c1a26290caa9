//! People who do several batches.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tacit_domain::accounts::Role::Researcher;
use tacit_domain::results::export::Table;

use crate::prolific::{PAY, with_finishers};
use crate::support::{PRESETS, Site, Worker, column, frequencies, ids, study_file};

/// Returns the Prolific link of one person's visit.
fn visit_link(slug: &str, person: usize, visit: usize) -> String {
    format!(
        "/s/{slug}?PROLIFIC_PID={}&SESSION_ID={}",
        ids(person).participant,
        ids(100 * person + visit).submission
    )
}

async fn visit(site: &Site, person: usize, visit: usize) -> Worker {
    Worker::consent(site.stranger(), &visit_link("pilot", person, visit)).await
}

/// Starts a study of six batches in each condition, of which one person may do three.
async fn three_each(conditions: &[&str], settings: &str) -> Site {
    Site::with_study(
        6,
        conditions,
        &format!("images_per_worker = 1\nsubmissions_per_participant = 3\n{settings}"),
    )
    .await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_person_consents_once_for_each_text_and_stops_at_the_limit() {
    let site = three_each(&["coco", "ours"], "").await;
    let arrive = async |number| site.stranger().get(&visit_link("pilot", 1, number)).await;
    arrive(1).await.assert_says(200, "What is stored");
    let first = visit(&site, 1, 1).await;
    first.finish().await;

    let welcome = arrive(2).await;
    welcome.assert_says(200, "Welcome back");
    assert!(!welcome.text().contains("What is stored") && !welcome.body.contains(&first.path));
    assert_eq!(
        site.workers("worker").await.len(),
        1,
        "opening a link takes no batch"
    );
    visit(&site, 1, 2).await.finish().await;

    let settings = "images_per_worker = 1\nsubmissions_per_participant = 3\nconsent = 'New terms'";
    site.apply(&study_file("pilot", &["coco", "ours"], settings))
        .await
        .unwrap();
    arrive(3).await.assert_says(200, "New terms");
    visit(&site, 1, 3).await.finish().await;
    arrive(4).await.assert_says(200, "no more photos for you");
    assert_eq!(arrive(1).await.location(), first.path);

    assert_eq!(site.workers("worker").await, ["w0001"; 3]);
    assert_eq!(site.workers("visit").await, ["1", "2", "3"]);
    assert_eq!(frequencies(site.workers("condition").await), [3]);
    let workers = site.results("")["conditions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["workers"].as_u64().unwrap())
        .sum::<u64>();
    assert_eq!(workers, 1);

    let borrowed = format!(
        "/s/pilot?PROLIFIC_PID={}&SESSION_ID={}",
        ids(2).participant,
        ids(101).submission
    );
    site.stranger()
        .get(&borrowed)
        .await
        .assert_says(200, "already taken part");
    site.stranger()
        .post(&format!("{}/more", first.path), &[("consent", "yes")])
        .await
        .assert_says(404, "does not work");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_crowd_with_dropouts_covers_every_photo_exactly_and_nobody_sees_one_twice() {
    let settings =
        "images_per_worker = 2\ncaptions_per_image = 4\nsubmissions_per_participant = 20";
    let site = Site::with_study(16, &PRESETS, settings).await;
    let mut rng = StdRng::seed_from_u64(14);
    let mut visits: HashMap<usize, usize> = HashMap::new();
    let mut people = 0;
    while !site
        .stranger()
        .get(&visit_link("pilot", 0, 1))
        .await
        .text()
        .contains("This study is full")
    {
        let mut at_work = Vec::new();
        for _ in 0..6 {
            people += usize::from(people == 0 || rng.random_bool(0.2));
            let person = rng.random_range(1..=people);
            let number = *visits
                .entry(person)
                .and_modify(|count| *count += 1)
                .or_insert(1);
            let answer = site
                .stranger()
                .post(&visit_link("pilot", person, number), &[("consent", "yes")])
                .await;
            if answer.status == 303 && rng.random_bool(0.85) {
                at_work.push(Worker::at(site.stranger(), answer.location().into()).await);
            }
        }
        for worker in at_work {
            worker.finish().await;
        }
        site.wait(20 * 60);
    }

    let counted = site.export(Table::Captions, false).await;
    assert_eq!(
        frequencies(counted.iter().map(|row| (&row["condition"], &row["image"]))),
        [4; 64]
    );
    let all = site.export(Table::Captions, true).await;
    assert!(
        all.iter()
            .map(|row| (&row["worker"], &row["image"]))
            .all_unique()
    );
    let workers = site.export(Table::Workers, true).await;
    let placed: HashSet<_> = workers
        .iter()
        .map(|row| (&row["worker"], &row["condition"]))
        .collect();
    assert!(placed.iter().map(|(worker, _)| worker).all_unique());
    assert_eq!(
        frequencies(column(&workers, "worker")).last(),
        Some(&8),
        "somebody did all eight groups"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn exclusion_a_bar_and_erasure_go_by_person() {
    let site = three_each(&["coco"], "").await;
    for (person, number) in [(1, 1), (1, 2), (2, 1)] {
        visit(&site, person, number).await.finish().await;
    }
    let staff = site.staff(Researcher).await;
    let decide = async |fields: &[(&str, &str)]| {
        assert_eq!(
            staff
                .post("/admin/studies/pilot/submissions/2", fields)
                .await
                .status,
            303
        );
        site.workers("status").await
    };
    let third = async || site.stranger().get(&visit_link("pilot", 1, 3)).await;

    assert_eq!(
        decide(&[("decision", "exclude"), ("reason", "spam")]).await,
        ["excluded", "excluded", "counted"]
    );
    third().await.assert_says(200, "no more photos for you");
    assert_eq!(decide(&[("decision", "restore")]).await, ["counted"; 3]);
    let one_batch = [
        ("decision", "exclude"),
        ("reason", "tired"),
        ("only_this_batch", "true"),
    ];
    assert_eq!(decide(&one_batch).await, ["counted", "excluded", "counted"]);
    third().await.assert_says(200, "Welcome back");

    site.install.run("study exclude pilot w0001 --reason tired");
    assert_eq!(
        staff
            .post(
                "/admin/studies/pilot/submissions/1",
                &[("decision", "restore")]
            )
            .await
            .status,
        303
    );
    assert_eq!(
        site.workers("status").await,
        ["counted", "excluded", "counted"],
        "the batch keeps its own exclusion"
    );

    decide(&[("decision", "bar")]).await;
    third().await.assert_says(200, "no more photos for you");
    site.install.run("study bar pilot w0001 --lift");
    third().await.assert_says(200, "Welcome back");

    assert_eq!(
        decide(&[("decision", "erase"), ("confirm", "w0001")]).await,
        ["erased", "erased", "counted"]
    );
    assert_eq!(
        column(&site.export(Table::Captions, true).await, "worker"),
        ["w0003"]
    );
    third().await.assert_says(200, "has been erased");

    site.open(&study_file(
        "main",
        &["coco"],
        "exclude_participants_of = ['pilot']",
    ))
    .await;
    site.stranger()
        .get(&visit_link("main", 2, 9))
        .await
        .assert_says(200, "a related study");
}

#[tokio::test(flavor = "multi_thread")]
async fn outside_prolific_the_last_page_offers_the_next_batch_while_there_is_one() {
    let file = "recruitment = 'open'\nhourly_rate = 0\nimages_per_worker = 1\nsubmissions_per_participant = 5
        captions_per_image = 3\n[[conditions]]\nname = 'only'\npreset = 'coco'";
    let site = Site::with_file(2, file).await;
    let first = Worker::consent(site.stranger(), "/s/pilot").await;
    first
        .finish()
        .await
        .assert_says(200, "Describe more photos");

    let more = format!("{}/more", first.path);
    let (second, double_click) = tokio::join!(
        Worker::consent(site.stranger(), &more),
        Worker::consent(site.stranger(), &more)
    );
    assert_eq!(second.path, double_click.path);
    first.page().await.assert_says(200, "Describe more photos");
    second
        .finish()
        .await
        .assert_says(200, "no more photos for you");
    assert_eq!(site.workers("worker").await, ["w0001"; 2]);
    let overview = site
        .staff(Researcher)
        .await
        .get("/admin/studies/pilot")
        .await;
    overview.assert_says(200, "at least 3for 6 batches");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_draft_on_prolific_follows_the_limit_and_bonuses_come_with_a_warning() {
    let (site, prolific) = with_finishers(1, "submissions_per_participant = 4").await;
    let staff = site.staff(Researcher).await;
    staff
        .get(PAY)
        .await
        .assert_says(200, "A bonus tells them that time is paid");
    site.install.run("study close pilot");
    assert!(!staff.get(PAY).await.text().contains("A bonus tells them"));

    staff.post(PAY, &[("action", "create")]).await;
    let limit = || {
        prolific.account().study["submissions_config"]["max_submissions_per_participant"].clone()
    };
    assert_eq!(limit(), 4);
    assert_eq!(
        prolific.account().study["total_available_places"],
        300,
        "a place is one submission"
    );
    let settings = "/admin/studies/pilot/settings";
    staff
        .submit(
            settings,
            &staff.get(settings).await,
            &[("submissions_per_participant", "1")],
        )
        .await;
    assert_eq!(limit(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn on_prolific_a_cut_rate_is_not_passed_off_as_the_terms_agreed_before() {
    let site = three_each(&["coco"], "").await;
    visit(&site, 1, 1).await.finish().await;
    let settings = "images_per_worker = 1\nsubmissions_per_participant = 3";
    let cut = study_file("pilot", &["coco"], settings).replace("15.00", "9.00");
    site.apply(&cut).await.unwrap();

    let page = site.stranger().get(&visit_link("pilot", 1, 2)).await;
    page.assert_says(200, "the pay has changed");
    assert!(!page.text().contains("agreed to before"));
}

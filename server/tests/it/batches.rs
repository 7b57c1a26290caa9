//! The batch rules, one at a time, all at once and at random.

use std::collections::{HashMap, HashSet};

use futures_util::future::join_all;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tacit_domain::accounts::Role;
use tacit_domain::collect::submission::{Filter, Status};
use tacit_domain::id::SubmissionId;
use tacit_domain::results::export::Table;
use tacit_service::collect::decisions::{self, Decision};
use tacit_service::collect::submissions;
use tacit_service::{Actor, study};

use crate::support::{
    CODE, EIGHT_WORDS, PRESETS, Rows, Site, Worker, column, frequencies, link, study_file,
};

/// Counts the captions of each photo in each condition.
fn coverage(captions: &Rows) -> Vec<usize> {
    frequencies(
        captions
            .iter()
            .map(|row| (&row["condition"], &row["image"])),
    )
}

async fn decide(site: &Site, id: usize, decision: Decision<'_>) {
    let id = SubmissionId(id.try_into().unwrap());
    let study = site.study().await;
    decisions::decide(&site.core, &Actor::command_line(), &study, id, decision)
        .await
        .unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn forty_workers_caption_each_photo_once_in_each_condition() {
    let site = Site::with_study(100, &PRESETS, "").await;
    for number in 1..=40 {
        site.worker(number)
            .await
            .finish()
            .await
            .assert_says(200, CODE);
    }
    let captions = site.export(Table::Captions, false).await;
    assert_eq!(coverage(&captions), [1; 400]);
    site.stranger()
        .get(&link("pilot", 41))
        .await
        .assert_says(200, "is full");

    let pages: Vec<_> = column(&captions, "image")
        .chunks(10)
        .map(<[_]>::to_vec)
        .collect();
    assert_eq!(
        frequencies(pages.clone()),
        [1; 40],
        "each worker has an order of their own"
    );
    let sorted = pages.into_iter().map(|mut page| {
        page.sort();
        page
    });
    assert_eq!(
        frequencies(sorted),
        [4; 10],
        "the conditions share their batches"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn sixty_at_once_on_forty_batches_all_get_a_code_and_the_design_is_exact() {
    let site = Site::with_study(100, &PRESETS, "").await;
    let workers = join_all((1..=60).map(|number| site.worker(number))).await;
    assert_eq!(frequencies(&site.workers("condition").await[..40]), [10; 4]);
    assert_eq!(
        site.workers("placement").await,
        [["free"; 40].as_slice(), &["shared"; 20]].concat()
    );

    for done in join_all(workers.iter().map(Worker::finish)).await {
        done.assert_says(200, CODE);
    }
    assert_eq!(
        coverage(&site.export(Table::Captions, false).await),
        [1; 400]
    );
    assert_eq!(site.export(Table::Captions, true).await.len(), 600);
    assert_eq!(
        site.workers("status").await,
        [["counted"; 40].as_slice(), &["surplus"; 20]].concat()
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn one_participant_consenting_many_times_at_once_has_one_submission() {
    let site = Site::with_study(2, &PRESETS, "").await;
    let workers = join_all((0..8).map(|_| site.worker(1))).await;
    assert_eq!(frequencies(workers.iter().map(|worker| &worker.path)), [8]);
}

#[tokio::test(flavor = "multi_thread")]
async fn uneven_sets_and_several_captions_for_each_image_come_out_exact() {
    let site = Site::with_study(
        11,
        &["coco", "ours"],
        "images_per_worker = 5\ncaptions_per_image = 2",
    )
    .await;
    for number in 1..=12 {
        site.worker(number).await.finish().await;
    }
    let captions = site.export(Table::Captions, false).await;
    assert_eq!(coverage(&captions), [2; 22]);
    assert_eq!(
        frequencies(column(&captions, "worker")),
        [3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_abandoned_batch_is_free_again_and_a_held_one_is_shared() {
    let site = Site::small().await;
    site.worker(1).await;
    site.wait(45 * 60);
    site.worker(2).await;
    // Worker 2 returns the study on Prolific, which sends a replacement at once.
    site.worker(3).await.finish().await;

    assert_eq!(site.workers("placement").await, ["free", "free", "shared"]);
    assert_eq!(coverage(&site.export(Table::Captions, false).await), [1, 1]);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_conditions_stay_level_at_every_arrival_whoever_has_left() {
    let site = Site::with_study(10, &PRESETS, "images_per_worker = 1").await;
    for number in 1..=3 {
        site.worker(number).await;
    }
    site.wait(45 * 60);
    for number in 4..=19 {
        let worker = site.worker(number).await;
        if number % 3 == 0 {
            worker.finish().await;
        }
        let loads = frequencies(&site.workers("condition").await[3..]);
        let least = if loads.len() == PRESETS.len() {
            loads[0]
        } else {
            0
        };
        assert!(
            loads[loads.len() - 1] - least <= 1,
            "{loads:?} after worker {number}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_newcomer_shares_with_the_fewest_and_then_the_longest_silent() {
    let site = Site::with_study(1, &["coco", "ours"], "").await;
    let first = site.worker(1).await;
    site.worker(2).await;
    site.wait(1);
    first.submit("save", &["still here"], &[]).await;
    for number in [3, 4] {
        site.worker(number).await;
    }
    let conditions = site.workers("condition").await;
    assert_eq!(
        [&conditions[2], &conditions[3]],
        [&conditions[1], &conditions[0]]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_batch_with_gaps_is_offered_last_and_accepting_it_says_whom_it_displaces() {
    let site = Site::with_study(2, &["coco"], "images_per_worker = 1").await;
    site.worker(1)
        .await
        .submit("finish", &[""], &[("problem-1", "upsetting")])
        .await;
    site.worker(2).await;
    site.worker(3).await.finish().await;
    let captions = site.export(Table::Captions, false).await;
    assert_eq!(column(&captions, "image"), ["scene-001.png"]);

    let staff = site.staff(Role::Researcher).await;
    staff
        .get("/admin/studies/pilot")
        .await
        .assert_says(200, "Add 1 place");
    let record = staff.get("/admin/studies/pilot/submissions/1").await;
    record.assert_says(200, "Worker w0003 has since done this batch");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_first_to_consent_counts_however_late_and_exclusion_needs_no_other_rule() {
    let site = Site::small().await;
    let slow = site.worker(1).await;
    site.wait(1);
    site.worker(2).await.finish().await;
    assert_eq!(site.workers("status").await, ["unfinished", "counted"]);
    slow.finish().await.assert_says(200, CODE);
    assert_eq!(site.workers("status").await, ["counted", "surplus"]);

    decide(&site, 1, Decision::Exclude("nonsense")).await;
    assert_eq!(site.workers("status").await, ["excluded", "counted"]);
    decide(&site, 2, Decision::Exclude("nonsense")).await;
    site.stranger()
        .get(&link("pilot", 3))
        .await
        .assert_says(200, "I agree");
    let overview = site
        .staff(Role::Researcher)
        .await
        .get("/admin/studies/pilot")
        .await;
    overview.assert_says(200, "Add 2 places on Prolific, to make 3 in all");
    decide(&site, 1, Decision::Restore).await;
    assert_eq!(site.workers("status").await, ["counted", "excluded"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_running_study_can_grow_but_not_change_under_its_captions() {
    let site = Site::small().await;
    site.worker(1).await.finish().await;
    site.import(5).await;

    let unchanged = study_file("pilot", &["coco"], "");
    for (file, cause) in [
        (
            format!("{unchanged}min_words = 9"),
            "workers have seen the condition “named-coco”",
        ),
        (
            study_file("pilot", &["ours"], ""),
            "workers have seen the condition “named-coco”",
        ),
        (
            study_file("pilot", &["coco"], "images_per_worker = 1"),
            "images_per_worker: this cannot change",
        ),
        (
            unchanged.replace("completion_code", "#"),
            "completion_code: ",
        ),
    ] {
        let error = site.apply(&file).await.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }

    site.apply(&study_file(
        "pilot",
        &["coco", "ours"],
        "captions_per_image = 2",
    ))
    .await
    .unwrap();
    for number in 2..=4 {
        site.worker(number).await.finish().await;
    }
    assert_eq!(coverage(&site.export(Table::Captions, false).await), [2; 4]);
    let fewer = site
        .apply(&study_file("pilot", &["coco", "ours"], ""))
        .await;
    assert!(fewer.unwrap_err().to_string().contains("cannot be fewer"));
}

#[tokio::test(flavor = "multi_thread")]
async fn no_order_of_arrivals_finishes_and_exclusions_breaks_the_design() {
    const BATCHES: usize = 4;
    for seed in 0..6 {
        let site = Site::with_study(3, &["coco", "ours"], "images_per_worker = 2").await;
        let study = site.study().await;
        let mut rng = StdRng::seed_from_u64(seed);
        let mut workers = Vec::new();
        let mut finished = HashSet::new();
        let mut excluded = HashSet::new();
        let mut pending = HashSet::new();
        let mut with_gaps = HashSet::new();
        for step in 0..50 {
            let someone = rng.random_range(0..workers.len().max(1));
            match rng.random_range(0..12) {
                _ if workers.is_empty() => workers.push(site.worker(step).await),
                0..=2 => {
                    let answer = site
                        .stranger()
                        .post(&link("pilot", step), &[("consent", "yes")])
                        .await;
                    if answer.status == 303 {
                        workers.push(site.worker(step).await);
                    } else {
                        let done = study::progress(&site.core, &study)
                            .await
                            .unwrap()
                            .total()
                            .counted;
                        assert_eq!(done, BATCHES, "seed {seed}: turned away with work left");
                    }
                }
                3..=5 => {
                    workers[someone]
                        .submit(
                            "finish",
                            &[&format!("{EIGHT_WORDS} w{:04}", someone + 1)],
                            &[],
                        )
                        .await;
                    finished.insert(someone);
                }
                10 if finished.insert(someone) => {
                    let reports = [("problem-1", "upsetting"), ("problem-2", "not_loading")];
                    workers[someone].submit("finish", &[""], &reports).await;
                    pending.insert(someone);
                    with_gaps.insert(someone);
                }
                11 if !excluded.contains(&someone) && pending.remove(&someone) => {
                    decide(&site, someone + 1, Decision::Accept).await;
                }
                6 => site.wait(rng.random_range(0..60 * 60)),
                7 if excluded.remove(&someone) => {
                    decide(&site, someone + 1, Decision::Restore).await;
                }
                7 | 8 => {
                    decide(&site, someone + 1, Decision::Exclude("at random")).await;
                    excluded.insert(someone);
                }
                _ => drop(workers[someone].submit("save", &["still here"], &[]).await),
            }

            let mut all = submissions::list(&site.core, &study, Filter::All, 0..100)
                .await
                .unwrap();
            all.reverse();
            let mut first_on_batch = HashMap::new();
            for (index, submission) in all.iter().enumerate() {
                let expected = match (excluded.contains(&index), finished.contains(&index)) {
                    (true, _) => Status::Excluded,
                    (false, false) => Status::Unfinished,
                    _ if pending.contains(&index) => Status::Pending,
                    _ if *first_on_batch.entry(submission.batch).or_insert(index) == index => {
                        Status::Counted
                    }
                    _ => Status::Surplus,
                };
                assert_eq!(
                    submission.status, expected,
                    "seed {seed}, step {step}, worker {index}"
                );
            }
        }

        let counts = coverage(&site.export(Table::Captions, false).await);
        assert!(!counts.is_empty(), "seed {seed}: nothing counts");
        assert!(counts.iter().all(|&count| count == 1));
        let all = site.export(Table::Captions, true).await;
        let kept: Vec<_> = all
            .iter()
            .filter(|row| !row["submitted_at"].is_empty())
            .collect();
        assert!(
            kept.iter()
                .all(|row| row["caption"] == format!("{EIGHT_WORDS} {}", row["worker"]))
        );
        assert_eq!(
            frequencies(kept.iter().map(|row| &row["worker"])).len(),
            finished.len() - with_gaps.len(),
            "seed {seed}"
        );
    }
}

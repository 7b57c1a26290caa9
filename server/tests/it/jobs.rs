//! Long work: what readers see meanwhile, and what becomes of it when it is cancelled or killed.

use std::pin::{Pin, pin};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use tacit_domain::accounts::Role;
use tacit_domain::import::CaptionSummary;
use tacit_domain::results::export::Table;
use tacit_domain::study::StudyState;
use tacit_formats::collect::CaptionCells;
use tacit_formats::review::LabelCells;
use tacit_service::collect::caption_import::{self, CaptionOptions};
use tacit_service::review::label_import::{self, Unnamed};
use tacit_service::{Actor, Watcher, jobs, study};

use crate::support::{Browser, Process, Rows, Site, link, study_file};

/// This is more than a job's first two steps take.
const CAPTIONS: usize = 900;
const NEW_KEYWORDS: &str = "[[types]]\nname = 'counting'\nkeywords = ['two', 'dog']\n";

/// Runs work until its job has committed some of its rows, and leaves it paused between two steps.
pub async fn pause_halfway(work: Pin<&mut impl Future>, watcher: &Watcher) {
    let mut changes = watcher.subscribe();
    tokio::select! {
        biased;
        _ = changes.wait_for(|watched| watched.progress.done > 0) => {}
        _ = work => panic!("the job ended before it could be paused"),
    }
    let progress = changes.borrow().progress;
    assert!(progress.done < progress.total, "{progress:?}");
}

fn caption_rows(condition: &str) -> Vec<CaptionCells> {
    let row = |number: usize| CaptionCells {
        line: number + 2,
        condition: condition.into(),
        image: "scene-001.png".into(),
        text: format!(
            "{} under tree number{number}",
            ["two cats", "a dog", "no cat"][number % 3]
        ),
        worker: format!("author {}", number % 7),
        caption_id: String::new(),
    };
    (0..CAPTIONS).map(row).collect()
}

async fn import(site: &Site, condition: &str) -> tacit_service::Result<CaptionSummary> {
    let options = CaptionOptions {
        add_conditions: true,
        replace: false,
    };
    caption_import::import(
        &site.core,
        &Actor::command_line(),
        &site.study().await,
        caption_rows(condition),
        options,
    )
    .await
}

async fn site_with_captions() -> Site {
    let site = Site::with_study(4, &["coco"], "images_per_worker = 2").await;
    site.worker(1)
        .await
        .submit(
            "finish",
            &["Two cats and a dog sit under no tree at all"],
            &[],
        )
        .await;
    import(&site, "imported").await.unwrap();
    site
}

fn with_new_keywords() -> String {
    study_file(
        "pilot",
        &["coco"],
        &format!("images_per_worker = 2\n{NEW_KEYWORDS}"),
    ) + "[[conditions]]\nname = 'imported'\ninstructions = 'These captions were imported.'\nmin_words = 1\nworkers = false\n"
}

/// All that a reader can see of the study's captions, hits and labels.
#[derive(Debug, PartialEq)]
struct Seen {
    results: Value,
    captions: usize,
    hits: Vec<[String; 4]>,
    labels: usize,
}

async fn seen(site: &Site) -> Seen {
    let hits: Rows = site.export(Table::Hits, true).await;
    let mut hits: Vec<_> = hits
        .iter()
        .map(|hit| ["caption_id", "type", "keywords", "label"].map(|column| hit[column].clone()))
        .collect();
    hits.sort();
    Seen {
        results: site.results(""),
        captions: site.export(Table::Captions, true).await.len(),
        hits,
        labels: site.export(Table::Labels, true).await.len(),
    }
}

async fn label(staff: &Browser, hit: &str, verdict: &str) {
    let answer = staff
        .post(
            "/admin/studies/pilot/review",
            &[("hit", hit), ("verdict", verdict)],
        )
        .await;
    assert_eq!(answer.status, 303, "{}", answer.text());
}

/// Finishes, labels and excludes, both among the captions that a paused job has passed and beyond them.
async fn work_meanwhile(site: &Site, staff: &Browser) {
    site.worker(2)
        .await
        .submit(
            "finish",
            &["One dog and two cats rest after a long walk"],
            &[],
        )
        .await;
    for (hit, verdict) in [
        ("1", "true"),
        ("2", "false"),
        ("8", "true"),
        ("1100", "true"),
        ("1101", "false"),
    ] {
        label(staff, hit, verdict).await;
    }
    let excluded = staff
        .post(
            "/admin/studies/pilot/submissions/1",
            &[("decision", "exclude"), ("reason", "a test")],
        )
        .await;
    assert_eq!(excluded.status, 303);
}

#[tokio::test(flavor = "multi_thread")]
async fn work_during_a_change_of_keywords_counts_under_the_old_ones_and_then_under_the_new() {
    let undisturbed = site_with_captions().await;
    work_meanwhile(&undisturbed, &undisturbed.staff(Role::Researcher).await).await;
    let under_the_old = seen(&undisturbed).await;
    undisturbed.apply(&with_new_keywords()).await.unwrap();
    let under_the_new = seen(&undisturbed).await;
    assert_ne!(under_the_old.hits, under_the_new.hits);
    assert_eq!(under_the_old.labels, 5);

    let site = site_with_captions().await;
    let staff = site.staff(Role::Researcher).await;
    let file = with_new_keywords();
    let watcher = Watcher::default();
    let mut change = pin!(watcher.watch(site.apply(&file)));
    pause_halfway(change.as_mut(), &watcher).await;
    work_meanwhile(&site, &staff).await;
    assert_eq!(seen(&site).await, under_the_old);
    staff
        .get("/admin/studies/pilot/results")
        .await
        .assert_says(200, "Applying new keywords");

    change.await.unwrap();
    assert_eq!(seen(&site).await, under_the_new);
    assert!(!site.install.run("jobs list").0.contains("pilot"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cancelled_import_or_change_of_keywords_leaves_the_study_as_it_was() {
    let site = site_with_captions().await;
    let staff = site.staff(Role::Researcher).await;
    let before = seen(&site).await;
    let file = with_new_keywords();
    let importing = async { import(&site, "second").await.map(drop) };
    let changing = async { site.apply(&file).await.map(drop) };
    let works: [Pin<Box<dyn Future<Output = _>>>; 2] = [Box::pin(importing), Box::pin(changing)];
    for work in works {
        let watcher = Watcher::default();
        let mut work = pin!(watcher.watch(work));
        pause_halfway(work.as_mut(), &watcher).await;
        assert_eq!(seen(&site).await, before);

        let page = staff.get("/admin/jobs").await;
        let cancel = &page.attributes(".job form", "action")[0];
        staff
            .follow(staff.post(cancel, &[("action", "cancel")]).await)
            .await
            .assert_says(200, "cancelling");
        assert!(
            work.await
                .unwrap_err()
                .to_string()
                .contains("it was cancelled")
        );
        assert_eq!(seen(&site).await, before);
    }
    // Whatever a cancelled job had left behind would become visible with the next version.
    assert_eq!(import(&site, "imported").await.unwrap().added, 0);
    assert_eq!(seen(&site).await, before);
    assert_eq!(import(&site, "second").await.unwrap().added, CAPTIONS);
}

#[tokio::test(flavor = "multi_thread")]
async fn running_an_interrupted_import_again_finishes_it_and_adds_nothing_twice() {
    let site = site_with_captions().await;
    let before = seen(&site).await;
    let watcher = Watcher::default();
    let mut first = pin!(watcher.watch(import(&site, "second")));
    pause_halfway(first.as_mut(), &watcher).await;
    site.install
        .execute("UPDATE jobs SET lease_until = '2020-01-01T00:00:00+00:00'")
        .await;
    site.wait(60);

    let again = import(&site, "second").await.unwrap();
    assert_eq!((again.added, again.already_there), (0, CAPTIONS));
    // The first process was only asleep, and must find itself locked out.
    assert!(first.await.is_err());
    assert_eq!(seen(&site).await.captions, before.captions + CAPTIONS);
    let staff = site.staff(Role::Researcher).await;
    staff
        .get("/admin/studies/pilot")
        .await
        .assert_says(200, "Imported 900 captions");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_takes_over_an_import_of_labels_whose_process_has_died() {
    let site = site_with_captions().await;
    let before = seen(&site).await;
    let row = |(line, hit): (usize, &[String; 4])| LabelCells {
        line,
        caption_id: hit[0].clone(),
        type_name: hit[1].clone(),
        label: "true".into(),
        ..LabelCells::default()
    };
    let rows: Vec<_> = before.hits.iter().enumerate().map(row).collect();
    let study = site.study().await.into();
    let actor = Actor::command_line();
    let watcher = Watcher::default();
    let importing =
        label_import::import(&site.core, &actor, &study, rows, Unnamed::Of("generated"));
    pause_halfway(pin!(watcher.watch(importing)), &watcher).await;
    assert_eq!(seen(&site).await, before);

    // By the real clock, the lease that the site's stopped clock gave has long run out.
    let _server = Process::serve(&site.install, "server", "").await;
    tokio::time::timeout(Duration::from_mins(2), jobs::finish_all(&site.core))
        .await
        .unwrap()
        .unwrap();
    let after = seen(&site).await;
    assert_eq!(after.labels, before.hits.len());
    assert!(after.hits.iter().all(|hit| hit[3] == "true"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_form_whose_job_is_slow_leads_to_its_progress_and_then_its_report() {
    let site = Site::start_with(|config| config.wait_for_jobs = Duration::from_millis(1)).await;
    site.import(2).await;
    site.open(&study_file("pilot", &["coco"], "")).await;
    let staff = site.staff(Role::Researcher).await;
    let watcher = Watcher::default();
    let mut earlier = pin!(watcher.watch(import(&site, "imported")));
    pause_halfway(earlier.as_mut(), &watcher).await;

    let removal = [("condition", "imported"), ("confirm", "pilot")];
    let answer = staff
        .post("/admin/studies/pilot/remove-imported", &removal)
        .await;
    assert_eq!(answer.location(), "/admin/jobs");
    staff
        .follow(answer)
        .await
        .assert_says(200, "waiting for an earlier job");
    earlier.await.unwrap();
    jobs::finish_all(&site.core).await.unwrap();

    let page = staff.get("/admin/jobs").await;
    page.assert_says(200, "Removed 900 captions of “imported”");
    assert_eq!(seen(&site).await.captions, 0);
    assert!(site.install.run("jobs list").0.contains("pilot"));
    staff
        .post(
            &page.attributes(".job form", "action")[0],
            &[("action", "dismiss")],
        )
        .await;
    assert!(!site.install.run("jobs list").0.contains("pilot"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_study_with_many_batches_is_laid_out_by_a_job_and_lets_nobody_in_before() {
    let site = Site::start().await;
    site.import(60).await;
    let file = study_file(
        "pilot",
        &["coco", "ours"],
        "images_per_worker = 1\ncaptions_per_image = 50",
    );
    site.apply(&file).await.unwrap();
    let study = site.study().await;
    let actor = Actor::command_line();
    let watcher = Watcher::default();
    let opening = study::set_state(&site.core, &actor, &study, StudyState::Open);
    let mut opening = pin!(watcher.watch(opening));
    pause_halfway(opening.as_mut(), &watcher).await;
    let link = link("pilot", 1);
    assert!(
        site.stranger()
            .get(&link)
            .await
            .attributes("button", "name")
            .is_empty()
    );

    // Another process takes the job over, and the first finds itself locked out.
    site.install.run("jobs resume");
    assert!(opening.await.is_err());
    assert!(site.install.run("study list").0.contains("0 of 6000"));
    assert!(
        !site
            .stranger()
            .get(&link)
            .await
            .attributes("button", "name")
            .is_empty()
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn results_go_by_author_where_one_has_several_submissions() {
    let site = Site::with_study(3, &["coco"], "images_per_worker = 1").await;
    site.finish_after(5, 1..=3).await;
    assert_eq!(site.results("")["conditions"][0]["workers"], 3);
    for table in ["submissions", "captions", "caption_counts"] {
        site.install
            .execute(&format!(
                "UPDATE {table} SET author_id = 1 WHERE author_id = 2"
            ))
            .await;
    }
    let condition = &site.results("")["conditions"][0];
    assert_eq!([&condition["workers"], &condition["captions"]], [2, 3]);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_lexicon_form_is_refused_while_an_earlier_change_of_keywords_is_being_applied() {
    let site = site_with_captions().await;
    let staff = site.staff(Role::Researcher).await;
    let file = with_new_keywords();
    let watcher = Watcher::default();
    let mut change = pin!(watcher.watch(site.apply(&file)));
    pause_halfway(change.as_mut(), &watcher).await;

    let path = "/admin/studies/pilot/lexicon";
    let refused = staff.submit(path, &staff.get(path).await, &[]).await;
    refused.assert_says(422, "still being applied");
    change.await.unwrap();
    assert_eq!(
        staff.submit(path, &staff.get(path).await, &[]).await.status,
        303
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn no_bonus_is_set_for_a_worker_whose_id_a_purge_has_yet_to_reach() {
    let site = Site::small().await;
    site.finish_after(5, [1]).await;
    site.install.run("pay set pilot w0001 0 --reason generated");
    site.install
        .execute("UPDATE studies SET is_purged = TRUE")
        .await;
    let refusal = site
        .install
        .fail("pay set pilot w0001 5.00 --reason generated");
    assert!(refusal.contains("cannot be paid"), "{refusal}");
}

#[tokio::test(flavor = "multi_thread")]
async fn ctrl_c_cancels_a_command_so_that_no_server_finishes_it_later() {
    let site = site_with_captions().await;
    let before = seen(&site).await;
    // This job makes the command wait for its turn. By the real clock too, its lease is far from over.
    site.wait(1_000 * 365 * 24 * 60 * 60);
    let watcher = Watcher::default();
    let mut earlier = pin!(watcher.watch(import(&site, "second")));
    pause_halfway(earlier.as_mut(), &watcher).await;

    let mut command = site
        .install
        .command("captions remove pilot imported --confirm pilot");
    let removal = command.stderr(Stdio::piped()).spawn().unwrap();
    while !site.install.run("jobs list").0.contains("Removing") {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    let interrupt = format!("kill -INT {}", removal.id());
    assert!(
        Command::new("sh")
            .args(["-c", &interrupt])
            .status()
            .unwrap()
            .success()
    );
    let said = String::from_utf8(removal.wait_with_output().unwrap().stderr).unwrap();
    assert!(said.contains("it was cancelled"), "{said}");

    earlier.await.unwrap();
    assert!(!site.install.run("jobs list").0.contains("pilot"));
    assert_eq!(seen(&site).await.captions, before.captions + CAPTIONS);
}

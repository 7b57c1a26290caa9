//! The jobs of audits, benchmarks and syncs: what is left when one is cancelled or its process dies.

use std::fs::File;
use std::io::Write;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use tacit_domain::accounts::Role;
use tacit_domain::import::LabelSummary;
use tacit_domain::study::lexicon::Lexicon;
use tacit_formats::corpus::{Corpus, Wanted};
use tacit_formats::images::image_files::UploadedFile;
use tacit_formats::review::read_labels;
use tacit_formats::slice::Slice;
use tacit_formats::text::Decoding;
use tacit_service::audit::{self, Sampling, upload};
use tacit_service::pay::{self, statuses};
use tacit_service::review::label_import::{self, Unnamed};
use tacit_service::review::label_removal;
use tacit_service::{Actor, Interruption, Result, Watcher, benchmarks, jobs};

use crate::benchmarks::{add_model, import_places};
use crate::jobs::pause_halfway;
use crate::prolific::with_finishers;
use crate::support::prolific::Fault;
use crate::support::{Site, assert_has, rows};

/// This is more than a job's first step takes.
const HITS: usize = 600;

fn corpus() -> String {
    (0..HITS)
        .map(|number| format!("two dogs near tree{number}"))
        .join("\n")
}

async fn site_with_audit() -> Site {
    let site = Site::start().await;
    site.install.write("web.txt", corpus());
    site.install
        .run(&format!("audit web.txt --save web --sample {HITS}"));
    site
}

fn true_hits(site: &Site) -> usize {
    let hits = rows(site.install.run("export hits --audit web").0.as_bytes());
    hits.iter().filter(|hit| hit["label"] == "true").count()
}

async fn label_all(site: &Site) -> Result<LabelSummary> {
    let hits = rows(site.install.run("export hits --audit web").0.as_bytes());
    let mut lines = hits
        .iter()
        .map(|hit| format!("{},counting,true", hit["caption_id"]));
    let file = format!("caption_id,type,label\n{}", lines.join("\n"));
    let labels = read_labels(file.as_bytes(), &Decoding::default()).unwrap();
    let subject = audit::get(&site.core, "web").await?.into();
    let reviewer = Unnamed::Of("generated");
    label_import::import(
        &site.core,
        &Actor::command_line(),
        &subject,
        labels,
        reviewer,
    )
    .await
}

/// Runs work until it has begun its job.
async fn begin(work: impl Future, watcher: &Watcher) {
    let mut changes = watcher.subscribe();
    tokio::select! {
        biased;
        _ = changes.wait_for(|watched| !watched.begun.is_empty()) => {}
        _ = work => panic!("the work ended without a job"),
    }
}

async fn cancel(site: &Site, watcher: &Watcher) {
    let job = watcher.subscribe().borrow().begun[0];
    jobs::cancel(&site.core, job).await.unwrap();
}

fn assert_cancelled<T>(result: Result<T>) -> String {
    let error = result.map(drop).unwrap_err();
    assert_eq!(
        error.interruption(),
        Some(Interruption::Cancelled),
        "{error}"
    );
    error.to_string()
}

/// Has a command take over the jobs, and returns what it says of them.
async fn resume(site: &Site) -> String {
    site.install.end_leases().await;
    site.install.run("jobs resume").1
}

#[tokio::test(flavor = "multi_thread")]
async fn another_process_finishes_an_import_of_an_audits_labels_and_its_removal() {
    let site = site_with_audit().await;
    let staff = site.staff(Role::Admin).await;
    let watcher = Watcher::default();
    pause_halfway(pin!(watcher.watch(label_all(&site))), &watcher).await;
    assert!(true_hits(&site) < HITS);
    let page = staff.get("/admin/audits/web").await;
    page.assert_says(200, "Importing labels into “web”");
    assert_has(&resume(&site).await, "Imported 600 labels");
    assert_eq!(true_hits(&site), HITS);

    let subject = audit::get(&site.core, "web").await.unwrap().into();
    let imports = label_removal::label_imports(&site.core, &subject)
        .await
        .unwrap();
    let (actor, watcher) = (Actor::command_line(), Watcher::default());
    let removal = label_removal::remove_labels(&site.core, &actor, &subject, imports[0].id, "web");
    pause_halfway(pin!(watcher.watch(removal)), &watcher).await;
    assert!(true_hits(&site) > 0);
    resume(&site).await;
    assert_eq!(true_hits(&site), 0);

    let log = staff.get("/admin/log").await.text();
    for entry in ["600 labels into the audit", "600 labels from the audit"] {
        assert_eq!(log.matches(entry).count(), 1, "{log}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_audits_imports_take_turns_and_one_that_is_cancelled_adds_nothing() {
    let site = site_with_audit().await;
    let watcher = Watcher::default();
    let mut first = pin!(watcher.watch(label_all(&site)));
    pause_halfway(first.as_mut(), &watcher).await;

    let watcher = Watcher::default();
    let mut second = pin!(watcher.watch(label_all(&site)));
    begin(second.as_mut(), &watcher).await;
    let staff = site.staff(Role::Researcher).await;
    let page = staff.get("/admin/jobs").await;
    page.assert_says(200, "waiting for an earlier job");
    cancel(&site, &watcher).await;
    assert_cancelled(second.await);
    assert_eq!(first.await.unwrap().added, HITS);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_upload_that_is_cancelled_or_interrupted_says_so_and_leaves_no_audit() {
    let site = Site::start().await;
    site.install.write("web.txt", corpus());
    let actor = Actor::command_line();
    let upload = |watcher: &Watcher| {
        let file = File::open(site.install.path("web.txt")).unwrap();
        let request = upload::Request {
            objects: None,
            name: "web".parse().unwrap(),
            file: UploadedFile {
                path: "web.txt".into(),
                content: Slice::whole(file).unwrap(),
            },
            wanted: Wanted::Captions,
            encoding: None,
            lexicon: Lexicon::paper(),
            sampling: Sampling { seed: 0, size: 10 },
            image_set: None,
            encoding_warning: |_| None,
        };
        Box::pin(watcher.watch(upload::audit(&site.core, &actor, request)))
    };
    let watcher = Watcher::default();
    let mut cancelled = upload(&watcher);
    begin(&mut cancelled, &watcher).await;
    assert_has(&site.install.run("jobs list").0, "the audit “web”");
    cancel(&site, &watcher).await;
    assert_cancelled(cancelled.await);

    let watcher = Watcher::default();
    begin(upload(&watcher), &watcher).await;
    // A kill would leave the copy of the file behind.
    let job = watcher.subscribe().borrow().begun[0];
    let copy = site.install.path(&format!("data/.upload-{job}-left"));
    std::fs::create_dir(&copy).unwrap();
    assert_has(&resume(&site).await, "it was interrupted");
    assert!(!copy.exists());
    assert!(audit::list(&site.core).await.unwrap().is_empty());
}

#[test]
fn a_count_that_is_no_longer_wanted_gives_no_result() {
    let mut file = tempfile::NamedTempFile::with_suffix(".txt").unwrap();
    file.write_all(corpus().as_bytes()).unwrap();
    let corpus = Corpus {
        files: vec![file.path().into()],
        wanted: Wanted::Captions,
        encoding: None,
        threads: 1,
    };
    for is_wanted in [true, false] {
        let counted = audit::count(
            &corpus,
            &Lexicon::paper(),
            None,
            None,
            Arc::new(drop),
            &|| is_wanted,
        );
        assert_eq!(counted.is_ok(), is_wanted);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_report_of_a_slow_upload_says_how_its_file_was_read() {
    let site = Site::start_with(|config| config.wait_for_jobs = Duration::ZERO).await;
    let staff = site.staff(Role::Researcher).await;
    let file = b"two dogs\n".repeat(200_000);
    let fields = [("name", "web")];
    let answer = staff
        .upload(
            "/admin/audits",
            &fields,
            &[("corpus", "web.txt", &file[..])],
        )
        .await;
    assert_eq!(answer.location(), "/admin/jobs");
    jobs::finish_all(&site.core).await.unwrap();
    let page = staff.get("/admin/audits").await;
    page.assert_says(200, "Counted 200,000 captions, read as");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_sync_can_be_cancelled_while_prolific_is_silent_and_then_no_bonus_is_reserved() {
    let (site, prolific) = with_finishers(1, "").await;
    let (study, actor) = (site.study().await, Actor::command_line());
    (0..4).for_each(|_| prolific.fail("GET submissions", Fault::ActAndHang));

    let watcher = Watcher::default();
    let mut sync = pin!(watcher.watch(statuses::sync(&site.core, &actor, &study)));
    begin(sync.as_mut(), &watcher).await;
    assert_has(&site.install.run("jobs list").0, "Prolific’s statuses");
    cancel(&site, &watcher).await;
    assert_cancelled(sync.await);

    let watcher = Watcher::default();
    let mut reserving = pin!(watcher.watch(pay::reserve(&site.core, &actor, &study)));
    begin(reserving.as_mut(), &watcher).await;
    assert!(!watcher.leave(), "a payment's page must wait for its sync");
    cancel(&site, &watcher).await;
    assert_cancelled(reserving.await);
    let payroll = pay::payroll(&site.core, &study).await.unwrap();
    assert!(payroll.payments.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_benchmarks_removal_says_how_far_it_came_or_is_finished_by_another_process() {
    let site = Site::start().await;
    import_places(&site.install, 2);
    for model in ["first", "second", "third"] {
        add_model(&site.install, model, 2, |_| true);
    }
    let benchmark = benchmarks::get(&site.core, "places").await.unwrap();
    let actor = Actor::command_line();
    let remove = || benchmarks::remove(&site.core, &actor, &benchmark, "places");

    let watcher = Watcher::default();
    let mut removal = pin!(watcher.watch(remove()));
    pause_halfway(removal.as_mut(), &watcher).await;
    cancel(&site, &watcher).await;
    assert_has(
        &assert_cancelled(removal.await),
        "the answers of 1 model are removed",
    );
    let left = benchmarks::results(&site.core, "places").await.unwrap();
    assert_eq!(left.models.len(), 2);

    let watcher = Watcher::default();
    pause_halfway(pin!(watcher.watch(remove())), &watcher).await;
    assert_has(&resume(&site).await, "all its answers are removed");
    assert!(benchmarks::all(&site.core).await.unwrap().is_empty());
}

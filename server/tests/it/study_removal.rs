//! Deleting a study by command, and loading a report again after a load that did not end.

use std::process::Stdio;
use std::time::Duration;

use tacit_domain::accounts::Role;
use tacit_domain::jobs::JobKind;
use tacit_service::jobs;

use crate::released::{as_left_by, releases};
use crate::support::{Install, Site, assert_has, study_file};

const LOAD: &str = "study load report --slug loaded";

async fn site_with_report() -> Site {
    let site = Site::small().await;
    site.worker(1).await.finish().await;
    site.install.run("report pilot --output report");
    site
}

#[track_caller]
fn assert_loads_once(install: &Install) {
    assert_has(&install.run(LOAD).1, "Its results are the same");
    assert_eq!(install.run("export captions loaded").0.lines().count(), 3);
    assert_has(&install.fail(LOAD), "there is a study “loaded” already");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_load_that_met_a_full_disk_can_be_run_again() {
    for (kind, table, condition) in [
        ("INSERT", "jobs", "NEW.kind <> 'import_images'"),
        ("UPDATE", "jobs", "NEW.kind <> 'import_images'"),
        (
            "UPDATE",
            "jobs",
            "NEW.kind <> 'import_images' AND NEW.done > 0",
        ),
        ("UPDATE", "studies", "OLD.state = 'loaded'"),
        ("INSERT", "captions", "NEW.words >= 0"),
    ] {
        let site = site_with_report().await;
        site.install.fail_writes(kind, table, condition).await;
        let said = site.install.fail(LOAD);
        assert_has(&said, "run the same command again");
        assert!(!said.contains("and will not"), "{said}");
        site.install.allow_writes(table).await;
        site.install.end_leases().await;
        assert_loads_once(&site.install);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_killed_load_can_be_run_again() {
    const CAPTIONS: usize = 1_000;
    let site = Site::small().await;
    let install = &site.install;
    let rows = (0..CAPTIONS).map(|number| format!("named-coco,scene-001.png,two cats k{number}"));
    site.import_table("captions", "condition,image,caption", rows);
    install.run("report pilot --output report");

    // The first kill falls before the job can be resumed, and the second after.
    for least_done in [0, 1] {
        let load = format!("{LOAD}{least_done}");
        let mut child = install
            .command(&load)
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while !(jobs::all(&site.core).await.unwrap().iter()).any(|job| {
            job.kind == JobKind::LoadReport && job.is_running() && job.progress.done >= least_done
        }) {
            assert!(child.try_wait().unwrap().is_none(), "it ended too soon");
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        child.kill().unwrap();
        child.wait().unwrap();

        install.end_leases().await;
        assert_has(&install.run(&load).1, "Its results are the same");
        let captions = install
            .run(&format!("export captions loaded{least_done}"))
            .0;
        assert_eq!(captions.lines().count(), 1 + CAPTIONS);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_command_that_deletes_a_study_has_the_guards_of_the_page() {
    let site = Site::small().await;
    site.worker(1).await.finish().await;
    let install = &site.install;
    let delete = "study delete pilot --confirm pilot";
    assert_has(&install.fail(delete), "close the study first");
    install.run("study close pilot");
    assert_has(
        &install.fail("study delete pilot --confirm other"),
        "type “pilot” to confirm",
    );
    assert_has(&install.fail(delete), "may still await approval");
    assert_has(&install.run("study list").0, "pilot");
    install.run(&format!("{delete} --despite-unapproved"));
    assert!(!install.run("study list").0.contains("pilot"));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_erasure_leaves_no_copy_from_before_an_upgrade() {
    let install = as_left_by(&releases().join("0.2.0")).await;
    let copy = install.path("data/tacit.db.before-upgrade-10");
    // An install that has moved to PostgreSQL may have a copy in its data folder too.
    if install.database_url.is_some() {
        std::fs::copy(install.path("data/tacit.db"), &copy).unwrap();
    }
    install.run("study list");
    assert!(copy.exists());
    let said = install.run("study erase pilot w0001 --confirm w0001").1;
    assert_has(&said, "tacit.db.before-upgrade-10");
    assert!(!copy.exists());
}

const COPY: &str = "data/tacit.db.before-upgrade-10";

#[tokio::test(flavor = "multi_thread")]
async fn a_study_without_participants_or_a_load_that_failed_leaves_the_copy_from_before_an_upgrade()
{
    let site = site_with_report().await;
    let install = &site.install;
    install.write(COPY, "");
    install.write("empty.toml", study_file("empty", &["coco"], ""));
    install.run("study apply empty.toml");
    install.run("study delete empty --confirm empty");
    assert!(install.path(COPY).exists());

    install
        .fail_writes("UPDATE", "studies", "OLD.state = 'loaded'")
        .await;
    install.fail(LOAD);
    install.allow_writes("studies").await;
    install.end_leases().await;
    install.run("study delete loaded --confirm loaded");
    assert!(install.path(COPY).exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_purge_or_a_deletion_says_that_it_deleted_the_copy_from_before_an_upgrade() {
    let site = site_with_report().await;
    site.install.run("study close pilot");
    let staff = site.staff(Role::Admin).await;
    for action in ["purge", "delete"] {
        site.install.write(COPY, "");
        let confirm = format!("confirm_{action}");
        let form = [
            ("action", action),
            (&confirm, "pilot"),
            ("despite_unapproved", "on"),
        ];
        let answer = staff.post("/admin/studies/pilot/manage", &form).await;
        staff
            .follow(answer)
            .await
            .assert_says(200, "tacit.db.before-upgrade-10");
        assert!(!site.install.path(COPY).exists());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_loaded_study_says_that_it_was_loaded_and_never_that_it_was_purged() {
    let site = site_with_report().await;
    let install = &site.install;
    install.run(LOAD);
    assert_has(&install.run("study show loaded").0, "“loaded” is loaded.");
    install.write(
        "named.csv",
        "condition,image,caption,worker\nnamed-coco,scene-001.png,A cat,ana",
    );
    install.write("prolific.csv", "Submission id,Participant id,Status\nb00000000000000000000001,a00000000000000000000001,APPROVED");
    for command in [
        "study open loaded",
        "study close loaded",
        "study purge loaded --confirm loaded",
        "captions import loaded named.csv",
        "prolific import loaded prolific.csv",
    ] {
        assert_has(&install.fail(command), "was loaded from a report");
    }
    let file = install.run("study show loaded").0;
    install.write(
        "edited.toml",
        file.replace("Describe photos", "Their study"),
    );
    assert_has(
        &install.run("study apply edited.toml").1,
        "takes no workers",
    );

    let staff = site.staff(Role::Admin).await;
    for (tab, words) in [
        ("", "loaded from a report"),
        ("/pay", "nobody to pay"),
        ("/manage", "Their study"),
    ] {
        let page = staff.get(&format!("/admin/studies/loaded{tab}")).await;
        page.assert_says(200, words);
        assert!(!page.text().to_lowercase().contains("purge"), "{tab}");
    }
    install.run("study delete loaded --confirm loaded");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_upgrade_tells_a_loaded_study_from_a_purged_one() {
    for (state, refusal) in [
        ("draft", "was loaded from a report"),
        ("closed", "cannot tell who has taken part"),
    ] {
        let install = as_left_by(&releases().join("0.2.0")).await;
        let as_marked = format!("UPDATE studies SET is_purged = TRUE, state = '{state}'");
        install.execute(&as_marked).await;
        assert_has(&install.fail("study open pilot"), refusal);
    }
}

//! Erasing a participant, and purging a study's Prolific ids.

use std::process::Command;

use tacit_domain::accounts::Role::Researcher;
use tacit_domain::pay::ledger::Outcome;
use tacit_domain::results::export::Table;
use tacit_service::{Actor, pay};

use crate::support::{ProlificIds, Site, column, ids, link, study_file};

const PARTICIPANT: &str = "a00000000000000000000001";

/// Whether SQLite's files hold the text anywhere. Another process reads them, because closing a file
/// here would release the locks that the server's connections hold on it.
fn is_on_disk(site: &Site, text: &str) -> bool {
    let files = ["data/tacit.db", "data/tacit.db-wal"].map(|name| site.install.path(name));
    let contents = Command::new("cat").args(files).output().unwrap().stdout;
    String::from_utf8_lossy(&contents).contains(text)
}

/// Shows that [`is_on_disk`] can find the text. PostgreSQL's files are not in the data folder.
#[track_caller]
fn assert_on_disk_if_sqlite(site: &Site, text: &str) {
    assert_eq!(is_on_disk(site, text), site.install.database_url.is_none());
}

#[tokio::test(flavor = "multi_thread")]
async fn erasing_leaves_the_pay_record_and_lets_the_next_finisher_count() {
    let site = Site::small().await;
    let first = site.worker(1).await;
    let second = site.worker(2).await;
    site.wait(14 * 60);
    first.submit("save", &["an early zebra draft"], &[]).await;
    first
        .submit("finish", &["Two zebra foals run along a sandy beach"], &[])
        .await;
    first
        .browser
        .post(&format!("{}/done", first.path), &[("comment", "zebra")])
        .await;
    second.finish().await;
    assert_on_disk_if_sqlite(&site, "zebra");
    for table in [Table::Captions, Table::Workers] {
        assert!(format!("{:?}", site.export(table, true).await).contains("zebra"));
    }

    let staff = site.staff(Researcher).await;
    let found = staff
        .get(&format!(
            "/admin/studies/pilot/submissions?find={PARTICIPANT}"
        ))
        .await;
    let erase = async |typed| {
        staff
            .post(
                found.location(),
                &[("decision", "erase"), ("confirm", typed)],
            )
            .await
    };
    erase("w0002").await.assert_says(422, "Type “w0001”");
    staff
        .follow(erase("w0001").await)
        .await
        .assert_says(200, "has been erased");

    assert_eq!(site.workers("status").await, ["erased", "counted"]);
    assert_eq!(site.workers("bonus").await[0], "1.00");
    assert_eq!(site.workers("participant_id").await[0], PARTICIPANT);
    let exports = [
        site.export(Table::Captions, true).await,
        site.export(Table::Workers, true).await,
    ];
    assert!(!format!("{exports:?}").contains("zebra") && !is_on_disk(&site, "zebra"));

    assert_eq!(first.submit("finish", &["zebra"], &[]).await.status, 404);
    site.stranger()
        .get(&link("pilot", 1))
        .await
        .assert_says(200, "has been erased");
    staff
        .post(found.location(), &[("decision", "restore")])
        .await
        .assert_says(422, "has been erased");
}

#[tokio::test(flavor = "multi_thread")]
async fn erasing_someone_at_work_frees_their_batch() {
    let site = Site::small().await;
    site.worker(1).await;
    assert!(
        site.install
            .fail("study erase pilot w0001 --confirm w0002")
            .contains("to confirm")
    );
    site.install
        .run(&format!("study erase pilot {PARTICIPANT} --confirm w0001"));
    site.worker(2).await.finish().await;
    assert_eq!(site.workers("placement").await, ["free", "free"]);
    assert_eq!(site.workers("status").await, ["erased", "counted"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn purging_removes_every_id_and_keeps_the_captions() {
    let site = Site::small().await;
    let worker = site.worker(1).await;
    let silent = site.worker(2).await;
    worker
        .submit("save", &[&format!("A draft by {PARTICIPANT}")], &[])
        .await;
    worker
        .submit(
            "finish",
            &[&format!("A dog on a beach, as seen by {PARTICIPANT}")],
            &[],
        )
        .await;
    site.wait(60 * 60);
    let comment = format!("Thanks, from {}", PARTICIPANT.to_uppercase());
    worker
        .browser
        .post(&format!("{}/done", worker.path), &[("comment", &comment)])
        .await;
    site.install.run("pay set pilot w0001 0.50 --reason Slow");
    let study = site.study().await;
    let actor = Actor::command_line();
    let payment = pay::reserve(&site.core, &actor, &study).await.unwrap().id;
    pay::settle(
        &site.core,
        &actor,
        &study,
        payment,
        Outcome::Paid,
        &format!("To {PARTICIPANT}"),
    )
    .await
    .unwrap();
    assert!(
        site.install
            .fail("study purge pilot --confirm pilot")
            .contains("close the study")
    );
    site.install.run("study close pilot");
    assert_on_disk_if_sqlite(&site, "0000000000000000000001");
    site.install
        .run("study purge pilot --confirm pilot --despite-unapproved");

    assert_eq!(site.workers("participant_id").await, ["", ""]);
    assert_eq!(site.workers("submission_id").await, ["", ""]);
    assert_eq!(site.workers("comment").await, ["Thanks, from [id]", ""]);
    assert_eq!(silent.finish().await.status, 404, "they could not be paid");
    assert_eq!(site.export(Table::Captions, false).await.len(), 2);
    assert!(!is_on_disk(&site, "0000000000000000000001"));
    assert!(
        site.install
            .fail("study open pilot")
            .contains("cannot reopen")
    );
    site.install.write(
        "more.csv",
        "condition,image,caption,worker\nnamed-coco,scene-001.png,A dog,someone",
    );
    assert!(
        site.install
            .fail("captions import pilot more.csv")
            .contains("have been purged")
    );
}

/// Starts a site with a closed study, whose one finisher is owed no bonus.
async fn with_one_finisher() -> Site {
    let site = Site::small().await;
    site.worker(1)
        .await
        .submit("finish", &["Two dogs run along a long sandy beach"], &[])
        .await;
    site.install.run("study close pilot");
    site
}

fn approve_by_export(site: &Site) {
    let ProlificIds {
        participant,
        submission,
    } = ids(1);
    site.install.write(
        "export.csv",
        format!("Submission id,Participant id,Status\n{submission},{participant},APPROVED"),
    );
    site.install.run("prolific import pilot export.csv");
}

#[tokio::test(flavor = "multi_thread")]
async fn purge_and_delete_wait_until_finishers_are_approved() {
    let site = with_one_finisher().await;
    assert!(
        site.install
            .fail("study purge pilot --confirm pilot")
            .contains("1 finisher may still await approval")
    );
    let staff = site.staff(Researcher).await;
    let delete = [("action", "delete"), ("confirm_delete", "pilot")];
    staff
        .post("/admin/studies/pilot/manage", &delete)
        .await
        .assert_says(422, "may still await approval");
    approve_by_export(&site);
    assert_eq!(
        staff
            .post("/admin/studies/pilot/manage", &delete)
            .await
            .status,
        303
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pilot_stays_while_another_study_turns_its_participants_away() {
    let site = with_one_finisher().await;
    approve_by_export(&site);
    site.open(&study_file(
        "main",
        &["coco"],
        "exclude_participants_of = ['pilot']",
    ))
    .await;
    let staff = site.staff(Researcher).await;
    let delete = [("action", "delete"), ("confirm_delete", "pilot")];
    staff
        .post("/admin/studies/pilot/manage", &delete)
        .await
        .assert_says(422, "“main” turns away");
    assert!(
        site.install
            .fail("study purge pilot --confirm pilot")
            .contains("“main” turns away")
    );

    for command in [
        "study close main",
        "study purge pilot --confirm pilot",
        "study open main",
    ] {
        site.install.run(command);
    }
    staff
        .get("/admin/studies/main")
        .await
        .assert_says(200, "“pilot” are not turned away");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_purge_reaches_reviewers_notes_and_the_study_then_stays_closed() {
    let site = with_one_finisher().await;
    approve_by_export(&site);
    site.import_table(
        "labels",
        "caption_id,type,label,reviewer,note",
        [format!(
            "1,counting,true,ann,ask {}",
            ids(1).participant.to_uppercase()
        )],
    );
    site.install.run("study purge pilot --confirm pilot");
    assert_eq!(
        column(&site.export(Table::Labels, true).await, "note"),
        ["ask [id]"]
    );

    let staff = site.staff(Researcher).await;
    staff
        .post("/admin/studies/pilot/state", &[("state", "paused")])
        .await
        .assert_says(422, "stays closed");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_imported_workers_name_goes_from_their_caption_in_exports_and_a_purge() {
    let site = Site::with_study(4, &["coco"], "images_per_worker = 2").await;
    site.install.run("study close pilot");
    let rows = [
        "named-coco,scene-001.png,Two dogs. a3turk9x,A3TURK9X",
        "named-coco,scene-002.png,A cat. Jane Doe,Jane Doe",
        "named-coco,scene-003.png,A human hand,human",
    ];
    let exported = || {
        site.exported("captions pilot")
            .into_iter()
            .map(|row| row["caption"].clone())
            .collect::<Vec<_>>()
    };
    let redacted = ["Two dogs. [id]", "A cat. [id]", "A human hand"];
    for _ in 0..2 {
        site.import_table(
            "captions",
            "condition,image,caption,worker",
            rows.map(String::from),
        );
        assert_eq!(exported(), redacted);
    }

    assert_on_disk_if_sqlite(&site, "Jane Doe");
    site.install.run("study purge pilot --confirm pilot");
    assert_eq!(exported(), redacted);
    assert!(!is_on_disk(&site, "Jane Doe"));
}

//! Who can hear a recording, where it goes, and what removes it.

use std::io::{Cursor, Read};

use tacit_domain::accounts::Role;
use tacit_service::images::files;
use zip::ZipArchive;

use super::{SAID, SPOKEN, download, say, send, site_with, speaker};
use crate::support::transcriber::{samples_of, spoken};
use crate::support::{Install, PASSWORD, Process, Site, Worker, assert_has, rows, study_file};

async fn finisher(site: &Site, number: usize) -> Worker {
    let worker = speaker(site, number).await;
    say(&worker, 1, &spoken(SAID)).await;
    worker.submit("finish", &[SAID], &[]).await;
    worker
}

fn stored_files(install: &Install) -> Vec<String> {
    let entries = walkdir::WalkDir::new(install.path("data/recordings"))
        .into_iter()
        .flatten();
    entries
        .filter(|entry| entry.path().is_file())
        .map(|entry| entry.path().file_stem().unwrap().display().to_string())
        .collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn staff_hear_a_recording_beside_its_caption_and_reviewers_and_strangers_do_not() {
    let (site, _) = site_with("").await;
    finisher(&site, 1).await;
    let staff = site.staff(Role::Researcher).await;
    let address = staff
        .get("/admin/studies/pilot/submissions/1")
        .await
        .attributes("audio", "src")
        .remove(0);
    assert!(samples_of(&download(&staff, &address).await) == spoken(SAID));
    assert_eq!(
        staff
            .get("/admin/studies/pilot/photos/1")
            .await
            .attributes("audio", "src"),
        [address.as_str()]
    );

    let reviewer = site.staff(Role::Reviewer).await;
    assert_eq!(reviewer.get(&address).await.status, 403);
    let review = staff.get("/admin/studies/pilot/review").await;
    assert!(review.body.contains("sandy") && !review.body.contains("recordings"));
    assert_eq!(site.stranger().get(&address).await.status, 303);
    let other = speaker(&site, 2).await;
    assert_eq!(
        other
            .browser
            .get(&format!("{}/sound/0", other.path))
            .await
            .status,
        404
    );
    let file = stored_files(&site.install).remove(0);
    assert_eq!(
        site.stranger().get(&format!("/photos/{file}")).await.status,
        404
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_holds_the_recordings_and_the_doctor_misses_them() {
    let (site, _) = site_with("").await;
    let worker = finisher(&site, 1).await;
    site.staff(Role::Admin).await;
    assert_has(
        &site.install.run("backup backup.zip").1,
        "2 files of recordings",
    );
    let other = Install::new().await;
    other.write(
        "backup.zip",
        std::fs::read(site.install.path("backup.zip")).unwrap(),
    );
    other.run("restore backup.zip");
    let server = Process::serve(&other, "server", "").await;
    let browser = server.browser().sign_in("admin", PASSWORD).await;
    assert!(
        samples_of(&download(&browser, &format!("{}/sound/0", worker.path)).await) == spoken(SAID)
    );

    std::fs::remove_dir_all(site.install.path("data/recordings")).unwrap();
    assert_has(
        &site.install.fail("backup second.zip"),
        "it would lack 2 files of recordings",
    );
    let doctor = site.install.command("doctor").output().unwrap();
    assert_has(
        &String::from_utf8_lossy(&[doctor.stdout, doctor.stderr].concat()),
        "“pilot” has lost sound",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_erasure_a_purge_and_a_deletion_each_remove_the_sound() {
    let (site, _transcriber) = site_with("transcriber = 'whisper'").await;
    let erased = finisher(&site, 1).await;
    let waiting = speaker(&site, 2).await;
    say(&waiting, 1, &spoken(SAID)).await;
    waiting.submit("finish", &[""], &[]).await;
    assert_eq!(stored_files(&site.install).len(), 4);
    site.install.run("study erase pilot w0001 --confirm w0001");
    assert_eq!(stored_files(&site.install).len(), 2);
    assert_eq!(send(&erased, 2, 0, &spoken("dusk")).await.status, 404);

    site.install.run("study close pilot");
    let purge = "study purge pilot --confirm pilot --despite-unapproved";
    assert_has(
        &site.install.fail(purge),
        "1 spoken caption would never be transcribed",
    );
    site.install.run("models transcribe pilot");
    site.install.run(purge);
    assert!(stored_files(&site.install).is_empty());
    assert_eq!(site.exported("captions pilot")[0]["transcript"], SAID);

    let (site, _) = site_with("").await;
    finisher(&site, 1).await;
    site.install.run("study close pilot");
    site.install
        .run("study delete pilot --confirm pilot --despite-unapproved");
    assert!(stored_files(&site.install).is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn sound_whose_request_failed_after_it_was_stored_is_removed() {
    let (site, _) = site_with("").await;
    let worker = speaker(&site, 1).await;
    site.install
        .fail_writes("INSERT", "sound_files", "TRUE")
        .await;
    assert_eq!(send(&worker, 1, 0, &spoken("dusk")).await.status, 500);
    files::remove_unowned(&site.core).await.unwrap();
    assert_eq!(stored_files(&site.install).len(), 1);
    site.wait(3_600);
    files::remove_unowned(&site.core).await.unwrap();
    assert!(stored_files(&site.install).is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn only_those_who_were_told_that_their_voice_may_be_published_are_exported() {
    let (site, _) = site_with("").await;
    finisher(&site, 1).await;
    let export = "export captions pilot --format recordings --output sound.zip";
    assert_has(
        &site.install.fail(export),
        "were told that recordings are not published",
    );

    let settings = format!("images_per_worker = 1\npublish_recordings = true\n{SPOKEN}");
    site.apply(&study_file("pilot", &[], &settings))
        .await
        .unwrap();
    finisher(&site, 2).await;
    assert_has(&site.install.run(export).1, "Left out: 1 recording");
    let mut zip = ZipArchive::new(Cursor::new(
        std::fs::read(site.install.path("sound.zip")).unwrap(),
    ))
    .unwrap();
    assert_eq!(zip.len(), 2);
    let mut read = |name: &str| {
        let mut bytes = Vec::new();
        zip.by_name(name).unwrap().read_to_end(&mut bytes).unwrap();
        bytes
    };
    let listed = rows(&read("captions.csv"));
    assert_eq!(listed[0]["worker"], "w0002");
    assert!(samples_of(&read(&listed[0]["file_name"])) == spoken(SAID));
}

//! Backups, and restoring them.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use tacit_domain::accounts::Role;
use tacit_service::accounts::setup;
use zip::ZipArchive;

use crate::support::{EIGHT_WORDS, Install, PASSWORD, Process, Site, Worker, link};

/// Returns every line of a backup's tables, each after its table's name.
fn rows_in(backup: &Path) -> BTreeSet<String> {
    let mut zip = ZipArchive::new(File::open(backup).unwrap()).unwrap();
    let mut rows = BTreeSet::new();
    for index in 0..zip.len() {
        let entry = zip.by_index(index).unwrap();
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        if name.starts_with("tables/") {
            let lines = BufReader::new(entry).lines();
            rows.extend(lines.map(|line| format!("{name} {}", line.unwrap())));
        }
    }
    rows
}

/// On PostgreSQL the copy in the middle is on SQLite, so both moves are tried.
#[tokio::test(flavor = "multi_thread")]
async fn a_backup_of_a_running_server_restores_whole_and_only_into_an_empty_install() {
    let site = Site::with_study(4, &["coco"], "images_per_worker = 2").await;
    let done = site.worker(1).await;
    let working = site.worker(2).await;
    site.wait(14 * 60);
    done.submit(
        "finish",
        &["Two dogs, “é” and 🐈 run along a sandy\nbeach"],
        &[],
    )
    .await;
    working.submit("save", &["so far"], &[]).await;
    site.import_table(
        "labels",
        "caption_id,type,label",
        ["1,counting,true".into()],
    );
    site.staff(Role::Admin)
        .await
        .post("/admin/studies/pilot/pay", &[("action", "reserve")])
        .await;
    site.install.run("backup first.zip");
    assert!(
        site.install
            .fail("restore first.zip")
            .contains("already has")
    );

    let copy = Install::new().await;
    let whole = std::fs::read(site.install.path("first.zip")).unwrap();
    copy.write("cut.zip", &whole[..whole.len() / 2]);
    assert!(copy.fail("restore cut.zip").contains("not a whole backup"));
    copy.write("first.zip", whole);
    for command in [
        "restore first.zip --data middle --database-url=",
        "backup second.zip --data middle --database-url=",
        "restore second.zip",
    ] {
        copy.run(command);
    }
    assert_eq!(
        rows_in(&copy.path("second.zip")),
        rows_in(&copy.path("first.zip"))
    );
    for command in [
        "export captions pilot --all",
        "export workers pilot --all",
        "export labels pilot",
        "results pilot --json",
        "pay ledger pilot",
    ] {
        let original = site.install.run(command).0;
        assert!(original.lines().count() > 1, "{command} prints no row");
        assert_eq!(copy.run(command).0, original, "{command}");
    }

    let server = Process::serve(&copy, "server", "").await;
    let back = Worker::consent(server.browser(), &link("pilot", 2)).await;
    assert_eq!(
        (&back.path, back.texts().await),
        (&working.path, vec!["so far".into(); 2])
    );
    assert_eq!(
        back.browser
            .get(&back.page().await.attributes("img", "src")[0])
            .await
            .status,
        200
    );
    Worker::consent(server.browser(), &link("pilot", 3))
        .await
        .submit("finish", &[EIGHT_WORDS], &[])
        .await;
    server.browser().sign_in("admin", PASSWORD).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_that_is_empty_or_lacks_photos_is_a_failure() {
    let site = Site::small().await;
    site.install.run("backup all.zip");
    let good = std::fs::read(site.install.path("all.zip")).unwrap();
    for command in ["backup all.zip", "doctor"] {
        assert!(
            site.install
                .fail(&format!("{command} --data elsewhere --database-url="))
                .contains("no install")
        );
    }
    site.install
        .run("study list --data elsewhere --database-url=");
    assert!(
        site.install
            .fail("backup all.zip --data elsewhere --database-url=")
            .contains("is empty")
    );
    assert!(
        site.install
            .fail("backup elsewhere/tacit.db")
            .contains("is not a backup")
    );
    std::fs::remove_dir_all(site.install.path("data/photos")).unwrap();
    assert!(
        site.install
            .fail("backup all.zip")
            .contains("would lack 2 photos")
    );
    assert_eq!(std::fs::read(site.install.path("all.zip")).unwrap(), good);

    site.install.run("backup all.zip --allow-missing-photos");
    assert!(
        site.install
            .run("restore all.zip --data elsewhere --database-url=")
            .1
            .contains("lacks 2 photos")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_setup_link_of_an_empty_install_does_not_survive_a_restore() {
    let site = Site::small().await;
    let copy = Site::start().await;
    site.install.run("backup all.zip");
    copy.install.write(
        "all.zip",
        std::fs::read(site.install.path("all.zip")).unwrap(),
    );
    let link = format!(
        "/setup/{}",
        setup::new_link(&copy.core).await.unwrap().unwrap()
    );
    assert_eq!(copy.stranger().get(&link).await.status, 200);
    copy.install.run("restore all.zip");
    assert_eq!(copy.stranger().get(&link).await.status, 404);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_never_replaces_a_zip_that_is_none() {
    let site = Site::small().await;
    site.finish_after(1, [1]).await;
    site.install
        .run("export captions pilot --format imagefolder --output photos.zip");
    assert!(
        site.install
            .fail("backup photos.zip")
            .contains("is not a backup")
    );
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn a_backup_through_a_link_replaces_the_file_and_keeps_it_private() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let site = Site::small().await;
    site.install.write("disk/real.zip", "");
    symlink("disk/real.zip", site.install.path("link.zip")).unwrap();
    site.install.run("backup link.zip");
    assert!(site.install.path("link.zip").is_symlink());
    assert_eq!(
        site.install
            .path("disk/real.zip")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
    site.install
        .run("restore disk/real.zip --data copy --database-url=");
}

#[tokio::test(flavor = "multi_thread")]
async fn another_programs_tables_are_neither_copied_nor_dropped() {
    let site = Site::small().await;
    let copy = Site::start().await;
    for install in [&site.install, &copy.install] {
        install
            .execute("CREATE TABLE notes (score REAL); INSERT INTO notes VALUES (0.5)")
            .await;
    }
    site.install.run("backup all.zip");
    copy.install.write(
        "all.zip",
        std::fs::read(site.install.path("all.zip")).unwrap(),
    );
    copy.install.run("restore all.zip");
    copy.install.execute("SELECT score FROM notes").await;
    let backup = ZipArchive::new(File::open(site.install.path("all.zip")).unwrap()).unwrap();
    let has_table = |table: &str| {
        backup
            .index_for_name(&format!("tables/{table}.jsonl"))
            .is_some()
    };
    assert!(has_table("studies") && !has_table("notes"));
    copy.finish_after(1, [1]).await;
}

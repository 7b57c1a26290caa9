//! No removal takes a file that anything else has or is about to have, and none leaves one behind.

use std::process::{Child, Stdio};

use super::{
    IMPORT_BENCHMARK, IMPORT_SET, PHOTOS, REMOVE_BENCHMARK, SAVE_AUDIT, assert_no_photo_is_lost,
    start_with_benchmark,
};
use crate::support::bucket::Bucket;
use crate::support::{Install, Site};

fn spawn(install: &Install, arguments: &str) -> Child {
    let mut command = install.command(arguments);
    command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap()
}

fn kill(mut child: Child) {
    child.kill().unwrap();
    child.wait().unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn an_import_keeps_the_photos_that_a_removal_is_deleting() {
    for removal in [REMOVE_BENCHMARK, "audits delete web --confirm web"] {
        let (bucket, install) = Bucket::with_install().await;
        start_with_benchmark(&install);
        if removal != REMOVE_BENCHMARK {
            install.run(SAVE_AUDIT);
            install.run(REMOVE_BENCHMARK);
        }
        bucket.change(|rules| rules.delays_deletions = true);
        let mut removing = spawn(&install, removal);
        bucket.wait_for_delayed_request().await;

        // It could not write if the removal held the database while it waits for S3.
        install.run(IMPORT_SET);
        bucket.stop_delaying().await;
        assert!(removing.wait().unwrap().success());
        assert_no_photo_is_lost(&install);
        assert_eq!(bucket.files(), 2 * PHOTOS, "{removal}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_deletion_that_arrives_after_its_process_was_killed_takes_no_later_photo() {
    let (bucket, install) = Bucket::with_install().await;
    start_with_benchmark(&install);
    bucket.change(|rules| rules.delays_deletions = true);
    let removing = spawn(&install, REMOVE_BENCHMARK);
    bucket.wait_for_delayed_request().await;
    kill(removing);

    install.run(IMPORT_BENCHMARK);
    bucket.stop_delaying().await;
    install.run("jobs resume");
    assert_no_photo_is_lost(&install);
    assert_eq!(bucket.files(), 2 * PHOTOS);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_removal_spares_the_photos_that_are_stored_and_not_yet_on_record() {
    let other_benchmark = "benchmarks import other set/places.json";
    for storing in [SAVE_AUDIT, IMPORT_SET, other_benchmark] {
        let (bucket, install) = Bucket::with_install().await;
        start_with_benchmark(&install);
        bucket.lose_everything();
        bucket.change(|rules| rules.delays_photos_after = Some(1));
        let mut child = spawn(&install, storing);
        bucket.wait_for_delayed_request().await;

        install.run(REMOVE_BENCHMARK);
        bucket.stop_delaying().await;
        assert!(child.wait().unwrap().success(), "{storing}");
        assert_no_photo_is_lost(&install);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn what_a_killed_removal_or_import_leaves_is_removed_later() {
    let (bucket, install) = Bucket::with_install().await;
    start_with_benchmark(&install);
    bucket.change(|rules| rules.delays_deletions = true);
    let removing = spawn(&install, REMOVE_BENCHMARK);
    bucket.wait_for_delayed_request().await;
    kill(removing);
    bucket.stop_delaying().await;
    install.run("jobs resume");
    assert_eq!(bucket.files(), 0);

    bucket.change(|rules| rules.delays_photos_after = Some(1));
    let importing = spawn(&install, SAVE_AUDIT);
    bucket.wait_for_delayed_request().await;
    kill(importing);
    bucket.stop_delaying().await;
    assert_ne!(bucket.files(), 0);
    install.end_leases().await;
    install.run("jobs resume");
    assert_eq!(bucket.files(), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn photos_that_were_removed_and_imported_again_are_served_and_restored() {
    let site = Site::start().await;
    let staff = site.staff(tacit_domain::accounts::Role::Researcher).await;
    start_with_benchmark(&site.install);
    site.install.run(REMOVE_BENCHMARK);
    site.install.run(IMPORT_SET);
    let deletion = [("confirm", "mine")];
    let deleted = staff.post("/admin/images/mine/delete", &deletion).await;
    assert_eq!(deleted.status, 303);
    site.install.run(IMPORT_SET);

    let page = staff.get("/admin/images/mine").await;
    let thumbnails = page.attributes("main img", "src");
    assert_eq!(thumbnails.len(), PHOTOS);
    for thumbnail in thumbnails {
        assert_eq!(staff.get(&thumbnail).await.status, 200);
    }
    assert_no_photo_is_lost(&site.install);

    // The failed import has stored and removed two of the same photos.
    let copy = Install::new().await;
    crate::benchmarks::write_places(&copy, PHOTOS, PHOTOS);
    copy.write("set/photos/2.png", "no image");
    copy.fail(IMPORT_BENCHMARK);
    let backup = site.install.path("all.zip");
    copy.run(&format!("restore {}", backup.display()));
    assert_no_photo_is_lost(&copy);
}

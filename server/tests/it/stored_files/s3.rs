//! Providers and permissions that differ from Amazon's with full access.

use super::{
    IMPORT_BENCHMARK, REMOVE_BENCHMARK, assert_no_photo_is_lost, examine, start_with_benchmark,
};
use crate::support::assert_has;
use crate::support::bucket::{Access, Bucket};

#[tokio::test(flavor = "multi_thread")]
async fn photos_are_removed_where_there_is_no_bulk_delete() {
    let (bucket, install) = Bucket::with_install().await;
    bucket.change(|rules| rules.lacks_bulk_delete = true);
    start_with_benchmark(&install);
    assert_no_photo_is_lost(&install);
    install.run(REMOVE_BENCHMARK);
    assert_eq!(bucket.files(), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_missing_photo_is_told_from_a_refusal_without_the_permission_to_list() {
    let (bucket, install) = Bucket::with_install().await;
    bucket.change(|rules| rules.access = Access::NoListing);
    start_with_benchmark(&install);
    bucket.lose_everything();
    let backup = "backup all.zip --allow-missing-photos";
    assert_has(&install.run(backup).1, "the backup lacks 3 photos");
    assert_has(&examine(&install).1, "3 of 3 are missing");
    install.run(IMPORT_BENCHMARK);
    assert_no_photo_is_lost(&install);

    bucket.change(|rules| rules.access = Access::Denied);
    assert_has(&install.fail(backup), "s3:GetObject");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mistaken_endpoint_is_named_under_each_of_its_variables() {
    let (bucket, mut install) = Bucket::with_install().await;
    for variable in ["AWS_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"] {
        let variables = &bucket.variables;
        install.set_up_shell(&format!(
            "{variables}\nunset AWS_ENDPOINT\nexport {variable}=127.0.0.1:1"
        ));
        install.write("photos/1.png", tacit_imaging::scenes::draw(1));
        let said = install.fail("images import set photos");
        assert_has(&said, variable);
        assert_has(&said, "must start with https://");
    }
}

//! The doctor names a lost photo, and importing it again brings it back.

use std::fs;
use std::path::PathBuf;

use tacit_imaging::scenes;

use super::{
    IMPORT_BENCHMARK, IMPORT_SET, PHOTOS, assert_no_photo_is_lost, examine, start_with_benchmark,
};
use crate::benchmarks::{add_model, write_places};
use crate::support::{Install, PhotoHost, assert_has};

fn stored(install: &Install, folder: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(install.path(folder)).sort_by_file_name();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.is_file()).collect()
}

/// Takes one photo away, damages the second, and takes the thumbnail of the third.
fn spoil_each_photo(install: &Install) {
    let photos = stored(install, "data/photos");
    fs::remove_file(&photos[0]).unwrap();
    fs::write(&photos[1], "damaged").unwrap();
    fs::remove_file(&stored(install, "data/thumbnails")[2]).unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn importing_a_set_again_brings_back_its_lost_photos() {
    let install = Install::new().await;
    write_places(&install, PHOTOS, PHOTOS);
    install.run(IMPORT_SET);
    spoil_each_photo(&install);
    let (is_well, printed) = examine(&install);
    assert!(!is_well);
    for words in ["0.png", "1.png", "2.png", "tacit images import mine"] {
        assert_has(&printed, words);
    }

    assert_has(
        &install.run(IMPORT_SET).1,
        "0 images added, 3 lost photos restored, 0 already there",
    );
    assert_no_photo_is_lost(&install);
    assert_has(&install.run(IMPORT_SET).1, "added, 3 already there");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_lost_photo_is_downloaded_again_and_is_never_replaced_by_another() {
    let install = Install::new().await;
    let host = PhotoHost::start().await;
    install.write("names.txt", "a.jpg\nb.jpg");
    let download = format!(
        "images import mine --list names.txt --download --coco-url {}",
        host.url
    );
    install.run(&download);
    fs::remove_dir_all(install.path("data/photos")).unwrap();

    install.write("others/a.jpg", scenes::draw(1));
    let said = install.fail("images import mine others --list names.txt");
    assert_has(&said, "a.jpg: its photo is lost, and this is another file");
    assert_has(&said, "b.jpg: there is no such file");
    assert_has(&install.run(&download).1, "2 lost photos restored");
    assert!(examine(&install).0);
}

#[tokio::test(flavor = "multi_thread")]
async fn importing_a_benchmark_again_brings_back_its_lost_photos_and_keeps_its_answers() {
    let install = Install::new().await;
    start_with_benchmark(&install);
    add_model(&install, "model", PHOTOS, |_| true);
    let table = install.run("benchmarks table --json").0;
    spoil_each_photo(&install);
    let (is_well, printed) = examine(&install);
    assert!(!is_well);
    for words in ["photos/0.png", "tacit benchmarks import places"] {
        assert_has(&printed, words);
    }

    install.write("set/photos/1.png", scenes::draw(9));
    assert_has(
        &install.fail(IMPORT_BENCHMARK),
        "photos/1.png): it does not give the photo that was lost",
    );
    write_places(&install, PHOTOS, PHOTOS);
    fs::remove_dir_all(install.path("data/thumbnails")).unwrap();
    assert_has(&install.run(IMPORT_BENCHMARK).1, "3 lost photos restored");
    assert_no_photo_is_lost(&install);
    assert_eq!(stored(&install, "data/photos").len(), PHOTOS);
    assert_eq!(install.run("benchmarks table --json").0, table);
}

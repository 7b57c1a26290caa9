//! The doctor names a lost photo, and importing it again brings it back.

use std::fs;
use std::io::{Read, Write};
use std::path::PathBuf;

use tacit_imaging::scenes;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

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

#[tokio::test(flavor = "multi_thread")]
async fn the_doctors_cure_adds_no_image_to_a_sampled_set() {
    let install = Install::new().await;
    write_places(&install, PHOTOS, PHOTOS);
    install.run(&format!("{IMPORT_SET} --sample 2"));
    fs::remove_file(&stored(&install, "data/photos")[0]).unwrap();
    assert_has(&examine(&install).1, "images import mine PATH --only-lost");

    let cure = format!("{IMPORT_SET} --only-lost");
    assert_has(
        &install.run(&cure).1,
        "0 images added, 1 lost photo restored",
    );
    assert_eq!(stored(&install, "data/photos").len(), 2);
    assert_has(&install.run(&cure).1, "has lost no photo");
}

#[tokio::test(flavor = "multi_thread")]
async fn importing_a_whole_benchmark_again_does_not_advise_removing_it() {
    let install = Install::new().await;
    start_with_benchmark(&install);
    let said = install.fail(IMPORT_BENCHMARK);
    assert_has(&said, "none of its photos is lost");
    assert!(!said.contains("remove"), "{said}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_and_a_restore_count_damaged_photos_and_missing_thumbnails() {
    let install = Install::new().await;
    write_places(&install, PHOTOS, PHOTOS);
    install.run(IMPORT_SET);
    install.run("backup whole.zip");
    spoil_each_photo(&install);
    assert_has(&install.fail("backup all.zip"), "would lack 3 photos");

    // An earlier release backed up whatever it found.
    let mut whole = ZipArchive::new(fs::File::open(install.path("whole.zip")).unwrap()).unwrap();
    let mut spoilt = ZipWriter::new(fs::File::create(install.path("spoilt.zip")).unwrap());
    for index in 0..whole.len() {
        let mut entry = whole.by_index(index).unwrap();
        let name = String::from_utf8(entry.name_raw().to_vec()).unwrap();
        let mut content = Vec::new();
        entry.read_to_end(&mut content).unwrap();
        if name.starts_with("photos/") {
            content.truncate(100);
        }
        spoilt
            .start_file(name, SimpleFileOptions::default())
            .unwrap();
        spoilt.write_all(&content).unwrap();
    }
    spoilt.finish().unwrap();
    let restore = "restore spoilt.zip --data elsewhere --database-url=";
    assert_has(&install.run(restore).1, "lacks 3 photos");
}

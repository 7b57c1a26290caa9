//! Stored files: removing them while others are stored, bringing lost ones back, and S3's ways.

mod lost;
mod removal;
mod s3;

use crate::benchmarks::import_places;
use crate::support::Install;

const PHOTOS: usize = 3;
const IMPORT_SET: &str = "images import mine set/photos";
const IMPORT_BENCHMARK: &str = "benchmarks import places set/places.json";
const REMOVE_BENCHMARK: &str = "benchmarks remove places --confirm places";
const SAVE_AUDIT: &str = "audit corpus.csv --save web --images set/photos";

/// Imports the benchmark `places`, and writes a corpus with a hit for each of its photos.
fn start_with_benchmark(install: &Install) {
    import_places(install, PHOTOS);
    install.write(
        "corpus.csv",
        "image,caption\n0.png,two cats\n1.png,three cats\n2.png,four cats\n",
    );
}

/// Runs the doctor, and returns whether it found all well, and what it printed.
fn examine(install: &Install) -> (bool, String) {
    let output = install.command("doctor").output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    (output.status.success(), printed)
}

#[track_caller]
fn assert_no_photo_is_lost(install: &Install) {
    let said = install.run("backup all.zip").1;
    assert!(said.contains(&format!("and {PHOTOS} photos")), "{said}");
    let (is_well, printed) = examine(install);
    assert!(is_well, "{printed}");
}

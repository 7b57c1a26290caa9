//! What each release stored must open whole in every later one. `tests/releases` has a folder for each,
//! with generated data. Never change one.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};
use tacit_domain::accounts::Role;
use tacit_domain::images::Digest;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::lookalikes::guessing::{self, guess_file, guesser};
use crate::speech::{SAID, SPOKEN, download, say, speaker_at};
use crate::support::endpoint::{Answer, Endpoint};
use crate::support::transcriber::{Transcriber, spoken};
use crate::support::{
    Browser, EIGHT_WORDS, Install, PASSWORD, Process, Site, Worker, ids, link, rows, study_file,
};
use crate::{benchmarks, checks, surveys};

pub fn releases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases")
}

/// Runs a command, and parses what it prints.
fn printed(install: &Install, command: &str) -> Value {
    let text = install.run(command).0;
    match command {
        _ if command.contains("--json") => serde_json::from_str(&text).unwrap(),
        _ if command.contains("csv") => json!(rows(text.as_bytes())),
        _ => text.into(),
    }
}

/// Each figure that a release printed wrongly, and the right one.
const CORRECTED: [(f64, f64); 2] = [
    // The upper end of an interval for no true caption among three, by two workers. The design
    // effect is 1 + 0.22 × (5/3 − 1). It was taken to be 1, and then did not allow for unequal workers.
    (98.175_711, 98.405_329),
    (98.386_871, 98.405_329),
];

/// Asserts that `now` holds all that `then` did. A later release may add columns and keys.
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (_, Value::Object(then)) => {
            for (key, then) in then {
                assert!(now.get(key).is_some(), "{place} has lost {key}");
                assert_holds(&now[key], then, &format!("{place}, {key}"));
            }
        }
        (Value::Array(now), Value::Array(then)) => {
            now.iter()
                .zip_eq(then)
                .for_each(|(now, then)| assert_holds(now, then, place));
        }
        // A printed table gains its columns on the right.
        (Value::String(now), Value::String(then)) if place == "user token list" => {
            for (now, then) in now.lines().zip_eq(then.lines()) {
                assert!(now.starts_with(then), "{place}: {now}");
            }
        }
        // It spoke of the whole study, and now speaks of its own figure, whose labels leave no gap.
        _ if place.ends_with("labels_are_random") => assert_eq!(now, true, "{place}"),
        _ => {
            let corrected = CORRECTED
                .iter()
                .find(|(wrong, _)| then == wrong)
                .map(|(_, right)| json!(right));
            assert_eq!(now, corrected.as_ref().unwrap_or(then), "{place}");
        }
    }
}

async fn digest_at(browser: &Browser, path: &str) -> String {
    Digest::from(<[u8; 32]>::from(Sha256::digest(
        download(browser, path).await,
    )))
    .to_string()
}

/// Asserts that an install prints and serves what the release did.
pub async fn assert_whole(install: &Install, release: &Path) {
    let then: BTreeMap<String, Value> =
        serde_json::from_slice(&fs::read(release.join("printed.json")).unwrap()).unwrap();
    assert!(!then.is_empty());
    for (command, then) in &then {
        assert_holds(&printed(install, command), then, command);
    }
    let server = Process::serve(install, "server", "").await;
    let staff = server.browser().sign_in("admin", PASSWORD).await;
    staff
        .get("/admin/studies/pilot/submissions/1")
        .await
        .assert_says(200, "an earlier draft");
    staff
        .get("/admin/log")
        .await
        .assert_says(200, "Opened the study");

    // Releases before 0.3.0 stored no sound.
    if let Ok(downloads) = fs::read(release.join("downloads.json")) {
        let downloads: BTreeMap<String, String> = serde_json::from_slice(&downloads).unwrap();
        for (path, then) in downloads {
            assert_eq!(digest_at(&staff, &path).await, then, "{path}");
        }
    }

    let back = Worker::consent(server.browser(), &link("pilot", 3)).await;
    assert_eq!(back.texts().await, ["so far"; 2]);
    assert_eq!(
        back.browser
            .get(&back.page().await.attributes("img", "src")[0])
            .await
            .status,
        200
    );
    back.finish().await.assert_says(200, "Return to Prolific");
}

/// Makes an install with the data folder of this release, and on PostgreSQL with its dump.
pub async fn as_left_by(release: &Path) -> Install {
    let install = Install::new().await;
    let mut data = ZipArchive::new(File::open(release.join("data.zip")).unwrap()).unwrap();
    data.extract(install.path("data")).unwrap();
    if install.database_url.is_some() {
        install
            .execute(&fs::read_to_string(release.join("postgres.sql")).unwrap())
            .await;
    }
    install
}

#[tokio::test(flavor = "multi_thread")]
async fn the_database_and_the_backup_of_each_release_open_whole() {
    let folders = fs::read_dir(releases())
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect_vec();
    assert!(!folders.is_empty());
    for release in folders {
        assert_whole(&as_left_by(&release).await, &release).await;

        let install = Install::new().await;
        install.write("backup.zip", fs::read(release.join("backup.zip")).unwrap());
        install.run("restore backup.zip");
        assert_whole(&install, &release).await;

        // Release 0.1.0 made no reports.
        if let Ok(report) = File::open(release.join("report.zip")) {
            ZipArchive::new(report)
                .unwrap()
                .extract(install.path("."))
                .unwrap();
            install.run("study load pilot-report --slug loaded");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "it adds this release's folder, and needs TACIT_TEST_POSTGRES and pg_dump"]
async fn keep_this_release() {
    let release = releases().join(env!("CARGO_PKG_VERSION"));
    fs::create_dir_all(releases())
        .and_then(|()| fs::create_dir(&release))
        .unwrap();
    let site = Box::pin(with_some_of_everything()).await;
    let recording = Box::pin(add_speech(&site)).await;
    Box::pin(add_guesses_and_checks(&site)).await;
    let install = &site.install;

    let commands = ["captions", "workers", "hits", "labels"]
        .map(|table| format!("export {table} pilot --all --format csv"));
    let commands = commands.iter().map(String::as_str).chain([
        "export captions spoken --all --format csv",
        "export captions game --all --format csv",
        "export workers game --all --format csv",
        "export answers guess --format csv",
        "results game --json",
        "results pilot --json",
        "pay due pilot",
        "audits table --format csv",
        "benchmarks table --format csv",
        "user token list",
    ]);
    let all: BTreeMap<_, _> = commands
        .map(|command| (command, printed(install, command)))
        .collect();
    fs::write(release.join("printed.json"), format!("{:#}\n", json!(all))).unwrap();
    let digest = digest_at(&site.staff(Role::Researcher).await, &recording).await;
    let downloads = format!("{:#}\n", json!({ recording: digest }));
    fs::write(release.join("downloads.json"), downloads).unwrap();

    install.run("report pilot --output report.zip");
    fs::copy(install.path("report.zip"), release.join("report.zip")).unwrap();
    install.run("backup backup.zip");
    fs::write(
        release.join("backup.zip"),
        fs::read(install.path("backup.zip")).unwrap(),
    )
    .unwrap();
    install.run("restore backup.zip --data sqlite --database-url=");
    let mut zip = ZipWriter::new(File::create(release.join("data.zip")).unwrap());
    for file in walkdir::WalkDir::new(install.path("sqlite"))
        .into_iter()
        .flatten()
        .filter(|entry| entry.path().is_file())
    {
        zip.start_file_from_path(
            file.path().strip_prefix(install.path("sqlite")).unwrap(),
            SimpleFileOptions::default(),
        )
        .unwrap();
        zip.write_all(&fs::read(file.path()).unwrap()).unwrap();
    }
    zip.finish().unwrap();

    let mut dump = std::process::Command::new("pg_dump");
    dump.args(["--inserts", "--no-owner", "--exclude-table-data=sessions"])
        .arg(install.database_url.as_ref().unwrap());
    let dump = String::from_utf8(dump.output().unwrap().stdout).unwrap();
    // Lines that start with a backslash are for psql.
    let mut statements = dump.lines().filter(|line| !line.starts_with('\\'));
    fs::write(release.join("postgres.sql"), statements.join("\n") + "\n").unwrap();
    assert_whole(install, &release).await;
}

async fn with_some_of_everything() -> Site {
    let site = Site::with_study(2, &["coco", "ours"], "captions_per_image = 2").await;
    let first = site.worker(1).await;
    let second = site.worker(2).await;
    let third = site.worker(3).await;
    first.submit("save", &["an earlier draft"], &[]).await;
    third.submit("save", &["so far"], &[]).await;
    site.wait(14 * 60);
    first
        .finish_without_a_break_with(&[
            "Two generated dogs, “é” and 🐈, are not on\nthe beach",
            EIGHT_WORDS,
        ])
        .await;
    first
        .browser
        .post(
            &format!("{}/done", first.path),
            &[("comment", "A generated comment")],
        )
        .await;
    second.finish().await;

    site.import_table(
        "captions",
        "condition,image,caption,worker",
        ["named-ours,scene-001.png,3 generated cats,someone".into()],
    );
    site.import_table(
        "labels",
        "caption_id,type,label,reviewer",
        ["1,counting,true,generated", "1,negation,unsure,generated"].map(String::from),
    );
    site.install
        .write("paid.txt", format!("{},0.40", ids(1).participant));
    site.install
        .write("corpus.txt", "two generated birds\na generated bird");
    for command in [
        "pay record pilot paid.txt",
        "pay set pilot w0002 2.00 --reason Generated",
        "audit corpus.txt --save corpus",
    ] {
        site.install.run(command);
    }
    let admin = site.staff(Role::Admin).await;
    admin
        .post(
            "/admin/studies/pilot/conditions/2",
            &[
                ("action", "present"),
                ("display_name", "Generated"),
                ("replicates", "ours"),
            ],
        )
        .await;
    Endpoint::added(&site.install, "", |request| {
        Answer::text(match &request.prompt {
            prompt if prompt.contains("false") => "true",
            prompt if prompt.contains("Answer") => "Answer: A",
            _ => "Two generated shapes",
        })
    })
    .await;
    for command in [
        "models caption pilot --model vlm",
        "models judge pilot --model vlm",
        "user token add admin --note Generated",
    ] {
        site.install.run(command);
    }
    benchmarks::import_places(&site.install, 2);
    benchmarks::add_model(&site.install, "generated", 2, |_| true);
    site
}

/// Adds a study with one spoken caption, and returns the address of its recording.
async fn add_speech(site: &Site) -> String {
    Transcriber::added(&site.install).await;
    site.open(&study_file(
        "spoken",
        &[],
        &format!("first_images = 1\ntranscriber = 'whisper'\n{SPOKEN}"),
    ))
    .await;
    let speaker = speaker_at(site, &link("spoken", 4)).await;
    say(&speaker, 1, &spoken(SAID)).await;
    site.install.run("models transcribe spoken");
    speaker.submit("finish", &[""], &[]).await;
    let caption = &site.exported("captions spoken")[0]["caption_id"];
    format!("/admin/studies/spoken/recordings/{caption}")
}

/// Adds a study among lookalikes, with a tag's text and a survey, its guess, and a check of the pilot.
async fn add_guesses_and_checks(site: &Site) {
    site.install.write(
        "tags.csv",
        "image,topic\nscene-001.png,generated fields\nscene-002.png,generated towns",
    );
    site.install.run("images tag set tags.csv");
    let game = "[[conditions]]\nname = 'game'\ninstructions = 'Describe it, for {tag:topic}.'\namong = 2\n";
    site.open(&(study_file("game", &[], game) + surveys::SURVEY))
        .await;
    let writer = Worker::consent(site.stranger(), &link("game", 5)).await;
    site.wait(300);
    surveys::take_part(&writer, "A generated answer").await;

    site.open(&guess_file("among = 2").replace("'pilot'", "'game'"))
        .await;
    let guesser = guesser(site, 6).await;
    site.wait(200);
    guessing::answer(&guesser, &guesser.page().await).await;

    checks::open_check(site, "planted_percent = 0").await;
    let say = |place, _: &_| ["A generated edit", "right"][usize::min(place, 1)].into();
    checks::answer(&checks::checker(site, 7).await, say).await;
    for command in ["guess guess", "check-captions pilot", "objects pilot"] {
        site.install.run(&format!("models {command} --model vlm"));
    }
}

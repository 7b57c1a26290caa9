//! A report: what it publishes, what it keeps back, and loading it into another install.

mod check;
mod latex;
mod methods;

use std::fs;

use serde_json::Value;
use sha2::{Digest, Sha256};
use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;
use tacit_imaging::scenes::draw;

use crate::support::endpoint::{Answer, Endpoint};
use crate::support::{Browser, CODE, EIGHT_WORDS, Install, Site, assert_has, ids};

const PHOTOS: u64 = 12;

/// Makes a study with workers, a dropout, an exclusion, imports, a model and a judge.
async fn study_with_everything() -> Site {
    let site = Site::with_study(
        PHOTOS,
        &["coco", "ours"],
        "images_per_worker = 2\nmiss_sample_percent = 30",
    )
    .await;
    site.worker(99).await;
    site.wait(24 * 60 * 60);
    for number in 1..=12 {
        let worker = site.worker(number).await;
        site.wait(90 + 10 * number as u64);
        let first = format!(
            "={EIGHT_WORDS} {}",
            ["two birds", "not wet", "under a tree"][number % 3]
        );
        let second = match number {
            2 => format!(
                "{EIGHT_WORDS}, by {} with code {} at {}",
                ids(2).participant,
                CODE.to_lowercase(),
                worker.path
            ),
            5 => format!("{EIGHT_WORDS} of an excluded worker, two"),
            _ => format!(
                "{EIGHT_WORDS}, “é”\nn{number} {}",
                ["three", "plain"][number % 2]
            ),
        };
        worker.submit("finish", &[&first, &second], &[]).await;
        worker
            .browser
            .post(
                &format!("{}/done", worker.path),
                &[("comment", "a private comment")],
            )
            .await;
    }
    site.import_table(
        "captions",
        "condition,image,caption,worker",
        ["named-ours,scene-001.png,3 generated cats,someone".into()],
    );
    Endpoint::added(&site.install, "", |request| {
        match (request.prompt.contains("false"), request.number % 7) {
            (true, rest) => Answer::text(if rest < 5 { "true" } else { "false" }),
            (false, 0) => Answer::text(""),
            (false, rest) => Answer::text(if rest < 4 { "Two shapes" } else { EIGHT_WORDS }),
        }
    })
    .await;
    site.install.run("models caption pilot --model vlm");
    site.install.run("models judge pilot --model vlm");
    site.install.run(&format!(
        "study exclude pilot {} --reason spam",
        ids(5).participant
    ));

    let mut labels = Vec::new();
    for (index, hit) in site
        .export(Table::Hits, false)
        .await
        .iter()
        .enumerate()
        .filter(|(index, _)| index % 9 != 0)
    {
        let row = |rest: &str| {
            format!(
                "{},{},{rest},a private note",
                hit["caption_id"], hit["type"]
            )
        };
        labels.push(row([
            "true,,first",
            "true,,first",
            "false,wrong_sense,first",
        ][index % 3]));
        labels.extend((index % 2 == 0).then(|| row("true,,second")));
    }
    site.import_table(
        "labels",
        "caption_id,type,label,reason,reviewer,note",
        labels,
    );
    site
}

/// Makes an empty install that has the site's report in `report`, and the photos in `photos`.
async fn reader_of(site: &Site) -> Install {
    let reader = Install::new().await;
    site.install.run(&format!(
        "report pilot --seed 3 --output {}",
        reader.path("report").display()
    ));
    for number in 1..=PHOTOS {
        reader.write(&format!("photos/scene-{number:03}.png"), draw(number));
    }
    reader
}

fn digest(content: impl AsRef<[u8]>) -> String {
    tacit_domain::images::Digest::from(<[u8; 32]>::from(Sha256::digest(content))).to_string()
}

/// Gives a verdict on the hit that the review page shows for this query.
async fn press(staff: &Browser, query: &str, verdict: &str) {
    let path = format!("/admin/studies/pilot/review{query}");
    let page = staff.get(&path).await;
    staff.submit(&path, &page, &[("verdict", verdict)]).await;
}

fn text(install: &Install, path: &str) -> String {
    fs::read_to_string(install.path(&format!("report/{path}"))).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_report_loads_into_an_empty_install_and_gives_the_same_tables() {
    let site = study_with_everything().await;
    let reader = reader_of(&site).await;

    assert_has(
        &reader.run("study load report --images photos").1,
        "Its results are the same",
    );
    assert_has(&reader.fail("study load report"), "--slug");
    // The second copy has other row ids than the original, whatever the first had.
    reader.write("report/methods.md", "Edited");
    assert_has(
        &reader
            .run("study load report --slug again --image-set drawn")
            .1,
        "does not speak for them: methods.md.",
    );
    for table in [
        "true-occurrence",
        "comparisons",
        "keywords",
        "length",
        "missed",
        "agreement",
        "assisted",
        "false-hits",
    ] {
        let computed = reader
            .run(&format!(
                "results again --seed 3 --table {table} --format csv"
            ))
            .0;
        assert_eq!(
            computed.trim_end(),
            text(&reader, &format!("tables/{table}.csv")).trim_end(),
            "{table}"
        );
    }
    reader.fail("study open pilot");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_report_names_nobody_and_its_checksums_cover_every_file() {
    let site = study_with_everything().await;
    let reader = reader_of(&site).await;
    let mut stored = ["captions pilot --all", "workers pilot", "labels pilot"]
        .map(|table| site.install.run(&format!("export {table}")).0)
        .concat();
    // Only the submission's page shows a caption as it was typed.
    let staff = site.staff(Role::Admin).await;
    stored += &staff.get("/admin/studies/pilot/submissions/3").await.text();
    let secret_link = stored.split_once("/w/").unwrap().1[..36].to_owned();
    let private = [
        CODE.into(),
        ids(2).participant,
        ids(3).participant,
        ids(3).submission,
        CODE.to_lowercase(),
        secret_link,
        "private".into(),
        "of an excluded worker".into(),
        "someone,".into(),
    ];
    assert!(private[1..8].iter().all(|secret| stored.contains(secret)));

    let sums = text(&reader, "SHA256SUMS");
    let folder = reader.path("report");
    for entry in walkdir::WalkDir::new(&folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.path().is_file())
    {
        let path = entry
            .path()
            .strip_prefix(&folder)
            .unwrap()
            .display()
            .to_string();
        let content = fs::read(entry.path()).unwrap();
        for secret in &private {
            assert!(
                !String::from_utf8_lossy(&content).contains(secret),
                "{path} has {secret}"
            );
        }
        let digest = digest(&content);
        assert!(
            path == "SHA256SUMS" || sums.contains(&format!("{digest}  {path}\n")),
            "{path}"
        );
    }
    let methods = text(&reader, "methods.md");
    for words in [
        "Tacit 0.",
        "2 named reviewers",
        "The model “vlm”",
        "Krippendorff",
        "median",
    ] {
        assert_has(&methods, words);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_changed_file_is_refused_and_so_are_results_that_the_data_does_not_give() {
    let site = study_with_everything().await;
    let reader = reader_of(&site).await;
    let original = text(&reader, "data/results.json");
    let mut results: Value = serde_json::from_str(&original).unwrap();
    results["conditions"][1]["types"]["counting"]["true_pct"] = 99.5.into();
    let forged = results.to_string();
    reader.write("report/data/results.json", &forged);
    assert_has(
        &reader.fail("study load report --images photos"),
        "data/results.json does not match its checksum",
    );
    assert!(!reader.run("study list").0.contains("pilot"));

    reader.write(
        "report/SHA256SUMS",
        text(&reader, "SHA256SUMS").replace(&digest(&original), &digest(&forged)),
    );
    assert_has(
        &reader.fail("study load report --images photos"),
        ".conditions[named-ours].types.counting.true_pct was 99.5",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_button_gives_a_zip_and_a_name_that_no_font_has_gets_a_warning() {
    let site = Site::small().await;
    assert_has(
        &site.install.fail("report pilot --output report"),
        "no captions yet",
    );
    assert!(!site.install.path("report").exists());
    site.worker(1).await.finish().await;
    let staff = site.staff(Role::Researcher).await;
    let link = staff
        .get("/admin/studies/pilot/results")
        .await
        .attributes(".finding .button", "href")
        .remove(0);
    let zip = staff
        .request(reqwest::Method::GET, &link)
        .send()
        .await
        .unwrap()
        .bytes()
        .await
        .unwrap();
    let zip = zip::ZipArchive::new(std::io::Cursor::new(zip)).unwrap();
    assert!(
        zip.index_for_name("pilot-report/figures/true-occurrence.pdf")
            .is_some()
    );

    assert!(
        !site
            .install
            .run("report pilot --output plain")
            .1
            .contains("xelatex")
    );
    staff
        .post(
            "/admin/studies/pilot/conditions/1",
            &[("action", "present"), ("display_name", "简单")],
        )
        .await;
    let said = site.install.run("report pilot --output report").1;
    assert_has(&said, "cannot show some names, such as “简单”");
    assert_has(&said, "xelatex");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_code_that_holds_a_keyword_is_replaced_and_the_report_still_loads() {
    let site = Site::small().await;
    site.install.write(
        "study.toml",
        site.install
            .run("study show pilot")
            .0
            .replace(CODE, "TACIT-7"),
    );
    site.install.run("study apply study.toml");
    site.worker(1)
        .await
        .submit(
            "finish",
            &[
                &format!("{EIGHT_WORDS} TACIT-7"),
                &format!("7 cats and {EIGHT_WORDS} TACIT-7"),
            ],
            &[],
        )
        .await;
    site.install.run("report pilot --output report");
    assert_has(
        &text(&site.install, "data/captions.csv"),
        "beach [code] [7]",
    );
    site.install.run("study load report --slug loaded");
}

#[tokio::test(flavor = "multi_thread")]
async fn missing_photos_are_named_and_leave_no_study() {
    let site = study_with_everything().await;
    let reader = reader_of(&site).await;
    fs::remove_file(reader.path("photos/scene-004.png")).unwrap();
    assert_has(
        &reader.fail("study load report --images photos"),
        "lacks 1 of the report’s 12 photos, such as “scene-004.png”",
    );
    assert!(!reader.run("study list").0.contains("pilot"));
}

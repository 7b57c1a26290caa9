//! The exact bytes of the JSON that the commands write. Users' scripts read it, so a snapshot may
//! gain keys but must not lose any. Run with `INSTA_UPDATE=always` to accept a change.

use std::fs::read_to_string;

use itertools::Itertools;
use tacit_imaging::scenes::draw;

use crate::prolific::with_finishers;
use crate::support::prolific::TOKEN;
use crate::support::{Install, Site, study_file};

/// Compares text with its snapshot. The marker keeps `insta` from trimming the last line's end.
#[track_caller]
fn assert_exact(name: &str, text: &str) {
    insta::assert_snapshot!(name, format!("{text}<end>"));
}

/// Hides the real time with which a command stamped its rows. The last row has it under `key`.
fn without_import_time(rows: &str, key: &str) -> String {
    let last: serde_json::Value = serde_json::from_str(rows.lines().last().unwrap()).unwrap();
    rows.replace(last[key].as_str().unwrap(), "[time]")
}

fn read(install: &Install, name: &str) -> String {
    read_to_string(install.path(name)).unwrap()
}

/// Starts a site with one worker, imported captions and labels. Nothing in it depends on chance.
async fn site_with_labels() -> Site {
    let site = Site::start().await;
    site.install.write("photos/000000000042.png", draw(1));
    site.install.write(
        "coco.json",
        r#"{"licenses": [{"id": 4, "name": "CC BY é"}],
            "images": [{"id": 42, "file_name": "000000000042.png", "license": 4,
                        "flickr_url": "https://photos.invalid/42"}]}"#,
    );
    site.install
        .run("images import set photos --annotations coco.json");
    site.open(&study_file("pilot", &["coco"], "miss_sample_percent = 100"))
        .await;
    let worker = site.worker(1).await;
    site.wait(14 * 60);
    worker
        .submit(
            "finish",
            &["Two \"dogs\", é and 🐈 run along a wide\nbeach"],
            &[],
        )
        .await;
    site.install.write(
        "captions.csv",
        "condition,image,caption,worker\n\
         model,000000000042.png,three cats,ann\n\
         model,000000000042.png,a cat,bob\n",
    );
    site.install
        .run("captions import pilot captions.csv --add-conditions");
    let labels = [
        "1,counting,true,cy",
        "1,counting,true,di",
        "2,counting,false,cy",
        "2,counting,false,di",
        "3,counting,false,cy",
    ];
    site.import_table(
        "labels",
        "caption_id,type,label,reviewer",
        labels.map(String::from),
    );
    site
}

#[tokio::test(flavor = "multi_thread")]
async fn results_are_written_as_released() {
    let site = site_with_labels().await;
    assert_exact(
        "results",
        &site
            .install
            .run("results pilot --json --baseline named-coco")
            .0,
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn exports_are_written_as_released() {
    let site = site_with_labels().await;
    let install = &site.install;
    let export = |table: &str, format: &str| {
        install
            .run(&format!("export {table} pilot --format {format}"))
            .0
    };
    assert_exact("captions_coco", &export("captions", "coco"));
    assert_exact("captions_llava", &export("captions", "llava"));
    assert_exact("workers_jsonl", &export("workers", "jsonl"));
    // Hits come in the review queue's order, which is random.
    let hits = export("hits", "jsonl");
    assert_exact("hits_jsonl", &hits.split_inclusive('\n').sorted().join(""));
    assert_exact(
        "captions_jsonl",
        &without_import_time(&export("captions", "jsonl"), "submitted_at"),
    );
    assert_exact(
        "labels_jsonl",
        &without_import_time(&export("labels", "jsonl"), "labelled_at"),
    );

    install.run("export captions pilot --format imagefolder --output set");
    assert_exact("imagefolder", &read(install, "set/train/metadata.jsonl"));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_audit_and_its_shard_are_written_as_released() {
    let install = Install::new().await;
    let mut corpus = String::new();
    // Lengths of one and of two digits show in which order a shard lists them.
    for caption in [
        "two dogs",
        "a café under a tree that is not in a park",
        "",
        "a bird",
    ] {
        corpus += &serde_json::json!({ "caption": caption, "url": "a.jpg" }).to_string();
        corpus.push('\n');
    }
    install.write("corpus.jsonl", corpus);
    assert_exact("audit", &install.run("audit corpus.jsonl --json").0);
    install.run("audit corpus.jsonl --shard shard.json");
    assert_exact("shard", &read(&install, "shard.json"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mix_and_its_control_set_are_written_as_released() {
    let install = Install::new().await;
    install.write(
        "targeted.jsonl",
        r#"{"image": "a.jpg", "caption": "two cafés"}"#,
    );
    install.write("general.txt", "a dog\na cat\n");
    install.run("mix --targeted targeted.jsonl --general general.txt --type counting --share 50% --size 2 --output mix.json");
    assert_exact("mix", &read(&install, "mix.json"));
    assert_exact("mix_control", &read(&install, "mix.control.json"));
}

#[tokio::test(flavor = "multi_thread")]
async fn requests_to_prolific_are_written_as_released() {
    let (site, prolific) = with_finishers(1, "no_consent_code = 'NO1'").await;
    site.install.write("token", TOKEN);
    let call = |arguments: &str| {
        let url = &prolific.url;
        site.install.run(&format!(
            "prolific {arguments} --prolific-url {url} --prolific-token-file token"
        ));
    };
    call("create pilot --public-url https://lab.example.org");
    call("approve pilot --confirm 3.34");
    call("pay pilot --confirm 1.33");
    let changed = study_file(
        "pilot",
        &["coco"],
        "captions_per_image = 7\nno_consent_code = 'NO2'",
    );
    site.install.write("study.toml", changed);
    site.install.run("study apply study.toml");
    call("sync pilot");
    assert_exact("prolific_requests", &prolific.account().writes.join("\n"));
}

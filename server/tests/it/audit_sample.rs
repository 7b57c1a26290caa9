//! An audit's sample: drawing it, merging shards, and judging it.

use std::collections::BTreeMap;
use std::fs::read;

use itertools::Itertools;
use serde_json::{Value, json};
use tacit_domain::accounts::Role;
use tacit_imaging::scenes::draw;

use crate::audit::audit;
use crate::support::{Install, Site};

#[tokio::test(flavor = "multi_thread")]
async fn threads_and_shards_give_the_same_counts_and_a_uniform_sample() {
    let install = Install::new().await;
    // A file of several chunks, with three times the hits of the other.
    for (name, hits) in [("a.txt", 30_000), ("b.txt", 10_000)] {
        install.write(
            name,
            (0..hits)
                .map(|at| format!("two dogs in {name} at #{at}\n"))
                .join(""),
        );
    }
    let sample = |arguments: &str| {
        let figures = audit(&install, &format!("{arguments} --shard out.json")).0;
        let shard: Value =
            serde_json::from_slice(&read(install.path("out.json")).unwrap()).unwrap();
        let items = shard["audit"]["types"][1]["sample"]["items"]
            .as_array()
            .unwrap()
            .iter();
        (
            figures,
            items
                .map(|item| item[1]["text"].as_str().unwrap().to_owned())
                .sorted()
                .collect_vec(),
        )
    };
    let whole = sample("a.txt b.txt --threads 1");
    assert_eq!((whole.1.len(), &whole.0["captions"]), (100, &json!(40_000)));
    assert_eq!(sample("b.txt a.txt --threads 5"), whole);
    install.run("audit a.txt --shard a.json");
    install.run("audit b.txt --shard b.json");
    assert_eq!(sample("--merge a.json b.json"), whole);
    install.run("audit a.txt --seed 1 --shard new/again.json");
    assert!(
        install
            .fail("audit --merge a.json b.json new")
            .contains("the same shard")
    );

    // Each ten thousand captions should give a quarter of 1,000, give or take 14.
    let drawn = (1..=10).flat_map(|seed| sample(&format!("a.txt b.txt --seed {seed}")).1);
    let parts = drawn.counts_by(|text| {
        (
            text.contains("b.txt"),
            text.rsplit('#').next().unwrap().parse::<u32>().unwrap() / 10_000,
        )
    });
    assert!(
        parts.len() == 4 && parts.values().all(|count| (205..=295).contains(count)),
        "{parts:?}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_saved_sample_is_reviewed_and_gives_table_1() {
    let site = Site::small().await;
    site.install.write("photos/a.png", draw(9));
    let rows = [
        "a.png,two dogs",
        "https://photos.invalid/b.jpg,bus 7",
        "gone.png,two cats",
        "a.png,a dog",
    ];
    site.install
        .write("corpus.csv", format!("image,caption\n{}", rows.join("\n")));
    assert!(
        site.install
            .run("audit corpus.csv --save web --images photos")
            .1
            .contains("3 hits to review under Audits; 1 have")
    );
    assert!(
        site.install
            .fail("audit corpus.csv --save web")
            .contains("already an audit")
    );
    site.install.write("plain.txt", "a dog");
    site.install.run("audit plain.txt --save plain");

    let (reviewer, path) = (site.staff(Role::Reviewer).await, "/admin/audits/web/review");
    let mut shown = BTreeMap::new();
    for _ in 0..3 {
        let page = reviewer.get(path).await;
        let (caption, hit) = (
            page.texts(".caption").remove(0),
            page.attributes("[name=hit]", "value").remove(0),
        );
        reviewer
            .post(
                path,
                &[
                    ("hit", &hit),
                    ("verdict", &caption.starts_with("two").to_string()),
                ],
            )
            .await;
        shown.insert(
            caption,
            (
                page.attributes(".photo > :not([hidden]) img", "src"),
                page.texts(".photo > :not([hidden])").concat(),
            ),
        );
    }
    assert!(
        shown["bus 7"].0.is_empty()
            && shown["bus 7"]
                .1
                .contains("Load the image from photos.invalid")
    );
    assert!(shown["two cats"].1.contains("No image was found. gone.png"));
    let photo = &shown["two dogs"].0[0];
    assert_eq!(reviewer.get(photo).await.status, 200);

    site.finish_after(1, [1]).await;
    let table = site
        .install
        .run("audits table --mix both=web:1,plain:4 --study pilot")
        .0;
    for words in [
        "75.00 / 50.00",
        "both (20.0% web, 80.0% plain)",
        "15.00 / 10.00",
        "pilot: named-coco",
    ] {
        assert!(table.contains(words), "{table}");
    }
    let staff = site.staff(Role::Researcher).await;
    staff
        .get("/admin/audits?weight-web=1&weight-plain=4&paper=true")
        .await
        .assert_says(200, "15.00 / 10.00");
    staff
        .get("/admin/audits?weight-web=-1")
        .await
        .assert_says(200, "is not a weight");
    assert!(
        !reviewer
            .get("/admin/audits?study=pilot")
            .await
            .body
            .contains("named-coco")
    );
    site.install.run("audits delete web --confirm web");
    assert_eq!(reviewer.get(photo).await.status, 404);
}

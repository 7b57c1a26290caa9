//! Captions with their verdicts, and only the verified ones.

use serde_json::Value;
use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;

use crate::support::{Site, assert_has, column, rows};

async fn labelled_site() -> Site {
    let site = Site::small().await;
    let captions = [
        "a plain dog",
        "two cats",
        "two hens not wet",
        "two rams",
        "two owls",
    ];
    site.import_table(
        "captions",
        "condition,image,caption",
        captions.map(|text| format!("named-coco,scene-001.png,{text}")),
    );
    let label = |caption: &str, kind: &str| match (caption, kind) {
        ("two hens not wet", "negation") => "false",
        ("two rams", _) => "unsure",
        ("two owls", _) => "",
        _ => "true",
    };
    let hits = site.export(Table::Hits, false).await;
    site.import_table(
        "labels",
        "caption_id,type,label",
        hits.iter().map(|hit| {
            format!(
                "{},{},{}",
                hit["caption_id"],
                hit["type"],
                label(&hit["caption"], &hit["type"])
            )
        }),
    );
    site
}

#[tokio::test(flavor = "multi_thread")]
async fn each_caption_gets_the_verdict_of_each_type() {
    let site = labelled_site().await;
    let captions = rows(
        site.install
            .run("export captions pilot --with-labels")
            .0
            .as_bytes(),
    );
    assert_eq!(
        column(&captions, "counting_label"),
        ["", "true", "true", "unsure", "unlabelled"]
    );
    assert_eq!(
        column(&captions, "negation_label"),
        ["", "", "false", "", ""]
    );
    assert_has(
        &site.install.fail("export hits pilot --with-labels"),
        "only captions",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn verified_captions_have_no_hit_that_is_false_unsure_or_unlabelled() {
    let site = labelled_site().await;
    let (csv, said) = site.install.run("export captions pilot --verified");
    assert_eq!(
        column(&rows(csv.as_bytes()), "caption"),
        ["a plain dog", "two cats"]
    );
    site.install
        .run("export captions pilot --verified --format imagefolder --output set");
    let card = std::fs::read_to_string(site.install.path("set/README.md")).unwrap();
    for words in [
        "Kept 1 caption unchecked",
        "Kept 1 caption with 1 keyword hit, judged true",
        "Left out 3 captions: 1 with a false hit",
    ] {
        assert_has(&said, words);
        assert_has(&card, words);
    }
    assert_has(&card, "No caption was checked as a whole");
    let json = |format: &str| {
        serde_json::from_str::<Value>(
            &site
                .install
                .run(&format!(
                    "export captions pilot --verified --format {format}"
                ))
                .0,
        )
        .unwrap()
    };
    assert_eq!(json("llava").as_array().unwrap().len(), 2);
    assert_eq!(json("coco")["annotations"].as_array().unwrap().len(), 2);

    let download = site
        .staff(Role::Researcher)
        .await
        .get("/admin/studies/pilot/export/captions?verified=true")
        .await;
    assert_eq!(download.header("tacit-left-out"), "3");
    assert_has(download.header("content-disposition"), "verified-2-of-5");
}

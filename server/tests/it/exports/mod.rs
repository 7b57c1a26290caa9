//! Captions in the layouts that other tools read.

mod json;

use std::fs::{File, read_to_string};

use serde_json::{Value, json};
use zip::ZipArchive;

use crate::support::{EIGHT_WORDS, Site};

/// Starts a site where a worker has captioned both photos in one condition, and the other condition
/// has an imported caption.
async fn site() -> Site {
    let site = Site::with_study(2, &["coco"], "").await;
    site.worker(1).await.finish().await;
    site.install.write(
        "c.csv",
        "condition,image,caption\nmodel,scene-002.png,\"=\"\"é\"\"\nnext\"",
    );
    site.install
        .run("captions import pilot c.csv --add-conditions");
    site
}

#[tokio::test(flavor = "multi_thread")]
async fn each_json_layout_holds_the_captions_of_the_chosen_condition() {
    let site = site().await;
    let export = |arguments: &str| {
        serde_json::from_str::<Value>(&site.install.run(&format!("export {arguments}")).0).unwrap()
    };
    let text = "=\"é\"\nnext";

    let line = export("captions pilot --format jsonl --condition model");
    assert_eq!(
        [&line["caption"], &line["words"], &line["worker"]],
        [&json!(text), &json!(2), &Value::Null]
    );
    assert_eq!(export("workers pilot --format jsonl")["base"], 2.5);

    let llava = export("captions pilot --format llava --condition model");
    assert_eq!(
        llava[0]["conversations"][1],
        json!({ "from": "gpt", "value": text })
    );
    assert_eq!(
        (&llava[0]["image"], &llava[1]),
        (&json!("scene-002.png"), &Value::Null)
    );

    let coco = export("captions pilot --format coco");
    let images = coco["images"].as_array().unwrap();
    let annotations = coco["annotations"].as_array().unwrap();
    assert_eq!((images.len(), annotations.len()), (2, 3));
    let image = images
        .iter()
        .find(|image| image["id"] == annotations[2]["image_id"])
        .unwrap();
    assert_eq!(
        [&image["file_name"], &annotations[2]["caption"]],
        ["scene-002.png", text]
    );

    assert!(
        site.install
            .fail("export hits pilot --format coco")
            .contains("only captions")
    );
    assert!(
        site.install
            .fail("export captions pilot --condition modle")
            .contains("“model”?")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_image_folder_has_the_photos_a_row_for_each_caption_and_a_card() {
    let site = site().await;
    site.install
        .run("export captions pilot --format imagefolder --output set");
    let rows = read_to_string(site.install.path("set/train/metadata.jsonl")).unwrap();
    let rows: Vec<Value> = rows
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!((rows.len(), &rows[0]["caption"]), (3, &json!(EIGHT_WORDS)));
    assert!(rows.iter().all(|row| {
        site.install
            .path("set/train")
            .join(row["file_name"].as_str().unwrap())
            .is_file()
    }));

    let card = read_to_string(site.install.path("set/README.md")).unwrap();
    for words in [
        "3 captions of 2 photos",
        "adapted from COCO",
        "$15.00 an hour",
        "1 caption imported",
        "Not recorded: 2",
    ] {
        assert!(card.contains(words), "{card}");
    }
    assert!(
        site.install
            .fail("export captions pilot --format imagefolder --output set")
            .contains("not empty")
    );

    site.install
        .run("export captions pilot --format imagefolder --output set.zip");
    let mut zip = ZipArchive::new(File::open(site.install.path("set.zip")).unwrap()).unwrap();
    assert_eq!(zip.len(), 4);
    assert_eq!(
        std::io::read_to_string(zip.by_name("README.md").unwrap()).unwrap(),
        card
    );
}

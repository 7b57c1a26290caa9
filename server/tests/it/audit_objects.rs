//! Counting which of their photos' objects a corpus's captions name and count.

use itertools::Itertools;
use serde_json::{Value, json};
use tacit_domain::accounts::Role::Researcher;

use crate::audit::{audit, gzip};
use crate::support::{Install, Site, assert_has};

/// Each has its photo's id. The fourth photo has no objects, and the ninth is not among the instances.
const CAPTIONS: [(u64, &str); 8] = [
    (1, "Two small dogs on a beach"),
    (1, "Three puppies and a purse"),
    (2, "A hot dog at a bus stop"),
    (2, "A dog waits for the BUSES"),
    (3, "Two men and three women"),
    (3, " "),
    (4, "A dog"),
    (9, "A dog"),
];

fn file_name(id: u64) -> String {
    format!("{id:012}.jpg")
}

/// Its keys are in the alphabet's order, so the annotations come before what they refer to.
fn instances() -> Value {
    let image = |id| json!({ "id": id, "file_name": file_name(id), "width": 100, "height": 100 });
    let category = |(id, name)| json!({ "id": id, "name": name });
    let object = |(image, category, side, crowd)| json!({ "image_id": image, "category_id": category, "bbox": [0, 0, side, side], "iscrowd": crowd, "segmentation": [[1.5, 2]] });
    let objects = [
        (1, 1, 5, 0),
        (1, 1, 50, 0),
        (1, 2, 5, 0),
        (2, 1, 10, 0),
        (2, 3, 40, 0),
        (3, 4, 90, 1),
    ];
    json!({
        "images": (1..=4).map(image).collect_vec(),
        "categories": (1..).zip(["dog", "handbag", "bus", "person", "hot dog"]).map(category).collect_vec(),
        "annotations": objects.map(object),
    })
}

fn table(captions: &[(u64, &str)]) -> String {
    let row = |(id, text): &(u64, &str)| format!("val2014/COCO_val2014_{},{text}", file_name(*id));
    format!("image,caption\n{}\n", captions.iter().map(row).join("\n"))
}

pub fn write_files(install: &Install) {
    install.write("instances.json", instances().to_string());
    install.write("captions.csv", table(&CAPTIONS));
}

fn objects(install: &Install, corpus: &str) -> Value {
    audit(install, &format!("{corpus} --objects instances.json")).0["objects"].clone()
}

fn named(figures: &Value) -> Value {
    json!([figures["named"], figures["present"]])
}

#[tokio::test(flavor = "multi_thread")]
async fn objects_are_counted_by_size_category_and_number() {
    let site = Site::start().await;
    write_files(&site.install);
    let found = objects(&site.install, "captions.csv");
    let by_size = ["all", "small", "medium", "large"].map(|size| named(&found[size]));
    assert_eq!(json!(by_size), json!([[6, 9], [1, 2], [1, 2], [4, 5]]));
    let by_category = ["dog", "handbag", "bus"].map(|name| named(&found["categories"][name]));
    assert_eq!(json!(by_category), json!([[3, 4], [1, 2], [1, 2]]));
    assert_eq!(
        [&found["captions"], &found["captions_without_photo"]],
        [6, 1]
    );
    assert_eq!(
        json!([
            found["counting"]["two_or_more"],
            found["counting"]["crowds"]
        ]),
        json!([
            { "in_photos": 1, "present": 2, "counted": 2, "agreeing": 1 },
            { "in_photos": 1, "present": 1, "counted": 1, "agreeing": 0 },
        ])
    );

    site.install
        .write("names.txt", "\u{feff}Dog; hot dog\r\n\r\nbus\r\n");
    let (figures, told) = audit(
        &site.install,
        "captions.csv --objects instances.json --names names.txt",
    );
    assert_eq!(named(&figures["objects"]["all"]), json!([5, 9]));
    assert_has(&told, "No line of names begins with 3 of the categories");
    assert_has(&told, "lacks the photos of 1 caption");
}

#[tokio::test(flavor = "multi_thread")]
async fn every_layout_and_any_split_into_shards_give_the_same_figures() {
    let site = Site::start().await;
    let install = &site.install;
    write_files(install);
    let expected = objects(install, "captions.csv");

    // A document's own ids mean nothing in another file, so its images' names must decide.
    let image = |id: u64| json!({ "id": 10 - id, "file_name": file_name(id) });
    let caption = |(id, text)| json!({ "image_id": 10 - id, "caption": text });
    let images = [1, 2, 3, 4, 9].map(image);
    let document = json!({ "images": images, "annotations": CAPTIONS.map(caption) });
    install.write("coco.json", document.to_string());
    let results = CAPTIONS.map(|(id, text)| json!({ "image_id": id, "caption": text }));
    install.write("results.jsonl", results.iter().join("\n"));
    let respelt = (instances().to_string())
        .replace(r#""iscrowd":1"#, r#""iscrowd":1.0"#)
        .replace(r#""image_id":2"#, r#""image_id":"2""#);
    install.write("instances.json", gzip(respelt.as_bytes()));
    for corpus in ["coco.json", "results.jsonl", "captions.csv -j 1"] {
        assert_eq!(objects(install, corpus), expected, "{corpus}");
    }

    for (number, part) in CAPTIONS.chunks(4).enumerate() {
        install.write(&format!("{number}.csv"), table(part));
        objects(
            install,
            &format!("{number}.csv --shard shards/{number}.json"),
        );
    }
    assert_eq!(audit(install, "--merge shards").0["objects"], expected);
    install.run("audit captions.csv --shard shards/plain.json");
    assert_has(
        &install.fail("audit --merge shards"),
        "only some of these shards",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn files_that_do_not_fit_are_refused_with_the_cause() {
    let site = Site::start().await;
    let install = &site.install;
    write_files(install);
    install.write("plain.txt", "A dog\nTwo dogs\n");
    assert_has(
        &install.fail("audit plain.txt --objects instances.json"),
        "no caption is of a photo in the file",
    );

    for (pointer, value, cause) in [
        (
            "/annotations/0",
            json!({ "image_id": 1, "caption": "A dog" }),
            "missing field `category_id`",
        ),
        (
            "/annotations/0/image_id",
            json!(77),
            "the image 77, which it does not list",
        ),
        (
            "/annotations/0/category_id",
            json!(77),
            "the category 77, which it does not list",
        ),
        ("/annotations", json!([]), "it has no “annotations”"),
        ("/images/0/width", json!(0), "it has no size"),
        ("/images/1/id", json!(1), "its id stands twice"),
    ] {
        let mut changed = instances();
        *changed.pointer_mut(pointer).unwrap() = value;
        install.write("bad.json", changed.to_string());
        assert_has(
            &install.fail("audit captions.csv --objects bad.json"),
            cause,
        );
    }
    let whole = instances().to_string();
    install.write("bad.json", &whole[..whole.len() - 2]);
    assert_has(
        &install.fail("audit captions.csv --objects bad.json"),
        "cannot read bad.json",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_saved_audit_shows_its_objects_from_the_most_named_on() {
    let site = Site::start().await;
    write_files(&site.install);
    site.install
        .run("audit captions.csv --objects instances.json --save coco");
    let staff = site.staff(Researcher).await;
    let page = staff.get("/admin/audits/coco").await;
    page.assert_says(200, "Left out: 1 caption whose photos are not in the file");
    let chart = staff.get("/admin/audits/coco/objects.svg").await.text();
    let places = ["person", "dog", "handbag"].map(|category| chart.find(category).unwrap());
    assert!(places.is_sorted(), "{chart}");
}

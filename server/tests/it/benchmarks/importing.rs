//! Importing, exporting and removing benchmarks.

use serde_json::{Value, json};
use tacit_domain::accounts::Role::Researcher;
use tacit_imaging::scenes;

use super::{PLACES, add_model, counts, import_places, item, printed_json, write_places};
use crate::support::{Install, Site, assert_has};

#[tokio::test(flavor = "multi_thread")]
async fn an_image_at_a_wrong_path_is_found_by_its_name_and_that_is_said() {
    let install = Install::new().await;
    write_places(&install, 2, 2);
    let items = json!([
        item("./photos/0.png", 0),
        item("fotos/1.png", 1),
        item("fotos/1.png", 2)
    ]);
    install.write("set/temporal.json", format!("\u{feff}{items:#}"));
    let (_, said) = install.run("benchmarks import mine set/temporal.json");
    assert_has(&said, "3 items on 2 images");
    assert_has(&said, "wrong path for 1 image.");
    assert_has(&said, "fotos/1.png was found as photos/1.png");
    assert_eq!(
        printed_json(&install, "table")["benchmarks"]["mine"]["type"],
        "temporal"
    );
    assert_has(
        &install.fail("benchmarks import mine set/places.json"),
        "already a benchmark named",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn every_fault_is_named_and_nothing_is_imported() {
    let install = Install::new().await;
    write_places(&install, 2, 2);
    install.write("set/other/1.png", scenes::draw(9));
    install.write("set/text.png", "no image");
    let good = item("photos/0.png", 0);
    for (bad, problem) in [
        (
            item("photos/1.png", 4),
            "item 1 (photos/1.png): gold_index “4” is not a whole number from 0 to 3",
        ),
        (
            json!({ "filename": "photos/1.png", "caption_options": PLACES }),
            "it has no gold_index",
        ),
        (
            json!({ "filename": "photos/1.png", "caption_options": ["one"], "gold_index": 0 }),
            "needs 2 to 25 options",
        ),
        (
            item("photos/7.png", 0),
            "item 1 (photos/7.png): there is no such image",
        ),
        (item("third/1.png", 0), "several others have its name"),
        (item("other/0.png", 0), "only one file for both"),
        (item("text.png", 0), "item 1 (text.png): "),
    ] {
        install.write("set/bad.json", json!([good, bad]).to_string());
        let said = install.fail("benchmarks import bad set/bad.json");
        assert_has(&said, problem);
        assert_has(&said, "nothing was imported");
    }
    assert_eq!(printed_json(&install, "table")["benchmarks"], json!({}));
    assert_eq!(stored_photos(&install), 0);
}

fn stored_photos(install: &Install) -> usize {
    let entries = walkdir::WalkDir::new(install.path("data/photos"))
        .into_iter()
        .flatten();
    entries.filter(|entry| entry.file_type().is_file()).count()
}

#[tokio::test(flavor = "multi_thread")]
async fn an_export_imports_again_with_the_same_items_and_shared_images() {
    let install = Install::new().await;
    write_places(&install, 5, 2);
    install.run("benchmarks import places set/places.json");
    install.run("benchmarks export places --output out");
    let written: Value =
        serde_json::from_slice(&std::fs::read(install.path("out/benchmark.json")).unwrap())
            .unwrap();
    assert_eq!(
        written[3],
        json!({ "filename": "images/1.jpg", "caption_options": PLACES, "gold_index": 3, "original_filename": "photos/1.png" })
    );
    assert!(install.path("out/score_open_clip.py").is_file());
    let (_, said) = install.run("benchmarks import again out/benchmark.json");
    assert_eq!(
        said,
        "Imported the benchmark “again”: 5 items on 2 images.\n"
    );
    assert_has(
        &install.fail("benchmarks export places --output out"),
        "not empty",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_holds_the_benchmark_and_removal_frees_only_its_own_photos() {
    let install = Install::new().await;
    import_places(&install, 3);
    add_model(&install, "m --compute 5e9", 3, |item| item > 0);
    install.run("backup all.zip");
    let restored = Install::new().await;
    std::fs::copy(install.path("all.zip"), restored.path("all.zip")).unwrap();
    restored.run("restore all.zip");
    assert_eq!(
        printed_json(&restored, "table"),
        printed_json(&install, "table")
    );
    assert_eq!(counts(&restored, "m"), [3, 2, 0]);
    restored.run("benchmarks export places --output out");

    install.run("images import one set/photos/0.png");
    assert_has(
        &install.fail("benchmarks remove places --confirm no"),
        "type “places”",
    );
    assert_eq!(stored_photos(&install), 3);
    install.run("benchmarks remove places --confirm places");
    assert_eq!(stored_photos(&install), 1);
    assert_eq!(printed_json(&install, "table")["models"], json!([]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_benchmark_and_its_answers_can_be_uploaded() {
    let site = Site::start().await;
    let staff = site.staff(Researcher).await;
    let items = json!([item("photos/a.png", 0), item("photos/b.png", 1)]).to_string();
    let [first, second] = [1, 2].map(scenes::draw);
    let files = [
        ("items", "spatial.json", items.as_bytes()),
        ("folder", "mine/photos/a.png", &first),
        ("folder", "mine/photos/b.png", &second),
    ];
    let upload = async |files| {
        staff
            .follow(
                staff
                    .upload("/admin/benchmarks", &[("name", "Places")], files)
                    .await,
            )
            .await
    };
    upload(&files[..2])
        .await
        .assert_says(422, "item 1 (photos/b.png): there is no such image");
    upload(&files).await.assert_says(200, "2 items on 2 images");

    let fields = [("label", "<b>M</b>"), ("compute", "1,5e9")];
    let file = [(
        "answers",
        "a.csv",
        &b"item;reply\n0;(A)\n1;<i>dunno</i>\n"[..],
    )];
    let page = staff
        .follow(
            staff
                .upload("/admin/benchmarks/places/answers", &fields, &file)
                .await,
        )
        .await;
    page.assert_says(200, "Imported 2 answers of “<b>M</b>”");
    let address = &page.attributes("nav[aria-label=Models] a", "href")[0];
    let model = staff.get(&format!("{address}?list=unreadable")).await;
    assert_eq!(model.texts(".raw-reply"), ["<i>dunno</i>"]);
    assert_eq!(model.attributes("[name=compute]", "value"), ["1.5e9"]);
    assert_eq!(
        staff
            .get("/admin/benchmarks/places/files/items.zip")
            .await
            .status,
        200
    );
}

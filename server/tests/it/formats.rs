//! Files that go to other programs, or come from another install.

use serde_json::Value;
use tacit_domain::accounts::Role;
use tacit_imaging::scenes::draw;

use crate::support::{Site, column, rows, study_file};

/// A grey bitmap that is 2,000 pixels wide and 4 high.
fn wide_bitmap() -> Vec<u8> {
    let header: [u32; 13] = [
        24_054,
        0,
        54,
        40,
        2_000,
        4,
        1 | 24 << 16,
        0,
        24_000,
        0,
        0,
        0,
        0,
    ];
    [
        b"BM".to_vec(),
        header.map(u32::to_le_bytes).concat(),
        vec![128; 24_000],
    ]
    .concat()
}

async fn with_photo(name: &str, file: Vec<u8>, row: &str) -> Site {
    let site = Site::start().await;
    site.install.write(&format!("photos/{name}"), file);
    site.install.run("images import set photos");
    site.open(&study_file("pilot", &["coco", "ours"], "").replace("Describe photos", "Café"))
        .await;
    site.import_table(
        "captions",
        "condition,image,caption",
        [format!("named-coco,{row}"), format!("named-ours,{row}")],
    );
    site
}

#[tokio::test(flavor = "multi_thread")]
async fn a_photo_of_coco_2014_is_found_by_its_id() {
    let site = with_photo("COCO_val2014_000000000042.jpg", draw(1), "42,a dog").await;
    assert!(
        site.install
            .run("export captions pilot")
            .0
            .contains("COCO_val2014_000000000042.jpg")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_coco_export_gives_the_size_of_the_file_that_it_names() {
    let site = with_photo("wide.bmp", wide_bitmap(), "wide.bmp,a wall").await;
    let image = || {
        let mut coco: Value =
            serde_json::from_str(&site.install.run("export captions pilot --format coco").0)
                .unwrap();
        coco["images"][0].take()
    };
    assert_eq!([&image()["width"], &image()["height"]], [2_000, 4]);

    site.install
        .execute("UPDATE images SET original_width = NULL, original_height = NULL")
        .await;
    assert_eq!(image()["size_may_be_scaled"], true);
    site.install.run("images import set photos");
    assert_eq!(image()["width"], 2_000);
}

#[tokio::test(flavor = "multi_thread")]
async fn exports_for_training_are_ascii_and_name_the_loader_that_they_need() {
    let site = with_photo("1.png", draw(1), "1.png,é 🐈").await;
    for format in ["coco", "llava"] {
        let json = site
            .install
            .run(&format!("export captions pilot --format {format}"))
            .0;
        assert!(json.is_ascii(), "{json}");
        assert!(
            serde_json::from_str::<Value>(&json)
                .unwrap()
                .to_string()
                .contains("é 🐈")
        );
    }
    assert!(
        site.install
            .run("export captions pilot --format imagefolder --output out")
            .1
            .contains("datasets 3.4")
    );
    assert!(
        std::fs::read_to_string(site.install.path("out/README.md"))
            .unwrap()
            .contains("datasets 3.4")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn downloaded_tables_have_their_own_names_and_all_that_the_page_shows() {
    let site = with_photo("1.png", draw(1), "1.png,a dog").await;
    let staff = site.staff(Role::Researcher).await;
    let workers = staff.get("/admin/studies/pilot/results/workers.csv").await;
    assert!(
        workers
            .header("content-disposition")
            .contains("pilot-workers-by-condition.csv")
    );

    let comparisons = site
        .install
        .run("results pilot --table comparisons --format csv")
        .0;
    assert!(comparisons.lines().next().unwrap().ends_with(
        "p_holm,baseline,unit,shared_photos,p_adjusted,at_least,ci95_low,ci95_high,role"
    ));
    assert_eq!(
        column(&rows(comparisons.as_bytes()), "baseline"),
        ["named-coco"; 4]
    );

    let table = rows(
        site.install
            .run("audits table --study pilot --paper --format csv")
            .0
            .as_bytes(),
    );
    let laion = table
        .iter()
        .find(|row| row["corpus"].contains("LAION") && row["type"] == "counting")
        .unwrap();
    assert_eq!(
        [&laion["occurrence_pct"], &laion["true_pct"]],
        ["8.8", "1.7"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_study_file_from_another_install_says_how_to_go_on() {
    let site = Site::small().await;
    let file = study_file("main", &["coco"], "exclude_participants_of = ['theirs']")
        .replace("'set'", "'their-photos'");
    site.install.write("study.toml", &file);
    assert!(
        site.install
            .fail("study apply study.toml")
            .contains("tacit images import their-photos PATH")
    );

    let staff = site.staff(Role::Researcher).await;
    let upload = async |fields: &[(&str, &str)]| {
        staff
            .upload(
                "/admin/new-study/file",
                fields,
                &[("file", "study.toml", file.as_bytes())],
            )
            .await
    };
    upload(&[("image_set", "set")])
        .await
        .assert_says(422, "leave it out");
    assert_eq!(
        upload(&[("image_set", "set"), ("excluded", "-")])
            .await
            .location(),
        "/admin/studies/main"
    );
}

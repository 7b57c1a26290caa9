//! Releases, read back with Parquet's own library and with the tools that their users have.

use std::collections::{BTreeMap, HashMap};
use std::fs::{File, read, read_to_string};
use std::process::Command;

use itertools::Itertools;
use parquet::file::reader::SerializedFileReader;
use parquet::record::Field;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tacit_domain::accounts::Role::Researcher;
use tacit_imaging::scenes::draw;

use crate::checks::{answer, checker, open_check, written};
use crate::support::{CODE, Site, assert_has, ids, study_file};

const RELEASE: &str = "release pilot licensed --licence cc-by-4.0 --output";

/// Starts a site with a checked study of 12 photos, and an imported one of 30 that has those too.
async fn site() -> Site {
    let site = written(12, 3).await;
    open_check(&site, "items_per_worker = 12\nplanted_percent = 0").await;
    let say = |place, _: &_| ["wrong", "An edited caption", "right"][usize::min(place, 2)].into();
    answer(&checker(&site, 11).await, say).await;

    let image = |id: u64| {
        site.install.write(&format!("photos/{id}.png"), draw(id));
        json!({ "id": id, "file_name": format!("{id}.png"), "license": 1 + u8::from(id > 25), "coco_url": format!("http://127.0.0.1:9/{id}.png") })
    };
    let licenses = json!([{ "id": 1, "name": "Attribution License" }, { "id": 2, "name": "Attribution-NoDerivs License" }]);
    site.install.write(
        "coco.json",
        json!({ "images": (1..=30).map(image).collect_vec(), "licenses": licenses }).to_string(),
    );
    site.install
        .run("images import coco photos --annotations coco.json");
    site.install.write("tags.csv", "image,scene\n1.png,beach");
    site.install.run("images tag coco tags.csv");
    site.apply(&study_file("licensed", &["coco"], "language = 'de-CH'").replace("'set'", "'coco'"))
        .await
        .unwrap();
    let row = |(id, author)| {
        format!(
            "named-coco,{id}.png,Bild {id} von {0} mit {CODE},{0}",
            ids(author).participant
        )
    };
    let rows = (1..=30).cartesian_product([21, 22]).map(row).join("\n");
    site.install.write(
        "captions.csv",
        format!("condition,image,caption,worker\n{rows}"),
    );
    site.install.run("captions import licensed captions.csv");
    site
}

/// Returns each row's texts by column, with its split, and with the format of its photo under `image`.
fn rows(site: &Site, folder: &str) -> Vec<BTreeMap<String, String>> {
    let mut rows = Vec::new();
    for shard in site.install.path(folder).join("data").read_dir().unwrap() {
        let path = shard.unwrap().path();
        let split = path
            .file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .split('-')
            .next()
            .unwrap();
        for row in SerializedFileReader::new(File::open(&path).unwrap()).unwrap() {
            let cell = |(name, field): (String, Field)| match field {
                Field::Str(text) => (name, text),
                Field::Group(image) => match &image.into_columns()[0].1 {
                    Field::Bytes(jpeg) => (
                        name,
                        (if jpeg.data().starts_with(b"\xff\xd8") {
                            "JPEG"
                        } else {
                            "other"
                        })
                        .into(),
                    ),
                    other => panic!("{other}"),
                },
                other => (name, other.to_string()),
            };
            let cells = row.unwrap().into_columns().into_iter().map(cell);
            rows.push(cells.chain([("split".into(), split.into())]).collect());
        }
    }
    rows
}

fn splits(rows: &[BTreeMap<String, String>]) -> HashMap<String, String> {
    let pairs = rows
        .iter()
        .map(|row| (row["image_sha256"].clone(), row["split"].clone()))
        .unique()
        .collect_vec();
    assert!(
        pairs.iter().map(|(photo, _)| photo).all_unique(),
        "a photo is in two splits"
    );
    pairs.into_iter().collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_release_has_final_texts_seeded_splits_by_photo_and_no_id() {
    let site = site().await;
    let told = site.install.run(&format!("{RELEASE} out")).1;
    assert_has(&told, "Released 71 captions of 30 photos");
    assert_has(&told, "Given by address and not copied: 5 photos.");
    let all = rows(&site, "out");
    let with = |name: &str, value: &str| all.iter().filter(|row| row[name] == value).count();
    assert_eq!(
        [
            all.len(),
            with("caption", "An edited caption"),
            with("check", "right"),
            with("tag_scene", "beach")
        ],
        [71, 1, 10, 2]
    );
    for row in &all {
        assert_eq!(
            row["image"] == "null",
            row["image_licence"].contains("NoDerivs"),
            "{row:?}"
        );
    }
    let datasheet = read_to_string(site.install.path("out/README.md")).unwrap();
    let published = format!("{all:?}{datasheet}");
    assert!(!published.contains(CODE) && !published.contains(&ids(1).participant[..20]));
    for words in [
        "language: [\"en\",\"de\"]",
        "People checked 12 of 12 captions",
        "$15.00 an hour",
        "> You are invited to check",
        "Nobody checked 60 captions",
        "[To fill in: the authors]",
    ] {
        assert_has(&datasheet, words);
    }

    let metadata: Value =
        serde_json::from_slice(&read(site.install.path("out/croissant.json")).unwrap()).unwrap();
    let checksums = read_to_string(site.install.path("out/SHA256SUMS")).unwrap();
    for (checksum, path) in checksums.lines().map(|line| line.split_once("  ").unwrap()) {
        assert_eq!(
            tacit_domain::images::Digest::from(<[u8; 32]>::from(Sha256::digest(
                read(site.install.path("out").join(path)).unwrap()
            )))
            .to_string(),
            checksum
        );
        assert_eq!(
            metadata.to_string().contains(checksum),
            path.starts_with("data/")
        );
    }

    site.install
        .run("release pilot --licence mit --checked --photos none --output part");
    site.install.run(&format!("{RELEASE} other --seed 1"));
    let whole = splits(&all);
    assert!(
        splits(&rows(&site, "part"))
            .iter()
            .all(|(photo, split)| whole[photo] == *split)
    );
    assert_ne!(splits(&rows(&site, "other")), whole);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_release_that_cannot_be_made_says_why_and_leaves_nothing() {
    let site = written(4, 1).await;
    open_check(&site, "").await;
    for (arguments, cause) in [
        ("pilot pilot", "named twice"),
        ("check", "has no captions"),
        ("pilot --checked", "no caption to release. Of 4 captions"),
        ("pilot --splits 50/20/20", "add up to 100"),
    ] {
        assert_has(
            &site
                .install
                .fail(&format!("release {arguments} --licence mit --output out")),
            cause,
        );
        assert!(!site.install.path("out").exists());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_release_from_a_page_is_a_zip_that_an_erasure_deletes() {
    let site = written(4, 1).await;
    let staff = site.staff(Researcher).await;
    let page = "/admin/studies/pilot/release";
    let form = staff.get(page).await;
    let made = staff
        .follow(staff.submit(page, &form, &[("licence", "cc0-1.0")]).await)
        .await;
    made.assert_says(200, "Released 4 captions of 4 photos");
    staff
        .submit(page, &form, &[("licence", "cc0-1.0")])
        .await
        .assert_says(422, "give another version");
    let address = &made.attributes("a[href$='.zip']", "href")[0];
    let zip = staff
        .request(reqwest::Method::GET, address)
        .send()
        .await
        .unwrap()
        .bytes()
        .await
        .unwrap();
    let mut zip = zip::ZipArchive::new(std::io::Cursor::new(zip)).unwrap();
    assert!(zip.by_name("pilot-1.0.0/croissant.json").unwrap().size() > 0);
    assert_eq!(
        staff.get(&format!("{page}/..%2Ftacit.db")).await.status,
        404
    );

    assert_has(
        &site
            .install
            .run("study erase pilot w0001 --confirm w0001")
            .1,
        "pilot-1.0.0.zip is deleted",
    );
    assert_eq!(staff.get(address).await.status, 404);
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Python with datasets and mlcroissant, in TACIT_TEST_PYTHON"]
async fn hugging_face_and_croissant_read_every_row() {
    let site = site().await;
    site.install.run(&format!("{RELEASE} out"));
    let output = Command::new(std::env::var("TACIT_TEST_PYTHON").unwrap())
        .arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/read_release.py"
        ))
        .arg(site.install.path("out"))
        .env("HF_HUB_OFFLINE", "1")
        .env("HF_HOME", site.install.path("cache"))
        .env("CROISSANT_CACHE", site.install.path("cache"))
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let read: HashMap<String, Vec<[String; 3]>> = serde_json::from_slice(&output.stdout).unwrap();
    let row =
        |row: BTreeMap<String, String>| ["split", "caption", "image"].map(|name| row[name].clone());
    let expected = rows(&site, "out")
        .into_iter()
        .map(row)
        .sorted()
        .collect_vec();
    assert_eq!(read["datasets"], expected);
    assert_eq!(read["mlcroissant"], expected);
}

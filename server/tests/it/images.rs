//! Importing images, as people really keep them.

use std::fs::File;
use std::io::Write;

use serde_json::json;
use tacit::service::exports::Table;
use tacit_imaging::scenes::draw;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{Install, PhotoHost, Site, column, study_file};

/// The set's images in order, as workers are given them one by one.
async fn order(site: &Site, images: usize) -> Vec<String> {
    site.open(&study_file("pilot", &["coco"], "images_per_worker = 1")).await;
    for number in 0..images {
        site.worker(number).await.finish().await;
    }
    column(&site.export(Table::Captions, false).await, "image")
}

fn real_folder() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("trip/Zoë at the café.JPG", draw(1)),
        ("trip/day 1/IMG_1.png", draw(2)),
        ("trip/day 2/IMG_1.png", draw(3)),
        ("b.png", draw(4)),
        ("copy of b.png", draw(4)),
        ("broken.png", draw(5)[..500].to_vec()),
        (".DS_Store", vec![0]),
        ("__MACOSX/trip/._b.png", vec![0]),
    ]
}

#[tokio::test]
async fn a_real_folder_imports_in_name_order_and_its_zip_adds_nothing_more() {
    let site = Site::start().await;
    let mut zip = ZipWriter::new(File::create(site.install.path("photos.zip")).unwrap());
    for (name, content) in real_folder() {
        site.install.write(&format!("photos/{name}"), &content);
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(&content).unwrap();
    }
    zip.finish().unwrap();

    let (_, messages) = site.install.run("images import set photos");
    for words in [
        "Skipped broken.png: it is damaged",
        "Skipped copy of b.png: it is a copy of b.png",
        "4 images added, 0 already there, 2 skipped",
    ] {
        assert!(messages.contains(words), "{messages}");
    }
    assert!(
        site.install
            .run("images import set photos.zip")
            .1
            .contains("0 images added, 4 already there")
    );
    assert_eq!(
        order(&site, 4).await,
        ["Zoë at the café.JPG", "b.png", "trip/day 1/IMG_1.png", "trip/day 2/IMG_1.png"]
    );
}

#[tokio::test]
async fn a_list_gives_the_order_also_when_the_import_is_resumed() {
    let site = Site::start().await;
    site.install.write("names.txt", "c.png\r\na.png\r\nb.png\r\n");
    for (number, name) in (1..).zip(["b", "c", "unlisted"]) {
        site.install.write(&format!("photos/{name}.png"), draw(number));
    }
    let import = "images import set photos --list names.txt";
    assert!(site.install.run(import).1.contains("Skipped a.png: there is no such file"));
    site.install.write("photos/a.png", draw(9));
    assert!(site.install.run(import).1.contains("1 image added, 2 already there"));
    assert_eq!(order(&site, 3).await, ["c.png", "a.png", "b.png"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn annotations_give_downloads_a_licence_filter_and_a_seeded_sample() {
    let (site, host) = (Site::start().await, PhotoHost::start().await);
    let image = |name: String, licence| json!({"file_name": name, "license": licence, "coco_url": format!("{}{name}", host.url)});
    let mut images: Vec<_> =
        (0..20).map(|number| image(format!("{number}.jpg"), number % 2)).collect();
    images.push(image("gone.jpg".into(), 2));
    let licences =
        json!([{"id": 0, "name": "Even"}, {"id": 1, "name": "Odd"}, {"id": 2, "name": "Lost"}]);
    site.install.write("coco.json", json!({"images": images, "licenses": licences}).to_string());

    let import = "images import set --annotations coco.json --download --licence";
    assert!(site.install.fail(&format!("{import} Od")).contains("did you mean “Odd”?"));
    assert!(site.install.fail(&format!("{import} 2")).contains("gone.jpg answered 404"));
    let sample = format!("{import} odd --sample 3 --seed 5");
    assert!(site.install.run(&sample).1.contains("3 images added"));
    assert!(site.install.run(&sample).1.contains("0 images added, 3 already there"));
    for name in order(&site, 3).await {
        assert_eq!(name.trim_end_matches(".jpg").parse::<u8>().unwrap() % 2, 1);
    }
}

#[tokio::test]
async fn a_zip_cannot_write_outside_its_place_and_limits_refuse() {
    let install = Install::new().await;
    let mut zip = ZipWriter::new(File::create(install.path("photos.zip")).unwrap());
    zip.start_file("../escaped.png", SimpleFileOptions::default()).unwrap();
    zip.write_all(&draw(1)).unwrap();
    zip.finish().unwrap();
    assert!(install.run("images import set photos.zip").1.contains("1 image added"));
    assert!(!install.path("escaped.png").exists() && !install.path("../escaped.png").exists());

    File::create(install.path("huge.jpg")).unwrap().set_len(100_000_001).unwrap();
    assert!(
        install.fail("images import other huge.jpg").contains("larger than the limit of 100 MB")
    );
    assert!(!install.run("images list").0.contains("other"), "a failure makes no set");
}

#[tokio::test]
async fn an_import_outlives_the_reader_of_its_messages_and_refuses_an_empty_list() {
    let install = Install::new().await;
    install.write("photos/good.png", draw(1));
    install.write("photos/bad.png", "not an image");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(install.command("images import set photos").stderr(writer).status().unwrap().success());

    install.write("names.txt", "\n");
    assert!(install.fail("images import set photos --list names.txt").contains("names no image"));
}

//! Importing images, as people really keep them.

use std::fs::File;
use std::io::{Cursor, Write};
use std::time::Duration;

use serde_json::json;
use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;
use tacit_imaging::scenes::draw;
use tacit_service::Actor;
use tacit_service::images::{Candidate, Import};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{Browser, Install, Page, PhotoHost, Site, column, study_file};

/// The set's images in order, as workers are given them one by one.
async fn order(site: &Site, images: usize) -> Vec<String> {
    site.open(&study_file("pilot", &["coco"], "images_per_worker = 1"))
        .await;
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

#[tokio::test(flavor = "multi_thread")]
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
        [
            "Zoë at the café.JPG",
            "b.png",
            "trip/day 1/IMG_1.png",
            "trip/day 2/IMG_1.png"
        ]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_list_gives_the_order_also_when_the_import_is_resumed() {
    let site = Site::start().await;
    site.install
        .write("names.txt", "c.png\r\na.png\r\nb.png\r\n");
    for (number, name) in (1..).zip(["b", "c", "unlisted"]) {
        site.install
            .write(&format!("photos/{name}.png"), draw(number));
    }
    let import = "images import set photos --list names.txt";
    assert!(
        site.install
            .run(import)
            .1
            .contains("Skipped a.png: there is no such file")
    );
    site.install.write("photos/a.png", draw(9));
    assert!(
        site.install
            .run(import)
            .1
            .contains("1 image added, 2 already there")
    );
    assert_eq!(order(&site, 3).await, ["c.png", "a.png", "b.png"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn annotations_give_downloads_a_licence_filter_and_a_seeded_sample() {
    let (site, host) = (Site::start().await, PhotoHost::start().await);
    let image = |name: String, licence| json!({"file_name": name, "license": licence, "coco_url": format!("{}{name}", host.url)});
    let mut images: Vec<_> = (0..20)
        .map(|number| image(format!("{number}.jpg"), number % 2))
        .collect();
    images.push(image("gone.jpg".into(), 2));
    let licences =
        json!([{"id": 0, "name": "Even"}, {"id": 1, "name": "Odd"}, {"id": 2, "name": "Lost"}]);
    site.install.write(
        "coco.json",
        json!({"images": images, "licenses": licences}).to_string(),
    );

    let import = "images import set --annotations coco.json --download --licence";
    assert!(
        site.install
            .fail(&format!("{import} Od"))
            .contains("did you mean “Odd”?")
    );
    assert!(
        site.install
            .fail(&format!("{import} 2"))
            .contains("gone.jpg answered 404")
    );
    let sample = format!("{import} odd --sample 3 --seed 5");
    assert!(site.install.run(&sample).1.contains("3 images added"));
    assert!(
        site.install
            .run(&sample)
            .1
            .contains("0 images added, 3 already there")
    );
    for name in order(&site, 3).await {
        assert_eq!(name.trim_end_matches(".jpg").parse::<u8>().unwrap() % 2, 1);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_zip_cannot_write_outside_its_place_and_limits_refuse() {
    let install = Install::new().await;
    let mut zip = ZipWriter::new(File::create(install.path("photos.zip")).unwrap());
    zip.start_file("../escaped.png", SimpleFileOptions::default())
        .unwrap();
    zip.write_all(&draw(1)).unwrap();
    zip.finish().unwrap();
    assert!(
        install
            .run("images import set photos.zip")
            .1
            .contains("1 image added")
    );
    assert!(!install.path("escaped.png").exists() && !install.path("../escaped.png").exists());

    File::create(install.path("huge.jpg"))
        .unwrap()
        .set_len(100_000_001)
        .unwrap();
    assert!(
        install
            .fail("images import other huge.jpg")
            .contains("larger than the limit of 100 MB")
    );
    assert!(
        !install.run("images list").0.contains("other"),
        "a failure makes no set"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_import_outlives_the_reader_of_its_messages_and_refuses_an_empty_list() {
    let install = Install::new().await;
    install.write("photos/good.png", draw(1));
    install.write("photos/bad.png", "not an image");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(
        install
            .command("images import set photos")
            .stderr(writer)
            .status()
            .unwrap()
            .success()
    );

    install.write("names.txt", "\n");
    assert!(
        install
            .fail("images import set photos --list names.txt")
            .contains("names no image")
    );
}

/// The set's page, once its import has ended.
async fn imported(staff: &Browser, upload: Page) -> Page {
    loop {
        let page = staff.get(upload.location()).await;
        if page.texts("[data-refresh]").is_empty() {
            return page;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_uploaded_folder_or_zip_imports_as_it_does_by_command() {
    let site = Site::start().await;
    let staff = site.staff(Role::Researcher).await;
    let folder = real_folder();
    let files: Vec<_> = folder
        .iter()
        .map(|(name, content)| ("folder", *name, &content[..]))
        .collect();
    let page = imported(
        &staff,
        staff
            .upload("/admin/images", &[("set", "My Set")], &files)
            .await,
    )
    .await;
    page.assert_says(200, "4 images added, 0 already there, 2 skipped");
    page.assert_says(200, "broken.png: it is damaged");
    page.assert_says(200, "Zoë at the café.JPG");
    let thumbnail = staff.get(&page.attributes("img", "src")[0]).await;
    assert_eq!(thumbnail.header("content-type"), "image/jpeg");

    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("../../escaped.png", SimpleFileOptions::default())
        .unwrap();
    zip.write_all(&draw(9)).unwrap();
    let zip = zip.finish().unwrap().into_inner();
    let files = [
        ("files", "b.png", &draw(4)[..]),
        ("files", "more.zip", &zip),
    ];
    let page = imported(
        &staff,
        staff
            .upload("/admin/images", &[("set", "my-set")], &files)
            .await,
    )
    .await;
    page.assert_says(200, "1 image added, 1 already there");
    assert!(page.texts("li span").contains(&"escaped.png".into()));
    assert!(
        !site.install.path("escaped.png").exists() && !site.install.path("../escaped.png").exists()
    );

    let files = [
        ("files", "a.zip", &zip[..]),
        ("files", "b.zip", &zip),
        ("folder", "f/cut.zip", &zip[..99]),
    ];
    let page = imported(
        &staff,
        staff
            .upload("/admin/images", &[("set", "two")], &files)
            .await,
    )
    .await;
    page.assert_says(
        200,
        "b.zip/escaped.png: it is a copy of a.zip/escaped.png\ncut.zip: it is not a JPEG",
    );

    let refused = staff
        .upload(
            "/admin/images",
            &[("set", "x")],
            &[("files", "cut.zip", &zip[..99])],
        )
        .await;
    refused.assert_says(422, "Cannot read cut.zip");
    let none = staff
        .upload(
            "/admin/images",
            &[("set", "x")],
            &[("files", "a.txt", b"text")],
        )
        .await;
    imported(&staff, none)
        .await
        .assert_says(200, "There is no JPEG, PNG, WebP, GIF, TIFF or BMP image");
}

#[tokio::test(flavor = "multi_thread")]
async fn deleting_a_set_keeps_the_photos_that_another_holds() {
    let site = Site::small().await;
    site.install.write("more/shared.png", draw(1));
    site.install.write("more/single.png", draw(9));
    site.install.run("images import more more");
    let staff = site.staff(Role::Researcher).await;
    let photos = staff
        .get("/admin/images/more")
        .await
        .attributes("li img", "src");
    let delete = async |set| {
        staff
            .post(&format!("/admin/images/{set}/delete"), &[("confirm", set)])
            .await
    };

    delete("set")
        .await
        .assert_says(422, "The study “pilot” uses this set");
    assert_eq!(delete("more").await.status, 303);
    assert_eq!(
        [
            staff.get(&photos[0]).await.status,
            staff.get(&photos[1]).await.status
        ],
        [200, 404]
    );
    assert_eq!(staff.get("/admin/images/more").await.status, 404);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_import_that_falls_silent_is_shown_as_stopped() {
    let site = Site::start().await;
    Import::begin(
        &site.core,
        &Actor::command_line(),
        &"set".parse().unwrap(),
        vec![Candidate::scene(1)],
    )
    .await
    .unwrap();
    let staff = site.staff(Role::Researcher).await;
    staff
        .get("/admin/images/set")
        .await
        .assert_says(200, "0 of 1");
    site.apply(&study_file("pilot", &["coco"], ""))
        .await
        .unwrap();
    staff
        .post("/admin/studies/pilot/state", &[("state", "open")])
        .await
        .assert_says(422, "still being imported");
    site.wait(60);
    staff
        .get("/admin/images/set")
        .await
        .assert_says(200, "again to resume");
}

//! Working on an image set: tags, search, removing photos, and photos in instructions.

use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;
use tacit_imaging::scenes::draw;

use crate::support::{Browser, Page, Site, assert_has, column, pilot_file, rows};

const SET: &str = "/admin/images/set";

async fn act(staff: &Browser, set: &str, fields: &[(&str, &str)]) -> Page {
    staff
        .follow(
            staff
                .post(&format!("/admin/images/{set}/photos"), fields)
                .await,
        )
        .await
}

#[tokio::test(flavor = "multi_thread")]
async fn tags_from_a_table_reach_every_export_and_the_report() {
    let site = Site::small().await;
    site.finish_after(10, [1]).await;
    let install = &site.install;
    for (table, complaint) in [
        (
            "scene-001.png,a\nmissing.png,b",
            "line 3: “missing.png” is not an image",
        ),
        (
            "scene-001.png,a\nscene-001.png,b",
            "line 3: line 2 gives this image another “scene”",
        ),
    ] {
        install.write("tags.csv", format!("image,scene\n{table}"));
        assert_has(&install.fail("images tag set tags.csv"), complaint);
    }
    assert!(!site.export(Table::Captions, false).await[0].contains_key("tag_scene"));

    let article = "An article. ".repeat(500) + "The end.";
    install.write(
        "tags.csv",
        format!("Image;Scene;Article\nscene-001.png;=park;\nscene-002.png;;{article}"),
    );
    for _ in 0..2 {
        assert_has(
            &install.run("images tag set tags.csv").1,
            "Tagged 2 images of the set “set” with “article” and “scene”.",
        );
    }
    let mut exported = site.export(Table::Captions, false).await;
    exported.sort_by_key(|row| row["image"].clone());
    assert_eq!(column(&exported, "tag_scene"), ["=park", ""]);
    assert_eq!(column(&exported, "tag_article"), ["", &article]);
    assert_has(&install.run("export captions pilot").0, ",'=park");
    let coco: serde_json::Value =
        serde_json::from_str(&install.run("export captions pilot --format coco").0).unwrap();
    assert_eq!(coco["images"][0]["tag_scene"], "=park");
    install.run("export captions pilot --format imagefolder --output folder");
    assert_has(
        &std::fs::read_to_string(install.path("folder/train/metadata.jsonl")).unwrap(),
        r#""tag_scene":"=park""#,
    );

    install.run("report pilot --output report");
    let photos = rows(&std::fs::read(install.path("report/data/photos.csv")).unwrap());
    assert_eq!(column(&photos, "tag_article"), ["", &article]);
    install.run("study load report --slug again");
    assert_has(
        &install.run("images tag set --remove Scene").1,
        "Took the tag “scene” off 1 image",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn photos_are_tagged_by_folder_or_by_ticking_and_found_by_name_or_tag() {
    let site = Site::start().await;
    for (number, path) in (1..).zip([
        "all/indoors/Café.png",
        "all/indoors/hall.png",
        "all/outdoors/park.png",
    ]) {
        site.install.write(&format!("photos/{path}"), draw(number));
    }
    site.install.run("images import set photos");
    let staff = site.staff(Role::Researcher).await;
    let found = async |query: &str| {
        staff
            .get(&format!("{SET}?{query}"))
            .await
            .texts(".thumbnails span")
    };
    act(&staff, "set", &[("action", "tag_by_folder")])
        .await
        .assert_says(200, "Tagged 3 images");
    assert_eq!(
        found("tag=folder%3Dindoors").await,
        ["Café.png", "hall.png"]
    );
    assert_eq!(found("text=CAFE").await, ["Café.png"]);
    assert_eq!(found("text=%25").await, [""; 0]);

    let ids = staff
        .get(SET)
        .await
        .attributes(".thumbnails input", "value");
    let ticked = |action| {
        [
            ("action", action),
            ("tag_name", "Light"),
            ("tag_value", "dim"),
            ("image", &*ids[1]),
            ("image", &*ids[2]),
        ]
    };
    act(&staff, "set", &ticked("tag")[..3])
        .await
        .assert_says(422, "Tick some photos first");
    act(&staff, "set", &ticked("tag"))
        .await
        .assert_says(200, "Tagged 2 images");
    assert_eq!(
        found("tag=light%3Ddim&text=a").await,
        ["hall.png", "park.png"]
    );
    act(&staff, "set", &ticked("untag")[..4])
        .await
        .assert_says(200, "off 1 image");
    assert_eq!(found("tag=light%3Ddim").await, ["park.png"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_photo_can_be_removed_until_a_worker_has_begun_and_its_thumbnail_leads_to_its_captions() {
    let site = Site::with_study(3, &["coco"], "").await;
    let staff = site.staff(Role::Researcher).await;
    let before = staff.get(SET).await;
    let ids = before.attributes(".thumbnails input", "value");
    let remove = async |ids: &[String]| {
        let images = ids.iter().map(|id| ("image", id.as_str()));
        act(
            &staff,
            "set",
            &images.chain([("action", "remove")]).collect::<Vec<_>>(),
        )
        .await
    };
    remove(&ids)
        .await
        .assert_says(422, "the study “pilot” could not do without");
    remove(&ids[..1]).await.assert_says(200, "Removed 1 image.");
    assert_eq!(
        staff
            .get(&before.attributes(".thumbnails img", "src")[0])
            .await
            .status,
        404
    );

    let worker = site.worker(1).await;
    assert_eq!(worker.texts().await.len(), 2);
    remove(&ids[1..2]).await.assert_says(
        422,
        "scene-002.png is in the study “pilot”, which workers have begun",
    );
    worker.finish().await;
    remove(&ids[1..2])
        .await
        .assert_says(422, "has captions in the study “pilot”");
    let photo = staff
        .get(&before.attributes(".thumbnails a", "href")[1])
        .await;
    photo.assert_says(200, crate::support::EIGHT_WORDS);
}

#[tokio::test(flavor = "multi_thread")]
async fn instructions_show_an_example_photo_which_then_cannot_be_taken_away() {
    let site = Site::start().await;
    site.import(2).await;
    site.install.write("example.png", draw(9));
    site.install.run("images import examples example.png");
    let staff = site.staff(Role::Researcher).await;
    let examples = staff.get("/admin/images/examples").await;
    let line = staff
        .get(&examples.attributes(".thumbnails a", "href")[0])
        .await
        .texts(".copy")
        .concat();
    let file = |line: &str| {
        pilot_file(&format!(
            "hourly_rate = 0\nrecruitment = 'panel'\n[[conditions]]\nname = 'a'\ninstructions = 'Like this: {line}'"
        ))
    };
    let unknown = site
        .apply(&file(&format!("![x](/photos/{})", "0".repeat(64))))
        .await;
    assert_has(
        &unknown.unwrap_err().to_string(),
        "a photo that no image set has",
    );
    site.open(&file(&line)).await;

    let shown = site
        .panelist("p1")
        .await
        .page()
        .await
        .attributes(".instructions img", "src");
    let id = &examples.attributes(".thumbnails input", "value")[0];
    act(&staff, "examples", &[("action", "remove"), ("image", id)])
        .await
        .assert_says(422, "as an example");
    let deleted = staff
        .post("/admin/images/examples/delete", &[("confirm", "examples")])
        .await;
    deleted.assert_says(422, "as an example");
    assert_eq!(
        site.stranger().get(&shown[0]).await.header("content-type"),
        "image/jpeg"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_removal_brings_no_new_photos_into_an_open_study_and_a_refusal_keeps_the_ticks() {
    let site = Site::with_study(11, &["coco"], "").await;
    for number in [50, 51] {
        let photo = draw(number);
        site.install.write(&format!("more/{number}.png"), photo);
    }
    site.install.run("images import set more");
    let staff = site.staff(Role::Researcher).await;
    let refused = act(
        &staff,
        "set",
        &[("image", "1"), ("action", "tag"), ("tag_name", "scene")],
    )
    .await;
    assert_eq!(refused.attributes("[name=image][checked]", "value"), ["1"]);
    staff
        .get("/admin/images/set/photos")
        .await
        .assert_says(405, "Studies");
    act(&staff, "set", &[("image", "1"), ("action", "remove")])
        .await
        .assert_says(200, "now has work for 1 worker, and no longer for 2");
    assert_eq!(site.worker(1).await.texts().await.len(), 10);
}

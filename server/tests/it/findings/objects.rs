//! Which of their photos' objects a study's captions leave out.

use itertools::Itertools;
use serde_json::json;
use tacit_domain::accounts::Role::Researcher;

use super::{PHOTOS, STUDY, draft, import, report_and_load};
use crate::support::endpoint::{Answer, Endpoint};
use crate::support::{Site, assert_has};

/// Each of the first photos has two large dogs and a small handbag.
fn instances(photos: usize) -> String {
    let image = |id| json!({ "id": id, "file_name": format!("scene-{id:03}.png"), "width": 640, "height": 480 });
    let boxes = |id| {
        [(1, 320), (1, 200), (2, 32)].map(|(category, side)| json!({ "segmentation": [[1.5, 2]], "image_id": id, "category_id": category, "bbox": [64, 48, side, side] }))
    };
    json!({
        "images": (1..=photos).map(image).collect_vec(),
        "annotations": (1..=photos).flat_map(boxes).collect_vec(),
        "categories": [{ "id": 1, "name": "dog" }, { "id": 2, "name": "handbag" }],
    })
    .to_string()
}

async fn with_objects(photos: usize) -> Site {
    let site = draft("").await;
    site.install.write("instances.json", instances(photos));
    site.install.run("images objects set instances.json");
    import(&site, "named-coco", true, |_| "A dog".into());
    import(&site, "named-ours", true, |photo| {
        format!(
            "{} puppies and a purse",
            if photo % 2 == 0 { "Two" } else { "Three" }
        )
    });
    site
}

#[tokio::test(flavor = "multi_thread")]
async fn a_study_counts_and_compares_what_is_named_and_its_report_does_so_again() {
    let site = with_objects(PHOTOS).await;
    let results = site.results("");
    let [plain, ours] = [0, 1].map(|index| &results["conditions"][index]["objects"]);
    assert_eq!(
        [
            &plain["all"]["present"],
            &plain["all"]["named"],
            &plain["small"]["named"],
            &ours["categories"]["handbag"]["named"]
        ],
        [48, 24, 0, 24]
    );
    assert_eq!(
        ours["counting"]["two_or_more"],
        json!({ "in_photos": 24, "present": 24, "counted": 24, "agreeing": 12 })
    );
    let [small, large] = ["small", "large"].map(|size| &ours["against_baseline"][size]);
    assert!(
        small["difference_pct"] == 100.0 && small["p_adjusted"].as_f64().unwrap() < 0.01,
        "{small}"
    );
    assert_eq!([&large["difference_pct"], &large["p_adjusted"]], [0.0, 1.0]);
    assert_has(
        &site
            .install
            .run("results pilot --table omissions --format csv")
            .0,
        "named-coco,small,24,24,0,",
    );

    assert_has(&report_and_load(&site, ""), "came from an annotation file");
    let loaded: serde_json::Value =
        serde_json::from_str(&site.install.run("results copy --json").0).unwrap();
    assert_eq!(&loaded["conditions"][1]["objects"], ours);

    site.install.write("names.txt", "dog, pup\nhandbag");
    site.install.run("images objects set --names names.txt");
    assert_eq!(
        site.results("")["conditions"][1]["objects"]["all"]["named"],
        0
    );
    let said = site.install.run("study load report --slug again").1;
    assert_has(&said, "Its results are the same");
    assert_has(&said, "has other objects or names than the report");
    site.install.run("images objects set --remove");
    assert_has(
        &site.install.fail("results pilot --table omissions"),
        "tacit images objects set FILE",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bar_opens_its_photos_with_their_boxes() {
    let site = with_objects(2).await;
    let staff = site.staff(Researcher).await;
    let set = "/admin/images/set/objects";
    staff
        .upload(set, &[], &[("objects", "a.json", b"[]")])
        .await
        .assert_says(422, "not a COCO instances file");
    let answer = staff
        .upload(set, &[], &[("objects", "a.json", instances(20).as_bytes())])
        .await;
    staff
        .follow(answer)
        .await
        .assert_says(200, "The file lacks 4 images of the set");

    let page = staff.get(&format!("{STUDY}/objects")).await;
    page.assert_says(
        200,
        "captions name 50.0% in “named-coco” and 100.0% in “named-ours”",
    );
    page.assert_says(200, "Left out: 8 captions");
    page.assert_says(
        200,
        "(5.0 words against 2.0), which name 40.0 objects for each 100 words, against 50.0.",
    );
    let links = page.attributes(".on-wide svg a", "href");
    let [dogs, handbags] = [staff.get(&links[0]).await, staff.get(&links[1]).await];
    handbags.assert_says(200, "“handbag” is in 20 photos");
    assert_eq!(handbags.attributes(".outlined rect", "width"), ["500"; 20]);
    assert!(dogs.attributes(".outlined rect", "width").is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_models_objects_are_kept_apart_and_give_way_to_annotations() {
    let site = with_objects(20).await;
    let endpoint = Endpoint::added(&site.install, "", |_| {
        Answer::text("**People**: none\nDogs, a bench, bus stop, sky")
    })
    .await;
    for _ in 0..2 {
        site.install.run("models objects pilot --model vlm");
    }
    assert_eq!(endpoint.received().len(), 4);
    let plain = &site.results("")["conditions"][0];
    let listed = &plain["objects_by_model"];
    assert_eq!(
        [
            &plain["objects"]["all"]["present"],
            &listed["all"]["present"],
            &listed["all"]["named"]
        ],
        [40, 8, 4]
    );
    assert_eq!(listed["models"], json!(["vlm"]));
    assert_has(
        &site.install.run("results pilot --table omissions").0,
        "all, listed by a model (vlm)",
    );
    assert_has(&report_and_load(&site, ""), "No person checked them");
    site.staff(Researcher)
        .await
        .get(&format!("{STUDY}/models"))
        .await
        .assert_says(200, "Listing objects");

    site.install.write("instances.json", instances(PHOTOS));
    site.install.run("images objects set instances.json");
    assert!(site.results("")["conditions"][0]["objects_by_model"].is_null());
}

#[tokio::test(flavor = "multi_thread")]
async fn an_uploaded_audit_keeps_photos_of_what_is_left_out() {
    let site = draft("").await;
    let staff = site.staff(Researcher).await;
    let corpus = "image,caption\nscene-001.png,A dog\nscene-002.png,A dog and a purse\n";
    let objects = instances(2);
    let files = [
        ("corpus", "c.csv", corpus.as_bytes()),
        ("objects", "i.json", objects.as_bytes()),
    ];
    let audit = staff
        .follow(
            staff
                .upload(
                    "/admin/audits",
                    &[("name", "web"), ("image_set", "set")],
                    &files,
                )
                .await,
        )
        .await;
    let page = staff
        .get(&audit.attributes(".on-wide svg a", "href")[1])
        .await;
    assert_eq!(page.texts(".outlined-photos span[dir]"), ["A dog"]);

    site.install.run("study delete pilot --confirm pilot");
    staff
        .post("/admin/images/set/delete", &[("confirm", "set")])
        .await;
    let photo = &page.attributes(".outlined img", "src")[0];
    assert_eq!(staff.get(photo).await.status, 200);
    site.install.run("audits delete web --confirm web");
    assert_eq!(staff.get(photo).await.status, 404);
}

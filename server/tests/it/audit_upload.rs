//! An audit that starts from the Audits page, and whose sample is labelled in a spreadsheet.

use itertools::Itertools;
use tacit_domain::accounts::Role;

use crate::support::{Site, assert_has, column, rows};

const CORPUS: &[u8] = b"image,caption\nscene-001.png,two dogs\nother.png,=bus 7\nother.png,a dog\n";

#[tokio::test(flavor = "multi_thread")]
async fn an_uploaded_corpus_gives_the_commands_counts() {
    let site = Site::small().await;
    let staff = site.staff(Role::Researcher).await;
    let upload = async |name, file: &[u8]| {
        staff
            .upload(
                "/admin/audits",
                &[("name", name), ("image_set", "set")],
                &[("corpus", "web.csv", file)],
            )
            .await
    };
    let page = staff.follow(upload("web", CORPUS).await).await;
    page.assert_says(200, "Counted 3 captions");
    page.assert_says(200, "2 hits to review, of which 1 with a stored photo");

    site.install.write("web.csv", CORPUS);
    site.install.run("audit web.csv --save typed");
    let table = |name| {
        site.install
            .run(&format!("audits table {name} --format csv"))
            .0
            .replace(name, "")
    };
    assert_eq!(table("web"), table("typed"));
    upload("web", CORPUS).await.assert_says(422, "web");
    upload("photo", &tacit_imaging::scenes::draw(1))
        .await
        .assert_says(422, "it is not text");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_audits_sample_goes_out_and_its_labels_come_back() {
    let site = Site::start().await;
    site.install.write("web.csv", CORPUS);
    site.install.run("audit web.csv --save web");
    let export = |table: &str| {
        rows(
            site.install
                .run(&format!("export {table} --audit web"))
                .0
                .as_bytes(),
        )
    };
    let hits = export("hits");
    assert_eq!(
        column(&hits, "caption").into_iter().sorted().collect_vec(),
        ["'=bus 7", "two dogs"]
    );

    let labels = hits
        .iter()
        .map(|hit| {
            format!(
                "{},{},{}\n",
                hit["caption_id"],
                hit["type"],
                hit["caption"] == "two dogs"
            )
        })
        .join("");
    site.install.write(
        "labels.csv",
        format!("caption_id,type,label\n{labels}999,counting,true\n"),
    );
    let import = "labels import --audit web labels.csv --reviewer generated";
    assert_has(&site.install.fail(import), "line 4");
    assert!(export("labels").is_empty());

    site.install
        .write("labels.csv", format!("caption_id,type,label\n{labels}"));
    site.install.run(import);
    site.install.run(import);
    assert_eq!(export("labels").len(), 2);
    assert!(
        export("hits")
            .iter()
            .all(|hit| hit["label"] == (hit["caption"] == "two dogs").to_string())
    );

    site.install.write(
        "labels.csv",
        format!("caption_id,type,label\n{}", labels.replace("true", "false")),
    );
    site.install.run(import);
    let verdicts = || {
        export("hits")
            .iter()
            .map(|hit| hit["label"].clone())
            .sorted()
            .join(",")
    };
    assert_eq!(verdicts(), "false,false");
    assert_has(
        &site.install.run("labels imports --audit web").0,
        "2  1 label of generated",
    );
    let researcher = site.staff(Role::Researcher).await;
    let removal = [("label_import", "2"), ("confirm", "web")];
    let removed = researcher
        .post("/admin/audits/web/remove-imported", &removal)
        .await;
    researcher
        .follow(removed)
        .await
        .assert_says(200, "Removed 1 label of generated");
    assert_eq!(verdicts(), "false,true");
    site.install
        .run("labels remove --audit web 1 --confirm web");
    assert_eq!(verdicts(), ",");
    assert_has(
        &site
            .install
            .fail("labels remove --audit web 1 --confirm web"),
        "removed already",
    );
}

//! Whose imported labels are, what an import says, and taking one back.

use serde_json::Value;
use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;

use crate::support::{Site, assert_has, column};

const IMPORT: &str = "/admin/studies/pilot/import/labels";

/// Ten hits, whose captions have the ids 1 to 10.
async fn with_hits(settings: &str) -> Site {
    let site = Site::with_study(1, &["coco"], settings).await;
    let rows =
        (1..=10).map(|number| format!("named-coco,scene-001.png,two dogs of kind k{number}"));
    site.import_table("captions", "condition,image,caption", rows);
    site
}

/// Each letter is the label of the next caption.
fn sheet(labels: &str) -> String {
    let rows: Vec<_> = labels
        .chars()
        .zip(1..)
        .map(|(label, id)| format!("{id},counting,{label}\n"))
        .collect();
    format!("caption_id,type,label\n{}", rows.concat())
}

fn import(site: &Site, labels: &str, reviewer: &str) -> String {
    site.install.write("sheet.csv", sheet(labels));
    site.install
        .run(&format!(
            "labels import pilot sheet.csv --reviewer={reviewer}"
        ))
        .1
}

fn agreement(site: &Site) -> Value {
    site.results("")["agreement"]["counting"].take()
}

fn true_hits(site: &Site) -> Value {
    site.results("")["conditions"][0]["types"]["counting"]["true"].take()
}

#[tokio::test(flavor = "multi_thread")]
async fn the_page_asks_whose_labels_they_are() {
    let site = with_hits("").await;
    import(&site, "tttttfffff", "first");
    let staff = site.staff(Role::Researcher).await;
    let file = sheet("ttttftffff");
    let upload = async |reviewer| {
        staff
            .upload(
                IMPORT,
                &[("reviewer", reviewer)],
                &[("labels", "second.csv", file.as_bytes())],
            )
            .await
    };
    upload("").await.assert_says(422, "whose labels these are");
    staff
        .follow(upload("second").await)
        .await
        .assert_says(200, "Imported 10 labels");
    assert_eq!(agreement(&site)["kappa"], 0.6);
}

#[tokio::test(flavor = "multi_thread")]
async fn labels_that_name_nobody_never_enter_agreement() {
    let site = with_hits("double_label_percent = 100").await;
    import(&site, "tttttfffff", "first");
    let said = import(&site, "ttttftffff", "");
    assert_eq!(agreement(&site)["kappa"], Value::Null);
    assert!(
        said.contains("Skipped 8 rows") && said.contains("never enter agreement"),
        "{said}"
    );
    assert!(
        site.install
            .run("results pilot")
            .1
            .contains("10 hits still without a second label")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn names_that_are_alike_are_one_reviewer_and_stored_twins_can_be_merged() {
    let site = with_hits("").await;
    import(&site, "tttttfffff", "Alice");
    import(&site, "tttttfffff", "alice");
    assert_eq!(
        column(&site.export(Table::Labels, false).await, "reviewer"),
        ["Alice"; 10]
    );

    import(&site, "ftttt", "twin");
    site.install
        .execute("UPDATE reviewers SET name = 'ALICE' WHERE name = 'twin'")
        .await;
    let staff = site.staff(Role::Researcher).await;
    let results = staff.get("/admin/studies/pilot/results").await;
    results.assert_says(200, "different reviewers: “Alice” and “ALICE”");
    results.assert_says(200, "1 hit still to adjudicate");
    staff
        .post("/admin/studies/pilot/merge-reviewers", &[])
        .await;
    assert_eq!(
        (true_hits(&site), agreement(&site)["kappa"].take()),
        (4.into(), Value::Null)
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn taking_an_import_back_restores_the_labels_that_it_replaced() {
    let site = with_hits("").await;
    import(&site, "ttt", "ann");
    import(&site, "fffft", "ann");
    assert_eq!(true_hits(&site), 1);
    assert!(
        site.install
            .run("labels imports pilot")
            .0
            .starts_with("2  5 labels of ann")
    );

    let staff = site.staff(Role::Researcher).await;
    let remove = async |typed| {
        staff
            .post(
                "/admin/studies/pilot/remove-imported",
                &[("label_import", "2"), ("confirm", typed)],
            )
            .await
    };
    remove("").await.assert_says(422, "to confirm");
    staff
        .follow(remove("pilot").await)
        .await
        .assert_says(200, "Removed 5 labels of ann");
    assert_eq!(true_hits(&site), 3);
    site.install.run("labels remove pilot 1 --confirm pilot");
    assert!(site.export(Table::Labels, false).await.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn labels_on_other_keywords_are_not_counted_as_imported() {
    let site = with_hits("").await;
    let rows = ["1,counting,true,ann,two", "2,counting,true,ann,three"].map(String::from);
    let said = site.import_table("labels", "caption_id,type,label,reviewer,keywords", rows);
    assert!(
        said.contains("Imported 1 label;") && said.contains("1 further label that will not count"),
        "{said}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn the_verdicts_in_an_export_do_not_come_back_as_opinions() {
    let site = with_hits("").await;
    import(&site, "tttttfff", "ann");
    import(&site, "ttttftff", "ben");
    let before = (agreement(&site), site.export(Table::Labels, false).await);
    site.install.run("export hits pilot --output out.csv");
    for reviewer in ["cy", "ben"] {
        let command = format!("labels import pilot out.csv --reviewer {reviewer}");
        assert_has(&site.install.run(&command).1, "Skipped 8 rows");
        assert_eq!(
            (agreement(&site), site.export(Table::Labels, false).await),
            before
        );
    }

    let header = "caption_id,type,label,exported_label,reviewer";
    let rows = ["5,counting,true,unsure,ben", "9,counting,true,,ben"].map(String::from);
    assert_has(
        &site.import_table("labels", header, rows),
        "Stored 1 label without a reviewer’s name",
    );
    assert_eq!(agreement(&site), before.0);
    site.import_table("labels", header, ["9,counting,false,true,ben".into()]);
    assert_eq!(
        site.results("")["conditions"][0]["types"]["counting"]["false"],
        3,
        "it is ben’s own label"
    );
    site.import_table("labels", header, ["9,counting,true,true,ben".into()]);
    assert_eq!(
        site.results("")["conditions"][0]["types"]["counting"]["false"],
        2,
        "ben has put it back"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_further_keyword_leaves_the_agreement_as_it_was() {
    let site = with_hits("").await;
    import(&site, "tttttfffff", "ann");
    import(&site, "tttfffftff", "ben");
    let before = agreement(&site);
    assert_eq!(before["kappa"], 0.4);
    let file = site.install.run("study show pilot").0;
    site.install
        .write("more.toml", file.replace("\"two\",", "\"two\", \"dogs\","));
    assert_has(&site.install.run("study apply more.toml").1, "lapsed");
    assert_eq!(agreement(&site), before);
    assert_eq!(true_hits(&site), 3, "the disputed hits stay so");
    import(&site, "tttttttttt", "ben");
    import(&site, "tttttttttt", "ann");
    assert_eq!(agreement(&site), before);
}

//! Captions and labels from files.

use std::io::{Cursor, Write};

use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{Site, column, study_file};

const HEADER: &str = "condition,image,caption";

#[tokio::test(flavor = "multi_thread")]
async fn awkward_text_survives_export_and_import_either_way() {
    let texts = [
        "=1+1",
        "- a list",
        "'=not a guard",
        "@x, \"quoted\";\nnext 🐈",
        "'tis",
    ];
    let site = Site::with_study(1, &["coco"], "").await;
    let rows =
        texts.map(|text| format!("named-coco,scene-001.png,\"{}\"", text.replace('"', "\"\"")));
    site.import_table("captions", HEADER, rows);

    for (slug, flag) in [("guarded", ""), ("raw", " --raw")] {
        site.install
            .run(&format!("export captions pilot --output out.csv{flag}"));
        site.apply(&study_file(slug, &["coco"], "")).await.unwrap();
        site.install.run(&format!("captions import {slug} out.csv"));
        let back = crate::support::rows(
            site.install
                .run(&format!("export captions {slug} --raw"))
                .0
                .as_bytes(),
        );
        assert_eq!(column(&back, "caption"), texts);
        assert_eq!(column(&back, "status"), ["imported"; 5]);
        assert!(
            site.install
                .run("captions import pilot out.csv")
                .1
                .contains("0 captions; 5 were already")
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn bad_rows_are_named_and_nothing_is_imported() {
    let site = Site::small().await;
    let file = format!(
        "{HEADER}\nnamed-coco,scene-001.png,two\n\nnamed-cocoa,scene-001.png,x\nnamed-coco,b.jpg,x\nnamed-coco,scene-002.png,\n"
    );
    site.install.write("bad.csv", file);
    let complaint = site.install.fail("captions import pilot bad.csv");
    for words in [
        "line 4: “named-cocoa”",
        "line 5: “b.jpg” is not an image",
        "line 6: the caption is empty",
    ] {
        assert!(complaint.contains(words), "{complaint}");
    }
    site.install
        .fail("captions import pilot bad.csv --add-conditions");
    assert!(site.export(Table::Captions, true).await.is_empty());
    assert!(!site.install.run("study show pilot").0.contains("cocoa"));

    site.import_table("captions", HEADER, ["named-coco,scene-001.png,two".into()]);
    let hit = &site.export(Table::Hits, false).await[0]["caption_id"];
    site.install.write("bad.csv", format!("caption_id,type,label\n{hit},counting,1\n{hit},counting,no\n{hit},spatial,yes\n{hit},counting,maybe\n"));
    let complaint = site.install.fail("labels import pilot bad.csv");
    for words in [
        "line 3: line 2 gives",
        "is not a spatial hit",
        "line 5: “maybe”",
    ] {
        assert!(complaint.contains(words), "{complaint}");
    }
    assert!(site.export(Table::Labels, true).await.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_models_captions_get_a_condition_that_no_worker_is_given() {
    let site = Site::small().await;
    let staff = site.staff(Role::Researcher).await;
    let file = b"Condition;Image;Caption;Worker\nmodel;photos/scene-001.png;two dogs;a00000000000000000000009";
    let upload = staff
        .upload(
            "/admin/studies/pilot/import/captions",
            &[("add_conditions", "true")],
            &[("captions", "c.csv", file)],
        )
        .await;
    staff
        .follow(upload)
        .await
        .assert_says(200, "Imported 1 caption");
    assert_eq!(
        column(&site.export(Table::Captions, false).await, "worker"),
        ["i0001"]
    );
    site.worker(1).await;
    site.worker(2).await;
    assert_eq!(site.workers("condition").await, ["named-coco"; 2]);

    let without = site
        .apply(&study_file("pilot", &["coco"], ""))
        .await
        .unwrap_err();
    assert!(
        without
            .to_string()
            .contains("“model” has imported captions")
    );
    site.install
        .run("captions remove pilot model --confirm pilot");
    site.apply(&study_file("pilot", &["coco"], ""))
        .await
        .unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn taking_back_an_export_adds_only_what_is_new() {
    let site = Site::small().await;
    site.worker(1)
        .await
        .submit("finish", &["Two dogs run along a wide sandy beach"], &[])
        .await;
    site.import_table(
        "labels",
        "caption_id,type,label,reviewer",
        ["1,Counting,TRUE,first".into(), "2,counting,,first".into()],
    );
    for (table, said) in [("hits", "Skipped 1 row"), ("labels", "0 labels; 1 w")] {
        site.install
            .run(&format!("export {table} pilot --output out.csv"));
        assert!(
            site.install
                .run("labels import pilot out.csv")
                .1
                .contains(said)
        );
        assert_eq!(site.export(Table::Labels, true).await.len(), 1);
    }
    site.install.run("export captions pilot --output out.csv");
    assert!(
        site.install
            .run("captions import pilot out.csv")
            .1
            .contains("0 captions; 2 w")
    );

    // A named reviewer who agrees is a second opinion.
    site.install
        .write("out.csv", "caption_id,type,label\n1,counting,true");
    assert!(
        site.install
            .run("labels import pilot out.csv --reviewer second")
            .1
            .contains("1 label;")
    );
    site.install
        .run("export hits pilot --blind --output out.csv");
    assert!(
        site.install
            .run("labels import pilot out.csv")
            .1
            .contains("No row has a label")
    );

    site.install.write(
        "out.csv",
        "caption_id,type,image,label\n2,counting,other.png,true",
    );
    assert!(
        site.install
            .fail("labels import pilot out.csv")
            .contains("not of other.png")
    );
    site.import_table(
        "labels",
        "caption_id,type,keywords,label",
        ["2,counting,three,true".into()],
    );
    assert_eq!(
        site.results("")["conditions"][0]["types"]["counting"]["labelled"],
        1,
        "it judged another keyword"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_workbook_is_read_from_the_sheet_that_has_the_columns() {
    let text = |text: &str| format!("<c t='inlineStr'><is><t>{text}</t></is></c>");
    let header = ["Caption ID", "Type", "Label"].map(text).concat();
    let row = format!("<c><v>1</v></c>{}<c t='b'><v>0</v></c>", text("counting"));
    let sheet = |rows: &str| format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    let link = |id: &str, kind: &str, target: &str| {
        format!(
            "<Relationship Id='{id}' Target='{target}' Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}'/>"
        )
    };
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [
        ("_rels/.rels", format!("<Relationships>{}</Relationships>", link("w", "officeDocument", "xl/workbook.xml"))),
        ("xl/workbook.xml", "<workbook><sheets><sheet name='Notes' r:id='a'/><sheet name='Hits' r:id='b'/></sheets></workbook>".into()),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{}{}</Relationships>", link("a", "worksheet", "worksheets/a.xml"), link("b", "worksheet", "worksheets/b.xml"))),
        ("xl/worksheets/a.xml", sheet(&format!("<row>{}</row>", text("Label")))),
        ("xl/worksheets/b.xml", sheet(&format!("<row>{}</row><row>{header}</row><row>{row}</row>", text("Pilot")))),
    ] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    let workbook = zip.finish().unwrap().into_inner();

    let site = Site::small().await;
    site.import_table("captions", HEADER, ["named-coco,scene-001.png,two".into()]);
    let staff = site.staff(Role::Researcher).await;
    let upload = async |file: &[u8]| {
        staff
            .upload(
                "/admin/studies/pilot/import/labels",
                &[("reviewer", "researcher")],
                &[("labels", "l.xlsx", file)],
            )
            .await
    };
    upload(&workbook[..300])
        .await
        .assert_says(422, "not a whole .xlsx");
    staff
        .follow(upload(&workbook).await)
        .await
        .assert_says(200, "Imported 1 label");
    let label = &site.export(Table::Labels, false).await[0];
    assert_eq!(
        [&label["reviewer"], &label["label"]],
        ["researcher", "false"]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_corrected_file_is_warned_of_and_can_replace_what_it_corrects() {
    let site = Site::with_study(2, &["coco"], "").await;
    let rows = |second: &str| {
        [
            "named-coco,scene-001.png,two cats".to_owned(),
            format!("named-coco,scene-002.png,{second}"),
        ]
    };
    site.import_table("captions", HEADER, rows("three dgos"));
    site.import_table(
        "labels",
        "caption_id,type,label,reviewer",
        ["1,counting,true,ann", "2,counting,true,ann"].map(String::from),
    );
    assert!(
        site.import_table("captions", HEADER, rows("three dogs"))
            .contains("already had 1 caption with other text")
    );

    assert!(
        site.install
            .run("captions import pilot table.csv --replace")
            .1
            .contains("Removed 1 caption")
    );
    assert_eq!(
        column(&site.export(Table::Captions, false).await, "caption"),
        ["two cats", "three dogs"]
    );
    let results = site.results("")["conditions"][0].take();
    let counting = &results["types"]["counting"];
    assert_eq!(
        [&results["captions"], &counting["hits"], &counting["true"]],
        [2, 2, 1]
    );

    let page = site
        .staff(Role::Researcher)
        .await
        .get("/admin/studies/pilot/export")
        .await;
    page.assert_says(200, "2 captions of “named-coco”, with 1 label");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_imported_caption_has_the_limit_that_the_manual_states() {
    let site = Site::with_study(1, &["coco"], "").await;
    site.import_table(
        "captions",
        HEADER,
        [format!("named-coco,scene-001.png,{}", "a".repeat(30_000))],
    );
    site.install.write(
        "long.csv",
        format!("{HEADER}\nnamed-coco,scene-001.png,{}", "a".repeat(30_001)),
    );
    assert!(
        site.install
            .fail("captions import pilot long.csv")
            .contains("30,000 characters")
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_correction_finds_its_worker_by_pseudonym_or_in_another_letter_case() {
    let site = Site::with_study(1, &["coco"], "").await;
    let header = "condition,image,caption,worker";
    site.import_table(
        "captions",
        header,
        ["named-coco,scene-001.png,a dgo,Alice".into()],
    );
    site.install.write(
        "export.csv",
        site.install
            .run("export captions pilot")
            .0
            .replace("dgo", "dog"),
    );
    site.install.write(
        "again.csv",
        format!("{header}\nnamed-coco,scene-001.png,one dog,ALICE"),
    );
    for (file, text) in [("export.csv", "a dog"), ("again.csv", "one dog")] {
        site.install
            .run(&format!("captions import pilot {file} --replace"));
        let captions = site.export(Table::Captions, false).await;
        assert_eq!(
            [column(&captions, "caption"), column(&captions, "worker")],
            [[text], ["i0001"]]
        );
    }
}

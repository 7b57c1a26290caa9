//! Captions that come a second time, with other workers or with none.

use std::fs;

use itertools::Itertools;
use tacit_domain::results::export::Table;

use crate::support::{Site, assert_has, column};

const TEXTS: [&str; 4] = ["two cats", "three dogs", "a lamp", "a cow"];

/// Imports each text for the photo of its place. An empty list of `workers` leaves their column out.
fn import(site: &Site, texts: &[&str], workers: &[&str], option: &str) -> String {
    let mut lines = vec![format!(
        "image,caption{}",
        if workers.is_empty() { "" } else { ",worker" }
    )];
    for (place, text) in texts.iter().enumerate() {
        let worker = workers
            .get(place)
            .map(|name| format!(",{name}"))
            .unwrap_or_default();
        lines.push(format!("scene-00{}.png,{text}{worker}", place + 1));
    }
    site.install.write("captions.csv", lines.join("\n"));
    let command = format!("captions import pilot captions.csv --condition named-coco{option}");
    site.install.run(&command).1
}

async fn stored(site: &Site, name: &str) -> Vec<String> {
    column(&site.export(Table::Captions, false).await, name)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_column_of_workers_that_is_added_changed_or_dropped_adds_no_caption() {
    let site = Site::with_study(4, &["coco"], "").await;
    import(&site, &TEXTS, &[], "");
    site.import_table(
        "labels",
        "caption_id,type,label,reviewer",
        ["1,counting,true,Eve".into()],
    );

    let said = import(&site, &TEXTS, &["Ann", "Ann", "Bo", "Bo"], "");
    assert_has(&said, "0 captions; 4 were already there");
    assert_has(&said, "names another worker for 4 captions");
    assert_eq!(stored(&site, "worker").await, [""; 4]);

    import(&site, &TEXTS, &["Ann", "Ann", "Bo", "Bo"], " --replace");
    for (workers, option) in [
        (&["A1", "A1", "B2", "B2"][..], ""),
        (&[], ""),
        (&[], " --replace"),
    ] {
        assert_has(
            &import(&site, &TEXTS, workers, option),
            "0 captions; 4 were",
        );
        assert_eq!(
            stored(&site, "worker").await,
            ["i0001", "i0001", "i0002", "i0002"]
        );
    }
    let results = site.results("")["conditions"][0].take();
    let counting = &results["types"]["counting"];
    assert_eq!(
        [
            &results["captions"],
            &results["workers"],
            &counting["hits"],
            &counting["true"]
        ],
        [4, 2, 2, 1]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_correction_replaces_a_caption_whose_worker_it_names_differently() {
    let site = Site::with_study(4, &["coco"], "").await;
    import(
        &site,
        &["two cats", "tree dogs", "a lamp", "a cow"],
        &[],
        "",
    );
    for (second, workers) in [
        ("three dgos", &["Ann"; 4][..]),
        ("three dogs", &["A1"; 4]),
        ("four dogs", &[]),
        ("five dogs", &["W", "X", "Y", "Z"]),
        ("six dogs", &["P", "Q", "R", "S"]),
        ("seven dogs", &[]),
    ] {
        let mut texts = ["two cats", second, "a lamp", "a cow"];
        // The warning's advice is to import the file again, so that must work too.
        assert_has(
            &import(&site, &texts, workers, ""),
            "1 caption with other text",
        );
        import(&site, &texts, workers, " --replace");
        let mut captions = stored(&site, "caption").await;
        captions.sort();
        texts.sort_unstable();
        assert_eq!(captions, texts);
        assert_eq!(site.results("")["conditions"][0]["captions"], 4);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn another_worker_who_wrote_one_caption_alike_is_still_another() {
    let site = Site::with_study(4, &["coco"], "").await;
    import(&site, &TEXTS, &["Ann"; 4], "");
    let said = import(
        &site,
        &["two cats", "dogs", "a light", "cattle"],
        &["Bo"; 4],
        " --replace",
    );
    assert_has(&said, "Imported 4 captions");
    assert_eq!(stored(&site, "caption").await.len(), 8);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_export_without_its_ids_adds_nothing() {
    let site = Site::small().await;
    site.worker(1).await.finish().await;
    import(&site, &["a lamp"], &["Ann"], "");
    let before = stored(&site, "caption").await;
    let table = site.install.run("export captions pilot").0;
    site.install
        .write("out.csv", table.replacen("caption_id", "number", 1));
    site.install
        .run("export captions pilot --format coco --output out.json");
    for file in ["out.csv", "out.json"] {
        site.install.run(&format!(
            "captions import pilot {file} --condition named-coco"
        ));
        assert_eq!(stored(&site, "caption").await, before, "{file}");
    }
}

/// Imports rows such as `1,a dog,Ann`, which begin with the number of their photo.
fn import_rows(site: &Site, rows: &str, option: &str) -> String {
    let rows = rows
        .split(';')
        .map(|row| format!("scene-00{}", row.replacen(',', ".png,", 1)))
        .join("\n");
    site.install
        .write("rows.csv", format!("image,caption,worker\n{rows}"));
    let command = format!("captions import pilot rows.csv --condition named-coco{option}");
    site.install.run(&command).1
}

#[tokio::test(flavor = "multi_thread")]
async fn weak_evidence_neither_removes_nor_merges_a_caption() {
    for (first, second, captions) in [
        ("1,a dog,Ann;1,a puppy,Bo;2,a cat,Cy", "1,all new,", 4),
        ("1,a dog,;2,a cat,", "1,a pup,Zed;2,a kitten,Zed", 4),
        ("1,a dog,;1,a puppy,", "1,a dog,Zed", 2),
        ("1,a dog,Ann;2,a cat,Ann", "1,a dog,Bo;2,two cats,Bo", 4),
        ("1,a dog,Ann;2,a cat,Ann", "1,a dog,Bo", 3),
        ("1,a dog,Ann", "1,a dog,Bo;2,a cat,Bo;3,a cow,Bo", 4),
        ("1,a dog,Ann", "1,a dog,Bo;2,a cat,Ann", 3),
    ] {
        let site = Site::with_study(3, &["coco"], "").await;
        import_rows(&site, first, "");
        assert_has(&import_rows(&site, second, " --replace"), "Removed 0");
        assert_eq!(stored(&site, "caption").await.len(), captions, "{second}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_caption_that_moves_to_another_worker_is_kept_and_reported() {
    let site = Site::with_study(3, &["coco"], "").await;
    let rows = |[dog, cat, kitten]: [&str; 3]| {
        format!("1,a dog,{dog};2,a cat,{cat};2,a kitten,{kitten};3,a cow,Ann;3,a calf,Bo")
    };
    import_rows(&site, &rows(["Ann", "Ann", "Bo"]), "");
    let ids = stored(&site, "caption_id").await;
    for workers in [["Bo", "Ann", "Bo"], ["Bo", "Bo", "Ann"]] {
        let before = stored(&site, "worker").await;
        for option in ["", " --replace"] {
            import_rows(&site, &rows(workers), option);
            assert_eq!(stored(&site, "caption_id").await, ids);
        }
        assert_ne!(stored(&site, "worker").await, before);
    }
    site.install.run("report pilot --output report");
    assert_has(
        &fs::read_to_string(site.install.path("report/methods.md")).unwrap(),
        "changed the worker of 3 imported captions",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_refusal_names_an_empty_list_and_the_other_encoding() {
    let site = Site::with_study(2, &["coco"], "").await;
    let command = "captions import pilot table.csv --condition named-coco";
    let write = |first: &str| {
        let table = format!("image,caption\nscene-001.png,{first}\nscene-002.png,一只小狗\n");
        site.install
            .write("table.csv", &encoding_rs::GBK.encode(&table).0);
    };
    let as_gbk = format!("{command} --encoding gbk");
    write("[]");
    assert_has(&site.install.fail(&as_gbk), "the caption is empty");
    write("一只猫");
    assert_has(&site.install.fail(command), "--encoding gbk");
    site.install.run(&as_gbk);
    assert_eq!(stored(&site, "caption").await, ["一只猫", "一只小狗"]);
}

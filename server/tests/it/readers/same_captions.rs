//! Captions that come a second time, with other workers or with none.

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
    import(&site, &["to cats", "tree dogs"], &[], "");
    for (texts, workers) in [
        (["two cats", "three dgos"], &["Ann", "Ann"][..]),
        (["two cats", "three dogs"], &["A1", "A1"]),
        (["two cats", "four dogs"], &[]),
    ] {
        import(&site, &texts, workers, " --replace");
        assert_eq!(stored(&site, "caption").await, texts);
        assert_eq!(site.results("")["conditions"][0]["captions"], 2);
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

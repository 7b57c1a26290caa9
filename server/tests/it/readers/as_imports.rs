//! An import of captions reads what an audit reads, and gives each caption to the right photo.

use serde_json::json;
use tacit_domain::results::export::Table;
use tacit_imaging::scenes::draw;

use super::kinds::write_arrow;
use crate::support::{Site, assert_has, study_file};

async fn with_photos(paths: &[&str]) -> Site {
    let site = Site::start().await;
    for (number, path) in (0..).zip(paths) {
        site.install.write(&format!("photos/{path}"), draw(number));
    }
    site.install.run("images import set photos");
    site.open(&study_file("pilot", &["coco"], "")).await;
    site
}

/// Imports into a new condition, and returns each caption after its image.
async fn import(site: &Site, path: &str) -> Vec<String> {
    let condition = path.replace('.', "-");
    site.install.run(&format!(
        "captions import pilot {path} --condition {condition} --add-conditions"
    ));
    let rows = site.export(Table::Captions, false).await;
    rows.iter()
        .filter(|row| row["condition"] == condition)
        .map(|row| format!("{}: {}", row["image"], row["caption"]))
        .collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn every_kind_of_corpus_gives_the_same_captions() {
    const SIGN: &str = "\"Open\" on a door";
    const DISC: &str = "a 12\" disc";
    let site = with_photos(&["a.jpg", "b.1.jpg"]).await;
    let install = &site.install;
    for (name, text) in [("a", SIGN), ("b.1", DISC)] {
        install.write(&format!("sidecars/{name}.jpg"), "pixels");
        install.write(&format!("sidecars/{name}.txt"), text);
    }
    write_arrow(install, "saved", &[["a.jpg", SIGN], ["b.1.jpg", DISC]]);
    let files = [
        (
            "open-clip.tsv",
            format!("filepath\ttitle\n/data/a.jpg\t{SIGN}\n/data/b.1.jpg\t{DISC}\n"),
        ),
        (
            "bare.tsv",
            format!("{SIGN}\thttp://photos.invalid/a.jpg\n{DISC}\thttp://photos.invalid/b.1.jpg\n"),
        ),
        (
            "flickr.txt",
            format!("a.jpg#0\t{SIGN}\nb.1.jpg#0\t{DISC}\n"),
        ),
        (
            "typed.csv",
            format!("image,caption\na.jpg,{SIGN}\nb.1.jpg,{DISC}\n"),
        ),
        (
            "lists.tsv",
            format!("filename\traw\na.jpg\t['{SIGN}']\nb.1.jpg\t['{DISC}']\n"),
        ),
        (
            "listed.json",
            json!([{ "image": ["a.jpg"], "caption": SIGN }, { "image": ["b.1.jpg"], "caption": DISC }])
                .to_string(),
        ),
        (
            "studio.tsv",
            format!(
                "image\tcaption\n/data/upload/1/0a1b2c3d-a.jpg\t{SIGN}\n/data/upload/1/99ffee00-b.1.jpg\t{DISC}\n"
            ),
        ),
    ];
    for (name, content) in &files {
        install.write(name, content);
    }
    for path in files
        .iter()
        .map(|(name, _)| *name)
        .chain(["sidecars", "saved"])
    {
        let expected = [format!("a.jpg: {SIGN}"), format!("b.1.jpg: {DISC}")];
        assert_eq!(import(&site, path).await, expected, "{path}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn what_is_ambiguous_is_refused_with_its_cause() {
    let site = with_photos(&["train/1.jpg", "train/2.jpg", "val/1.jpg"]).await;
    for (file, cause) in [
        (
            "image,caption\ntrain/2.jpg,a\ntest/2.jpg,b",
            "line 3: “test/2.jpg” and “train/2.jpg” are different paths",
        ),
        ("image,caption\nval/2.jpg,b", "whose 2.jpg is from “train”"),
        ("image,caption\ntest/1.jpg,a", "is not an image of the set"),
        (
            "image,caption,caption2\n2.jpg,a cat,a dog",
            "may both hold captions",
        ),
        (
            "image,caption,worker,Worker\n2.jpg,a,Ann,Bo",
            "two columns are named “worker”",
        ),
        ("image,caption\n2.jpg,#NAME?", "line 2: a spreadsheet"),
        ("image,caption\n2.jpg,a,b", "line 2: it has 3 cells"),
        ("image,caption\n2.jpg,\"a\n2.jpg,\"b\"\n", "line 2: a quote"),
        (
            "image,worker\n2.jpg,Ann Lee",
            "cannot tell which holds the captions",
        ),
        ("a black cat\ntwo dogs", "no caption has an image"),
    ] {
        site.install.write("bad.csv", file);
        let said = site
            .install
            .fail("captions import pilot bad.csv --condition named-coco");
        assert_has(&said, cause);
    }
    site.install.write(
        "good.csv",
        "image,caption\n/data/val/1.jpg,a\n2.jpg,b\nC:\\train\\2.jpg,caption\n./train/2.jpg,d",
    );
    assert_eq!(
        import(&site, "good.csv").await,
        ["val/1.jpg: a", "2.jpg: b", "2.jpg: caption", "2.jpg: d"]
    );
}

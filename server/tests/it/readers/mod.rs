//! Files as other tools save them: their encodings, their containers and their captions' paths.

mod arrow;
mod as_imports;
mod kinds;
mod rivals;
mod same_captions;
mod syntax;

use std::io::{Cursor, Write};

use encoding_rs::{GBK, WINDOWS_1252};
use itertools::Itertools;
use serde_json::{Value, json};
use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;
use tacit_imaging::scenes::draw;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::audit::{audit, gzip, parquet};
use crate::support::{Install, Site, assert_has, column, study_file};

const CHINESE: &str = "一只小狗在公园的草地上跑，后面没有人。";
const DOGS: &str = "two dogs in\na café";
const CAT: &str = "a black cat";

/// Returns the number of captions, and the text and the image of the one counting hit.
fn counted(install: &Install, arguments: &str) -> Value {
    let (figures, messages) = audit(install, &format!("{arguments} --shard shard.json"));
    assert_eq!(figures["bad_records"], 0, "{messages}");
    let shard: Value =
        serde_json::from_slice(&std::fs::read(install.path("shard.json")).unwrap()).unwrap();
    let hits = shard["audit"]["types"][1]["sample"]["items"]
        .as_array()
        .unwrap();
    let hit = &hits.iter().exactly_one().unwrap()[1];
    json!([figures["captions"], hit["text"], hit["image"]])
}

#[tokio::test(flavor = "multi_thread")]
async fn captions_are_found_at_any_path() {
    let install = Install::new().await;
    let says = |role: &str, text: &str| json!({ "role": role, "content": [{ "type": "text", "value": text }] });
    let chat =
        |answer| json!({ "messages": [says("user", "Are there six?"), says("assistant", answer)] });
    for (content, image) in [
        (json!({ "a.jpg": DOGS, "b.jpg": CAT }), "a.jpg"),
        (
            json!({ "a.jpg": { "blurb": DOGS }, "b.jpg": { "blurb": CAT } }),
            "a.jpg",
        ),
        (
            json!({ "caption": { "0": DOGS, "1": CAT }, "image": { "0": "a.jpg", "1": "b.jpg" } }),
            "a.jpg",
        ),
        (
            json!([{ "image": "a.jpg", "regions": [{ "x": 1, "phrase": DOGS }, { "phrase": CAT }] }]),
            "a.jpg",
        ),
        (
            json!({ "set": { "train": [{ "caption": DOGS }], "val": [{ "caption": CAT }] } }),
            "",
        ),
        (json!({ "image": "a.jpg", "caption": [DOGS, CAT] }), "a.jpg"),
        (json!({ "caption": { "0": DOGS, "1": CAT } }), ""),
        (
            json!([{ "captions": [{ "content": DOGS, "by": "Ann Lee" }, { "content": CAT }] }]),
            "",
        ),
        (json!([chat(DOGS), chat(CAT)]), ""),
    ] {
        for text in [format!("{content}"), format!("{content:#}")] {
            install.write("corpus.json", text);
            assert_eq!(
                counted(&install, "corpus.json"),
                json!([2, DOGS, image]),
                "{content}"
            );
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_column_is_asked_for_only_when_it_cannot_be_told() {
    let install = Install::new().await;
    install.write("one.csv", "id,blurb\n1,a black cat\n2,two white dogs");
    assert!(audit(&install, "one.csv").1.contains("column “blurb”"));
    install.write(
        "two.csv",
        "id,short,long\n1,a cat,a black cat\n2,a dog,two white dogs",
    );
    assert!(
        install
            .fail("audit two.csv")
            .contains("give --column one of: id, short, long")
    );
    assert!(
        install
            .fail("audit two.csv --column lnog")
            .contains("“long”")
    );

    install.write("colours.txt", "black\nwhite");
    let (figures, _) = audit(&install, "two.csv --column LONG --lexicon colours.txt");
    assert_eq!(
        (
            &figures["types"]["black"]["occurrence_pct"],
            &figures["words"]["mean"]
        ),
        (&json!(50.0), &json!(3.0))
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_ambiguous_file_lists_its_paths_and_column_takes_one() {
    let install = Install::new().await;
    let regions = json!([{ "phrase": DOGS }, { "phrase": CAT }]);
    install.write(
        "both.json",
        json!([{ "note": "ten more", "regions": regions }]).to_string(),
    );
    let complaint = install.fail("audit both.json");
    assert!(
        complaint.contains("one of: [].note, [].regions[].phrase"),
        "{complaint}"
    );
    for path in [
        "[].regions[].phrase",
        "regions[].phrase",
        "regions[].*",
        "phrase",
        "regions",
        "2",
    ] {
        assert_eq!(
            counted(&install, &format!("both.json --column {path}")),
            json!([2, DOGS, ""]),
            "{path}"
        );
    }

    install.write("names.csv", "image\na.jpg\nb.jpg\n");
    assert!(install.fail("audit names.csv").contains("one of: image"));

    install.write("ids.json", json!({ "ab": DOGS, "cd": CAT }).to_string());
    assert!(install.fail("audit ids.json").contains("one of: ab, cd"));
    assert_eq!(
        counted(&install, "ids.json --column *"),
        json!([2, DOGS, ""])
    );

    let boxes = json!({
        "info": { "description": "A set of boxes" },
        "licenses": [{ "name": "Some kind of licence" }],
        "annotations": [{ "area": 4 }],
    });
    install.write("boxes.json", boxes.to_string());
    assert!(install.fail("audit boxes.json").contains("cannot tell"));
}

#[tokio::test(flavor = "multi_thread")]
async fn lines_of_prose_are_taken_neither_for_json_nor_for_a_table() {
    let install = Install::new().await;
    for first in ["[\"Quay\"] two boats", "A mast, two sails, a flag"] {
        install.write(
            "lines.txt",
            format!("{first}\nA cat, asleep, on a mat\nA dog, wet, at a door\n"),
        );
        assert_eq!(counted(&install, "lines.txt"), json!([3, first, ""]));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_shard_gives_one_caption_for_each_sample_packed_or_not() {
    let install = Install::new().await;
    let mut tar = tar::Builder::new(Vec::new());
    for (number, text) in [DOGS, CAT].into_iter().enumerate() {
        let metadata = json!({ "caption": text, "status": "success" }).to_string();
        for (extension, content) in [("jpg", "pixels"), ("txt", text), ("json", &metadata)] {
            let name = format!("{number}.{extension}");
            let mut header = tar::Header::new_ustar();
            header.set_size(content.len() as u64);
            tar.append_data(&mut header, &name, content.as_bytes())
                .unwrap();
            install.write(&format!("files/00000/{name}"), content);
        }
    }
    let tar = tar.into_inner().unwrap();
    install.write("packed/00000.tar", &tar);
    for folder in ["files", "packed"] {
        install.write(&format!("{folder}/00000.parquet"), parquet());
        install.write(&format!("{folder}/00000_stats.json"), r#"{"count": 2}"#);
    }
    assert_eq!(counted(&install, "files"), json!([2, DOGS, "00000/0.jpg"]));
    for arguments in ["packed", "packed --column json.caption"] {
        assert_eq!(counted(&install, arguments), json!([2, DOGS, "0.jpg"]));
    }
    for length in [515, 1_540, 3_200] {
        install.write("cut.tar", &tar[..length]);
        assert!(
            install.fail("audit cut.tar").contains("cut off"),
            "{length}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_guessed_encoding_is_named_and_can_be_overridden() {
    let site = Site::with_study(1, &["coco"], "").await;
    let table = |text| format!("condition,image,caption\r\nnamed-coco,scene-001.png,{text}\r\n");
    site.install.write("gbk.csv", GBK.encode(&table(CHINESE)).0);
    for command in ["audit gbk.csv", "captions import pilot gbk.csv"] {
        let said = site.install.run(command).1;
        assert!(
            said.contains("read as GBK") && said.contains(CHINESE),
            "{said}"
        );
    }
    let said = site.install.run("audit gbk.csv --encoding latin1").1;
    assert!(
        said.contains("read as windows-1252") && !said.contains(CHINESE),
        "{said}"
    );
    assert!(
        site.install
            .fail("audit gbk.csv --encoding morse")
            .contains("is not an encoding")
    );

    // One stray byte makes the whole file something else than UTF-8, so it is refused.
    let stray = [
        table("a café").as_bytes(),
        b"named-coco,scene-001.png,a pi\xF1ata",
    ]
    .concat();
    site.install.write("stray.csv", stray);
    for command in ["audit stray.csv", "captions import pilot stray.csv"] {
        assert_has(&site.install.fail(command), "line 3 has a stray byte");
    }
    site.install.write("sound.csv", table("a café"));
    assert!(!site.install.run("audit sound.csv").1.contains("read as"));

    let staff = site.staff(Role::Researcher).await;
    let file = b"image,caption\nscene-001.png,a caf\x8E";
    let fields = [("encoding", "macintosh"), ("condition", "named-coco")];
    let upload = staff
        .upload(
            "/admin/studies/pilot/import/captions",
            &fields,
            &[("captions", "mac.csv", file)],
        )
        .await;
    staff
        .follow(upload)
        .await
        .assert_says(200, "read as macintosh, which gives “scene-001.png,a café”");
    assert_eq!(
        column(&site.export(Table::Captions, false).await, "caption"),
        [CHINESE, "a café"]
    );

    let study =
        study_file("second", &["coco"], "").replace("Describe photos", "Une fenêtre près du café");
    let file = WINDOWS_1252.encode(&study).0;
    let upload = staff
        .upload(
            "/admin/new-study/file",
            &[],
            &[("file", "study.toml", &file)],
        )
        .await;
    staff
        .follow(upload)
        .await
        .assert_says(200, "read as windows-1252");
}

#[tokio::test(flavor = "multi_thread")]
async fn captions_are_imported_from_the_containers_that_an_audit_reads() {
    let site = Site::start().await;
    for number in 0..4 {
        site.install
            .write(&format!("photos/{number}.jpg"), draw(number));
    }
    site.install.run("images import set photos");
    site.open(&study_file("pilot", &["coco"], "")).await;
    let coco = json!({
        "annotations": [{ "image_id": 77, "caption": DOGS }],
        "images": [{ "id": 77, "file_name": "1.jpg", "url": "https://photos.invalid/other.jpg" }],
    });
    let pandas =
        json!({ "image": { "0": "1.jpg" }, "caption": { "0": DOGS }, "worker": { "0": "Ann" } });
    for (name, content, worker) in [
        (
            "results",
            json!([{ "image_id": 1, "caption": DOGS }])
                .to_string()
                .into(),
            "",
        ),
        ("coco", coco.to_string().into(), ""),
        ("pandas", pandas.to_string().into(), "i0001"),
        (
            "table",
            gzip(format!("image,caption\n1.jpg,\"{DOGS}\"").as_bytes()),
            "",
        ),
    ] {
        site.install.write(name, content);
        assert!(
            site.install
                .fail(&format!("captions import pilot {name}"))
                .contains("--condition")
        );
        site.install.run(&format!(
            "captions import pilot {name} --condition {name} --add-conditions"
        ));
        let rows = site.export(Table::Captions, false).await;
        let row = rows
            .iter()
            .filter(|row| row["condition"] == name)
            .exactly_one()
            .unwrap();
        assert_eq!(
            [&row["image"], &row["caption"], &row["worker"]],
            ["1.jpg", DOGS, worker]
        );
    }

    site.install.write(
        "bad.json",
        r#"[{"image": "1.jpg", "caption": "a"}, {"image": "2.jpg"}]"#,
    );
    site.install
        .write("named.csv", "condition,image,caption\nnamed-coco,1.jpg,a");
    for (file, words) in [
        ("bad.json", "record 2: it has no “caption”"),
        ("named.csv", "leave one of them out"),
    ] {
        let complaint = site
            .install
            .fail(&format!("captions import pilot {file} --condition coco"));
        assert!(complaint.contains(words), "{complaint}");
    }
}

/// Makes a zip of one photo, whose name is these bytes with no flag for UTF-8.
fn zip_with_name(name: &[u8]) -> Vec<u8> {
    let placeholder = "#".repeat(name.len());
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(&placeholder, SimpleFileOptions::default())
        .unwrap();
    zip.write_all(&draw(1)).unwrap();
    let mut bytes = zip.finish().unwrap().into_inner();
    for start in memchr::memmem::find_iter(&bytes, &placeholder).collect_vec() {
        bytes[start..start + name.len()].copy_from_slice(name);
    }
    bytes
}

#[tokio::test(flavor = "multi_thread")]
async fn a_name_in_a_zip_is_found_as_people_type_it() {
    let install = Install::new().await;
    for (set, bytes, option, typed, notice) in [
        (
            "windows",
            &b"caf\x82.png"[..],
            "",
            "café.png",
            "read as CP437, which gives “café.png”",
        ),
        ("mac", "cafe\u{301}.png".as_bytes(), "", "café.png", ""),
        (
            "china",
            &GBK.encode("小狗.png").0,
            " --encoding gbk",
            "\u{feff}小狗.png",
            "read as GBK",
        ),
    ] {
        install.write("photos.zip", zip_with_name(bytes));
        install.write("names.txt", typed);
        let said = install
            .run(&format!(
                "images import {set} photos.zip --list names.txt{option}"
            ))
            .1;
        assert!(
            said.contains("1 image added") && said.contains(notice),
            "{said}"
        );
    }
}

//! Items, answers and scores as other people's programs write them.

use std::io::{Cursor, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use itertools::Itertools;
use serde_json::{Value, json};
use tacit_imaging::scenes;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{counts, import_places, printed_json};
use crate::support::endpoint::{Answer, Endpoint};
use crate::support::{Install, assert_has};

/// Imports a file, and returns the items of its export.
fn imported(install: &Install, name: &str, content: &str) -> Vec<Value> {
    install.write("items", content);
    install.run(&format!("benchmarks import {name} items"));
    install.run(&format!("benchmarks export {name} --output .{name}"));
    let export = std::fs::read(install.path(&format!(".{name}/benchmark.json"))).unwrap();
    serde_json::from_slice(&export).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn in_whatsup_and_sugarcrepe_the_first_caption_is_right() {
    const IMAGE: &str = "val2017/000000000042.jpg";
    let install = Install::new().await;
    install.write(IMAGE, scenes::draw(1));
    let right = (0..12)
        .map(|number| format!("right {number}"))
        .collect_vec();
    let listed =
        |record: fn(&str) -> Value| right.iter().map(|text| record(text)).collect::<Value>();
    let mut pairs = right.iter().enumerate().rev().map(|(number, text)| {
        let pair = json!({ "filename": IMAGE, "caption": text, "negative_caption": "wrong" });
        format!("\"{number}\": {pair}")
    });
    let controlled =
        listed(|text| json!({ "image_path": IMAGE, "caption_options": [text, "wrong"] }));
    for (name, content) in [
        ("sugar", format!("{{{}}}", pairs.join(",\n"))),
        ("controlled", controlled.to_string()),
        (
            "coco",
            listed(|text| json!([42, text, "wrong"])).to_string(),
        ),
    ] {
        let items = imported(&install, name, &content);
        assert_eq!(items.len(), right.len());
        for (item, text) in items.iter().zip(&right) {
            assert_eq!(item["caption_options"], json!([text, "wrong"]), "{name}");
            assert_eq!(item["gold_index"], 0);
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn mmbench_keeps_its_questions_and_counts_each_once() {
    let install = Install::new().await;
    let image = BASE64_STANDARD.encode(scenes::draw(1));
    let table = format!(
        "index\tquestion\thint\tA\tB\tC\tanswer\timage\n\
         7\tHow many cups?\t\tNone\tTwo\tOne\tC\t{image}\n\
         1000007\tHow many cups?\t\tTwo\tOne\tNone\tB\t7\n\
         8\tIs it day?\tLook up.\tYes\tNo\t\tA\t7\n"
    );
    let items = imported(&install, "mm", &table);
    let keys = [
        "question",
        "caption_options",
        "gold_index",
        "original_filename",
    ];
    let found = items
        .iter()
        .map(|item| json!(keys.map(|key| &item[key])))
        .collect_vec();
    assert_eq!(
        found,
        [
            json!(["How many cups?", ["None", "Two", "One"], 2, "7.jpg"]),
            json!(["Look up.\nIs it day?", ["Yes", "No"], 0, "7.jpg"]),
        ]
    );
    let _endpoint = Endpoint::added(&install, "", |_| Answer::text("Answer: A")).await;
    install.run("benchmarks run mm --model vlm");
    assert_has(&install.run("benchmarks requests mm").0, "How many cups?");

    install.write("items", table.replace("\tA\t7", "\tC\t7"));
    assert_has(
        &install.fail("benchmarks import bad items"),
        "line 4: “C” is not the letter",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_choice_may_be_a_letter_and_nan_is_nothing() {
    let install = Install::new().await;
    import_places(&install, 2);
    for (label, file) in [
        ("letters", "item,choice\n0,A\n1,(b)"),
        (
            "python",
            "{\"item\":0,\"choice\":0.0,\"reply\":NaN}\n{\"item\":1,\"choice\":NaN,\"reply\":\"B\"}",
        ),
    ] {
        install.write("answers", file);
        install.run(&format!(
            "benchmarks answers places answers --model {label}"
        ));
        assert_eq!(counts(&install, label), [2, 2, 0]);
    }
    install.write("answers", "item,choice\n0,E");
    assert_has(
        &install.fail("benchmarks answers places answers --model e"),
        "line 2: choice “E”",
    );
}

/// Makes a workbook whose accuracies are shares that are shown as percentages.
fn with_percent_cells(rows: &[(u32, f64)]) -> Vec<u8> {
    let text = |text: &str| format!("<c t='inlineStr'><is><t>{text}</t></is></c>");
    let header = ["model", "compute", "accuracy_pct"].map(text).concat();
    let mut rows = rows.iter().map(|(compute, share)| {
        format!(
            "<row>{}<c><v>{compute}</v></c><c s='1'><v>{share}</v></c></row>",
            text("m")
        )
    });
    let link = |kind: &str, target: &str| {
        format!(
            "<Relationships><Relationship Id='r' Target='{target}' Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}'/></Relationships>"
        )
    };
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        (
            "xl/_rels/workbook.xml.rels",
            link("worksheet", "worksheets/a.xml"),
        ),
        (
            "xl/workbook.xml",
            "<workbook><sheets><sheet name='A' r:id='r'/></sheets></workbook>".into(),
        ),
        (
            "xl/styles.xml",
            "<styleSheet><cellXfs><xf numFmtId='0'/><xf numFmtId='10'/></cellXfs></styleSheet>"
                .into(),
        ),
        (
            "xl/worksheets/a.xml",
            format!(
                "<worksheet><sheetData><row>{header}</row>{}</sheetData></worksheet>",
                rows.join("")
            ),
        ),
    ] {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[tokio::test(flavor = "multi_thread")]
async fn scores_give_one_fit_however_their_numbers_are_written() {
    let install = Install::new().await;
    let table = |[small, medium, large]: [&str; 3]| {
        format!("model;compute;accuracy_pct\na;{small};20\nb;{medium};60\nc;{large};80")
            .into_bytes()
    };
    for file in [
        table(["500", "50 000", "5\u{a0}000\u{a0}000"]),
        table(["500,0", "50.000,0", "5.000.000"]),
        table(["0.125", "12.500", "1250"]),
        with_percent_cells(&[(1, 0.2), (100, 0.6), (10_000, 0.8)]),
    ] {
        install.write("scores", file);
        let fits = printed_json(&install, "scaling --scores scores");
        let exponent = fits["all"]["exponent"].as_f64().unwrap();
        assert!((exponent - 0.5_f64.log(100.0)).abs() < 1e-4, "{exponent}");
    }
    install.write("scores", table(["500", "50.000", "5.000.000"]));
    assert_has(
        &install.fail("benchmarks scaling --scores scores"),
        "line 3: “50.000” can be read in two ways",
    );
}

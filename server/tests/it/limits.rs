//! Files and replies that are made to exhaust a server. Each must be refused by a process that has
//! little memory and processor time.
#![cfg(target_os = "linux")]

use std::fmt::Write as _;
use std::io::{Cursor, Write};
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde_json::json;
use sha2::{Digest, Sha256};
use tacit_domain::accounts::Role;
use tokio::net::TcpListener;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::benchmarks::import_places;
use crate::support::{Install, PASSWORD, Process, Site, Worker, assert_has, link, study_file};

/// These are 500 MB and 15 seconds, which leaves room for a debug build.
const CAPS: &str = "ulimit -d 500000; ulimit -t 15; ulimit -c 0; export TOKIO_WORKER_THREADS=2";

async fn capped_site() -> Site {
    let mut site = Site::small().await;
    site.install.set_up_shell(CAPS);
    site
}

#[track_caller]
fn assert_refused(install: &Install, command: &str, file: impl AsRef<[u8]>, words: &str) {
    install.write("input", file);
    let said = install.fail(command);
    assert!(said.len() < 20_000, "it said {} bytes", said.len());
    assert_has(&said, words);
}

/// Makes a workbook of one sheet. It is streamed, as LibreOffice does, so it states no sizes up front.
fn workbook(rows: &str, shared_strings: &str, styles: &str) -> Vec<u8> {
    let relation = |kind: &str, target: &str| {
        format!(
            "<Relationships><Relationship Id='r1' Target='{target}' \
             Type='http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}'/></Relationships>"
        )
    };
    let sheets = "<workbook xmlns:r='http://schemas.openxmlformats.org/officeDocument/2006/relationships'>\
        <sheets><sheet name='Sheet' sheetId='1' r:id='r1'/></sheets></workbook>";
    let header = ["condition", "image", "caption"].map(inline).concat();
    let mut zip = ZipWriter::new_stream(Cursor::new(Vec::new()));
    for (name, content) in [
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        (
            "xl/_rels/workbook.xml.rels",
            relation("worksheet", "worksheets/sheet1.xml"),
        ),
        ("xl/workbook.xml", sheets.into()),
        (
            "xl/sharedStrings.xml",
            format!("<sst>{shared_strings}</sst>"),
        ),
        (
            "xl/styles.xml",
            format!("<styleSheet><cellXfs>{styles}</cellXfs></styleSheet>"),
        ),
        (
            "xl/worksheets/sheet1.xml",
            format!("<worksheet><sheetData><row>{header}</row>{rows}</sheetData></worksheet>"),
        ),
    ] {
        let options = SimpleFileOptions::default().compression_level(Some(1));
        zip.start_file(name, options).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner().into_inner()
}

fn inline(text: &str) -> String {
    format!("<c t='inlineStr'><is><t>{text}</t></is></c>")
}

const IMPORT: &str = "captions import pilot input";

#[tokio::test(flavor = "multi_thread")]
async fn a_workbook_whose_rows_share_a_long_text_is_refused_and_the_server_goes_on() {
    let site = capped_site().await;
    site.staff(Role::Researcher).await;
    let server = Process::serve(&site.install, "server", "").await;
    let staff = server.browser().sign_in("researcher", PASSWORD).await;
    let shared = format!("<si><t>{}</t></si>", "a".repeat(29_000));
    let rows = "<row><c t='s'><v>0</v></c></row>".repeat(100_000);
    let file = workbook(&rows, &shared, "");
    let files = [("captions", "captions.xlsx", file.as_slice())];
    staff
        .upload("/admin/studies/pilot/import/captions", &[], &files)
        .await
        .assert_says(422, "more text than the limit of 200 MB");
    assert_eq!(staff.get("/healthz").await.status, 200);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_workbook_with_a_huge_cell_is_refused() {
    let site = capped_site().await;
    let row = format!("<row>{}</row>", inline(&"a".repeat(150_000_000)));
    let file = workbook(&row, "", "");
    assert_refused(
        &site.install,
        IMPORT,
        file,
        "a cell that is larger than the limit of 1 MB",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_workbook_with_endless_styles_or_far_flung_cells_is_refused() {
    let site = capped_site().await;
    let file = workbook("", "", &"<xf/>".repeat(3_000_000));
    assert_refused(&site.install, IMPORT, file, "styles.xml has more than");

    let mut rows = String::new();
    for row in 2..100_000 {
        write!(rows, "<row><c r='SF{row}'><v>1</v></c></row>").unwrap();
    }
    let file = workbook(&rows, "", "");
    assert_refused(&site.install, IMPORT, file, "more than 10,000,000 cells");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_table_of_millions_of_bad_rows_is_refused() {
    let site = capped_site().await;
    let file = format!("condition,image,caption\n{}", "a,b,c\n".repeat(8_000_000));
    assert_refused(&site.install, IMPORT, file, "more than 2,000,000 lines");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_table_is_not_read_beyond_its_first_thousand_bad_rows() {
    let site = capped_site().await;
    let rows = "named-coco,scene-001.png,a,b\n".repeat(1_700_000);
    let file = format!("condition,image,caption\n{rows}");
    assert_refused(&site.install, IMPORT, file, "and at least 980 more rows");

    let rows = "named-coco,another.png,a dog\n".repeat(1_700_000);
    let file = format!("condition,image,caption\n{rows}");
    assert_refused(&site.install, IMPORT, file, "and at least 980 more rows");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_row_of_millions_of_cells_is_refused() {
    let site = capped_site().await;
    let file = format!("condition,image,caption\na{}", ",".repeat(15_000_000));
    assert_refused(&site.install, IMPORT, file, "more than 20,000 cells");
}

#[tokio::test(flavor = "multi_thread")]
async fn json_of_millions_of_records_is_refused() {
    let site = capped_site().await;
    let file = format!("[{}{{}}]", r#"{"a":0},"#.repeat(1_500_000));
    let import = "benchmarks import places input";
    assert_refused(&site.install, import, file, "the limit is 25,000");

    let record = json!({ "condition": "a".repeat(100_000), "captions": vec!["a cat"; 50_000] });
    let words = "more text than the limit of 200 MB";
    assert_refused(
        &site.install,
        IMPORT,
        format!("{record}\n{record}\n"),
        words,
    );
}

fn many_conditions() -> String {
    let mut file = study_file("large", &[], "");
    for number in 0..60_000 {
        writeln!(file, "[[conditions]]\nname = 'c{number}'\npreset = 'coco'").unwrap();
    }
    file
}

#[tokio::test(flavor = "multi_thread")]
async fn a_study_file_of_thousands_of_conditions_or_mistakes_is_refused() {
    let site = capped_site().await;
    let apply = "study apply input";
    assert_refused(
        &site.install,
        apply,
        many_conditions(),
        "at most 50 conditions",
    );

    let mut file = String::new();
    for number in 0..60_000 {
        writeln!(file, "key{number} = 1").unwrap();
    }
    assert_refused(
        &site.install,
        apply,
        file,
        "line 1: “key0” is not a known key",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn workers_save_while_a_file_is_parsed_on_a_server_with_one_thread() {
    let mut site = Site::small().await;
    site.install
        .set_up_shell(&format!("{CAPS} TOKIO_WORKER_THREADS=1"));
    site.staff(Role::Researcher).await;
    let server = Process::serve(&site.install, "server", "").await;
    let staff = server.browser().sign_in("researcher", PASSWORD).await;
    let worker = Worker::consent(server.browser(), &link("pilot", 1)).await;

    let file = many_conditions();
    let upload = tokio::spawn(async move {
        let files = [("file", "study.toml", file.as_bytes())];
        staff
            .upload("/admin/new-study/file", &[], &files)
            .await
            .status
    });
    let mut count = 0;
    while !upload.is_finished() {
        assert_eq!(worker.submit("save", &["so far"], &[]).await.status, 303);
        count += 1;
    }
    assert_eq!(upload.await.unwrap(), 422);
    assert!(count >= 15, "only {count} saves passed");
}

/// Makes a black PNG with one bit for each pixel.
fn png(width: u32, height: u32) -> Vec<u8> {
    let mut pixels = ZlibEncoder::new(Vec::new(), Compression::fast());
    let row = vec![0; 1 + width.div_ceil(8) as usize];
    pixels.write_all(&row.repeat(height as usize)).unwrap();
    let header = [
        &width.to_be_bytes()[..],
        &height.to_be_bytes(),
        &[1, 0, 0, 0, 0],
    ]
    .concat();
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (kind, data) in [
        (b"IHDR", header),
        (b"IDAT", pixels.finish().unwrap()),
        (b"IEND", vec![]),
    ] {
        let chunk = [kind.as_slice(), &data].concat();
        let mut checksum = flate2::Crc::new();
        checksum.update(&chunk);
        file.extend(u32::try_from(data.len()).unwrap().to_be_bytes());
        file.extend(chunk);
        file.extend(checksum.sum().to_be_bytes());
    }
    file
}

#[tokio::test(flavor = "multi_thread")]
async fn an_image_with_an_enormous_side_is_refused() {
    let site = capped_site().await;
    let import = "images import thin input";
    for (width, height) in [(100_000_000, 1), (1, 10_000_000)] {
        let words = "the limit for one side is 65,535";
        assert_refused(&site.install, import, png(width, height), words);
    }
    site.install.write("input", png(65_535, 1));
    assert_has(&site.install.run(import).1, "1 image added");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_report_with_enormous_results_is_refused() {
    let site = capped_site().await;
    site.worker(1).await.finish().await;
    let install = &site.install;
    install.run("report pilot --output report");
    let sums = std::fs::read_to_string(install.path("report/SHA256SUMS")).unwrap();
    let numbers = |count| format!("[{}0]", "0,".repeat(count));
    let long_path = format!("{{\"{}\": {}}}", "k".repeat(100_000), numbers(100_000));
    for (slug, results, words) in [
        (
            "a",
            numbers(50_000_000),
            "results.json: this is larger than the limit of 20 MB",
        ),
        (
            "c",
            format!("[{}0]", r#"{"a":0},"#.repeat(2_400_000)),
            "more than 200,000 objects",
        ),
        ("d", numbers(9_000_000), "more than 1,000,000 values"),
        ("b", long_path, "differ from those that Tacit"),
    ] {
        let digest = tacit_domain::images::Digest::from(<[u8; 32]>::from(Sha256::digest(&results)));
        install.write(
            "report/SHA256SUMS",
            format!("{sums}{digest}  data/results.json\n"),
        );
        install.write("report/data/results.json", results);
        assert_refused(
            install,
            &format!("study load report --slug {slug}"),
            "",
            words,
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_endless_reply_from_a_model_or_a_photo_host_is_refused() {
    let endless = async || {
        let chunk = Ok::<_, std::convert::Infallible>(Bytes::from(vec![b' '; 1 << 16]));
        Body::from_stream(futures_util::stream::repeat(chunk))
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().fallback(endless)).into_future());

    let mut install = Install::new().await;
    install.set_up_shell(CAPS);
    install.run(&format!("models add vlm --url {url} --model the-model"));
    assert_refused(&install, "models check vlm", "", "far too long");
    let download = format!("images import far --list input --download --coco-url {url}");
    assert_refused(&install, &download, "a.jpg", "100 MB");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_table_of_labels_is_not_read_beyond_its_first_thousand_bad_rows() {
    let site = capped_site().await;
    let rows = "123456,counting,true,somebody\n".repeat(1_700_000);
    let file = format!("caption_id,type,label,reviewer\n{rows}");
    let import = "labels import pilot input";
    assert_refused(&site.install, import, file, "and at least 980 more rows");
}

/// Makes a Parquet file of 3,000 equal rows, with ten captions each.
fn parquet_rows(image: &str, worker: &str) -> Vec<u8> {
    let schema = "message m { required binary image (UTF8); repeated binary caption (UTF8); required binary worker (UTF8); }";
    let schema = parse_message_type(schema).unwrap();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let repetitions = [0, 1, 1, 1, 1, 1, 1, 1, 1, 1].repeat(3_000);
    for (text, count) in [(image, 3_000), ("a cat", 30_000), (worker, 3_000)] {
        let mut column = group.next_column().unwrap().unwrap();
        let values = vec![ByteArray::from(text); count];
        column
            .typed::<ByteArrayType>()
            .write_batch(&values, Some(&vec![1; count]), Some(&repetitions[..count]))
            .unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.into_inner().unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn captions_that_share_a_long_image_or_worker_are_refused() {
    let site = capped_site().await;
    // The first page of rows, which is read before any is checked, passes the limit.
    let long = "a".repeat(110_000);
    let coco = |image: serde_json::Value| {
        let annotations = vec![json!({ "image_id": 1, "caption": "a cat" }); 30_000];
        json!({ "images": [image], "annotations": annotations })
            .to_string()
            .into_bytes()
    };
    let import = format!("{IMPORT} --condition named-coco");
    for file in [
        coco(json!({ "id": 1, "file_name": long })),
        parquet_rows(&long, "ann"),
        parquet_rows("a.jpg", &long),
    ] {
        assert_refused(
            &site.install,
            &import,
            file,
            "more text than the limit of 200 MB",
        );
    }
    // A field that is not imported does not count, so the rows are reached.
    let file = coco(json!({ "id": 1, "file_name": "a.jpg", "note": long }));
    assert_refused(&site.install, &import, file, "and at least 980 more rows");
}

#[tokio::test(flavor = "multi_thread")]
async fn annotations_with_a_long_licence_or_millions_of_images_are_refused() {
    let site = capped_site().await;
    site.install.write("photos/a.png", png(9, 9));
    let import = "images import mine photos --annotations input";
    let images = vec![json!({ "file_name": "a.png", "license": 1 }); 30_000];
    let licences = [json!({ "id": 1, "name": "a".repeat(29_000) })];
    let file = json!({ "images": images, "licenses": licences }).to_string();
    assert_refused(&site.install, import, file, "more than 1,000 characters");

    let images = vec![r#"{"file_name":""}"#; 2_000_001].join(",");
    let file = format!(r#"{{"images":[{images}]}}"#);
    assert_refused(&site.install, import, file, "more than 2,000,000 images");
}

#[tokio::test(flavor = "multi_thread")]
async fn no_kind_of_table_is_read_beyond_its_first_thousand_bad_rows() {
    let site = capped_site().await;
    import_places(&site.install, 1);
    let rows = "aaaaaaaaaaaaaa,bbbbbb,ccc\n".repeat(1_900_000);
    for (command, header) in [
        (
            "prolific import pilot input",
            "Submission id,Participant id,Status",
        ),
        ("pay record pilot input", "id,amount"),
        (
            "benchmarks scaling --scores input",
            "model,compute,accuracy_pct",
        ),
        (
            "benchmarks answers places input --model m",
            "item,choice,reply",
        ),
    ] {
        let file = format!("{header}\n{rows}");
        assert_refused(&site.install, command, file, "and at least 980 more rows");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn many_bad_captions_in_json_lines_are_refused() {
    let site = capped_site().await;
    let record = json!({ "condition": "x", "image": "y.png", "caption": "a" });
    let file = format!("{record}\n").repeat(700_000);
    assert_refused(&site.install, IMPORT, file, "and at least 980 more rows");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_table_of_very_wide_rows_or_of_one_endless_cell_is_refused() {
    let site = capped_site().await;
    let rows = format!("{}\n", ",".repeat(19_000)).repeat(2_600);
    let labels = "labels import pilot input";
    let file = format!("caption_id,type,label\n{rows}");
    assert_refused(&site.install, labels, file, "cells beyond column 100");

    let cell = format!("{}\n", "a".repeat(999)).repeat(60_000);
    let file = format!("caption_id,type,label\na,b,\"{cell}\"\n");
    assert_refused(
        &site.install,
        labels,
        file,
        "longer than the limit of 16 MB",
    );
    let file = format!("condition,image,caption\na,b,\"{cell}\"\n");
    assert_refused(
        &site.install,
        IMPORT,
        file,
        "longer than the limit of 16 MB",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_huge_cell_in_many_runs_of_rich_text_is_refused() {
    let site = capped_site().await;
    let runs = format!("<r><t>{}</t></r>", "a".repeat(100_000)).repeat(20);
    let inline_row = format!("<row><c t='inlineStr'><is>{runs}</is></c></row>");
    for file in [
        workbook(&inline_row, "", ""),
        workbook("", &format!("<si>{runs}</si>"), ""),
    ] {
        assert_refused(
            &site.install,
            IMPORT,
            file,
            "a cell that is larger than the limit of 1 MB",
        );
    }
}

//! Counting the keywords in corpora of every format.

use std::fs::{File, read};
use std::io::Write;
use std::sync::Arc;

use flate2::write::GzEncoder;
use itertools::Itertools;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde_json::{Value, json};
use tacit_domain::results::PAPER_TYPES;

use crate::support::Install;

const TEXTS: [&str; 4] = [
    "Two cats under a \"table\", and it isn’t day",
    "A tennis café, [open]",
    "3 chairs; not out before noon",
    "A lamp on  top of a desk",
];
/// The captions, and the hits of each type.
const COUNTS: [u64; 5] = [4, 2, 2, 2, 1];

pub fn audit(install: &Install, arguments: &str) -> (Value, String) {
    let (figures, messages) = install.run(&format!("audit {arguments} --json"));
    (serde_json::from_str(&figures).unwrap(), messages)
}

pub fn counts(figures: &Value) -> Vec<u64> {
    let hits = PAPER_TYPES
        .iter()
        .map(|name| &figures["types"][name]["hits"]);
    [&figures["captions"]]
        .into_iter()
        .chain(hits)
        .map(|count| count.as_u64().unwrap())
        .collect()
}

fn each(separator: &str, record: impl Fn(usize, &str) -> String) -> String {
    TEXTS
        .iter()
        .enumerate()
        .map(|(at, text)| record(at, text))
        .join(separator)
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Writes two row groups, each with two of the texts and a null.
pub fn parquet() -> Vec<u8> {
    let schema = parse_message_type(
        "message m { optional binary URL (UTF8); optional binary TEXT (UTF8); }",
    )
    .unwrap();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), Arc::default()).unwrap();
    for (group, texts) in TEXTS.chunks(2).enumerate() {
        let urls = [0, 1].map(|at| format!("https://photos.invalid/{}.jpg", 2 * group + at));
        let mut group = writer.next_row_group().unwrap();
        for values in [urls.each_ref().map(String::as_str), [texts[0], texts[1]]] {
            let mut column = group.next_column().unwrap().unwrap();
            column
                .typed::<ByteArrayType>()
                .write_batch(&values.map(ByteArray::from), Some(&[1, 0, 1]), None)
                .unwrap();
            column.close().unwrap();
        }
        group.close().unwrap();
    }
    writer.into_inner().unwrap()
}

struct Sample {
    name: &'static str,
    content: Vec<u8>,
    /// The message says that the file is this.
    layout: &'static str,
    /// The image of the third text ends in this.
    image: &'static str,
}

fn sample(
    name: &'static str,
    content: Vec<u8>,
    layout: &'static str,
    image: &'static str,
) -> Sample {
    Sample {
        name,
        content,
        layout,
        image,
    }
}

fn corpora() -> impl Iterator<Item = Sample> {
    json_corpora().into_iter().chain(other_corpora())
}

fn json_corpora() -> Vec<Sample> {
    let list = |record: &dyn Fn(usize, &str) -> Value| {
        TEXTS
            .iter()
            .enumerate()
            .map(|(at, text)| record(at, text))
            .collect::<Value>()
    };
    let coco = json!({
        "annotations": list(&|at, text| json!({ "image_id": at, "caption": text })),
        "images": list(&|at, _| json!({ "id": at, "file_name": format!("{at}.jpg") })),
        "info": { "description": "a ] or a \" here" },
        "licenses": [{ "name": "Some kind of licence" }],
    });
    let karpathy = json!({ "images": [{ "filepath": "val", "filename": "2.jpg", "sentences": list(&|_, text| json!({ "tokens": ["not"], "raw": text })) }] });
    let turns = |text: &str| json!([{ "from": "human", "value": "Is it not two?" }, { "from": "gpt", "value": "Well." }, { "from": "gpt", "value": text }]);
    let llava =
        list(&|at, text| json!({ "image": format!("{at}.jpg"), "conversations": turns(text) }));
    let lines = each("\n", |at, text| {
        json!({ "instruction": "Say two things", "image": format!("{at}.jpg"), "output": text })
            .to_string()
    });
    vec![
        sample(
            "coco.json",
            coco.to_string().into(),
            "JSON, key “caption” in “annotations”",
            "2.jpg",
        ),
        sample(
            "karpathy.json",
            karpathy.to_string().into(),
            "key “sentences”",
            "val/2.jpg",
        ),
        sample(
            "blip.json",
            json!([{ "image": "2.jpg", "caption": TEXTS }])
                .to_string()
                .into(),
            "key “caption”",
            "2.jpg",
        ),
        sample(
            "llava.json.gz",
            gzip(format!("{llava:#}").as_bytes()),
            "key “conversations”",
            "2.jpg",
        ),
        sample(
            "answers.jsonl.zst",
            zstd::encode_all(lines.as_bytes(), 1).unwrap(),
            "JSON Lines, key “output”",
            "2.jpg",
        ),
    ]
}

fn other_corpora() -> Vec<Sample> {
    let excel = format!(
        "Pilot;\r\n;\r\nImage; Caption \r\n{}\r\n",
        each("\r\n;\r\n", |at, text| format!(
            "{at}.jpg;{}",
            quoted(&text.replace(" of", "\r\nof"))
        ))
    );
    let unicode = format!(
        "\u{feff}image\tcaption\r\n{}",
        each("\r\n", |at, text| format!("{at}.jpg\t{}", quoted(text)))
    );
    vec![
        sample(
            "excel.csv",
            encoding_rs::WINDOWS_1252.encode(&excel).0.into(),
            "CSV, column “Caption”",
            "2.jpg",
        ),
        sample(
            "unicode.txt",
            unicode.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            "TSV, column “caption”",
            "2.jpg",
        ),
        sample(
            "cc.tsv",
            each("\n", |at, text| {
                format!("{text}\thttp://photos.invalid/{at}.jpg")
            })
            .into(),
            "TSV with no header, column 1",
            "/2.jpg",
        ),
        sample(
            "flickr.txt",
            each("\n", |at, text| {
                format!("{at}.jpg#3{}{text}", [" ", "\t"][at % 2])
            })
            .into(),
            "Flickr token file",
            "2.jpg",
        ),
        sample(
            "plain.txt",
            each("\r\n\r\n", |_, text| text.into()).into(),
            "plain lines",
            "",
        ),
        sample(
            "laion.parquet",
            parquet(),
            "Parquet, column “TEXT”",
            "/2.jpg",
        ),
    ]
}

#[tokio::test(flavor = "multi_thread")]
async fn every_format_gives_the_same_counts_and_its_images() {
    let install = Install::new().await;
    for Sample {
        name,
        content,
        layout,
        image,
    } in corpora()
    {
        install.write(&format!("all/{name}"), content);
        let (figures, messages) = audit(&install, &format!("all/{name} --shard shard.json"));
        assert!(
            counts(&figures) == COUNTS && figures["bad_records"] == 0,
            "{name}: {figures}"
        );
        assert!(messages.contains(layout), "{messages}");
        let shard: Value =
            serde_json::from_slice(&read(install.path("shard.json")).unwrap()).unwrap();
        let temporal = &shard["audit"]["types"][3]["sample"]["items"][0][1];
        assert!(
            temporal["image"].as_str().unwrap().ends_with(image),
            "{name}: {temporal}"
        );

        let piped = install
            .command("audit --json")
            .stdin(File::open(install.path(&format!("all/{name}"))).unwrap())
            .output()
            .unwrap();
        assert_eq!(
            serde_json::from_slice::<Value>(&piped.stdout).ok(),
            Some(figures),
            "{name} on standard input"
        );
    }
    install.write("all/README.md", "Two words");
    assert_eq!(
        counts(&audit(&install, "all").0),
        COUNTS.map(|count| 11 * count)
    );
    assert!(!install.path("data").exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_file_that_is_cut_off_is_an_error_and_a_bad_record_is_named() {
    let install = Install::new().await;
    for Sample { name, content, .. } in corpora().filter(|Sample { name, .. }| {
        name.contains(".json") || name.contains(".parquet") || name.contains(".csv")
    }) {
        install.write(name, &content[..content.len() - 9]);
        let complaint = install.fail(&format!("audit {name}"));
        assert!(
            complaint.contains(name) && complaint.contains("cut off"),
            "{complaint}"
        );
    }
    install.write("cut.jsonl", "{\"caption\": \"two\"}\n{\"caption\": \"thr");
    assert!(
        install
            .fail("audit cut.jsonl")
            .contains("cut off on line 2")
    );

    for (name, content, place) in [
        (
            "bad.jsonl",
            "{\"caption\": \"two\"}\n\n{\"caption\": oops}\n{\"caption\": \" \"}\n",
            "line 3: it is not valid JSON",
        ),
        (
            "bad.json",
            r#"[{"caption": "two"}, {"other": 1}, {"caption": null}]"#,
            "record 2: it has no “caption”",
        ),
        (
            "bad.csv",
            "image,caption\na.jpg,\"two\nlines\"\nb.jpg,three,four\nc.jpg,\n",
            "line 4: it has 3 cells",
        ),
    ] {
        install.write(name, content);
        let (figures, messages) = audit(&install, name);
        assert_eq!(
            ["captions", "empty", "bad_records"].map(|count| &figures[count]),
            [1, 1, 1],
            "{name}"
        );
        assert!(messages.contains(&format!("{name}, {place}")), "{messages}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_odd_file_loses_no_caption_and_gains_none() {
    let install = Install::new().await;
    // Longer than the part of a file that tells its format.
    let many = "a dog runs in the park\ta.jpg\n".repeat(10_000);
    let long = json!({ "caption": "two dogs", "trace": "x".repeat(300_000) });
    let turn =
        r#"{"role": "assistant", "content": [{"type": "image"}, {"type": "text", "text": "two"}]}"#;
    // With its captions, its counting hits and its bad records.
    for (name, content, expected) in [
        (
            "stray.tsv",
            &*format!("\"Hi you\"\ta.jpg\n{many}\"two\ta.jpg\n{many}a 32\"\ta.jpg\n"),
            [20_003, 1, 0],
        ),
        ("last.tsv", &format!("{many}\"two\ta.jpg\n"), [10_001, 1, 0]),
        (
            "late.tsv",
            &format!("{many}\"a dog and\ntwo cats\"\ta.jpg\n"),
            [10_001, 1, 0],
        ),
        (
            "stray.csv",
            "id,caption\n1,\"a sign\n2,two cats\n3,a 12\" nail\n4,a dog\n",
            [3, 1, 1],
        ),
        (
            "titled.tsv",
            "Notes\ntwo dogs\ta.jpg\na cat\tb.jpg\na cow\tc.jpg\n",
            [3, 1, 1],
        ),
        ("one.csv", "prompt\ntwo dogs\na cat\n", [2, 1, 0]),
        (
            "mac.csv",
            "id,caption\r1,\"a dog and\ntwo cats\"\r2,a cow\r",
            [2, 1, 0],
        ),
        ("tokens.txt", "a.jpg#2,a dog\na.jpg#3,two cats\n", [2, 1, 0]),
        (
            "extra.txt",
            "a.jpg#0\ta dog\t4\na.jpg#1\ttwo cats\t5\n",
            [2, 1, 0],
        ),
        (
            "first.json",
            "{\"caption\": oops}\n{\"caption\": \"two\"}\n{\"caption\": \"a\"}\n",
            [2, 1, 1],
        ),
        ("long.jsonl", &format!("{long}\n{long}\n"), [2, 2, 0]),
        (
            "python.json",
            r#"[{"caption": "two \"NaN\"", "score": NaN}]"#,
            [1, 1, 0],
        ),
        (
            "parts.jsonl",
            &format!("{{\"messages\": [{turn}]}}\n"),
            [1, 1, 0],
        ),
        (
            "by-image.json",
            r#"{"a.jpg": ["two dogs", "a cat"], "b.jpg": ["a cow"]}"#,
            [3, 1, 0],
        ),
        (
            "described.json",
            r#"{"description": "six", "images": [{"description": "ten"}], "annotations": [{"caption": "a"}, {"caption": "two"}]}"#,
            [2, 1, 0],
        ),
    ] {
        install.write(name, content);
        let (figures, _) = audit(&install, name);
        let found = [
            &figures["captions"],
            &figures["types"]["counting"]["hits"],
            &figures["bad_records"],
        ];
        assert_eq!(found, expected, "{name}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_list_that_is_passed_over_is_named_and_a_doubtful_command_is_refused() {
    let install = Install::new().await;
    install.write("one.csv", "prompt\ntwo dogs\na cat\n");
    install.write(
        "split.json",
        r#"{"train": [{"caption": "a"}], "val": [{"cap": "b"}]}"#,
    );
    assert!(
        audit(&install, "split.json")
            .1
            .contains("no such key in “val”")
    );
    install.write("flat.json", r#"{"first": "two dogs"}"#);
    install.write("cut.tsv", "a dog\ta.jpg\n".repeat(9) + "a ca");
    install.write(
        "cut.jsonl",
        b"{\"caption\": \"a\"}\n{\"caption\": \"\xc3\xa9\xc3",
    );
    for (arguments, complaint) in [
        ("split.json flat.json", "give --column one of: first"),
        ("cut.tsv", "cut off"),
        ("cut.jsonl", "cut off"),
        ("one.csv ./one.csv", "named twice"),
        ("one.csv --column other", "not one of its columns"),
        ("one.csv --shard ./one.csv", "one of the files to read"),
    ] {
        let said = install.fail(&format!("audit {arguments}"));
        assert!(said.contains(complaint), "{said}");
    }
}

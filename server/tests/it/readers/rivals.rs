//! Files and folders in which something else could be taken for the captions.

use serde_json::{Value, json};

use super::{CAT, DOGS, counted};
use crate::audit::audit;
use crate::support::Install;

const OTHER: &str = "six other words stand in here";

fn assert_reads_both(install: &Install, document: &Value) {
    install.write("corpus.json", format!("{document:#}"));
    let found = counted(install, "corpus.json");
    assert_eq!(found, json!([2, DOGS, ""]), "{document}");
}

#[tokio::test(flavor = "multi_thread")]
async fn each_outermost_list_has_its_own_key() {
    let install = Install::new().await;
    let blurbs = json!([{ "blurb": DOGS }, { "blurb": CAT }]);
    let captions = json!([{ "caption": DOGS }, { "caption": CAT }]);
    for document in [
        json!({ "train": [{ "caption": DOGS }], "val": [{ "text": CAT }] }),
        json!({ "annotations": [{ "blurb": DOGS }], "extra": [{ "caption": CAT }] }),
        json!({ "annotations": blurbs, "images": [{ "description": OTHER }] }),
        json!({ "data": blurbs, "authors": [{ "name": OTHER }], "tags": [OTHER] }),
        json!({ "data": blurbs, "labels": { "0": OTHER } }),
        json!({ "description": OTHER, "train": captions }),
    ] {
        assert_reads_both(&install, &document);
    }

    let nested = json!({ "data": captions, "meta": { "examples": [{ "caption": OTHER }] } });
    assert_reads_both(&install, &nested);
    let (figures, messages) = audit(&install, "corpus.json --column caption");
    assert_eq!(figures["captions"], 2);
    assert!(messages.contains("left out “meta.examples”"), "{messages}");

    let many = vec![json!({ "caption": CAT }); 300];
    let long = json!({ "annotations": many, "val": [{ "caption": DOGS }] });
    install.write("long.json", long.to_string());
    assert_eq!(counted(&install, "long.json"), json!([301, DOGS, ""]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_records_own_key_comes_before_a_nested_one() {
    let install = Install::new().await;
    for other in [
        json!({ "text": OTHER }),
        json!({ "source": OTHER }),
        json!([{ "role": "user", "content": OTHER }]),
    ] {
        let records = [DOGS, CAT].map(|text| json!({ "blurb": text, "meta": other }));
        assert_reads_both(&install, &json!(records));
        install.write("corpus.jsonl", format!("{}\n{}\n", records[0], records[1]));
        assert_eq!(counted(&install, "corpus.jsonl"), json!([2, DOGS, ""]));
    }

    let rivals = json!([{ "blurb": DOGS, "replies": [{ "text": OTHER }] }]);
    install.write("rivals.json", rivals.to_string());
    let said = install.fail("audit rivals.json");
    assert!(said.contains("[].blurb, [].replies[].text"), "{said}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_list_of_objects_is_read_beside_texts_and_nulls() {
    let install = Install::new().await;
    for document in [
        json!([{ "captions": [CAT, { "text": DOGS }] }]),
        json!([{ "sentences": null }, { "sentences": [{ "raw": DOGS }, { "raw": CAT }] }]),
    ] {
        assert_reads_both(&install, &document);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_question_does_not_count_when_turns_have_their_words_under_another_key() {
    let install = Install::new().await;
    for key in ["text", "caption"] {
        let chats = [DOGS, CAT].map(|answer| {
            let question = json!({ "from": "human", key: OTHER });
            json!({ "conversations": [question, { "from": "gpt", key: answer }] })
        });
        assert_reads_both(&install, &json!(chats));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_name_may_be_a_number_or_stand_twice() {
    let install = Install::new().await;
    let numbered = r#"[{"0": "a.jpg", "1": "two dogs"}]"#;
    let twice = r#"[{"image": "a.jpg", "caption": "a cat", "caption": "two dogs"}]"#;
    let table = "image,caption,caption\na.jpg,a cat,two dogs\n";
    for (name, content, option) in [
        ("a.json", numbered, ""),
        ("a.json", numbered, " --column 1"),
        ("a.json", twice, ""),
        ("a.csv", table, " --column 3"),
    ] {
        install.write(name, content);
        let found = counted(&install, &format!("{name}{option}"));
        assert_eq!(found, json!([1, "two dogs", "a.jpg"]), "{content}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_folder_of_plain_corpora_may_also_hold_photos() {
    let install = Install::new().await;
    let mut tar = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_ustar();
    header.set_size(6);
    tar.append_data(&mut header, "1.jpg", &b"pixels"[..])
        .unwrap();
    install.write("set/photos.tar", tar.into_inner().unwrap());
    assert!(install.fail("audit set").contains("not a WebDataset shard"));

    install.write("set/1.jpg", "pixels");
    install.write("set/train.txt", "two dogs\na cat\n");
    install.write("set/val.txt", "a cow\na hen\n");
    assert_eq!(counted(&install, "set"), json!([4, "two dogs", ""]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stray_byte_costs_no_hit_once_the_encoding_is_given() {
    let install = Install::new().await;
    let lines = ["it isn’t a café\n".as_bytes(), b"a pi\xF1ata\n"].concat();
    install.write("stray.txt", lines);
    assert!(install.fail("audit stray.txt").contains("--encoding"));
    let (figures, _) = audit(&install, "stray.txt --encoding utf-8");
    assert_eq!(figures["types"]["negation"]["hits"], 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn names_of_images_in_rows_without_keys_are_not_counted_as_captions() {
    let install = Install::new().await;
    install.write(
        "rows.json",
        json!([["a.jpg", DOGS], ["b.jpg", CAT]]).to_string(),
    );
    let refusal = install.fail("audit rows.json");
    assert!(
        refusal.contains("cannot tell which holds the captions"),
        "{refusal}"
    );
}

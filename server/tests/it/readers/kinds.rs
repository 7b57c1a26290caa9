//! Corpora whose captions are easily miscounted.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_ipc::writer::StreamWriter;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{CAT, DOGS, counted};
use crate::audit::audit;
use crate::support::{Install, assert_has};

/// Writes a folder as Hugging Face's `save_to_disk` does, with an image and a caption in each row.
pub fn write_arrow(install: &Install, folder: &str, rows: &[[&str; 2]]) -> Vec<u8> {
    let column = |at: usize| -> ArrayRef {
        Arc::new(StringArray::from_iter_values(
            rows.iter().map(|row| row[at]),
        ))
    };
    let batch = RecordBatch::try_from_iter([("image", column(0)), ("caption", column(1))]).unwrap();
    let mut writer = StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    writer.write(&batch).unwrap();
    let stream = writer.into_inner().unwrap();
    for name in ["data-00000-of-00001.arrow", "cache-0a1b.arrow"] {
        install.write(&format!("{folder}/{name}"), &stream);
    }
    install.write(&format!("{folder}/state.json"), r#"{"_split": null}"#);
    install.write(
        &format!("{folder}/dataset_info.json"),
        r#"{"description": "Two photos"}"#,
    );
    stream
}

#[tokio::test(flavor = "multi_thread")]
async fn a_saved_data_set_gives_each_row_once() {
    let install = Install::new().await;
    let stream = write_arrow(&install, "saved/train", &[["a.jpg", DOGS], ["b.jpg", CAT]]);
    install.write("saved/dataset_dict.json", r#"{"splits": ["train"]}"#);
    assert_eq!(counted(&install, "saved"), json!([2, DOGS, "a.jpg"]));
    install.write("cut.arrow", &stream[..stream.len() - 20]);
    assert_has(&install.fail("audit cut.arrow"), "cut off");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dot_in_a_file_name_costs_no_caption() {
    let install = Install::new().await;
    let numbered = (0..120).map(|number| format!("cat.{number}")).collect_vec();
    for (folder, others, ending) in [
        ("flipped", vec!["b".to_owned()], "txt"),
        ("times", vec!["b.10.15".into(), "b.10.16".into()], "txt"),
        ("numbered", numbered, "txt"),
        ("whole", vec!["c".into()], "png.txt"),
    ] {
        let samples = others.iter().map(|name| (name.as_str(), CAT));
        let mut tar = tar::Builder::new(Vec::new());
        for (name, text) in [("b.flip", DOGS)].into_iter().chain(samples) {
            for (ending, content) in [("png", "pixels"), (ending, text)] {
                let path = format!("{folder}/{name}.{ending}");
                install.write(&path, content);
                let mut header = tar::Header::new_ustar();
                header.set_size(content.len() as u64);
                tar.append_data(&mut header, path, content.as_bytes())
                    .unwrap();
            }
        }
        install.write("shard.tar", tar.into_inner().unwrap());
        let expected = json!([others.len() + 1, DOGS, format!("{folder}/b.flip.png")]);
        assert_eq!(counted(&install, folder), expected);
        assert_eq!(counted(&install, "shard.tar"), expected);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_list_in_a_cell_is_several_captions_whoever_wrote_it() {
    let install = Install::new().await;
    for (list, captions) in [
        (r#"["a cat's \"bed\"", "two dogs in\na caf\u00e9"]"#, 2),
        (
            r#"["a cat's bed", 'a \'cow\'', 'two dogs in\na caf\xe9']"#,
            3,
        ),
        ("['a cat'\n 'two dogs in\\na café']", 2),
    ] {
        let cell = list.replace('"', "\"\"");
        install.write("lists.csv", format!("image,caption\na.jpg,\"{cell}\"\n"));
        assert_eq!(
            counted(&install, "lists.csv"),
            json!([captions, DOGS, "a.jpg"])
        );
    }
    install.write(
        "prose.csv",
        "image,caption\na.jpg,['Quay'] two boats [sic]\n",
    );
    assert_eq!(
        counted(&install, "prose.csv"),
        json!([1, "['Quay'] two boats [sic]", "a.jpg"])
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_second_column_of_captions_is_not_passed_over() {
    let install = Install::new().await;
    for (name, content) in [
        ("two.csv", "caption,Caption 2\na cat,two dogs\n"),
        (
            "two.json",
            r#"[{"caption": "a cat", "caption_2": "two dogs"}]"#,
        ),
    ] {
        install.write(name, content);
        assert_has(
            &install.fail(&format!("audit {name}")),
            "may both hold captions",
        );
        let found = counted(&install, &format!("{name} --column caption2"));
        assert_eq!(found, json!([1, "two dogs", ""]));
    }
    install.write("id.csv", "caption,caption_id,caption2\ntwo dogs,7,\n");
    assert_eq!(counted(&install, "id.csv"), json!([1, "two dogs", ""]));
}

#[tokio::test(flavor = "multi_thread")]
async fn texts_by_set_and_index_are_all_read_but_columns_of_pandas_are_not() {
    let install = Install::new().await;
    for count in [2, 150] {
        let set = |number| (format!("video-{number}"), json!({ "3": CAT, "7": CAT }));
        let mut sets: Value = (0..count).map(set).collect();
        sets["photos"] = json!({ "5": DOGS });
        install.write("sets.json", sets.to_string());
        assert_eq!(
            counted(&install, "sets.json"),
            json!([2 * count + 1, DOGS, ""])
        );
    }
    let columns = json!({ "long": { "0": DOGS }, "short": { "0": CAT } });
    install.write("pandas.json", columns.to_string());
    assert_has(
        &install.fail("audit pandas.json"),
        "one of: long.*, short.*",
    );
    assert_eq!(
        audit(&install, "pandas.json --column long").0["captions"],
        1
    );
}

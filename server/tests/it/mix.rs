//! The fine-tuning mix.

use std::fs::File;
use std::sync::Arc;

use itertools::Itertools;
use parquet::data_type::ByteArrayType;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde_json::{Value, json};

use crate::support::Install;

/// Answers from 2 to 4, most of them 2; and conversations of which a tenth hold a count.
async fn with_sources() -> Install {
    let install = Install::new().await;
    let question = |at: usize| json!({ "image": format!("t{at}.jpg"), "question": "How many?", "answer": ([2, 2, 2, 3, 4, 1][at % 6]) });
    let conversation = |at: usize| {
        let turns = json!([{ "from": "human", "value": "What is it?" }, { "from": "gpt", "value": if at.is_multiple_of(10) { "Two dogs." } else { "A dog." } }]);
        json!({ "id": at, "image": format!("g{at}.jpg"), "conversations": turns })
    };
    install.write(
        "targeted.json",
        (0..300).map(question).collect::<Value>().to_string(),
    );
    install.write(
        "general.json",
        (0..1_000).map(conversation).collect::<Value>().to_string(),
    );
    install
}

fn command(arguments: &str) -> String {
    format!(
        "mix --targeted targeted.json --general general.json --type counting --output mix.json {arguments}"
    )
}

#[tokio::test(flavor = "multi_thread")]
async fn the_mix_has_the_share_exactly_and_its_control_the_same_size() {
    let install = with_sources().await;
    let records = |name| {
        serde_json::from_slice::<Vec<Value>>(&std::fs::read(install.path(name)).unwrap()).unwrap()
    };
    install.run(&command("--share 39% --size 200 --balance"));
    let (mix, control) = (records("mix.json"), records("mix.control.json"));
    let audit: Value = serde_json::from_str(&install.run("audit mix.json --json").0).unwrap();
    assert_eq!(
        (
            &audit["captions"],
            &audit["types"]["counting"]["hits"],
            control.len()
        ),
        (&json!(200), &json!(78), 200)
    );

    let (general, targeted): (Vec<_>, Vec<_>) =
        mix.iter().partition(|record| record["id"].is_number());
    assert!(
        general.iter().all(|record| control.contains(record))
            && mix.iter().map(|record| &record["image"]).all_unique()
    );
    assert_eq!(
        targeted[0]["conversations"][0]["value"],
        "<image>\nHow many?"
    );
    let answers = targeted
        .iter()
        .counts_by(|record| &record["conversations"][1]["value"]);
    assert!(
        answers.len() == 3
            && answers.values().max().unwrap() - answers.values().min().unwrap() <= 1,
        "{answers:?}"
    );

    install.run(&command("--share 0.39 --size 200 --balance --threads 1"));
    assert_eq!(records("mix.json"), mix);
    install.run(&command("--share 0.39 --size 200 --balance --seed 1"));
    assert_ne!(records("mix.json"), mix);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_share_that_the_sources_cannot_reach_is_refused_with_what_they_can() {
    let install = with_sources().await;
    assert!(
        install
            .fail(&command("--share 90% --size 1000"))
            .contains("with all 250 targeted hits it is 3")
    );
    assert!(
        install
            .fail(&command("--share 5% --size 1000"))
            .contains("general source alone has 10.0%")
    );
    assert!(
        install
            .fail(&command("--share 20% --size 1001"))
            .contains("only 1,000 examples")
    );
    assert!(!install.path("mix.json").exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn sources_that_overlap_give_no_example_twice_and_are_not_overwritten() {
    let install = with_sources().await;
    let command =
        "mix --targeted general.json --general general.json --type counting --share 18% --size 500";
    install.run(&format!("{command} --output mix.json"));
    let mix: Vec<Value> =
        serde_json::from_slice(&std::fs::read(install.path("mix.json")).unwrap()).unwrap();
    assert_eq!(mix.iter().map(|record| &record["id"]).unique().count(), 500);
    assert!(
        install
            .fail(&format!("{command} --output general.json"))
            .contains("one of the files to read")
    );
}

/// Each column is its values, and how deep in the schema's lists each one repeats.
fn write_parquet(install: &Install, name: &str, schema: &str, columns: &[(&[&str], &[i16])]) {
    let schema = Arc::new(parse_message_type(&format!("message table {{ {schema} }}")).unwrap());
    let mut file = SerializedFileWriter::new(
        File::create(install.path(name)).unwrap(),
        schema,
        Arc::default(),
    )
    .unwrap();
    let mut group = file.next_row_group().unwrap();
    for &(values, repetitions) in columns {
        let mut column = group.next_column().unwrap().unwrap();
        let writer = column.typed::<ByteArrayType>();
        let definitions = vec![writer.get_descriptor().max_def_level(); values.len()];
        let values = values.iter().map(|&value| value.into()).collect_vec();
        writer
            .write_batch(&values, Some(&definitions), Some(repetitions))
            .unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    file.close().unwrap();
}

/// Mixes the one hit of this file with nothing else, and returns its record.
fn only_record(install: &Install, targeted: &str) -> Value {
    install.write("general.txt", "a dog");
    install.run(&format!("mix --targeted {targeted} --general general.txt --type counting --share 100% --size 1 --output mix.json"));
    serde_json::from_slice::<Value>(&std::fs::read(install.path("mix.json")).unwrap()).unwrap()[0]
        .take()
}

fn turns(texts: &[&str]) -> Value {
    let speakers = ["human", "gpt"].into_iter().cycle();
    speakers
        .zip(texts)
        .map(|(speaker, text)| json!({ "from": speaker, "value": text }))
        .collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_conversation_is_copied_turn_for_turn_and_no_image_is_made_up() {
    let install = Install::new().await;
    let texts = ["How many?", "Two cats.", "Are they asleep?", "Yes."];
    let list = |name: &str, item: &str| {
        format!(
            "required group {name} (LIST) {{ repeated group list {{ required group element {{ {item} }} }} }}"
        )
    };
    let in_one_row: &[i16] = &[0, 1, 1, 1];

    let schema = list(
        "conversations",
        "required binary from (UTF8); required binary value (UTF8);",
    );
    write_parquet(
        &install,
        "llava.parquet",
        &schema,
        &[
            (&["human", "gpt", "human", "gpt"], in_one_row),
            (&texts, in_one_row),
        ],
    );
    let parts = list("content", "required binary text (UTF8);");
    let schema = list("messages", &format!("required binary role (UTF8); {parts}"));
    let roles = ["user", "assistant", "user", "assistant"];
    write_parquet(
        &install,
        "chat.parquet",
        &schema,
        &[(&roles, in_one_row), (&texts, in_one_row)],
    );
    let messages = roles
        .iter()
        .zip(texts)
        .map(|(role, text)| json!({ "role": role, "content": text }));
    install.write(
        "chat.jsonl",
        json!({ "messages": messages.collect_vec() }).to_string(),
    );

    for file in ["llava.parquet", "chat.parquet", "chat.jsonl"] {
        let record = only_record(&install, file);
        assert_eq!(
            record,
            json!({ "id": "targeted-1", "conversations": turns(&texts) }),
            "{file}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_answer_keeps_its_question_in_every_format() {
    let install = Install::new().await;
    let schema = "required binary image (UTF8); required binary question (UTF8); required binary answer (UTF8);";
    let columns: [(&[&str], &[i16]); 3] = [
        (&["a.jpg", "b.jpg"], &[0, 0]),
        (&["What is it?", "How many?"], &[0, 0]),
        (&["a cat", "2"], &[0, 0]),
    ];
    write_parquet(&install, "vqa.parquet", schema, &columns);
    install.write(
        "vqa.csv",
        "image,question,answer\na.jpg,What is it?,a cat\nb.jpg,How many?,2\n",
    );
    for file in ["vqa.parquet", "vqa.csv"] {
        let record = only_record(&install, file);
        assert_eq!(
            (&record["image"], &record["conversations"]),
            (&json!("b.jpg"), &turns(&["<image>\nHow many?", "2"])),
            "{file}"
        );
    }
}

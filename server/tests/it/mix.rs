//! The fine-tuning mix.

use itertools::Itertools;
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
    install.write("targeted.json", (0..300).map(question).collect::<Value>().to_string());
    install.write("general.json", (0..1_000).map(conversation).collect::<Value>().to_string());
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
        (&audit["captions"], &audit["types"]["counting"]["hits"], control.len()),
        (&json!(200), &json!(78), 200)
    );

    let (general, targeted): (Vec<_>, Vec<_>) =
        mix.iter().partition(|record| record["id"].is_number());
    assert!(
        general.iter().all(|record| control.contains(record))
            && mix.iter().map(|record| &record["image"]).all_unique()
    );
    assert_eq!(targeted[0]["conversations"][0]["value"], "<image>\nHow many?");
    let answers = targeted.iter().counts_by(|record| &record["conversations"][1]["value"]);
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
        install.fail(&command("--share 5% --size 1000")).contains("general source alone has 10.0%")
    );
    assert!(install.fail(&command("--share 20% --size 1001")).contains("only 1,000 examples"));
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

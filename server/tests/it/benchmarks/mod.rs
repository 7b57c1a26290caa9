//! Benchmarks: importing them, the answers of models and people, and the results.

mod answers;
mod importing;
mod layouts;
mod people;
mod readings;
mod results;
mod running;
mod workers;

use itertools::Itertools;
use serde_json::{Value, json};
use tacit_imaging::scenes;

use crate::support::Install;

const PLACES: [&str; 4] = [
    "A cat on a box",
    "A cat under a box",
    "A cat to the left of a box",
    "A cat to the right of a box",
];

fn item(image: &str, gold: usize) -> Value {
    json!({ "filename": image, "caption_options": PLACES, "gold_index": gold })
}

/// Writes `places.json`, whose item `n` has the right answer `n % 4`, and this many different images.
pub fn write_places(install: &Install, items: usize, images: usize) {
    for image in 0..images {
        install.write(
            &format!("set/photos/{image}.png"),
            scenes::draw(image as u64),
        );
    }
    let all =
        (0..items).map(|position| item(&format!("photos/{}.png", position % images), position % 4));
    install.write("set/places.json", all.collect::<Value>().to_string());
}

/// Imports the benchmark `places`, with an image for each item.
pub fn import_places(install: &Install, items: usize) {
    write_places(install, items, items);
    install.run("benchmarks import places set/places.json --type spatial");
}

/// Imports a model's answers to the first items of `places`.
pub fn add_model(
    install: &Install,
    arguments: &str,
    items: usize,
    is_right: impl Fn(usize) -> bool,
) {
    let row = |item| json!({ "item": item, "choice": (item + usize::from(!is_right(item))) % 4 });
    install.write("answers.jsonl", (0..items).map(row).join("\n"));
    install.run(&format!(
        "benchmarks answers places answers.jsonl --model {arguments}"
    ));
}

fn printed_json(install: &Install, arguments: &str) -> Value {
    serde_json::from_str(&install.run(&format!("benchmarks {arguments} --json")).0).unwrap()
}

/// Returns a model's entry for `places` in the table.
fn score(install: &Install, label: &str) -> Value {
    let table = printed_json(install, "table");
    let mut models = table["models"].as_array().unwrap().iter();
    models
        .find(|model| model["name"] == label)
        .map_or(Value::Null, |model| model["benchmarks"]["places"].clone())
}

/// Returns how many items a model answered, how many rightly, and how many unreadably.
fn counts(install: &Install, label: &str) -> [u64; 3] {
    let score = score(install, label);
    ["answered", "correct", "unreadable"].map(|key| score[key].as_u64().unwrap())
}

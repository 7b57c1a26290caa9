//! Turns an example of any corpus into a LLaVA record for fine-tuning.

use serde_json::Value;
use tacit_domain::audit::Example;

use crate::chat::{self, Turn};
use crate::llava::{DESCRIBE, llava_exchange, llava_record, llava_turn};
use crate::records::Column;

/// The keys that hold the question to which a caption is the answer.
const QUESTION_KEYS: [&str; 3] = ["instruction", "question", "prompt"];
/// What a record needs of a table or a Parquet file, beside its caption and its image.
pub const COLUMNS: &[Column] = &[
    Column::optional(&["id"]),
    Column::optional(&[QUESTION_KEYS[0]]),
    Column::optional(&[QUESTION_KEYS[1]]),
    Column::optional(&[QUESTION_KEYS[2]]),
];

/// Makes the record. A conversation is copied turn for turn, and an answer keeps its question. `id` is for a record that
/// has none.
pub fn llava_from(example: &Example, id: &str) -> Value {
    let mut original: Value = serde_json::from_str(&example.json).unwrap_or_default();
    if original["conversations"][0]["from"].is_string()
        && let Some(record) = original.as_object_mut()
    {
        record.retain(|key, value| key != "image" || !value.is_null());
        record.entry("id").or_insert(id.into());
        if !example.image.is_empty() {
            record
                .entry("image")
                .or_insert(example.image.as_str().into());
        }
        return original;
    }
    let image = Some(example.image.as_str()).filter(|image| !image.is_empty());
    if let Some(turns) = chat::turns(&original) {
        return llava_record(id, image, turns.iter().map(in_llavas_words).collect());
    }
    let question = QUESTION_KEYS.iter().find_map(|key| original[key].as_str());
    llava_record(
        id,
        image,
        llava_exchange(
            image.is_some(),
            question.unwrap_or(DESCRIBE),
            example.text.trim(),
        ),
    )
}

fn in_llavas_words(turn: &Turn<'_>) -> Value {
    let speaker = match turn.speaker {
        "assistant" => "gpt",
        "user" => "human",
        speaker => speaker,
    };
    llava_turn(speaker, &turn.text)
}

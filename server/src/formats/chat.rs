//! The turns of a conversation, in LLaVA's layout or in that of chat APIs.

use itertools::Itertools;
use serde_json::Value;

pub struct Turn<'a> {
    pub speaker: &'a str,
    pub text: String,
}

/// Only the model's turns in a conversation are what it learns to say.
pub fn is_model(speaker: &str) -> bool {
    ["gpt", "assistant"].contains(&speaker)
}

/// Reads a record's conversation, under whichever key it stands.
pub fn turns(record: &Value) -> Option<Vec<Turn<'_>>> {
    let mut lists = record
        .as_object()?
        .values()
        .filter_map(Value::as_array)
        .filter(|list| !list.is_empty());
    lists.find_map(|list| list.iter().map(turn).collect())
}

/// Returns all that the model says in a record, as one text.
pub fn models_turns(record: &Value) -> String {
    let turns = turns(record).unwrap_or_default();
    turns
        .iter()
        .filter(|turn| is_model(turn.speaker))
        .map(|turn| &turn.text)
        .join("\n")
}

fn turn(turn: &Value) -> Option<Turn<'_>> {
    let speaker = turn.get("from").or(turn.get("role"))?.as_str()?;
    Some(Turn {
        speaker,
        text: text_of(turn.get("value").or(turn.get("content"))?),
    })
}

/// A turn is text, or a list of parts, each of which is text or stands for the image.
fn text_of(said: &Value) -> String {
    let Some(parts) = said.as_array() else {
        return said.as_str().unwrap_or_default().to_owned();
    };
    let mut texts = parts.iter().filter_map(|part| {
        let is_image = part["type"]
            .as_str()
            .is_some_and(|kind| kind.starts_with("image"));
        if is_image {
            Some("<image>")
        } else {
            part["text"].as_str()
        }
    });
    texts.join("\n")
}
